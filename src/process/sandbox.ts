// Confines a command: with bubblewrap on Linux, and with Seatbelt on macOS.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { promisify } from 'node:util';
import { errnoOf, messageOf } from '../support/errors';
import { oneLine } from '../support/text';
import { rulesFor, type Policy, type Rules } from './sandbox-rules';

/** How a command is confined. Running without a sandbox has to be asked for by name. */
export type Sandbox = Policy | 'unconfined';

export interface SandboxStatus {
  available: boolean;
  /** Its name, or why there is none, with the next step. */
  detail: string;
}

interface Lifetime {
  /** What it starts may outlive it. Whoever sets this ends the process group. */
  mayLeaveJobs?: boolean;
  /** Joins a private network, in place of the new one that a strict command would get. */
  joinNetwork?: readonly string[];
}

/** The words that go before a program to confine it. */
export async function sandboxPrefix(
  sandbox: Sandbox,
  command: { cwd: string } & Lifetime,
  platform = process.platform,
): Promise<string[]> {
  if (sandbox === 'unconfined') return [];
  return prefixFor(await rulesFor(sandbox, command.cwd, platform), platform, command);
}

let probed: Promise<SandboxStatus> | undefined;

/** Tries the strictest form once, since a container may have the program and forbid its use. */
export function sandboxStatus(): Promise<SandboxStatus> {
  return (probed ??= probe());
}

const PROBE_LIMIT = { timeout: 30_000, killSignal: 'SIGKILL' } as const;

async function probe(): Promise<SandboxStatus> {
  const { platform } = process;
  if (platform !== 'linux' && platform !== 'darwin')
    return { available: false, detail: 'This platform has none. On Windows, use WSL.' };
  const name = platform === 'linux' ? 'bubblewrap' : 'Seatbelt';
  const rules = { mounts: [], strict: { temporaryFolder: '/tmp' } };
  const [program = '', ...args] = prefixFor(rules, platform);
  try {
    await promisify(execFile)(program, [...args, '/bin/sh', '-c', ':'], PROBE_LIMIT);
    return { available: true, detail: name };
  } catch (error) {
    const detail =
      errnoOf(error) === 'ENOENT'
        ? `Install ${name} to get one.`
        : `${name} cannot run here: ${oneLine(messageOf(error).replace(/^.*\n/, ''), 160)}`;
    return { available: false, detail };
  }
}

function prefixFor(rules: Rules, platform: NodeJS.Platform, lifetime: Lifetime = {}): string[] {
  if (platform === 'linux') return bubblewrap(rules, lifetime);
  if (platform === 'darwin') return seatbelt(rules);
  throw new Error(`A command was to be confined, but ${platform} has no sandbox.`);
}

/** Root may still use any file, but it cannot mount or read another process's memory. */
const ROOT_POWERS = ['CAP_CHOWN', 'CAP_DAC_OVERRIDE', 'CAP_FOWNER'];

function bubblewrap({ mounts, strict }: Rules, { mayLeaveJobs, joinNetwork }: Lifetime): string[] {
  const powers = process.getuid?.() === 0 ? ROOT_POWERS : [];
  return [
    joinNetwork ?? [],
    systemProgram('bwrap'),
    mayLeaveJobs ? [] : '--die-with-parent',
    '--ro-bind / / --dev /dev --cap-drop ALL'.split(' '),
    powers.flatMap((power) => ['--cap-add', power]),
    // The new network has a loopback of its own, on which tests can listen.
    strict && !joinNetwork ? '--unshare-net' : [],
    strict ? '--unshare-pid --unshare-ipc --proc /proc'.split(' ') : [],
    strict ? ['--setenv', 'TMPDIR', strict.temporaryFolder] : [],
    mounts.flatMap(({ path, source = path, access, isFolder }) => {
      if (access !== 'none') return [access === 'write' ? '--bind' : '--ro-bind', source, path];
      return isFolder ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path];
    }),
    '--',
  ].flat();
}

const programPaths = new Map<string, string>();

/**
 * A full path, found once and in the system's folder first. A test run's PATH starts with folders of
 * the project, where a confined command could leave a `bwrap` of its own.
 */
export function systemProgram(name: 'bwrap' | 'nsenter'): string {
  const found =
    programPaths.get(name) ??
    ['/usr/bin', ...(process.env.PATH ?? '').split(delimiter)]
      .map((folder) => join(folder, name))
      .find((path) => isAbsolute(path) && existsSync(path));
  if (found) programPaths.set(name, found);
  return found ?? `/usr/bin/${name}`;
}

const SEATBELT = { write: 'allow file-write*', read: 'deny file-write*', none: 'deny file*' };

function seatbelt({ mounts, strict }: Rules): string[] {
  const below = (path: string): string => `(subpath ${JSON.stringify(path)})`;
  const profile = [
    '(version 1) (allow default) (deny file-write*) (allow file-write* (subpath "/dev"))',
    // Seatbelt refuses setuid programs. `ps` is one, and test runners find their children with it.
    '(allow process-exec (with no-sandbox) (literal "/bin/ps"))',
    ...mounts.map(({ path, access }) => `(${SEATBELT[access]} ${below(path)})`),
  ];
  if (!strict) return ['/usr/bin/sandbox-exec', '-p', profile.join('\n')];

  const ownSockets = `unix-socket ${below(strict.temporaryFolder)}`;
  profile.push(
    '(deny network*)',
    `(allow network-bind network-inbound (local ip "localhost:*") (local ${ownSockets}))`,
    `(allow network-outbound (remote ip "localhost:*") (remote ${ownSockets}))`,
  );
  const withTemporaryFolder = ['/usr/bin/env', `TMPDIR=${strict.temporaryFolder}`];
  return ['/usr/bin/sandbox-exec', '-p', profile.join('\n'), ...withTemporaryFolder];
}
