import { mkdtemp, realpath, stat } from 'node:fs/promises';
import { delimiter, isAbsolute, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { TestRun } from '../../ledger/review';
import { clipMiddle } from '../../support/text';
import { runCommand, shellQuote, type CommandResult } from '../../process/command';
import type { Sandbox } from '../../process/sandbox';
import { createTempFolder } from '../../process/temporary';
import { dropRoot, namesRoot } from '../../files/root-in-text';
import { learnNewSecrets } from '../../files/secret-files';
import type { WatchedFile } from '../coverage/changed-code';
import { FAILED_BY_MEASURING, Recording, startRecording } from '../coverage/recording';
import { installAdvice, projectEnvironment } from './environment';
import { RUNNERS } from './frameworks/catalog';
import { plainResult, readJUnit, writtenSince, xmlWrittenSince } from './frameworks/junit';
import { PLACEHOLDER } from './manifest';
import { preloadArguments } from './preload';
import { mergeReports, MESSAGE_LIMIT, numberRepeats } from './results';
import { TestResult, type Listener, type Runner } from './runner';
import type { Step } from './scripts';
import type { Reports } from './unfinished';
import { overrides } from '../../syntax/shell';

/** What one run of a test command showed. */
export const SuiteRun = z.object({
  outcome: TestRun.shape.outcome,
  /** Missing when the command gave only an exit code. */
  results: z.array(TestResult).optional(),
  /** A runner started, but its report is missing or unfinished. */
  cutShort: z.boolean(),
  /** It was stopped for printing too much. */
  flooded: z.boolean().optional(),
  output: z.string(),
  /** For a command that could not start: the install that it lacks, as a sentence. */
  remedy: z.string().optional(),
  /** Which files it loaded and which watched lines it ran, if that was asked for. */
  recording: Recording.optional(),
});
export type SuiteRun = z.infer<typeof SuiteRun>;

export interface RunOptions {
  root: string;
  sandbox: Sandbox;
  timeoutMs: number;
  signal: AbortSignal;
  /** The project's files, among which a workspace's packages are found. */
  files?: readonly string[];
  env?: NodeJS.ProcessEnv;
  /** Asks for a recording, of these lines or, with none, only of the files that are loaded. */
  watched?: readonly WatchedFile[];
  onOutput?: (text: string) => void;
}

/** A runner, with the steps that start it. */
interface Use {
  runner: Runner;
  steps: Step[];
  listener: Listener;
}

/** Starts a command once, and collects the reports of the runners among its `steps`. */
export async function runOnce(
  command: string,
  steps: readonly Step[],
  options: RunOptions,
): Promise<SuiteRun & { reports: Reports }> {
  const { sandbox, timeoutMs, signal, watched, files = [] } = options;
  const root = await realpath(options.root);
  const { path: folder, dispose } = await createTempFolder('unprimed-reports-');
  const uses: Use[] = [];
  try {
    const freshXml = await watchForXml(root, folder, steps);
    const known = RUNNERS.filter((runner) => steps.some((step) => runner.starts(step)));
    for (const runner of known.length > 0 ? known : RUNNERS.filter((each) => each.unobtrusive)) {
      const own = steps.filter((step) => runner.starts(step));
      const reports = await mkdtemp(join(folder, 'runner-'));
      uses.push({
        runner,
        steps: own,
        listener: await runner.listen({ root, reports, steps: own, freshXml }),
      });
    }

    const readers = uses.filter(({ listener }) => listener.onLine);
    const split = lineSplitter((line) =>
      readers.forEach(({ listener }) => listener.onLine?.(line)),
    );
    const commands = steps.map(({ launch, args }) => [launch, ...args].join(' '));
    const recorder = watched && (await startRecording({ root, folder, watched, files, commands }));
    const plain = {
      command: commandLine(command, uses),
      env: {
        ...projectEnvironment(
          { root },
          steps.map((step) => step.folder),
        ),
        ...options.env,
        ...(await environment(uses, folder, options.env)),
      },
    };
    const launch = recorder?.instrument(plain) ?? plain;
    const result = await runCommand(launch.command, {
      cwd: root,
      // A strict sandbox hides the shared temporary folder, where the reports go.
      sandbox:
        sandbox !== 'unconfined' && sandbox.strict
          ? { ...sandbox, writes: [...sandbox.writes, folder] }
          : sandbox,
      timeoutMs,
      signal,
      env: launch.env,
      onOutput(text) {
        if (readers.length > 0) split(text);
        options.onOutput?.(text);
      },
    });
    signal.throwIfAborted();
    if (recorder && result.exitCode !== 0 && FAILED_BY_MEASURING.test(result.output)) {
      return await runOnce(command, steps, { ...options, watched: undefined });
    }
    await learnNewSecrets(root);
    if (result.flooded) {
      return {
        outcome: 'failed',
        cutShort: true,
        flooded: true,
        output: result.output,
        reports: new Map(),
      };
    }

    const reports = await Promise.all(uses.map(({ listener }) => listener.report()));
    const report =
      mergeReports(reports) ??
      (await readJUnit(await freshXml(), (each) => plainResult(root, each)));
    const hasHiddenFailure = uses.some(
      ({ listener }, at) =>
        listener.hidesFailure && reports[at]?.results.some(({ status }) => status === 'failed'),
    );
    const exitCode = result.exitCode === 0 && hasHiddenFailure ? 1 : result.exitCode;
    const outcome = outcomeOf({ ...result, exitCode }, report !== undefined);
    const advice = outcome === 'not-run' ? adviceFor(root, steps) : undefined;
    const missing = known.length > 0 && reports.includes(undefined) && outcome !== 'not-run';
    return {
      outcome,
      results: report && numberRepeats(report.results.map((result) => tidy(result, root))),
      cutShort: missing || (report?.cutShort ?? false),
      output: advice ? `${advice}\n${result.output}` : result.output,
      remedy: advice,
      reports: new Map(uses.map(({ runner }, at) => [runner, reports[at]])),
      recording: await recorder?.read(),
    };
  } finally {
    for (const { listener } of uses) await listener.cleanUp?.();
    await dispose();
  }
}

/** Longer than a tick of the clock that stamps files. */
const CLOCK_TICK_MS = 20;

async function watchForXml(
  root: string,
  folder: string,
  steps: readonly Step[],
): Promise<() => Promise<string[]>> {
  const since = (await stat(folder)).mtimeMs;
  await sleep(CLOCK_TICK_MS);
  const outside = steps
    .flatMap((step) => step.args.map((arg) => arg.replace(/^-[^=]*=/, '')))
    .filter((path) => path.endsWith('.xml') && isAbsolute(path) && !namesRoot(path, root));
  return async () => {
    const files = await xmlWrittenSince(root, since);
    for (const file of new Set(outside)) if (await writtenSince(file, since)) files.push(file);
    return files;
  };
}

function commandLine(command: string, uses: readonly Use[]): string {
  let line = command;
  for (const { runner, steps, listener } of uses) {
    if (steps.length > 0) line = runner.amend?.(line) ?? line;
    // A step that sets this variable loses the preload, so it gets its arguments the plain way.
    const step = steps.find(({ launch }) => overrides(launch, 'NODE_OPTIONS'));
    if (listener.script && step?.forward !== undefined) {
      line += `${step.forward} ${listener.script.args.map(shellQuote).join(' ')}`;
    }
  }
  // One stream keeps lines in the order in which they were printed.
  return process.platform === 'win32' ? `(${line}) 2>&1` : `exec 2>&1; ${line}`;
}

async function environment(
  uses: readonly Use[],
  folder: string,
  given: NodeJS.ProcessEnv = {},
): Promise<NodeJS.ProcessEnv> {
  const listeners = uses.map((use) => use.listener);
  const scripts = listeners.flatMap((listener) => listener.script ?? []);
  const nodeOptions = [
    process.env.NODE_OPTIONS ?? '',
    ...listeners.flatMap((listener) => listener.nodeOptions ?? []),
    scripts.length > 0 ? await preloadArguments(scripts, folder) : '',
  ];
  const env: NodeJS.ProcessEnv = {
    PYTHONDONTWRITEBYTECODE: '1',
    NODE_OPTIONS: nodeOptions.join(' ').trim(),
  };
  for (const listener of listeners) Object.assign(env, listener.env);
  const pythonPath = listeners.flatMap((listener) => listener.pythonPath ?? []);
  if (pythonPath.length > 0) {
    const inherited = given.PYTHONPATH ?? process.env.PYTHONPATH;
    env.PYTHONPATH = [...pythonPath, inherited].filter(Boolean).join(delimiter);
  }
  return env;
}

function adviceFor(root: string, steps: readonly Step[]): string | undefined {
  return steps
    .map(({ folder, launch }) => installAdvice(root, folder, /\b(python|pytest)/.test(launch)))
    .find(Boolean);
}

const NOT_STARTED =
  /Missing script:|ERR_PNPM_NO_SCRIPT|error Command ".*" not found|npm (error|ERR!) (code ENOENT|could not determine executable|npx canceled)|No rule to make target .test|\] Error 127$|: No module named \w+$|is not recognized as an internal|: cd: .*: No such file or directory$|^Command not found: |^error: Failed to spawn: /m;

function outcomeOf(
  { ending, exitCode, output }: CommandResult,
  reported: boolean,
): SuiteRun['outcome'] {
  if (ending === 'timed-out') return 'timed-out';
  if (!reported && PLACEHOLDER.test(output)) return 'not-run';
  if (exitCode === 0) return 'passed';
  const absent = exitCode === 126 || exitCode === 127 || NOT_STARTED.test(output);
  return absent && !reported ? 'not-run' : 'failed';
}

/** Takes the folder out of a test's id and message, and keeps the message only for a failure. */
function tidy(result: TestResult, root: string): TestResult {
  const message = result.status === 'failed' ? result.message : undefined;
  return {
    ...result,
    id: dropRoot(result.id, root),
    message:
      message &&
      clipMiddle(dropRoot(stripVTControlCharacters(message), root).trim(), MESSAGE_LIMIT),
  };
}

const LINE_LIMIT = 16 * 1024;

/** Turns chunks into lines without colours. An endless line is cut, so memory stays bounded. */
function lineSplitter(onLine: (line: string) => void): (chunk: string) => void {
  let pending = '';
  return (chunk) => {
    const pieces = chunk.split('\n');
    for (const [index, piece] of pieces.entries()) {
      if (pending.length < LINE_LIMIT) pending += piece.slice(0, LINE_LIMIT);
      if (index === pieces.length - 1) return;
      const line = pending.includes('\x1b') ? stripVTControlCharacters(pending) : pending;
      pending = '';
      onLine(line.endsWith('\r') ? line.slice(0, -1) : line);
    }
  };
}
