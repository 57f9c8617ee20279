// Our hooks as text, put into and taken out of files that belong to the user.
import { applyEdits, modify, parse, type JSONPath, type ParseError } from 'jsonc-parser';
import * as z from 'zod';
import { UserError } from '../../../support/errors';
import type { Dialect, HookType } from './dialects/dialect';

interface HookFile {
  /** What a file holds before anything is in it. */
  blank: string;
  /** `command` gives the command line for one of `unprimed hook`'s events. */
  add(text: string, command: (event: HookType | 'pre-push') => string, path: string): string;
  remove(text: string, path: string): string;
}

/** How long an agent waits for each hook. Those that run during its work end sooner by themselves. */
const SECONDS: Record<HookType, number> = {
  start: 120,
  prompt: 30,
  'before-tool': 30,
  tool: 30,
  stop: 1800,
};

const Hook = z.object({ command: z.string().optional(), statusMessage: z.string().optional() });
/** An item of an event's list is a hook in some agents, and a group of hooks in others. */
const Items = z.array(Hook.extend({ hooks: z.array(Hook).optional() })).default([]);
const Settings = z.looseObject({ hooks: z.record(z.string(), z.unknown()).default({}) });

/** Hooks that version 0.1.0 installed are known only by their status message. */
function isOurs({ command = '', statusMessage = '' }: z.infer<typeof Hook>): boolean {
  return (
    / hook (start|prompt|before-tool|tool|stop) --for \w/.test(command) ||
    /^Unprimed: (taking a snapshot|reviewing)$/.test(statusMessage)
  );
}

export function agentSettings(dialect: Dialect): HookFile {
  const file: HookFile = {
    blank: '{}\n',
    add(text, command, path) {
      const settings = parseSettings(text, path);
      let edited = text;
      for (const [key, value] of Object.entries(dialect.required ?? {}))
        if (!(key in settings)) edited = setJson(edited, [key], value);
      for (const [name, hook] of Object.entries(dialect.hooks)) {
        const seconds = SECONDS[hook.type];
        const entry = dialect.entry({ ...hook, command: command(hook.type), seconds });
        edited = setJson(edited, ['hooks', name, -1], entry);
      }
      return edited;
    },
    remove(text, path) {
      const place = findOurs(dialect, text, path);
      return place ? file.remove(setJson(text, place, undefined), path) : text;
    },
  };
  return file;
}

/** One of our hooks, or the largest part of the file that holds nothing else. */
function findOurs(dialect: Dialect, text: string, path: string): JSONPath | undefined {
  const settings = parseSettings(text, path);
  for (const name of Object.keys(dialect.hooks)) {
    const items = Items.safeParse(settings.hooks[name]).data;
    if (!items) throw notValid(path);
    for (const [item, { hooks, ...own }] of items.entries()) {
      const index = (hooks ?? [own]).findIndex(isOurs);
      if (index === -1) continue;
      if (hooks && hooks.length > 1) return ['hooks', name, item, 'hooks', index];
      return items.length > 1 ? ['hooks', name, item] : ['hooks', name];
    }
  }
  return undefined;
}

function parseSettings(text: string, path: string): z.infer<typeof Settings> {
  const errors: ParseError[] = [];
  const settings = Settings.safeParse(parse(text, errors)).data;
  if (!settings || errors.length > 0) throw notValid(path);
  return settings;
}

function notValid(path: string): UserError {
  return new UserError('bad-file', `${path} is not valid, so it is untouched. Repair it first.`);
}

function setJson(text: string, path: JSONPath, value: unknown): string {
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  return applyEdits(text, modify(text, path, value, { formattingOptions }));
}

const SHEBANG = /^#!.*\b(ba|da|z|k)?sh\b.*\n/;
const BLOCK = /^# Unprimed: begin\n[\s\S]*?^# Unprimed: end\n/m;

/** Ours goes first, since the rest may end in `exit`, and hands the rest the same input. */
export const pushScript: HookFile = {
  blank: '#!/bin/sh\n',
  add(text, command, path) {
    const shebang = SHEBANG.exec(text)?.[0];
    if (!shebang) {
      throw new UserError(
        'bad-file',
        `${path} is not a shell script, so it is untouched. Have it pass its input to: ${command('pre-push')}`,
      );
    }
    const block = [
      '# Unprimed: begin',
      'unprimed_refs=$(cat)',
      'if [ -n "$unprimed_refs" ]; then',
      `  printf '%s\\n' "$unprimed_refs" | ${command('pre-push')} || exit`,
      '  exec <<UNPRIMED',
      '$unprimed_refs',
      'UNPRIMED',
      'fi',
      '# Unprimed: end',
    ];
    return `${shebang}${block.join('\n')}\n${text.slice(shebang.length)}`;
  },
  remove: (text) => text.replace(BLOCK, ''),
};
