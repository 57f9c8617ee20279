// The only place that starts git. Everything else calls the functions in git.ts.
import { AsyncLocalStorage } from 'node:async_hooks';
import { spawn } from 'node:child_process';
import { setMaxListeners } from 'node:events';
import { dirname } from 'node:path';
import { childEnvironment } from '../process/environment';
import { endOnDeath } from '../process/janitor';
import { signalTree } from '../process/process-group';
import { unlessAborted } from '../support/concurrency';
import { diskFull, UserError } from '../support/errors';
import { oneLine } from '../support/text';
import { findGit } from './program';

export interface GitOptions {
  input?: string | Buffer;
  /** Added to the environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  /** Exit codes besides 0 that are answers rather than failures. */
  okCodes?: readonly number[];
  /** Takes anything on stderr for a failure, where git would warn and give a partial answer. */
  failsOnWarning?: boolean;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Git settings for this call alone, as `name=value`. */
  settings?: readonly string[];
  /** Stops git once it has printed this much, and returns what came. */
  maxBytes?: number;
  /** Leaves `core.hooksPath` as the user set it, to ask where the hooks are. */
  keepHooksPath?: boolean;
}

export interface GitCall extends GitOptions {
  root: string;
  args: readonly string[];
  /** It takes no input and answers in text, so simple-git can run it. */
  isOrdinary?: boolean;
}

export class GitError extends UserError {
  constructor(
    command: string | undefined,
    readonly stderr: string,
  ) {
    const cause = oneLine(stderr, 300).replace(/\.$/, '') || 'no reason given';
    super('git-failed', `git ${command} failed (${cause}). Fix that, then try again.`);
  }
}

/** Overrides for the user's settings that would run programs, leave files or change the output. */
const SETTINGS = [
  'core.fsmonitor=false',
  'core.splitIndex=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'core.safecrlf=false',
  'core.longpaths=true',
  'diff.suppressBlankEmpty=false',
  'log.showSignature=false',
  'submodule.recurse=false',
  'gc.auto=0',
  'maintenance.auto=false',
];
const NO_HOOKS = 'core.hooksPath=/dev/null';

const ENVIRONMENT = {
  LC_ALL: 'C',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_LITERAL_PATHSPECS: '1',
  GIT_NO_REPLACE_OBJECTS: '1',
  GIT_AUTHOR_NAME: 'Unprimed',
  GIT_AUTHOR_EMAIL: 'unprimed@localhost',
  GIT_COMMITTER_NAME: 'Unprimed',
  GIT_COMMITTER_EMAIL: 'unprimed@localhost',
  // With this set, `git config` would read other settings than the rest of git does.
  GIT_CONFIG: undefined,
  GIT_DIFF_OPTS: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
  GIT_GLOB_PATHSPECS: undefined,
  GIT_ICASE_PATHSPECS: undefined,
};

const TIME_LIMIT_MS = 10 * 60_000;
const STOP_GRACE_MS = 2000;
const KILL_GRACE_MS = 1000;
const NO_SPACE = /No space left on device|Out of diskspace|Dis[ck] quota exceeded|File too large/;

const stops = new AsyncLocalStorage<AbortSignal>();

/**
 * Once `stop` is aborted, each git process that `work` has running or starts gets two seconds and
 * is then ended. The delay lets a step that was cut short still take its closing snapshot.
 */
export function endingGitOn<Result>(stop: AbortSignal, work: () => Result): Result {
  // Every git call under way listens to it, and Node would take so many listeners for a leak.
  setMaxListeners(0, stop);
  return stops.run(stop, work);
}

interface Launch {
  program: string;
  argv: string[];
  env: Record<string, string>;
  signal: AbortSignal;
}

interface Exit {
  code: number | null;
  stdout: Buffer;
  stderr: string;
}

/** Rejects on any exit code that the call did not declare an answer. */
export async function runGit(call: GitCall): Promise<Buffer> {
  const { root, args, okCodes = [], settings = [] } = call;
  const overrides = [...SETTINGS, ...(call.keepHooksPath ? [] : [NO_HOOKS]), ...settings];
  const { signal, release } = limitsOf(call);
  try {
    signal.throwIfAborted();
    const { program, path } = findGit(root);
    const variables = Object.entries(childEnvironment({ ...ENVIRONMENT, PATH: path, ...call.env }));
    const launch = {
      program,
      argv: ['-C', root, ...overrides.flatMap((setting) => ['-c', setting]), ...args],
      env: Object.fromEntries(
        variables.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])),
      ),
      signal,
    };
    const exit = await (call.isOrdinary ? runOrdinary(launch) : runPlumbing(launch, call));
    const isAnswer = exit.code === 0 || okCodes.includes(exit.code ?? -1);
    if (isAnswer && !(call.failsOnWarning && exit.stderr)) return exit.stdout;
    throw NO_SPACE.test(exit.stderr) ? diskFull() : new GitError(args[0], exit.stderr);
  } catch (error) {
    signal.throwIfAborted();
    throw error;
  } finally {
    release();
  }
}

/** One signal for the three ways in which a call ends early: its own signal, its time and a stop. */
function limitsOf({ args, signal, timeoutMs = TIME_LIMIT_MS }: GitCall): {
  signal: AbortSignal;
  release: () => void;
} {
  const ending = new AbortController();
  const cleanUps: (() => void)[] = [];
  const endAfter = (ms: number, reason: () => unknown): void => {
    const timer = setTimeout(() => ending.abort(reason()), ms);
    cleanUps.push(() => clearTimeout(timer));
  };
  const whenAborted = (source: AbortSignal | undefined, act: () => void): void => {
    if (source?.aborted) act();
    else source?.addEventListener('abort', act);
    cleanUps.push(() => source?.removeEventListener('abort', act));
  };

  const stop = stops.getStore();
  endAfter(timeoutMs, () => timedOut(args[0], timeoutMs));
  whenAborted(signal, () => ending.abort(signal?.reason));
  whenAborted(stop, () => endAfter(STOP_GRACE_MS, () => stop?.reason));
  return { signal: ending.signal, release: () => cleanUps.forEach((cleanUp) => cleanUp()) };
}

async function runOrdinary({ program, argv, env, signal }: Launch): Promise<Exit> {
  const { simpleGit } = await import('simple-git');
  let exit: Exit = { code: null, stdout: Buffer.alloc(0), stderr: '' };
  const client = simpleGit({
    baseDir: dirname(program),
    binary: program,
    abort: signal,
    // Without input, stdin would stay open, and a command that reads it would wait for ever.
    input: () => Buffer.alloc(0),
    // Under load, output can still be on its way when the process has exited.
    completion: { onClose: true, onExit: false },
    // Left to itself, simple-git drops the user's GIT_* variables, such as a `safe.directory`.
    allowEnvironment: Object.keys(env),
    allowConfig: ['*'],
    // These guard against arguments from strangers, and ours are the program, `-C` and `-c`.
    unsafe: {
      allowUnsafeCustomBinary: true,
      allowUnsafeConfigPaths: true,
      allowUnsafeConfigEnvCount: true,
    },
    // It would also take a silent exit 1 for success, so the exit code is judged by our caller.
    errors: (_, { exitCode, stdOut, stdErr }) => {
      const stderr = Buffer.concat(stdErr).toString();
      exit = { code: exitCode, stdout: Buffer.concat(stdOut), stderr };
      return undefined;
    },
  });
  await unlessAborted(client.env(env).raw(argv), signal);
  return exit;
}

function runPlumbing(
  { program, argv, env, signal }: Launch,
  { args, input, maxBytes = Infinity }: GitCall,
): Promise<Exit> {
  // In a process group of its own, so that ending git also ends the filters that it started.
  const detached = process.platform !== 'win32';
  const child = spawn(program, argv, { cwd: dirname(program), env, detached, windowsHide: true });
  // A ref update is brief, and killing it would leave a lock in the user's repository.
  if (args[0] !== 'update-ref') endOnDeath(child);

  const end = (): void => {
    // Git removes its lock files on SIGTERM.
    signalTree(child, 'SIGTERM');
    const force = setTimeout(() => {
      signalTree(child, 'SIGKILL');
      child.stdout.destroy();
      child.stderr.destroy();
    }, KILL_GRACE_MS);
    child.once('close', () => clearTimeout(force));
  };
  signal.addEventListener('abort', end);

  return new Promise((finish, fail) => {
    const chunks: Buffer[] = [];
    let size = 0;
    let stderr = '';
    child.stdout.on('data', (chunk: Buffer) => {
      if (size > maxBytes) return;
      chunks.push(chunk);
      size += chunk.length;
      if (size > maxBytes) end();
    });
    child.stderr.setEncoding('utf8').on('data', (text: string) => (stderr += text));
    child.on('error', fail).on('close', (code, killedBy) => {
      if (killedBy === 'SIGXFSZ') fail(diskFull());
      else finish({ code: size > maxBytes ? 0 : code, stdout: Buffer.concat(chunks), stderr });
    });
    // When git stops reading early, its exit code says why.
    child.stdin.on('error', () => {}).end(input);
  });
}

function timedOut(command: string | undefined, ms: number): UserError {
  return new UserError(
    'git-failed',
    `git ${command} was ended after ${Math.ceil(ms / 1000)} s. Check for a filter or a remote that hangs, then try again.`,
  );
}
