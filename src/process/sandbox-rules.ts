// Where a confined command may write and what it may not see.
import { existsSync, lstatSync, mkdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { cacheFolder, configFolder, contains, scratchFolder } from '../support/folders';
import { hostSockets } from './host-sockets';
import { createTempFolder } from './temporary';

export interface Policy {
  repository: { root: string; gitDir: string; commonDir: string };
  /** Further folders that the user lets commands write. */
  writes: readonly string[];
  /** For commands that nobody approved: no network, none of the machine's sockets, no writing to `.git`. */
  strict?: boolean;
  /** With `strict`: it can write nothing but its temporary folder. */
  readOnly?: boolean;
}

interface Mount {
  path: string;
  access: 'write' | 'read' | 'none';
  isFolder: boolean;
  /** The folder that appears at `path`, where that is another one. */
  source?: string;
}

export interface Rules {
  /** Everything else can be read and not written. A later entry overrides an earlier one. */
  mounts: Mount[];
  /** Present for a command that nobody approved, which gets no network and its own temporary folder. */
  strict?: { temporaryFolder: string };
}

/** Download caches, as paths from the home folder, by the file that shows a project to need them. */
const homeCaches = (platform: NodeJS.Platform): Record<string, string[]> => ({
  'package.json': ['.npm'],
  'pnpm-lock.yaml': [pnpmStore(platform)],
  'pnpm-workspace.yaml': [pnpmStore(platform)],
  'yarn.lock': ['.yarn/berry'],
  'bun.lock': ['.bun/install/cache'],
  'go.mod': ['go/pkg'],
  'Cargo.toml': ['.cargo/registry', '.cargo/git'],
  'pom.xml': ['.m2/repository', '.m2/wrapper'],
  'global.json': ['.nuget/packages'],
  'pubspec.yaml': ['.pub-cache'],
  'build.sbt': ['.sbt', '.ivy2'],
  Gemfile: ['.bundle/cache'],
  gradlew: ['.gradle'],
  'build.gradle': ['.gradle'],
  'build.gradle.kts': ['.gradle'],
});
/** The variables that move a cache, each with the caches' places below the folder that it names. */
const CACHE_VARIABLES: Record<string, string[]> = {
  GOCACHE: ['.'],
  GOMODCACHE: ['.'],
  GOPATH: ['pkg'],
  CARGO_HOME: ['registry', 'git'],
  CARGO_TARGET_DIR: ['.'],
  GRADLE_USER_HOME: ['.'],
  UV_CACHE_DIR: ['.'],
  npm_config_cache: ['.'],
};
const CREDENTIALS =
  '.ssh .aws .gnupg .kube .docker .netrc .git-credentials .config/gh .config/gcloud'.split(' ');

export async function rulesFor(
  policy: Policy,
  cwd: string,
  platform: NodeJS.Platform,
): Promise<Rules> {
  const limited = (mount: Mount): Mount =>
    policy.readOnly && mount.access === 'write' ? { ...mount, access: 'read' } : mount;
  const sharedTemporary = mountsOf('write', temporaryFolders()).map(limited);
  const project = projectMounts(policy, cwd, platform).map(limited);
  if (!policy.strict) return { mounts: [...sharedTemporary, ...project] };

  const own = await privateTemporaryFolder(scratchCopyAround(cwd) ?? policy.repository.root);
  const credentials = mountsOf('none', CREDENTIALS.map(inHome));
  if (platform === 'darwin') {
    // Seatbelt cannot put one folder in another's place, but it refuses sockets by a rule of its own.
    const mounts = [...sharedTemporary, ...project, ...mountsOf('write', [own]), ...credentials];
    return { mounts, strict: { temporaryFolder: own } };
  }

  const hidden = mountsOf('none', [tmpdir(), '/var/tmp', '/run', '/tmp']);
  const mounts: Mount[] = [
    ...hidden,
    { path: '/tmp', source: own, access: 'write', isFolder: true },
    ...neededFrom(hidden, policy),
    ...project,
    ...credentials,
  ];
  for (const { path } of mounts) if (contains('/tmp', path)) clearWay(own, relative('/tmp', path));
  return { mounts: [...mounts, ...socketCovers(mounts)], strict: { temporaryFolder: '/tmp' } };
}

/** The project and the caches are open, apart from whatever would change how we or git behave. */
function projectMounts(
  { repository: { root, gitDir, commonDir }, writes, strict }: Policy,
  cwd: string,
  platform: NodeJS.Platform,
): Mount[] {
  const copy = scratchCopyAround(cwd);
  const project = copy ?? root;
  const builds = join(cacheFolder(), 'cargo');
  const hooks = join(commonDir, 'hooks');
  // Only what exists can be opened or closed.
  for (const folder of [builds, configFolder(), hooks]) tryToMake(folder);
  const opened = writes.map((path) => resolve(root, path.replace(/^~(?=\/|$)/, homedir())));
  // A linked worktree's `.git` is a file that says where the rest is.
  const pointer = contains(root, gitDir) ? [] : [join(root, '.git')];
  makeCachesFor([project, cwd], platform);
  return [
    ...mountsOf('write', [...downloadCaches([root, project], platform), ...opened]),
    ...mountsOf('read', [cacheFolder(), configFolder()]),
    ...mountsOf('write', [project, builds]),
    ...mountsOf(strict || copy ? 'read' : 'write', [commonDir, gitDir]),
    ...mountsOf('read', [
      hooks,
      join(commonDir, 'config'),
      join(commonDir, 'unprimed'),
      ...pointer,
    ]),
    // The tester's scripts and the probes run here, and must not learn what the executor said.
    ...mountsOf('none', strict && copy ? [join(commonDir, 'unprimed', 'tasks')] : []),
  ];
}

function makeCachesFor(folders: readonly string[], platform: NodeJS.Platform): void {
  for (const [sign, names] of Object.entries(homeCaches(platform))) {
    if (folders.some((folder) => existsSync(join(folder, sign))))
      names.map(inHome).forEach(tryToMake);
  }
}

/** Every known cache. Commands in any project can write these. */
export function downloadCaches(projects: readonly string[], platform = process.platform): string[] {
  const usual = [
    dirname(cacheFolder()),
    ...Object.values(homeCaches(platform)).flat().map(inHome),
    // Some tools, such as uv, keep theirs here on macOS too.
    inHome('.cache'),
  ];
  const moved = Object.entries(CACHE_VARIABLES).flatMap(([name, places]) => {
    const folder = process.env[name];
    return folder ? places.map((place) => resolve(folder, place)) : [];
  });
  // Where a command can write, it can leave a link to any folder in a cache's place.
  const isLinkOut = (cache: string): boolean =>
    [...projects, ...usual, ...temporaryFolders()].some(
      (open) => contains(open, cache) && !contains(realpathSync(open), realpathSync(cache)),
    );
  return [...usual, ...moved.filter((cache) => existsSync(cache) && !isLinkOut(cache))];
}

function temporaryFolders(): string[] {
  return ['/tmp', '/var/tmp', tmpdir()];
}

function pnpmStore(platform: NodeJS.Platform): string {
  const { PNPM_HOME, XDG_DATA_HOME } = process.env;
  const data = XDG_DATA_HOME || (platform === 'darwin' ? 'Library' : '.local/share');
  return join(PNPM_HOME || join(data, 'pnpm'), 'store');
}

/** The home folder, the project or a toolchain may lie in a hidden folder, as Node does under fnm. */
function neededFrom(hidden: readonly Mount[], { repository }: Policy): Mount[] {
  const isHidden = (path: string): boolean =>
    hidden.some((mount) => contains(mount.path, path)) &&
    !hidden.some((mount) => contains(path, mount.path));
  const toolchains = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => isAbsolute(folder))
    // Programs load their libraries from beside `bin`.
    .map((folder) =>
      /^\.?bin$/.test(basename(folder)) && isHidden(dirname(folder)) ? dirname(folder) : folder,
    );
  return [...new Set([homedir(), repository.root, ...toolchains])]
    .filter((path) => isHidden(path) && existsSync(path))
    .sort()
    .filter((path, at, all) => !all.slice(0, at).some((outer) => contains(outer, path)))
    .map((path) => ({ path, access: 'read', isFolder: true }));
}

/** Covers each of the machine's sockets that the other mounts leave in sight. */
function socketCovers(mounts: readonly Mount[]): Mount[] {
  return hostSockets()
    .filter((socket) => {
      const top = mounts.findLast(({ path }) => contains(path, socket));
      return !top || (top.access !== 'none' && !top.source);
    })
    .map((path) => ({ path, access: 'none', isFolder: false }));
}

const privateFolders = new Map<string, string>();

/** One for each project, kept while this process lives, so that a command finds what the last one left. */
async function privateTemporaryFolder(project: string): Promise<string> {
  const known = privateFolders.get(project);
  if (known && existsSync(known)) return known;
  mkdirSync(scratchFolder(), { recursive: true, mode: 0o700 });
  const { path } = await createTempFolder('', realpathSync(scratchFolder()));
  privateFolders.set(project, path);
  return path;
}

/** Bubblewrap makes missing mount points, and would follow a link that an earlier command left. */
function clearWay(folder: string, mountPoint: string): void {
  let path = folder;
  for (const name of mountPoint.split(sep)) {
    path = join(path, name);
    if (lstatSync(path, { throwIfNoEntry: false })?.isDirectory()) continue;
    return rmSync(path, { force: true });
  }
}

function mountsOf(access: Mount['access'], paths: readonly string[]): Mount[] {
  const real = new Set(paths.filter(existsSync).map((path) => realpathSync(path)));
  return [...real].map((path) => ({ path, access, isFolder: statSync(path).isDirectory() }));
}

/** A command in a scratch copy may write that copy, and not the user's files. */
function scratchCopyAround(cwd: string): string | undefined {
  const home = scratchFolder();
  const start = [home, existsSync(home) ? realpathSync(home) : home].find((each) =>
    cwd.startsWith(each + sep),
  );
  return start && join(start, cwd.slice(start.length + 1).split(sep, 1)[0] ?? '');
}

function inHome(name: string): string {
  return resolve(homedir(), name);
}

function tryToMake(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true });
  } catch {
    // The tool would have met the same refusal without a sandbox.
  }
}
