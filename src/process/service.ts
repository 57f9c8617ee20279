// A program that runs beside a task and is spoken to through its input and output.
import { spawn, type ChildProcessWithoutNullStreams } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { oneLine } from '../support/text';
import { SHELL } from './command';
import { endOnDeath } from './janitor';
import { signalTree } from './process-group';

const KEPT_ERRORS = 300;
const GRACE_MS = 1000;

/** An agent or an MCP server of the user's, unconfined. Nothing in its process group outlives it. */
export class Service {
  readonly child: ChildProcessWithoutNullStreams;
  /** Aborts once the process has ended. */
  readonly ended: AbortSignal;
  private errors = '';

  constructor(command: string, { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv }) {
    this.child = spawn(command, {
      cwd,
      // Without this variable, cmd.exe looks for the command in the repository first.
      env: { ...env, NoDefaultCurrentDirectoryInExePath: '1' },
      shell: SHELL,
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    endOnDeath(this.child);
    const ending = new AbortController();
    this.ended = ending.signal;
    this.child.on('error', (error) => ending.abort(error));
    this.child.on('close', () => ending.abort());
    this.child.on('exit', () => {
      signalTree(this.child, 'SIGKILL');
      // Its last output is still on the way, but a process that left the group can hold the pipes.
      setTimeout(() => ending.abort(), GRACE_MS).unref();
    });
    this.child.stdin.on('error', () => {});
    this.child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.errors = (this.errors + text).slice(-8 * KEPT_ERRORS);
    });
  }

  /** The end of its error output, without stack frames. */
  lastWords(): string {
    const text = stripVTControlCharacters(this.errors).replace(/^\s+at .*$/gm, '');
    return oneLine(text).slice(-KEPT_ERRORS);
  }

  /** Resolves when it has ended, or has had a moment to. */
  async awaitEnd(): Promise<void> {
    await sleep(GRACE_MS, undefined, { signal: this.ended }).catch(() => {});
  }

  async end(): Promise<void> {
    // A program that sees its input end gets to save its state, and to end its own children.
    this.child.stdin.end();
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      await this.awaitEnd();
      if (!this.ended.aborted) signalTree(this.child, signal);
    }
    this.child.stdout.destroy();
    this.child.stderr.destroy();
  }
}
