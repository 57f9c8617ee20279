// Uses of a name that the change removed or renamed. Tests find them only where they reach.
import { posix } from 'node:path';
import { grepAt, readFilesAt } from '../../workspace/trees';
import { readChange, type Change, type CheckInput } from './change';
import { declaredIn, isBoundIn, type Declaration } from './declarations';
import { languageOf } from './lexer';
import type { Check } from './signs';
import { Source, type Line } from './source';

export interface LeftoverUse {
  name: string;
  /** The file that declared it at the base. */
  declaredIn: string;
  path: string;
  line: number;
  text: string;
}

interface Removed extends Declaration {
  home: Source;
}

interface Use {
  removed: Removed;
  source: Source;
  line: Line;
}

/** A file with one of these may still offer any name. */
const WILDCARD = /^(export \* from|from \S+ import \*|def __getattr__\()/m;
const MOST_NAMES = 200;
const MOST_FILES = 200;

/** The first use, in each file, of each name that the change leaves undeclared. */
export async function leftoverUses(input: CheckInput): Promise<LeftoverUse[]> {
  return (await findUses(await readChange(input))).map(({ removed, source, line }) => ({
    name: removed.name,
    declaredIn: removed.home.path,
    path: source.path,
    line: line.number,
    text: line.text.trim(),
  }));
}

export const leftovers: Check = async (change) =>
  (await findUses(change)).map(({ removed: { name, home, isMethod }, source, line }) => ({
    source,
    line,
    // Without types, nothing says whose method is called.
    weight: isMethod || source.role !== 'product' ? 'hint' : 'blocker',
    message: `${name} is still used here, but the change removed it from ${home.path} or renamed it.`,
  }));

async function findUses(change: Change): Promise<Use[]> {
  const { repository, snapshot } = change;
  const removed = removedNames(change);
  if (removed.size === 0) return [];
  const pattern = [...removed.keys()].join('|').replaceAll('$', '\\$');
  const matches = await grepAt(repository, snapshot, [pattern], { word: true });
  const inCode = matches.filter(({ path }) => languageOf(path));
  const paths = [...new Set(inCode.map(({ path }) => path))].slice(0, MOST_FILES);
  const contents = await readFilesAt(repository, snapshot, paths);
  const sources = new Map(
    [...contents].map(([path, bytes]) => [path, new Source(path, bytes.toString())]),
  );

  const mentions = new Map<Removed, Use[]>();
  for (const match of inCode) {
    const source = sources.get(match.path);
    const line = source?.line(match.line);
    if (!source || !line) continue;
    for (const name of new Set(line.bare.match(/[\w$]+/g))) {
      const each = removed.get(name);
      if (!each || each.home.language !== source.language) continue;
      const uses = mentions.get(each) ?? [];
      uses.push({ removed: each, source, line });
      mentions.set(each, uses);
    }
  }
  return [...mentions.values()].flatMap((uses) => {
    if (uses.some(declaresAgain)) return [];
    const firstByFile = new Map(
      uses
        .filter(refersToHome)
        .toReversed()
        .map((use) => [use.source, use]),
    );
    return [...firstByFile.values()].toReversed();
  });
}

function removedNames({ before, after }: Change): Map<string, Removed> {
  const declarations = (sources: readonly Source[]): Removed[] =>
    sources
      .filter(({ role }) => role === 'product')
      .flatMap((home) =>
        home.diffLines.flatMap((line) => {
          const declared = line.changed && declaredIn(line, home);
          return declared ? [{ ...declared, home }] : [];
        }),
      );
  const kept = new Set(declarations(after).map(({ name }) => name));
  const open = new Set(after.filter(({ text }) => WILDCARD.test(text)).map(({ path }) => path));
  const gone = declarations(before).filter(
    ({ name, home }) => !kept.has(name) && !open.has(home.path),
  );
  return new Map(gone.slice(0, MOST_NAMES).map((each) => [each.name, each]));
}

/** Whether the name lives on where its users would find it. */
function declaresAgain({ removed: { name, home, isMethod }, source, line }: Use): boolean {
  const inScope =
    isMethod || source.path === home.path || (home.language === 'go' && sameFolder(source, home));
  return inScope && isBoundIn(line, source, name);
}

function refersToHome({ removed: { name, home, isMethod }, source, line }: Use): boolean {
  const word = name.replaceAll('$', '\\$');
  const has = (pattern: string, text = line.bare): boolean => new RegExp(pattern).test(text);
  if (isMethod) return has(String.raw`\.${word}\(`) && knowsHome(source, home);
  const unqualified = has(String.raw`(?<![\w$.])${word}(?![\w$]|\??:| ?=[^=])`);
  if (source.path === home.path) return unqualified;
  if (home.language === 'go') {
    const qualifier = /^package (\w+)/m.exec(home.text)?.[1];
    if (has(String.raw`(?<![\w.])${qualifier}\.${word}\b`)) return true;
    return (
      unqualified && sameFolder(source, home) && has(`(^|\\n)package ${qualifier}\\s`, source.text)
    );
  }
  const module = moduleOf(home);
  const opener = line.indent > 0 ? source.parents(line)[0] : undefined;
  const closer = opener && source.neighbours(source.body(opener).at(-1) ?? opener, 1)[0];
  const statement = [opener, line, closer].map((each) => each?.code ?? '').join(' ');
  const imports = String.raw`\bfrom [\w.]*\b${module} import [^:]*\b${word}\b|\{[^{}]*(?<!as )\b${word}\b[^{}]*\} (from |= require\()["'][^"']*/${module}(/index)?(\.\w+)?["']`;
  if (unqualified && has(imports, statement)) return true;
  return has(String.raw`(?<![\w$.])${module}\.${word}(?![\w$])`) && knowsHome(source, home);
}

function knowsHome(source: Source, home: Source): boolean {
  if (source.path === home.path || (home.language === 'go' && sameFolder(source, home)))
    return true;
  return new RegExp(String.raw`\b(import|from|require)\b.{0,200}\b${moduleOf(home)}\b`).test(
    source.text,
  );
}

/** What importers call a file, as a pattern. */
function moduleOf({ path }: Source): string {
  const { dir, name } = posix.parse(path);
  return (/^(index|__init__)$/.test(name) ? posix.basename(dir) || name : name).replace(/\W/g, '.');
}

function sameFolder(a: Source, b: Source): boolean {
  return posix.dirname(a.path) === posix.dirname(b.path);
}
