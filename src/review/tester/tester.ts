// The tester: an empty context that writes scripts, which run on the base and on the change.
import * as z from 'zod';
import { spentAllowance } from '../../agent/budget';
import { openContext } from '../../agent/conversation';
import { runAgent, type Outcome } from '../../agent/loop';
import type { TaskContext } from '../../agent/task-context';
import { defineTool, resultLimit, type Tool } from '../../agent/tool';
import { Script } from '../../ledger/behaviour';
import type { FileCoverage, Observation } from '../../ledger/review';
import type { Model } from '../../models/model';
import { clipMiddle, oneLine, plural } from '../../support/text';
import { mergeRecordings } from '../coverage/recording';
import { snapshotTools } from '../snapshot-tools';
import type { Subject } from '../subject';
import type { Compared } from './compare';
import { CannotCompare } from './copies';
import * as prompts from './prompt';
import { checkScript } from './script';
import type { Claim, Tally } from './tally';

interface Assignment {
  model: Model;
  briefing: prompts.Briefing;
  tally: Tally;
  /** The changed files, of which a script must load one. */
  changed: readonly string[];
  /** Regressions of earlier rounds whose scripts no longer run. */
  unchecked: readonly Observation[];
  compare(script: Script): Promise<Compared>;
  /** What the project's tests ran of the change, once that is known. */
  tested(): readonly FileCoverage[] | undefined;
}

/** The tester's claims, or why it did not get that far. */
export type Conclusion = { claims: Claim[] } | { failure: string };

/** Scripts that compare nothing cost no round, up to this many. */
const MOST_FAILED_SCRIPTS = 5;
const MOST_STEPS = 30;

export async function askTester(
  ctx: TaskContext,
  subject: Subject,
  assignment: Assignment,
): Promise<Conclusion> {
  const { ledger, settings } = ctx;
  const { repository, base, snapshot } = subject;
  const { model, briefing, unchecked } = assignment;
  const limit = resultLimit(model);

  let hasHeardOfTests = false;
  const newsOfTests = (): string[] => {
    const coverage = hasHeardOfTests ? undefined : assignment.tested();
    hasHeardOfTests ||= coverage !== undefined;
    return prompts.describeUntested(coverage ?? []);
  };

  const role = 'tester';
  const context = openContext(ledger, {
    role,
    model: model.name,
    system: prompts.systemPrompt(settings.testerRounds),
    prompt: prompts.openingPrompt(briefing, [
      ...prompts.describeUnchecked(unchecked),
      ...newsOfTests(),
    ]),
  });
  const spentOwnBudget = (): string | undefined => {
    const replies = ledger.all('model-replied').filter((reply) => reply.context === context);
    return replies.reduce((sum, { tokens }) => sum + tokens, 0) < settings.testerTokens
      ? undefined
      : `Its budget of ${plural(settings.testerTokens, 'token')} is spent.`;
  };
  const tools = [
    compareTool(subject, assignment, settings.testerRounds, newsOfTests),
    concludeTool,
    ...snapshotTools(repository, snapshot, limit, base),
  ];
  const callsOnlyUnknownTools = (): boolean => {
    const calls = ledger.all('tool-returned').filter((call) => call.context === context);
    return (
      calls.length > 1 && !calls.some(({ tool }) => tools.some(({ spec }) => spec.name === tool))
    );
  };
  const outcome = await runAgent(ctx, {
    role,
    context,
    model,
    tools,
    nudge: prompts.NUDGE,
    tokenLimit: model.contextTokens,
    beforeStep(steps) {
      if (callsOnlyUnknownTools()) return 'It called none of its own tools.';
      return steps < MOST_STEPS
        ? (spentOwnBudget() ?? spentAllowance(ctx))
        : 'It took too many steps.';
    },
  });
  ctx.signal.throwIfAborted();
  return outcome.kind === 'finished' ? outcome.value : { failure: failureOf(outcome) };
}

function compareTool(
  subject: Subject,
  assignment: Assignment,
  rounds: number,
  newsOfTests: () => string[],
): Tool<Conclusion> {
  const { model, tally, changed } = assignment;
  let [tried, counted] = [0, 0];
  return defineTool<Script, Conclusion>({
    name: 'compare',
    description:
      'Write `content` to the new file `path` in both copies, and run `command` in each. The base takes `baseContent`, `basePath` and `baseCommand` instead, where you give them.',
    schema: Script,
    subject: ({ path }) => path,
    async run(given) {
      if (counted >= rounds) return { text: prompts.NO_ROUNDS, failed: true };
      if (tried++ - counted >= MOST_FAILED_SCRIPTS) {
        const failure = `${MOST_FAILED_SCRIPTS} of its scripts compared nothing.`;
        return { text: failure, failed: true, ends: { failure } };
      }
      const script = await checkScript(subject, given);
      let compared;
      try {
        compared = await assignment.compare(script);
      } catch (error) {
        if (!(error instanceof CannotCompare)) throw error;
        return { text: error.message, failed: true, ends: { failure: error.message } };
      }

      const { same, differing } = compared;
      const missesChange = loadedNoneOf(changed, compared);
      if (differing.size === 0 && same.size > 0 && missesChange)
        return { text: prompts.MISSES_CHANGE, failed: true };
      const shown = clipMiddle(prompts.describeCompared(compared), resultLimit(model));
      if (same.size + differing.size === 0)
        return { text: `${shown}\n\n${prompts.NOTHING_COMPARED}`, failed: true };
      // A difference shows that the change ran, so a recording that missed it says nothing of lines.
      tally.add(script, missesChange ? { ...compared, recordings: [] } : compared);
      const known = tally.hasNothingToReach(changed)
        ? prompts.NOTHING_TO_REACH
        : prompts.describeReach(tally.coverage());
      const reach = missesChange ? prompts.REACH_UNSEEN : known;
      const progress = `${reach}\n${prompts.describeRoundsLeft(rounds - ++counted)}`;
      return { text: [shown, ...newsOfTests(), progress].join('\n\n') };
    },
  });
}

/** Whether a script is known to have left every changed file alone, as by loading a stale build. */
function loadedNoneOf(changed: readonly string[], { recordings }: Compared): boolean {
  const traces = Object.values(mergeRecordings(recordings));
  return (
    traces.length > 0 &&
    traces.every(({ loaded }) => loaded && !loaded.some((path) => changed.includes(path)))
  );
}

const concludeTool = defineTool<{ differences: Claim[] }, Conclusion>({
  name: 'conclude',
  description:
    'End your work. `case` is the name of a case that differs, or the start of several names followed by *. `claim` says in a sentence what changed, and `path` is the changed file that causes it.',
  schema: z.object({
    differences: z.array(
      z.object({ case: z.string(), claim: z.string(), path: z.string().optional() }),
    ),
  }),
  run: ({ differences }) => ({ text: 'Received.', ends: { claims: differences } }),
});

function failureOf(outcome: Outcome<Conclusion>): string {
  if (outcome.kind === 'failed') return oneLine(outcome.error.message, 300);
  if (outcome.kind === 'halted') return outcome.reason;
  return outcome.kind === 'full' ? 'Its context was full.' : 'It stopped calling its tools.';
}
