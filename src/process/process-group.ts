// Starts, watches and ends process groups. A command gets its own, so that one signal reaches all
// that it started.
import { spawn, type ChildProcess, type ChildProcessByStdio } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { onDeath } from './janitor';

type Child = ChildProcessByStdio<null, Readable, Readable>;

/** Holds the command back until the janitor knows its group. If we die first, it never starts. */
const GATE = 'read -r _ <&3 && exec "$@" 3<&-';
const POLL_MS = 20;
const TASKKILL_MS = 30_000;

/** `prefix` is the sandbox. The group ends with this process, until `release` is called. */
export function startGroup(
  { prefix, shell, command }: { prefix: readonly string[]; shell: string; command: string },
  options: { cwd: string; env: NodeJS.ProcessEnv },
): { child: Child; release: () => void } {
  if (process.platform === 'win32') {
    const child = spawn(command, {
      ...options,
      shell,
      stdio: ['ignore', 'pipe', 'pipe'],
      windowsHide: true,
    });
    return { child, release: () => {} };
  }
  // With -p, the gate reads no start-up file, which would run outside the sandbox.
  const flags = shell.endsWith('bash') ? '-pc' : '-c';
  const child = spawn(shell, [flags, GATE, shell, ...prefix, shell, '-c', command], {
    ...options,
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    detached: true,
  }) as Child;
  if (child.pid === undefined) return { child, release: () => {} };
  const release = onDeath('end', child.pid);
  const gate = child.stdio[3] as Writable;
  gate.on('error', () => {}).end('\n', () => gate.destroy());
  return { child, release };
}

/** Whether anything that a command started still runs. On Windows, only its shell is known. */
export function isGroupAlive(child: ChildProcess): boolean {
  if (child.pid === undefined) return false;
  if (child.exitCode === null && child.signalCode === null) return true;
  if (process.platform === 'win32') return false;
  try {
    process.kill(-child.pid, 0);
  } catch {
    return false;
  }
  // In a container that reaps no orphans, dead processes stay in their group.
  return process.platform !== 'linux' || readdirSync('/proc').some((id) => runsIn(id, child.pid));
}

function runsIn(id: string, group: number | undefined): boolean {
  if (!/^\d+$/.test(id)) return false;
  try {
    const stat = readFileSync(`/proc/${id}/stat`, 'utf8');
    const [state, , itsGroup] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state !== 'Z' && Number(itsGroup) === group;
  } catch {
    return false;
  }
}

/** Waits at most this long for a child's whole group to end, and says whether it has. */
export async function endsWithin(child: ChildProcess, ms: number): Promise<boolean> {
  for (let waited = 0; waited < ms && isGroupAlive(child); waited += POLL_MS) await sleep(POLL_MS);
  return !isGroupAlive(child);
}

/** Signals a child that leads a process group, and with it everything that it started. */
export function signalTree(child: ChildProcess, signal: NodeJS.Signals): void {
  if (child.pid === undefined) return;
  if (process.platform === 'win32') {
    if (child.exitCode !== null) return;
    // By its full path, since Windows looks for a bare name in the current folder first.
    const taskkill = join(
      process.env.SystemRoot ?? String.raw`C:\Windows`,
      'System32',
      'taskkill.exe',
    );
    spawn(taskkill, ['/T', '/F', '/PID', String(child.pid)], {
      timeout: TASKKILL_MS,
      windowsHide: true,
      stdio: 'ignore',
    })
      .on('error', () => child.kill())
      .unref();
    return;
  }
  try {
    process.kill(-child.pid, signal);
  } catch {
    // The group is already gone.
  }
}
