// What each kind of manifest declares: its dependencies, and the language version that it needs.
import { SaxesParser } from 'saxes';
import { parse as parseToml } from 'smol-toml';
import type { Repository } from '../../git/repository';
import { readFilesAt } from '../../git/trees';
import type { Snapshot } from '../../snapshot';
import { decodeProse } from '../../support/encoding';
import { valueAt } from '../../support/json';

export interface Declared {
  kind: 'dependency' | 'language';
  name: string;
  /** As written. Empty where any version will do. */
  version: string;
  /** Such as `dev`. Missing for what the product itself needs. */
  group?: string;
}

const READERS: [RegExp, (text: string) => Declared[]][] = [
  [/(^|\/)package\.json$/, readPackageJson],
  [/(^|\/)pyproject\.toml$/, readPyproject],
  [/(^|\/)([^/]*requirements[^/]*|requirements\/[^/]+)\.(txt|in)$/, readRequirements],
  [/(^|\/)setup\.py$/, readSetupScript],
  [/(^|\/)setup\.cfg$/, readSetupConfig],
  [/(^|\/)Pipfile$/, readPipfile],
  [/(^|\/)(Gemfile|gems\.rb)$|\.gemspec$/, readGems],
  [/(^|\/)composer\.json$/, readComposer],
  [/(^|\/)go\.mod$/, readGoMod],
  [/(^|\/)Cargo\.toml$/, readCargo],
  [/(^|\/)pom\.xml$/, readPom],
  [/(^|\/)build\.gradle(\.kts)?$/, readGradle],
  [/\.versions\.toml$/, readGradleCatalog],
];

export function isManifest(path: string): boolean {
  return READERS.some(([name]) => name.test(path));
}

/** A file that is absent declares nothing. `undefined` for one that does not parse. */
export function readManifest(path: string, bytes: Buffer | undefined): Declared[] | undefined {
  const text = bytes && decodeProse(bytes);
  try {
    return text ? READERS.find(([name]) => name.test(path))?.[1](text) : [];
  } catch {
    return undefined;
  }
}

/** The names of the dependencies that these manifests declare. */
export async function declaredDependencies(
  repository: Repository,
  snapshot: Snapshot,
  manifests: readonly string[],
): Promise<Set<string>> {
  const files = [...(await readFilesAt(repository, snapshot, manifests))];
  const declared = files.flatMap(([path, bytes]) => readManifest(path, bytes) ?? []);
  return new Set(declared.map(({ name }) => name));
}

function readPackageJson(text: string): Declared[] {
  const json: unknown = JSON.parse(text);
  const groups = ['dev', 'peer', 'optional'];
  return [
    ...table(valueAt(json, 'dependencies')),
    ...groups.flatMap((group) => table(valueAt(json, `${group}Dependencies`), group)),
    ...table(valueAt(json, 'overrides'), 'override'),
    ...table(valueAt(json, 'resolutions'), 'override'),
    ...entries(valueAt(json, 'engines')).flatMap(([name, version]) => language(name, version)),
  ];
}

function readPyproject(text: string): Declared[] {
  const toml = parseToml(text);
  const list = (value: unknown, group?: string): Declared[] =>
    entries(value).flatMap(([, each]) =>
      typeof each === 'string' ? requirement(each, group) : [],
    );
  const lists = (value: unknown): Declared[] =>
    entries(value).flatMap(([group, each]) => list(each, group));
  const poetry = valueAt(toml, 'tool', 'poetry');
  return [
    ...list(valueAt(toml, 'project', 'dependencies')),
    ...lists(valueAt(toml, 'project', 'optional-dependencies')),
    ...lists(valueAt(toml, 'dependency-groups')),
    ...list(valueAt(toml, 'tool', 'uv', 'dev-dependencies'), 'dev'),
    ...list(valueAt(toml, 'build-system', 'requires'), 'build'),
    ...table(valueAt(poetry, 'dependencies')).filter(({ name }) => name !== 'python'),
    ...table(valueAt(poetry, 'dev-dependencies'), 'dev'),
    ...entries(valueAt(poetry, 'group')).flatMap(([name, each]) =>
      table(valueAt(each, 'dependencies'), name),
    ),
    ...language('Python', valueAt(toml, 'project', 'requires-python')),
    ...language('Python', valueAt(poetry, 'dependencies', 'python')),
  ];
}

function readRequirements(text: string): Declared[] {
  return text
    .replaceAll('\\\n', ' ')
    .split('\n')
    .flatMap((line) => requirement(line.replace(/(^|\s)(#|--hash).*/, '').replace(/^-e\s+/, '')));
}

const SETUP_GROUPS: Record<string, string | undefined> = {
  install_requires: undefined,
  tests_require: 'test',
  setup_requires: 'build',
  extras_require: 'extra',
};
const PYTHON_TOKEN = /#.*|"""[^]*?"""|'''[^]*?'''|"[^"\n]*"|'[^'\n]*'|\w+|\+?=|[\n()[\]{},:.]/g;

/** A set-up script is a program. This finds the strings that it writes out, also behind variables. */
function readSetupScript(text: string): Declared[] {
  const tokens = (text.match(PYTHON_TOKEN) ?? []).filter((token) => !token.startsWith('#'));
  const unquoted = (token: string): string => token.replace(/^("""|'''|["'])([^]*)\1$/, '$2');
  const valueFrom = (start: number): string[] => {
    let [end, depth] = [start, 0];
    for (let token; (token = tokens[end]); end++) {
      if (depth === 0 && /^[\n,)\]}]$/.test(token)) break;
      depth += Number(/^[([{]$/.test(token)) - Number(/^[)\]}]$/.test(token));
    }
    return tokens.slice(start, end);
  };
  const valuesOf = (name: string): string[][] =>
    tokens.flatMap((token, at) => {
      const lead = unquoted(token) === name && tokens.slice(at + 1, at + 4).join('');
      const gives = /^(\]?\+?=|:|\.(append|extend)\()/.exec(lead || '')?.[0];
      return gives ? [valueFrom(at + 1 + (gives.match(PYTHON_TOKEN)?.length ?? 0))] : [];
    });
  const stringsOf = (name: string, seen = new Set([name])): string[] =>
    valuesOf(name).flatMap((value) =>
      value.flatMap((token, at) => {
        // A key names an extra, and the argument of a call is most often the name of a file.
        if (value[at + 1] === ':' || /^\w+\($/.test(`${value[at - 2] ?? ''}${value[at - 1]}`))
          return [];
        if (token !== unquoted(token)) return unquoted(token).split('\n');
        return /^\w+$/.test(token) && !seen.has(token) ? stringsOf(token, seen.add(token)) : [];
      }),
    );
  return [
    ...Object.entries(SETUP_GROUPS).flatMap(([key, group]) =>
      stringsOf(key).flatMap((each) => requirement(each, group)),
    ),
    ...language('Python', stringsOf('python_requires')[0]),
  ];
}

function readSetupConfig(text: string): Declared[] {
  return text.split(/^(?=\[)/m).flatMap((section) => {
    const options = [
      ...section.matchAll(/^([\w.-]+)\s*[=:](.*(?:\r?\n[ \t].*|\r?\n(?=\r?\n))*)/gm),
    ];
    return options.flatMap(([, key = '', value = '']) => {
      const list = (group?: string): Declared[] =>
        /^\s*file:/.test(value) ? [] : readRequirements(value).map((each) => ({ ...each, group }));
      if (section.startsWith('[options.extras_require]')) return list(key);
      if (!section.startsWith('[options]')) return [];
      if (key === 'python_requires') return language('Python', value.trim());
      return Object.hasOwn(SETUP_GROUPS, key) ? list(SETUP_GROUPS[key]) : [];
    });
  });
}

function readPipfile(text: string): Declared[] {
  const toml = parseToml(text);
  return [
    ...table(valueAt(toml, 'packages')),
    ...table(valueAt(toml, 'dev-packages'), 'dev'),
    ...language('Python', valueAt(toml, 'requires', 'python_version')),
  ];
}

const GEM = /^\s*(?:gem|\w+\.add_(?:runtime_|(development)_)?dependency)[\s(]+["']([^"']+)["'](.*)/;
const RUBY = /^\s*(?:ruby[\s(]+|\w+\.required_ruby_version\s*=.*?)["']([^"']+)["']/;

/** A Gemfile or a gemspec is a program, so only what it writes out literally is found. */
function readGems(text: string): Declared[] {
  /** The blocks that are open, each with its group if it names one. */
  const blocks: (string | undefined)[] = [];
  return text.split('\n').flatMap((whole): Declared[] => {
    const line = whole.replace(/(^|\s)#.*/, '').trimEnd();
    if (/^\s*end$/.test(line)) blocks.pop();
    else if (/\bdo(\s*\|.*\|)?$|^\s*(if|unless|case|begin|def)\b/.test(line))
      blocks.push(/^\s*group\b(.*)\bdo$/.exec(line)?.[1]?.match(/\w+/g)?.join(', '));
    const [, group = blocks.findLast(Boolean), name, rest = ''] = GEM.exec(line) ?? [];
    if (!name) return language('Ruby', RUBY.exec(line)?.[1]);
    const version = rest.replace(/^(\.freeze)?[\s,]*|["'()]/g, '');
    return [{ kind: 'dependency', name, version, group }];
  });
}

function readComposer(text: string): Declared[] {
  const json: unknown = JSON.parse(text);
  return [
    ...table(valueAt(json, 'require')).filter(({ name }) => name !== 'php'),
    ...table(valueAt(json, 'require-dev'), 'dev'),
    ...language('PHP', valueAt(json, 'require', 'php')),
  ];
}

/** A Python requirement, such as `requests[socks]>=2; python_version < "3.9"`, or an address. */
function requirement(text: string, group?: string): Declared[] {
  const line = text.trim();
  if (/^[\w+]+:\/\//.test(line)) return [{ kind: 'dependency', name: line, version: '', group }];
  const [, name, version = ''] = /^(\w[\w.-]*)\s*(.*)/.exec(line) ?? [];
  if (!name) return [];
  return [{ kind: 'dependency', name: name.toLowerCase().replace(/[._]/g, '-'), version, group }];
}

/** Each line is a directive, or lies in a bracketed block of one directive. */
function readGoMod(text: string): Declared[] {
  let block: string | undefined;
  return text.split('\n').flatMap((line): Declared[] => {
    const words = line.replace(/\/\/.*/, '').match(/[()]|[^\s()"]+/g) ?? [];
    if (words.length === 0) return [];
    if (words.at(-1) === '(' || words.at(-1) === ')') {
      block = words.at(-1) === '(' ? words[0] : undefined;
      return [];
    }
    const [directive, name = '', ...rest] = block ? [block, ...words] : words;
    if (directive === 'go' || directive === 'toolchain') return language(directive, name);
    if (directive !== 'require' && directive !== 'replace') return [];
    const group = directive === 'replace' ? 'replaced' : undefined;
    return [{ kind: 'dependency', name, version: rest.join(' '), group }];
  });
}

function readCargo(text: string): Declared[] {
  const toml = parseToml(text);
  const workspace = valueAt(toml, 'workspace');
  const scopes = [toml, workspace, ...entries(valueAt(toml, 'target')).map(([, target]) => target)];
  return [
    ...scopes.flatMap((scope) => [
      ...table(valueAt(scope, 'dependencies')),
      ...table(valueAt(scope, 'dev-dependencies'), 'dev'),
      ...table(valueAt(scope, 'build-dependencies'), 'build'),
    ]),
    ...entries(valueAt(toml, 'patch')).flatMap(([, patched]) => table(patched, 'patched')),
    ...[toml, workspace].flatMap((scope) => [
      ...language('Rust', valueAt(scope, 'package', 'rust-version')),
      ...language('Rust edition', valueAt(scope, 'package', 'edition')),
    ]),
  ];
}

function readPom(text: string): Declared[] {
  const parser = new SaxesParser();
  /** The elements that are open, each with the text of the children that it has so far. */
  const open: { text: string; children: Record<string, string> }[] = [];
  const properties = new Map<string, string>();
  const found: Declared[] = [];
  parser.on('opentag', () => open.push({ text: '', children: {} }));
  parser.on('text', (text) => {
    const element = open.at(-1);
    if (element) element.text += text;
  });
  parser.on('closetag', ({ name: tag }) => {
    const { text = '', children = {} } = open.pop() ?? {};
    const parent = open.at(-1);
    if (parent) parent.children[tag] = text.trim();
    const { groupId, artifactId, version = '', scope, release, source } = children;
    if (tag === 'properties')
      for (const [key, value] of Object.entries(children)) properties.set(key, value);
    if (tag === 'configuration' && /^[\d$]/.test(release ?? source ?? ''))
      found.push(...language('Java', release ?? source));
    if (!artifactId || !['dependency', 'plugin', 'parent'].includes(tag)) return;
    const name = groupId ? `${groupId}:${artifactId}` : artifactId;
    found.push({ kind: 'dependency', name, version, group: tag === 'dependency' ? scope : tag });
  });
  parser.write(text).close();

  const java = ['maven.compiler.release', 'maven.compiler.source', 'java.version'];
  found.push(...java.flatMap((key) => language('Java', properties.get(key))).slice(0, 1));
  const resolve = (version: string): string =>
    version.replace(/\$\{(.+?)\}/g, (whole, key: string) => properties.get(key) ?? whole);
  return found.map((each) => ({ ...each, version: resolve(each.version) }));
}

const GRADLE_DEPENDENCY =
  /^\s*(\w+)[\s(]+(?:\w+\()?(?:["']([\w.-]+:[\w.-]+)(?::([^"']+))?["']|(libs\.[\w.]+))/gm;
const GRADLE_JAVA =
  /(?:sourceCompatibility\s*=?\s*(?:JavaVersion\.VERSION_|["'])?|(?:JavaLanguageVersion\.of|jvmToolchain)\()([\d._]+)/;

/** A build script is a program, so only what it writes out literally is found. */
function readGradle(text: string): Declared[] {
  const found = [...text.matchAll(GRADLE_DEPENDENCY)].map(
    ([, group, name, version = '', alias = '']): Declared => ({
      kind: 'dependency',
      name: name ?? alias,
      version,
      group: group === 'implementation' ? undefined : group,
    }),
  );
  return [...found, ...language('Java', GRADLE_JAVA.exec(text)?.[1]?.replace('_', '.'))];
}

function readGradleCatalog(text: string): Declared[] {
  const toml = parseToml(text);
  return ['versions', 'libraries', 'plugins'].flatMap((group) =>
    table(valueAt(toml, group), group),
  );
}

/** Dependencies by name, each with a version or with a table that says where it comes from. */
function table(value: unknown, group?: string): Declared[] {
  return entries(value).map(([name, spec]) => {
    const version = typeof spec === 'string' ? spec : JSON.stringify(spec);
    return { kind: 'dependency', name, version, group };
  });
}

function language(name: string, version: unknown): Declared[] {
  return typeof version === 'string' ? [{ kind: 'language', name, version }] : [];
}

function entries(value: unknown): [string, unknown][] {
  return typeof value === 'object' && value !== null ? Object.entries(value) : [];
}
