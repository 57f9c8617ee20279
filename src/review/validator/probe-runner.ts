// Runs one new test file by itself, in a scratch copy. The rest of the suite never runs for it.
import type { TaskContext } from '../../agent/task-context';
import { diffFiles } from '../../git/diff';
import { listFilesAt, withFile, textAt } from '../../git/trees';
import type { Snapshot } from '../../snapshot';
import { UserError } from '../../support/errors';
import { CachedTestRunner } from '../comparison/cached-test-runner';
import { locateTests } from '../comparison/matching/locate';
import { findSuites } from '../comparison/suites';
import { commandsForFile } from '../runners/file-commands';
import { callsOf } from '../runners/frameworks/catalog';
import type { SuiteRun } from '../runners/run';
import { fileTarget, ID_SEPARATOR, type Target, type TestResult } from '../runners/runner';
import { followScripts } from '../runners/scripts';
import type { Subject } from '../subject';

interface TestFile {
  path: string;
  content: string;
}

interface ProbePlan {
  file: TestFile;
  /** The change with the probe added. */
  snapshot: Snapshot;
  command: string;
  setup?: string;
}

export interface ProbeRun extends Pick<SuiteRun, 'outcome' | 'output'> {
  command: string;
  /** Only those of the probe's own file. */
  results: TestResult[];
}

export async function planProbe(
  { settings }: TaskContext,
  { repository, base, snapshot: change }: Subject,
  file: TestFile,
): Promise<ProbePlan> {
  const { path, content } = file;
  const snapshot = await withFile(repository, change, path, content);
  const files = await listFilesAt(repository, snapshot);
  const plans: ProbePlan[] = [];
  for (const suite of await findSuites(repository, base, change, settings)) {
    if (suite.kind !== 'tests' || !suite.concerns(path)) continue;
    const { steps } = await followScripts(suite.command, textAt(repository, snapshot), files);
    const commands = commandsForFile(steps, path, targetsIn(file));
    if (!commands) continue;
    const plan = { file, snapshot, command: commands.join(' && '), setup: suite.setup };
    // A suite whose own runner takes the file beats one that can only guess at a runner.
    if (callsOf(steps).some(({ runner }) => runner.testFiles?.test(path))) return plan;
    plans.push(plan);
  }
  if (plans[0]) return plans[0];
  throw new UserError(
    'bad-call',
    `No test runner of this project can run ${path} by itself. Put it beside the other tests, or rule without a probe.`,
  );
}

/** Go runs packages and not files, so its tests are picked by name. */
function targetsIn({ path, content }: TestFile): Target[] {
  const names = path.endsWith('.go') ? content.match(/(?<=^func )Test\w*(?=\()/gm) : undefined;
  return names?.map((name) => ({ id: ID_SEPARATOR + name, name, path })) ?? [fileTarget(path)];
}

/** Gives `work` a way to run the probe, on the record, as often as it needs. */
export async function withProbeRunner<Result>(
  { ledger, settings, sandbox, signal, onProgress }: TaskContext,
  { repository, base, snapshot: reviewed }: Subject,
  { file, snapshot, command, setup }: ProbePlan,
  work: (run: (side?: 'change' | 'base') => Promise<ProbeRun>) => Promise<Result>,
): Promise<Result> {
  const { path, content } = file;
  const runner = new CachedTestRunner({
    repository,
    snapshot,
    inPlace: false,
    changes: await diffFiles(repository, base, snapshot),
    timeoutMs: settings.commandTimeout * 1000,
    sandbox,
    signal,
    onStart: (purpose) => onProgress({ type: 'activity', text: `Running: ${purpose}` }),
    onOutput: (text) => onProgress({ type: 'output', text }),
    onRun: (run, output) =>
      void ledger.append({ type: 'tests-ran', run, output: ledger.storeBlob(output) }),
  });
  let attempts = 0;
  try {
    return await work(async (side) => {
      const onBase = side === 'base';
      const files = onBase ? await withFile(repository, base, path, content) : snapshot;
      const purpose = `Trial test ${path}${onBase || reviewed === base ? ' against the old code' : ''}`;
      const {
        outcome,
        output,
        results = [],
      } = await runner.run(
        { purpose, kind: 'probe', retry: !onBase && attempts++ > 0 },
        { command, setup },
        { snapshot: files, patches: new Map() },
      );
      const located = await locateTests(repository, files, results, signal);
      return { command, outcome, output, results: located.filter((test) => test.path === path) };
    });
  } finally {
    await runner.dispose();
  }
}
