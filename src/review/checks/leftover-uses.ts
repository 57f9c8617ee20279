// Uses of a name that the change removed or renamed. Tests find them only where they reach.
import { posix } from 'node:path';
import { grepAt, readFilesAt, type Match } from '../../git/trees';
import { literally } from '../../support/text';
import { contains, dottedName, languageOf, type SyntaxNode } from '../../syntax';
import { readChange, type Change, type CheckInput } from './change';
import { isProduct, type Check } from './signs';
import { readSource, type Source } from './source';

export interface LeftoverUse extends Match {
  name: string;
}

interface Removed {
  name: string;
  isMethod: boolean;
  home: Source;
}

type Use = Removed & { source: Source; line: number };

/** A name of one word is shared by too many methods, and by prose. */
const COMPOUND = /[a-z\d](_[a-z]|[A-Z])/;
/** Removing a stand-in for one of these leaves its users with the real thing. */
const BUILT_IN =
  /^(min|max|any|all|clear|comparable|next|sum|zip|map|filter|range|open|input|print|bytes|str|callable|sorted|reversed|require|window|document|default|init|Awaited|Omit|NoInfer|\w*(Error|Warning|Group)|__\w+__)$/;
const MOST_NAMES = 200;
const MOST_FILES = 200;

/**
 * The first use, in each file, of each name that the change leaves undeclared. This list blocks
 * nothing, so a compound name counts wherever it stands: in strings, templates and docs too.
 */
export async function leftoverUses(input: CheckInput): Promise<LeftoverUse[]> {
  const { uses, gone, matches } = await findUses(await readChange(input));
  const compound = gone.map(({ name }) => name).filter((name) => COMPOUND.test(name));
  const all = [
    ...uses.map(({ name, source: { path, lines }, line }) => ({
      name,
      path,
      line,
      text: lines[line - 1] ?? '',
    })),
    ...matches.flatMap((match) => {
      const words = new Set(match.text.match(/[\w$]+/g));
      return compound.filter((name) => words.has(name)).map((name) => ({ name, ...match }));
    }),
  ];
  const firsts = new Map(all.toReversed().map((use) => [`${use.name} ${use.path}`, use]));
  return all.filter((use) => firsts.get(`${use.name} ${use.path}`) === use);
}

export const leftovers: Check = async (change) =>
  (await findUses(change)).uses.map(({ name, home, isMethod, source, line }) => ({
    source,
    line,
    // Without types, nothing says whose method is called.
    weight: isMethod || source.role !== 'product' ? 'hint' : 'blocker',
    message: `${name} is still used here, but the change removed it from ${home.path} or renamed it.`,
  }));

async function findUses(
  change: Change,
): Promise<{ uses: Use[]; gone: Removed[]; matches: Match[] }> {
  const { repository, snapshot } = change;
  const removed = removedNames(change);
  if (removed.size === 0) return { uses: [], gone: [], matches: [] };
  const pattern = [...removed.keys()].map(literally).join('|');
  const matches = await grepAt(repository, snapshot, [pattern], { word: true });
  const paths = [...new Set(matches.map(({ path }) => path))]
    .filter(languageOf)
    .slice(0, MOST_FILES);

  const stillDeclared = new Set<string>();
  const uses: Use[] = [];
  for (const [path, bytes] of await readFilesAt(repository, snapshot, paths)) {
    const source = await readSource(path, bytes.toString());
    const mentions = source.syntax?.root.all('name').filter(({ text }) => removed.has(text)) ?? [];
    for (const name of new Set(mentions.map(({ text }) => text))) {
      const each = removed.get(name);
      if (!each || languageOf(each.home.path) !== languageOf(path)) continue;
      const nodes = mentions.filter(({ text }) => text === name);
      if (
        (each.isMethod || sharesScope(source, each.home)) &&
        nodes.some((node) => isBinding(node, source))
      )
        stillDeclared.add(name);
      const use = nodes.find((node) => refersTo(each, node, source));
      if (use) uses.push({ ...each, source, line: use.line });
    }
  }
  const isGone = ({ name }: Removed): boolean => !stillDeclared.has(name);
  return { uses: uses.filter(isGone), gone: [...removed.values()].filter(isGone), matches };
}

/** Rust and Java are left out, since their compilers find every use. */
function removedNames({ before, after }: Change): Map<string, Removed> {
  const declaredIn = (sources: readonly Source[]): Removed[] =>
    sources
      .filter((source) => isProduct(source) && !/\.(rs|java|kt)$/.test(source.path))
      .flatMap((home) =>
        (home.syntax?.declarations ?? []).flatMap(({ name, kind, parent, node }) => {
          const isMethod = kind === 'method';
          const isTelling = isMethod
            ? COMPOUND.test(name)
            : !parent && name.length > 2 && !BUILT_IN.test(name) && !(name in globalThis);
          return isTelling && home.isChanged((node.child('name') ?? node).line)
            ? { name, isMethod, home }
            : [];
        }),
      );
  const kept = new Set(declaredIn(after).map(({ name }) => name));
  const open = new Set(after.filter(mayOfferAnyName).map(({ path }) => path));
  const gone = declaredIn(before).filter(
    ({ name, home }) => !kept.has(name) && !open.has(home.path),
  );
  return new Map(gone.slice(0, MOST_NAMES).map((each) => [each.name, each]));
}

function mayOfferAnyName({ syntax, parsed }: Source): boolean {
  if (parsed.kind !== 'parsed' || !syntax) return true;
  return (
    syntax.imports.some(({ names }) => names.some(({ name, local }) => name === '*' && !local)) ||
    syntax.declarations.some(({ qualifiedName }) => qualifiedName === '__getattr__')
  );
}

/** Whether a mention may give the name a meaning. When in doubt, it does. */
function isBinding(node: SyntaxNode, { syntax }: Source): boolean {
  const { parent } = node;
  if (parent?.type === 'export_specifier')
    return node.field === 'alias' || syntax?.imports.some((each) => contains(each, node)) === true;
  const place = parent?.kind === 'member' && parent.parts[0] !== node ? parent : node;
  const isAssigned = [place, place.parent].some(
    (part) =>
      part?.field === 'left' &&
      part.parent?.kind !== 'binary' &&
      (part === place || !part.kind || part.kind === 'collection'),
  );
  return (
    isAssigned ||
    /^(name|key|alias|parameter|pattern)$/.test(node.field ?? '') ||
    /import|pattern|parameters$|dotted_name/.test(`${node.type} ${parent?.type}`)
  );
}

function refersTo({ name, home, isMethod }: Removed, node: SyntaxNode, source: Source): boolean {
  const imports = source.syntax?.imports ?? [];
  const owner =
    node.parent?.kind === 'member' &&
    node.parent.parts[0] !== node &&
    dottedName(node.parent.parts[0]);
  if (sharesScope(source, home) && isMethod === Boolean(owner)) return true;
  return imports.some((each) =>
    each.names.some(({ name: member, local }) => {
      const isModule = leadsTo(home, source, each.specifier);
      const isSubmodule =
        languageOf(home.path) === 'python' &&
        leadsTo(home, source, each.specifier.replace(/\.?$/, `.${member}`));
      if (isMethod) return owner && (isModule || isSubmodule);
      if (owner) return owner === local && (/^(\*|default)$/.test(member) ? isModule : isSubmodule);
      return (
        isModule &&
        member === name &&
        node.line <= each.endLine &&
        (node.line >= each.line || each.kind !== 'import')
      );
    }),
  );
}

/** Whether a file sees the top-level names of another without importing them. */
function sharesScope(source: Source, home: Source): boolean {
  if (source.path === home.path) return true;
  const packageOf = ({ syntax }: Source): string | undefined =>
    syntax?.root.childOfType('package_clause')?.text;
  return (
    home.path.endsWith('.go') &&
    posix.dirname(source.path) === posix.dirname(home.path) &&
    packageOf(source) === packageOf(home)
  );
}

/** Whether an import's specifier names the module of `home`, going by the end of its path. */
function leadsTo(home: Source, importer: Source, specifier: string): boolean {
  const moduleAt = (path: string): string =>
    `/${path}`.replace(/\.([cm]?[jt]sx?|pyi?)$/, '').replace(/\/(index|__init__)?$/, '');
  if (home.path.endsWith('.go')) {
    const name = home.syntax?.root.childOfType('package_clause')?.parts[0]?.text;
    return specifier
      .replace(/\/v\d+$/, '')
      .endsWith(`/${home.path.includes('/') ? posix.dirname(home.path) : name}`);
  }
  const isPython = languageOf(home.path) === 'python';
  const path = isPython
    ? specifier.replace(
        /^(\.*)(.*)/,
        (_, dots: string, rest: string) =>
          (dots && `./${'../'.repeat(dots.length - 1)}`) + rest.replaceAll('.', '/'),
      )
    : specifier;
  if (path.startsWith('.'))
    return moduleAt(home.path) === moduleAt(posix.join(posix.dirname(importer.path), path));
  return (
    (isPython || path.includes('/')) &&
    moduleAt(home.path).endsWith(moduleAt(path.replace(/^[@~#]\w*\//, '')))
  );
}
