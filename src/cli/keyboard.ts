// What a person types: answers to questions, more words, or /flush.
import { messageOf } from '../support/errors';
import { oneLine } from '../support/text';
import { rulesAllow, ruleToOffer, saveAllowRule, type Host } from '../task';
import { diffLines } from './diff';
import { readLines } from './footer';
import { log, type Line } from './output';

/** Takes a line as the answer to the open question, and says whether it was one. */
let answer: ((line: string) => boolean) | undefined;
let inputEnded = false;
const allowsAll = { commands: false, edits: false };
/** A running task has the rules that it began with, so those saved since are kept here. */
const savedRules: string[] = [];
let hasApprovedDiff = false;

/** Passes on each line that is not an answer. Returns the way to stop listening. */
export function listen(onLine: (line: string) => void): () => void {
  inputEnded = false;
  const onInput = (line: string): void => {
    if (!answer?.(line.trim()) && line.trim()) onLine(line.trim());
  };
  return readLines(onInput, () => {
    inputEnded = true;
    answer?.('');
  });
}

/** One line from the keyboard. Empty when the input ends. */
export function ask(question: string): Promise<string> {
  log([['warning', `? ${question}`]]);
  return new Promise((resolve) => {
    const onLine = (line: string): void => {
      resolve(line.trim());
      stop();
    };
    const stop = readLines(onLine, () => resolve(''));
  });
}

/** Anything but a yes counts as no. */
export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test(await ask(`${question} [y/N]`));
}

/** Whether the next command would be put to the user. */
export function asksToRun(): boolean {
  return !allowsAll.commands && !inputEnded;
}

export const askToRun: Host['approve'] = async (command, signal, detail, { reason } = {}) => {
  if (allowsAll.commands || rulesAllow(savedRules, command, detail)) return true;
  const rule = ruleToOffer(command, detail);
  const why: Line[] = reason ? [[['dim', `  The agent's reason: ${oneLine(reason, 500)}`]]] : [];
  const question: Line[] = [
    [['warning', '? Run this command?']],
    ...why,
    (detail ? `${command}\n\n${detail}` : command).replace(/^/gm, '    '),
    `  [y]es, [n]o, ${rule ? 'al[w]ays allow this one, ' : ''}or [a]ll for this run?`,
  ];
  const choices = { n: 'no', y: 'yes', a: 'all', ...(rule && { w: 'always' as const }) } as const;
  const choice = await choose(question, choices, 'no', signal);
  allowsAll.commands = choice === 'all';
  if (choice === 'always' && rule) await save(rule);
  return choice !== 'no';
};

async function save(rule: string): Promise<void> {
  savedRules.push(rule);
  await saveAllowRule(rule).then(
    (file) => log([['dim', `  Saved under "allow" in ${file}.`]]),
    (error: unknown) => log([['warning', `  Allowed for this run only: ${messageOf(error)}`]]),
  );
}

export const askToEdit: Host['approve'] = async (subject, signal, diff) => {
  hasApprovedDiff = false;
  if (allowsAll.edits) return true;
  const question: Line[] = [
    [['warning', '? Make this edit? '], oneLine(subject)],
    ...diffLines(diff ?? ''),
    '  [y]es, [n]o, or [a]ll edits for this run?',
  ];
  const choice = await choose(question, { n: 'no', y: 'yes', a: 'all' }, 'no', signal);
  allowsAll.edits = choice === 'all';
  hasApprovedDiff = choice !== 'no' && diff !== undefined;
  return choice !== 'no';
};

/** Whether the user has just approved a diff, which then need not be shown again. */
export function takeApprovedDiff(): boolean {
  const had = hasApprovedDiff;
  hasApprovedDiff = false;
  return had;
}

export const askStuck: NonNullable<Host['askStuck']> = async (why, signal) => {
  const question: Line[] = [
    [['warning', `? ${why}`]],
    '  [f]lush, [b]ranch out with a fork, [c]ontinue, or [s]top?',
  ];
  const choices = { f: 'flush', b: 'branch', c: 'continue', s: 'stop' } as const;
  const choice = await choose(question, choices, 'flush', signal);
  return choice === 'branch' ? 'fork' : choice;
};

/** A choice is typed whole or by its key. */
function choose<const Choice extends string>(
  question: Line[],
  choices: Partial<Record<string, Choice>>,
  byDefault: NoInfer<Choice>,
  signal: AbortSignal,
): Promise<Choice> {
  if (signal.aborted || inputEnded) return Promise.resolve(byDefault);
  log(...question);
  return new Promise((resolve) => {
    const withdraw = (): void => void answer?.('');
    signal.addEventListener('abort', withdraw);
    answer = (line) => {
      const typed = line.toLowerCase();
      const choice = typed
        ? Object.entries(choices).find((names) => names.includes(typed))?.[1]
        : byDefault;
      if (!choice) return false;
      answer = undefined;
      signal.removeEventListener('abort', withdraw);
      resolve(choice);
      return true;
    };
  });
}
