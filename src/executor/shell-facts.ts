// Which files a command printed or listed. The command's words only suggest candidates, and a file
// counts once the output shows it, so this works for any program and ignores output that was cut.
import { isAbsolute, posix, relative } from 'node:path';
import picomatch from 'picomatch';
import type { TaskContext } from '../agent/task-context';
import { resolveInside } from '../files/paths';
import { readTextFile } from '../files/text-file';
import type { Repository } from '../git/repository';
import type { Facts, Read } from '../ledger/events';
import { mask } from '../support/secrets';
import { allWords } from '../syntax/shell';
import { digestOf } from '../tab/reads';

const LISTS_FILES = /^(ls|dir|find|fd|[ef]?grep|rg|ag|ls-files)$/;
const MOST_CANDIDATES = 40;
/** Fewer lines in a row than this are a match, unless they are the whole file. */
const FEWEST_LINES = 3;
/** Lines such as `}` are everywhere. A run may start at this many places that hold one. */
const MOST_STARTS = 50;

/** A file's text as a command saw it. */
export type Reader = (path: string) => Promise<{ text: string } | undefined>;

export async function shellFacts(
  ctx: { repository: Repository; files: Pick<TaskContext['files'], 'has' | 'paths'> },
  command: string,
  output: string,
  read: Reader = (path) => resolveInside(ctx.repository, path).then(readTextFile),
): Promise<Pick<Facts, 'printed' | 'found'>> {
  if (!output.trim()) return {};
  const { repository, files } = ctx;
  const inProject = (folder: string, name: string): string =>
    isAbsolute(name)
      ? relative(repository.root, name).replaceAll('\\', '/')
      : posix.join(folder, name.replaceAll('\\', '/'));
  const words = wordsIn(command);
  const folders = [
    '.',
    ...words.filter((_, i) => words[i - 1] === 'cd').map((w) => inProject('.', w)),
  ];
  const named = folders.flatMap((folder) => words.map((word) => inProject(folder, word)));

  const globs = named.filter((name) => name.includes('*') && /\w/.test(name));
  const isGlobbed = picomatch(globs);
  const candidates = [
    ...named.filter((name) => files.has(name)),
    ...(globs.length > 0 ? files.paths().filter((path) => isGlobbed(path)) : []),
  ];
  const lines = output.split(/\r?\n/);
  const printed: Read[] = [];
  for (const path of [...new Set(candidates)].slice(0, MOST_CANDIDATES)) {
    const file = await read(path).catch(() => undefined);
    const range = file && longestRun(mask(file.text), lines);
    if (range) printed.push({ path, ...range, digest: digestOf(file.text) });
  }

  // `ls src` prints names from src, so any word may be the folder.
  const bases = [...new Set([...named, ...folders])].slice(-MOST_CANDIDATES);
  const listsFiles = words.some((word) => LISTS_FILES.test(word));
  const found = (listsFiles ? lines : []).flatMap((line) => {
    const names = [line.replace(/:.*/s, ''), line.replace(/^.*\s/s, '')].filter(Boolean);
    const paths = names.flatMap((name) => bases.map((base) => inProject(base, name)));
    return paths.find((path) => files.has(path)) ?? [];
  });
  return {
    printed: printed.length > 0 ? printed : undefined,
    found: found.length > 0 ? [...new Set(found)] : undefined,
  };
}

/** A word counts whole and in pieces, since it may be `--file=a.txt` or a script that names a file. */
function wordsIn(command: string): string[] {
  return allWords(command).flatMap((word) => [
    ...new Set([word, ...(word.match(/[^\s;&|<>()'"`=,]+/g) ?? [])]),
  ]);
}

/** The longest stretch of a file that the output holds, with or without line numbers. */
function longestRun(
  text: string,
  output: readonly string[],
): Pick<Read, 'from' | 'to'> | undefined {
  const lines = text
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line) => line.trim());
  const places = new Map<string, number[]>();
  for (const [index, line] of lines.entries())
    if (line && !places.get(line)?.push(index)) places.set(line, [index]);

  let best = { from: 0, to: -1 };
  /** For each file line that the previous output line may be: where its run began. */
  let runs = new Map<number, number>();
  for (const shown of output) {
    const forms = [shown.trim(), shown.replace(/^\s*\d+(?:[\t:→-]|\s*$| )/, '').trim()];
    const next = new Map<number, number>();
    for (const form of forms)
      for (const index of places.get(form)?.slice(0, MOST_STARTS) ?? []) next.set(index, index);
    for (const [index, start] of runs)
      if (forms.some((form) => form === lines[index + 1])) next.set(index + 1, start);
    for (const [to, from] of next) if (to - from > best.to - best.from) best = { from, to };
    runs = next;
  }
  const isEnough = best.to - best.from + 1 >= Math.min(FEWEST_LINES, lines.length);
  return isEnough ? { from: best.from + 1, to: best.to + 1 } : undefined;
}
