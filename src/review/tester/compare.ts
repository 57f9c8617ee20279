// Runs one script on both sides, as often as it takes to know which cases really differ.
import type { Script } from '../../ledger/behaviour';
import { mapConcurrently } from '../../support/concurrency';
import { oneLine } from '../../support/text';
import type { WatchedFile } from '../coverage/changed-code';
import type { Recording } from '../coverage/recording';
import {
  compareResults,
  failedAlike,
  HANGS,
  readCases,
  STARTED,
  withoutIncidentals,
  type Comparison,
  type Results,
} from './cases';
import { SKIP_VARIABLE, type ScriptRun, type Side } from './copies';
import { fileForBase, linesThatDiffer, type ScriptFile } from './script';

interface Sides {
  base: Side;
  change: Side;
  /** Outside a sandbox, two runs at once could meet at a port or a temporary file. */
  atOnce: boolean;
}

export interface Compared {
  same: Results;
  /** Alike on both sides, but only because the script is wrong. */
  broken: Results;
  differing: Map<string, { base: string; change: string }>;
  /** Different from one run of a side to the next. */
  varying: string[];
  /** Printed by one side only, as after a crash of the other. */
  oneSided: string[];
  /** The output of each side that printed no case at all. */
  silent: { base?: string; change?: string };
  /** The output of a side that stopped after some of its cases. */
  cutShort: string[];
  /** What the script ran of the change. */
  recordings: Recording[];
}

/** One side's results for a script, which may have been restarted after crashes. */
interface Pass {
  results: Results;
  runs: ScriptRun[];
}

export const MOST_RESTARTS = 5;
/** A coin that is tossed this often on each side passes for a difference once in 512 times. */
const MOST_PASSES = 5;
const FEWEST_PASSES = 2;
/** After this long, a script gets only the fewest passes. */
const SLOW_SCRIPT_MS = 20_000;

export async function compareScript(
  sides: Sides,
  script: Script,
  watched: readonly WatchedFile[],
): Promise<Compared> {
  const started = Date.now();
  const files = [fileForBase(script), script] as const;
  const first = await runBoth(sides, files, watched);
  const [base, change] = first;
  const shared = [...base.results.keys()].filter((name) => change.results.has(name));
  const isAlike = (name: string): boolean => base.results.get(name) === change.results.get(name);
  const alike = new Map([...base.results].filter(([name]) => isAlike(name)));
  const broken = new Set(failedAlike(alike, shared.length));

  const passes = [first];
  const verdictOn = (name: string): Comparison => {
    const resultsOn = (side: 0 | 1): string[] =>
      passes.map((pass) => pass[side].results.get(name) ?? 'no result');
    return compareResults(resultsOn(0), resultsOn(1));
  };
  const suspects = shared.filter((name) => !isAlike(name));
  const mayRepeat = (): boolean =>
    passes.length < (Date.now() - started < SLOW_SCRIPT_MS ? MOST_PASSES : FEWEST_PASSES);
  while (suspects.some((name) => verdictOn(name).kind === 'differs') && mayRepeat())
    passes.push(await runBoth(sides, files));

  const differing: Compared['differing'] = new Map();
  for (const name of suspects) {
    const verdict = verdictOn(name);
    if (verdict.kind === 'differs')
      differing.set(name, { base: verdict.base, change: verdict.change });
  }
  const varying = suspects.filter((name) => !differing.has(name));
  if (differing.size > 0 && linesThatDiffer(script).length > 0) {
    for (const name of await causedByScripts(sides, files, differing)) {
      differing.delete(name);
      alike.set(name, 'The two scripts give different results on the same code.');
      broken.add(name);
    }
  }

  const silenceOf = ({ results, runs }: Pass): string | undefined =>
    results.size === 0 ? runs[0]?.output : undefined;
  return {
    same: new Map([...alike].filter(([name]) => !broken.has(name))),
    broken: new Map([...alike].filter(([name]) => broken.has(name))),
    differing,
    varying,
    oneSided: [...base.results.keys(), ...change.results.keys()].filter(
      (name) => !base.results.has(name) || !change.results.has(name),
    ),
    silent: { base: silenceOf(base), change: silenceOf(change) },
    cutShort: first
      .flatMap(({ results, runs }) => (results.size > 0 ? runs.slice(-1) : []))
      .filter(({ ending }) => ending !== 'finished')
      .map(({ output }) => output.slice(-1000))
      .slice(0, 1),
    recordings: change.runs.map(({ recording }) => recording ?? {}),
  };
}

/** Swaps the two scripts. Where a result follows its script to the other side, the code is not the cause. */
async function causedByScripts(
  sides: Sides,
  [forBase, forChange]: readonly [ScriptFile, ScriptFile],
  differing: Compared['differing'],
): Promise<string[]> {
  const [onBase, onChange] = await runBoth(sides, [forChange, forBase]);
  return [...differing].flatMap(([name, { base, change }]) =>
    onBase.results.get(name) === change || onChange.results.get(name) === base ? name : [],
  );
}

async function runBoth(
  { base, change, atOnce }: Sides,
  [forBase, forChange]: readonly [ScriptFile, ScriptFile],
  watched?: readonly WatchedFile[],
): Promise<[Pass, Pass]> {
  const passes: [Pass, Pass] = [
    { results: new Map(), runs: [] },
    { results: new Map(), runs: [] },
  ];
  await mapConcurrently(
    [
      () => runWithRestarts(base, forBase, passes[0]),
      () => runWithRestarts(change, forChange, passes[1], watched),
    ],
    atOnce ? 2 : 1,
    (run) => run(),
  );
  blameNextCase(passes[0], passes[1]);
  blameNextCase(passes[1], passes[0]);
  return passes;
}

/** A case that ends the process gets that as its result, and the script starts again without it. */
async function runWithRestarts(
  side: Side,
  file: ScriptFile,
  { results, runs }: Pass,
  watched?: readonly WatchedFile[],
): Promise<void> {
  const skip: string[] = [];
  while (skip.length <= MOST_RESTARTS) {
    const run = await side.run(file, { skip, watched });
    runs.push(run);
    const printed = [...readCases(withoutIncidentals(run.stdout))].filter(
      ([name]) => !results.has(name),
    );
    const [fatal] = printed.findLast(([, result]) => result === STARTED) ?? [];
    for (const [name, result] of printed)
      if (result !== STARTED || name === fatal) results.set(name, result);
    if (fatal === undefined) return;
    results.set(fatal, describeDeath(run));
    if (!file.content.includes(SKIP_VARIABLE)) return;
    skip.push(fatal);
  }
}

const FAILED_TO_LOAD =
  /\b(SyntaxError|ImportError|ModuleNotFoundError|ERR_MODULE_NOT_FOUND|Cannot find (module|package))\b|\[(build|setup) failed\]|^# [\w./-]+/m;

/** A script that does not announce its cases died in the first one that only the other side printed. */
function blameNextCase({ results, runs }: Pass, other: Pass): void {
  const run = runs.at(-1);
  const next = [...other.results.keys()].find((name) => !results.has(name));
  if (!run || run.ending === 'finished' || next === undefined) return;
  const announces = other.runs.some(({ stdout }) => stdout.includes(`: ${STARTED}`));
  if (announces || (results.size === 0 && FAILED_TO_LOAD.test(run.output))) return;
  results.set(next, describeDeath(run));
}

const CAUSE = /^(panic: |fatal error: |FATAL ERROR: |[\w.]*(Error|Exception)\b).*/gm;

function describeDeath({ ending, output }: ScriptRun): string {
  if (ending === 'hung') return HANGS;
  const cause = withoutIncidentals(output).match(CAUSE)?.at(-1);
  return cause && ending === 'crashed' ? `crashes: ${oneLine(cause, 200)}` : 'ends the process';
}
