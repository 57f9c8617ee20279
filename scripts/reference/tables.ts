// The tables of docs/commands.md and docs/settings.md. A page marks where each goes and what it
// lists, as in `<!-- commands: run ask -->` and `<!-- end -->`. The rest of it is not generated.
import { Command, type Argument, type Option } from 'commander';
import * as z from 'zod';
import { withWorkFlags } from '../../src/cli/flags';
import { createProgram } from '../../src/cli/program';
import { REPOSITORY_SETTINGS, Settings } from '../../src/settings/schema';

type Row = readonly string[];
/** A name that a page can list, with the rows that it stands for. */
type Entry = readonly [name: string, rows: readonly Row[]];

const workFlags = withWorkFlags(new Command()).options;
// The description counts too, since `hook install` has a --yes of its own.
const isWorkFlag = ({ flags, description }: Option): boolean =>
  workFlags.some((each) => each.flags === flags && each.description === description);

export function withCommandTables(page: string): string {
  const commands = createProgram(true).commands.map(
    (command) => [command.name(), commandRows(command)] as const,
  );
  const flags = workFlags
    .filter((option) => !(option.attributeName() in Settings.shape))
    .map((option) => [option.name(), [[code(option.flags), prose(option.description)]]] as const);
  const filled = fillTables(page, 'commands', ['Command', 'Flag', 'Meaning'], commands);
  return fillTables(filled, 'flags', ['Flag', 'Meaning'], flags);
}

export function withSettingTables(page: string): string {
  const settings = Object.entries(Settings.shape).map(
    ([name, schema]) => [name, [settingRow(name, schema)]] as const,
  );
  return fillTables(page, 'settings', ['Setting', 'Flag', 'Default', 'Meaning'], settings);
}

function commandRows(command: Command, parents: string[] = []): Row[] {
  const path = [...parents, command.name()];
  if (command.commands.length > 0) return command.commands.flatMap((sub) => commandRows(sub, path));

  const { options, registeredArguments } = command;
  const usage = [...path, ...registeredArguments.map(argumentUsage)].join(' ');
  const explained = registeredArguments
    .filter((argument) => argument.description || argument.argChoices)
    .map((argument) => `${code(argument.name())}: ${meaningOf(argument)}`);
  const own = options.filter((option) => !isWorkFlag(option) && option.long !== '--json');
  const shared = options.some(isWorkFlag);
  return [
    [
      code(usage),
      shared ? '[Shared flags](#shared-flags)' : '',
      [prose(command.description()), ...explained].join(' '),
    ],
    ...own.map((option) => [
      '',
      code(option.flags),
      `${option.mandatory ? 'Required. ' : ''}${meaningOf(option)}`,
    ]),
  ];
}

function argumentUsage(argument: Argument): string {
  const name = argument.name() + (argument.variadic ? '...' : '');
  return argument.required ? `<${name}>` : `[${name}]`;
}

function meaningOf({ description, argChoices, defaultValue }: Argument | Option): string {
  const fallback = defaultValue !== undefined && `Defaults to ${code(String(defaultValue))}.`;
  return [prose(description), oneOf(argChoices), fallback].filter(Boolean).join(' ');
}

function settingRow(name: string, schema: z.ZodType): Row {
  const { default: value, description = '', enum: choices } = z.toJSONSchema(schema);
  const flag = workFlags.find((option) => option.attributeName() === name);
  const inRepository = REPOSITORY_SETTINGS.some((each) => each === name);
  const values = choices?.map(String);
  const isSpeltOut = values?.every((each) => `${flag?.flags} ${description}`.includes(each));
  return [
    code(name) + (inRepository ? ' †' : ''),
    flag ? code(flag.flags) : '',
    value === undefined ? '' : code(JSON.stringify(value)),
    [prose(description), !isSpeltOut && oneOf(values)].filter(Boolean).join(' '),
  ];
}

const code = (text: string): string => `\`${text}\``;
const prose = (text: string): string => text.replace(/[<*$]/g, '\\$&');
const oneOf = (choices?: string[]): string =>
  choices ? `One of ${choices.map(code).join(', ')}.` : '';

/** Fails unless the page lists every entry, so that a new command or setting cannot be left out. */
function fillTables(page: string, kind: string, header: Row, entries: Entry[]): string {
  const unlisted = new Map(entries);
  const marked = new RegExp(`(<!-- ${kind}: (.*) -->)[^]*?(<!-- end -->)`, 'g');
  const filled = page.replace(marked, (_, start: string, names: string, end: string) => {
    const body = names.split(' ').flatMap((name) => {
      const found = unlisted.get(name);
      if (!found) throw new Error(`Remove ${name} from ${start}: it is unknown, or listed twice.`);
      unlisted.delete(name);
      return found;
    });
    const table = [header, header.map(() => '---'), ...body].map(tableLine).join('\n');
    return [start, table, end].join('\n\n');
  });
  if (unlisted.size === 0) return filled;
  const names = [...unlisted.keys()].join(' ');
  throw new Error(`Add ${names} to one of the page's <!-- ${kind}: … --> comments.`);
}

function tableLine(cells: Row): string {
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}
