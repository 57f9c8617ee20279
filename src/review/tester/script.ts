// A tester's script: its form on each side, and what it must be like before it is run.
import { posix } from 'node:path';
import { namesRoot } from '../../files/root-in-text';
import { readFileAt } from '../../git/trees';
import type { Difference, Script } from '../../ledger/behaviour';
import { UserError } from '../../support/errors';
import { mask } from '../../support/secrets';
import { listSome, literally, oneLine } from '../../support/text';
import { contains, parseSource } from '../../syntax';
import { overrides } from '../../syntax/shell';
import type { Subject } from '../subject';

/** A script as one side takes it. */
export interface ScriptFile {
  path: string;
  content: string;
  command: string;
}

export function fileForBase(script: Script): ScriptFile {
  const { path, content, command } = script;
  const { basePath = path, baseContent = content, baseCommand = command } = script;
  return { path: basePath, content: baseContent, command: baseCommand };
}

/** What only the base's form of a script has, marked `-`, and only the change's, marked `+`. */
export function linesThatDiffer(script: Script): string[] {
  const linesOf = ({ command, content }: ScriptFile): string[] => [
    `$ ${command}`,
    ...content.split('\n').map((line) => line.trim()),
  ];
  const [before, after] = [linesOf(fileForBase(script)), linesOf(script)];
  return [
    ...before.filter((line) => !after.includes(line)).map((line) => `- ${line}`),
    ...after.filter((line) => !before.includes(line)).map((line) => `+ ${line}`),
  ];
}

/** A case's name, with its line of the script where the name is not itself the call. */
export function caseWithInput(
  { case: name, script }: Difference,
  scripts: readonly Script[],
): string {
  const inQuotes = new RegExp(`["'\`]${literally(name)}["'\`:]`);
  const line = scripts[script]?.content.split('\n').find((each) => inQuotes.test(each));
  return line && !name.includes('(') ? `${name}, from ${oneLine(mask(line), 200)}` : name;
}

export async function checkScript(
  { repository, base, snapshot }: Subject,
  given: Script,
): Promise<Script> {
  // Models fill optional arguments with empty text.
  const script: Script = {
    ...given,
    path: posix.normalize(given.path),
    baseContent: given.baseContent || undefined,
    basePath: given.basePath ? posix.normalize(given.basePath) : undefined,
    baseCommand: given.baseCommand || undefined,
  };
  for (const { path, content, command } of [script, fileForBase(script)]) {
    if (/^(\/|\.\.?(\/|$))|(^|\/)\.git(\/|$)|[\\:]|\/$/i.test(path))
      refuse(`${path} is not the path of a file inside the repository.`);
    for (const side of [base, snapshot])
      if (await readFileAt(repository, side, path)) refuse(`${path} exists. Choose a new name.`);
    if (namesRoot(`${command}\n${content}`, repository.root))
      refuse(
        "That names the user's working folder. Use relative paths, so that each copy runs its own code.",
      );
    if (overrides(command, 'PYTHONPATH'))
      refuse(
        'PYTHONPATH makes each copy import its own code. Add to it: PYTHONPATH=folder:$PYTHONPATH.',
      );
  }
  if (script.baseContent === undefined) return script;

  const before = await valuesIn(script.path, script.baseContent);
  const after = await valuesIn(script.path, script.content);
  const unshared = [...before, ...after].filter((value) => !before.has(value) || !after.has(value));
  if (unshared.length > 0) {
    refuse(
      `Both sides must get the same cases, but only one of the scripts has ${listSome(unshared, 5)}. Let them differ only in imports and in the names that they call.`,
    );
  }
  return script;
}

/** The strings and numbers outside a script's imports. */
async function valuesIn(path: string, content: string): Promise<Set<string>> {
  const { syntax } = await parseSource(path, content);
  const literals = syntax
    ?.literals()
    .filter(({ node }) => !syntax.imports.some((range) => contains(range, node)));
  return new Set(literals?.map(({ value }) => JSON.stringify(value)));
}

function refuse(message: string): never {
  throw new UserError('bad-call', message);
}
