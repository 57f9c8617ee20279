// Compares how the base and the change behave: with the last round's scripts, or else with new ones.
import { setTimeout as sleep } from 'node:timers/promises';
import type { TaskContext } from '../../agent/task-context';
import { resultLimit, type Approve } from '../../agent/tool';
import type { FileDiff } from '../../git/diff';
import type { Behaviour, Script } from '../../ledger/behaviour';
import { onlyMoves } from '../../ledger/functions';
import type { FileCoverage, Observation } from '../../ledger/review';
import type { Model } from '../../models/model';
import { isDiskFull, messageOf } from '../../support/errors';
import { findTestSetup } from '../comparison/suites';
import { readChangedSources } from '../coverage/change-coverage';
import type { ClassedChange } from '../functions';
import { isProse, type Roles } from '../roles';
import type { Subject } from '../subject';
import { changedOf, gatherBriefing, type Change } from './briefing';
import { compareScript, type Compared } from './compare';
import { CannotCompare, Copy, type Project } from './copies';
import { LastRound } from './last-round';
import { linesThatDiffer } from './script';
import { Tally, type Claim } from './tally';
import { askTester, type Conclusion } from './tester';

interface TesterInput {
  changes: readonly FileDiff[];
  roles: Roles;
  functions: ClassedChange;
  /** Missing in a review with no reviewer. */
  model?: Model;
  approve: Approve;
  /** What the project's tests ran of the change. They are still running when the tester starts. */
  tested: Promise<readonly FileCoverage[]>;
}

export interface TesterEvidence {
  behaviour?: Behaviour;
  /** Regressions of earlier rounds that could not be tried again. */
  unchecked?: Observation[];
  notes: string[];
}

/** A quick suite's coverage is worth this wait, since it shows the tester where to start. */
const WAIT_FOR_TESTS_MS = 3000;

function skipped(why: string): TesterEvidence {
  return { notes: [`The behaviour of the base and the change was not compared. ${why}`] };
}

export async function compareBehaviour(
  ctx: TaskContext,
  subject: Subject,
  { changes, roles, functions, model, ...rest }: TesterInput,
): Promise<TesterEvidence> {
  const isProduct = ({ path }: { path: string }): boolean => roles.of(path) === 'product';
  const code = changes.filter(isProduct);
  if (code.length === 0) return { notes: [] };
  if (!ctx.settings.tester) return skipped('The tester is turned off.');
  if (!model) return skipped('That needs a model.');
  const own = functions.functions.filter(isProduct);
  const otherChanges = functions.otherChanges.filter(
    (path) => roles.of(path) !== 'test' && !isProse(path),
  );
  if (onlyMoves({ ...functions, functions: own, otherChanges }))
    return skipped('Code was only moved, renamed or formatted.');
  return runScripts(ctx, subject, {
    ...rest,
    model,
    code,
    functions: own,
    redirected: functions.redirected,
    graph: () => roles.graph(),
  });
}

type Work = Change & Required<Pick<TesterInput, 'model' | 'approve' | 'tested'>>;

/** Whatever goes wrong here becomes a note. What was found until then, or in earlier rounds, is kept. */
async function runScripts(
  ctx: TaskContext,
  subject: Subject,
  input: Work,
): Promise<TesterEvidence> {
  const { repository, base, snapshot } = subject;
  const changed = [...new Set(input.code.flatMap(({ path, from = path }) => [path, from]))];
  const setup = await findTestSetup(repository, base, snapshot, ctx.settings);
  const suites = setup.suites.filter(
    (suite) => suite.kind === 'tests' && changed.some((path) => suite.concerns(path)),
  );
  const project: Project = { ...setup, suites, changed };
  const { code: watched } = await readChangedSources(repository, snapshot, input.code);
  const tally = new Tally(watched, changedOf(input.functions));

  const sides = {
    base: new Copy(ctx, base, project),
    change: new Copy(ctx, snapshot, project),
    atOnce: ctx.sandbox !== 'unconfined',
  };
  const permit = permission(ctx, input.approve);
  const compare = async (script: Script): Promise<Compared> => {
    await permit(script);
    ctx.onProgress({ type: 'activity', text: `Running ${script.path} on the base and the change` });
    return compareScript(sides, script, watched);
  };

  const claims: Claim[] = [];
  const notes: string[] = [];
  let failure: string | undefined;
  const earlier = LastRound.find(ctx, subject);
  let hasTriedAnew = false;
  try {
    claims.push(...(earlier?.behaviour.differences ?? []));
    const allStillWork = earlier && (await earlier.replay(compare, tally));
    if (allStillWork && !earlier.hasNewWords) {
      notes.push("The tester's scripts from the last round were run again, with no model call.");
    } else {
      const replayed = tally.scriptCount;
      const work = { project, tally, compare, unchecked: earlier?.unchecked() ?? [] };
      const conclusion = await writeScripts(ctx, subject, input, work);
      hasTriedAnew = 'claims' in conclusion && tally.scriptCount > replayed;
      if ('claims' in conclusion) claims.unshift(...conclusion.claims);
      else ({ failure } = conclusion);
    }
  } catch (error) {
    ctx.signal.throwIfAborted();
    if (isDiskFull(error)) throw error;
    failure = messageOf(error);
  } finally {
    await Promise.all([sides.base.dispose(), sides.change.dispose()]);
  }

  const unchecked = hasTriedAnew ? [] : earlier?.unchecked();
  if (tally.scriptCount === 0) {
    const why = failure ? `The tester stopped: ${failure}` : 'The tester ran no case.';
    return { ...skipped(why), unchecked };
  }
  if (failure) notes.push(`The tester stopped early: ${failure}`);
  return { behaviour: tally.behaviour(claims), unchecked, notes };
}

async function writeScripts(
  ctx: TaskContext,
  subject: Subject,
  input: Work,
  work: {
    project: Project;
    tally: Tally;
    compare: (script: Script) => Promise<Compared>;
    unchecked: readonly Observation[];
  },
): Promise<Conclusion> {
  const { model } = input;
  const { project, tally, compare, unchecked } = work;
  let tested: readonly FileCoverage[] | undefined;
  const [briefing] = await Promise.all([
    gatherBriefing(subject, input, project, 2 * resultLimit(model)),
    Promise.race([
      input.tested.then((coverage) => (tested = coverage)),
      sleep(WAIT_FOR_TESTS_MS, undefined, { ref: false }),
    ]),
  ]);
  const { changed } = project;
  return askTester(ctx, subject, {
    model,
    briefing,
    tally,
    changed,
    compare,
    unchecked,
    tested: () => tested?.filter(({ path }) => changed.includes(path)),
  });
}

/** The strict sandbox needs no approval. Without one, the first script's answer holds for the review. */
function permission(ctx: TaskContext, approve: Approve): (script: Script) => Promise<void> {
  let isAllowed = ctx.sandbox === 'unconfined' ? undefined : true;
  return async (script) => {
    const detail = [
      `There is no sandbox. This allows all of the tester's scripts in this review, which run in scratch copies. The first is ${script.path}:`,
      script.content,
      linesThatDiffer(script).join('\n'),
    ];
    isAllowed ??= await approve(script.command, ctx.signal, detail.join('\n\n').trimEnd());
    if (!isAllowed)
      throw new CannotCompare('Its scripts were not allowed to run without a sandbox.');
  };
}
