import type { ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../support/errors';
import { singleQuoted } from '../support/text';
import { childEnvironment } from './environment';
import { HeadAndTail } from './head-and-tail';
import type { Job, Jobs, Running } from './jobs';
import { endsWithin, isGroupAlive, signalTree, startGroup } from './process-group';
import { sandboxPrefix, type Sandbox } from './sandbox';
import type { Policy } from './sandbox-rules';

export interface CommandOptions {
  cwd: string;
  sandbox: Sandbox;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Added to the inherited environment. `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  /** Receives all output as it comes, also what the result leaves out. */
  onOutput?: (text: string, stream: 'stdout' | 'stderr') => void;
  /** Takes over whatever still runs when the result is returned. Without this, that is killed. */
  jobs?: Jobs;
  /** With `jobs`: returns after this long even if the command has not ended. */
  returnAfterMs?: number;
  /** Aborts the command as soon as the sandbox seems to have refused it something. */
  stopsWhenRefused?: boolean;
}

export interface CommandResult {
  ending: 'exited' | 'timed-out' | 'aborted';
  /** `null` when a signal ended the command. */
  exitCode: number | null;
  /** It was aborted for printing too much. */
  flooded?: boolean;
  /** Both streams as they interleaved, without colours. The middle of a long output is cut. */
  output: string;
  /** The sandbox seems to have refused it something. */
  refused?: boolean;
  /** What it left running. */
  job?: Job;
}

/** The shell that runs commands, which models are told by name. */
export const SHELL =
  process.platform === 'win32' ? 'cmd.exe' : existsSync('/bin/bash') ? '/bin/bash' : '/bin/sh';

const REFUSAL =
  /read-only file system|EROFS|operation not permitted|resource busy|network is unreachable|EAI_AGAIN|could not resolve/i;
const HINT =
  '[The sandbox may have refused this. The user can open a folder with the sandboxWrites setting, or set sandbox to off.]';
const STRICT_HINT =
  '[Commands that run unasked have no network and cannot write .git. The user can allow this one by a rule.]';
const READ_ONLY_HINT = '[This command ran read-only, with no network.]';

export const OUTPUT_LIMIT_MB = 256;
const FLOODED = `[Stopped at the limit of ${OUTPUT_LIMIT_MB} MB of output. Print less, or send it to a file.]`;

const KEPT_OUTPUT = 256 * 1024;
const DRAIN_MS = 200;
const GRACE_MS = 1000;

/** Runs a shell command with no terminal and no input. Only a job outlives it. */
export async function runCommand(command: string, options: CommandOptions): Promise<CommandResult> {
  const { cwd, sandbox, timeoutMs, signal, env, onOutput, jobs, returnAfterMs } = options;
  const { strict, readOnly }: Partial<Policy> = sandbox === 'unconfined' ? {} : sandbox;
  const network = strict && !readOnly ? await jobs?.privateNetwork() : undefined;
  const joinNetwork = network?.isOpen() ? network.prefix : undefined;
  const prefix = await sandboxPrefix(sandbox, { cwd, joinNetwork, mayLeaveJobs: !!jobs });
  if (signal?.aborted) return { ending: 'aborted', exitCode: null, output: '' };

  const { child, release } = startGroup(
    { prefix, shell: SHELL, command },
    { cwd, env: childEnvironment(env) },
  );
  const output = new HeadAndTail(KEPT_OUTPUT);
  let job: Job | undefined;
  let printed = 0;
  const isFlooded = (): boolean => printed > OUTPUT_LIMIT_MB * 2 ** 20;
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text: string) => {
      if (job) return job.add(text);
      if (isFlooded()) return;
      output.add(text);
      onOutput?.(text, stream);
      printed += text.length;
      if (isFlooded() || (options.stopsWhenRefused && REFUSAL.test(text))) abort();
    });
  }

  let ending: CommandResult['ending'] = 'exited';
  let force: NodeJS.Timeout | undefined;
  const end = (why: CommandResult['ending']): void => {
    ending = why;
    signalTree(child, 'SIGTERM');
    force ??= setTimeout(signalTree, GRACE_MS, child, 'SIGKILL');
  };
  const abort = (): void => end('aborted');
  const deadline = setTimeout(end, timeoutMs, 'timed-out');
  signal?.addEventListener('abort', abort);

  const cleanUp = (): void => {
    signalTree(child, 'SIGKILL');
    release();
    child.stdout.destroy();
    child.stderr.destroy();
  };

  try {
    const closed = new Promise((resolve) => child.once('close', resolve));
    const exited = once(child, 'exit');
    if (jobs && returnAfterMs)
      await Promise.race([exited, sleep(returnAfterMs, undefined, { ref: false })]);
    if (!jobs || !returnAfterMs || ending !== 'exited') await exited;
    // A background child can hold the pipes open for ever, so they only get a moment to drain.
    await Promise.race([closed, sleep(DRAIN_MS, undefined, { ref: false })]);
    if (jobs && !(await endsWithin(child, DRAIN_MS)) && ending === 'exited')
      job = jobs.add(asRunning(command, child, cleanUp));
    const text = stripVTControlCharacters(output.text());
    const refused = prefix.length > 0 && REFUSAL.test(text);
    const hint =
      refused && child.exitCode !== 0
        ? `\n${readOnly ? READ_ONLY_HINT : strict ? STRICT_HINT : HINT}`
        : '';
    return {
      ending,
      exitCode: child.exitCode,
      flooded: isFlooded(),
      refused,
      job,
      output: text + (isFlooded() ? `\n${FLOODED}` : hint),
    };
  } catch (error) {
    return { ending, exitCode: 127, output: `Could not start in ${cwd}: ${messageOf(error)}` };
  } finally {
    clearTimeout(deadline);
    clearTimeout(force);
    signal?.removeEventListener('abort', abort);
    if (!job) cleanUp();
  }
}

function asRunning(command: string, child: ChildProcess, cleanUp: () => void): Running {
  let isOver = false;
  const finish = (): void => {
    if (!isOver) cleanUp();
    isOver = true;
    clearInterval(watch);
  };
  // Once a group is gone, its number can be given to another, which must never be signalled.
  const watch = setInterval(() => isGroupAlive(child) || finish(), GRACE_MS).unref();
  return {
    command,
    isAlive: () => !isOver && isGroupAlive(child),
    exitCode: () => child.exitCode,
    async end() {
      if (isOver) return;
      signalTree(child, 'SIGTERM');
      if (!(await endsWithin(child, GRACE_MS))) signalTree(child, 'SIGKILL');
      await endsWithin(child, GRACE_MS);
      finish();
    },
  };
}

/** Quotes one argument for {@link SHELL}. */
export function shellQuote(argument: string): string {
  if (/^[\w@+=:,./-]+$/.test(argument)) return argument;
  return process.platform === 'win32'
    ? `"${argument.replaceAll('"', '""')}"`
    : singleQuoted(argument);
}
