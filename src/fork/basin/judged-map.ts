// The basin map again, placed by a model's sense of which attempts share an idea.
import { askModel } from '../../agent/ask-model';
import { spentAllowance } from '../../agent/budget';
import { openContext } from '../../agent/conversation';
import type { TaskContext } from '../../agent/task-context';
import { diffFiles, formatDiff } from '../../git/diff';
import type { Repository } from '../../git/repository';
import type { Model } from '../../models/model';
import type { Snapshot } from '../../snapshot';
import { mapConcurrently } from '../../support/concurrency';
import { UserError } from '../../support/errors';
import { clipMiddle, estimateTokens, fenced } from '../../support/text';
import type { BasinMap } from './basin-map';
import { chooseTriplets, countAgreeing, embed, type Triplet } from './triplets';

const SYSTEM =
  'A, B and C are attempts at one task, as diffs. Is the idea behind A nearer to that of B or of C? Judge the approach, not the wording. Answer with one letter: B or C.';

const HOLD_OUT_EVERY = 5;
const DIFF_LIMIT = 2400;
const AT_ONCE = 4;

export interface Question {
  triplet: Triplet;
  text: string;
}

interface Agreement {
  model: string;
  /** The judgements that placed the attempts. */
  used: number;
  /** Those that did not, and how many of them hold on this map and on the map by diffs. */
  heldOut: number;
  onThisMap: number;
  onDiffMap: number;
  /** Questions whose reply named neither B nor C, or that the budget did not reach. */
  unanswered: number;
  tokens: number;
}

export type JudgedMap = BasinMap & { agreement: Agreement };

/** What a model would be asked, so that the likely spend can be shown first. */
export async function questionsAbout(
  repository: Repository,
  base: Snapshot,
  { attempts }: BasinMap,
): Promise<{ questions: Question[]; tokens: number }> {
  const diffs = await mapConcurrently(attempts, 2, async ({ snapshot }) => {
    const diff = formatDiff(await diffFiles(repository, base, snapshot));
    return fenced(clipMiddle(diff, DIFF_LIMIT) || 'No change.');
  });
  const questions = chooseTriplets(attempts.length).map((triplet) => ({
    triplet,
    text: triplet.map((attempt, place) => `${'ABC'[place]}:\n${diffs[attempt]}`).join('\n\n'),
  }));
  const tokens = questions.reduce((sum, { text }) => sum + estimateTokens(SYSTEM + text), 0);
  return { questions, tokens };
}

export interface Placing {
  questions: readonly Question[];
  model: Model;
  signal: AbortSignal;
  onAnswer?: () => void;
}

/** Each question gets an empty context. Once the budget is spent, the answers so far have to do. */
export async function judgedMap(
  task: TaskContext,
  map: BasinMap,
  { questions, model, signal, onAnswer }: Placing,
): Promise<JudgedMap> {
  // An executor may be at work meanwhile, and the live view stays its own.
  const ctx = { ...task, signal: AbortSignal.any([task.signal, signal]), onProgress: () => {} };
  const role = 'map';
  let tokens = 0;
  const answers = await mapConcurrently(questions, AT_ONCE, async ({ triplet, text: prompt }) => {
    ctx.signal.throwIfAborted();
    if (spentAllowance(ctx)) return undefined;
    const context = openContext(ctx.ledger, { role, model: model.name, system: SYSTEM, prompt });
    const replied = await askModel(ctx, { role, context, model, tools: [] });
    tokens += replied.tokens;
    onAnswer?.();
    return judgementIn(replied.reply.text, triplet);
  });
  const judgements = answers.filter((answer) => answer !== undefined);
  if (judgements.length < questions.length / 2) {
    const answered = `${model.name} answered only ${judgements.length} of ${questions.length} questions with B or C.`;
    const spent = spentAllowance(ctx);
    throw spent
      ? new UserError('budget', `${answered} ${spent} Raise the limit to place the attempts.`)
      : new UserError('no-judgements', `${answered} Set another reviewer model.`);
  }

  const heldOut = judgements.filter((_, index) => index % HOLD_OUT_EVERY === 0);
  const used = judgements.filter((_, index) => index % HOLD_OUT_EVERY !== 0);
  const points = embed(map.attempts.length, used);
  return {
    ...map,
    attempts: map.attempts.map((attempt, index) => ({ ...attempt, ...points[index] })),
    agreement: {
      model: model.name,
      used: used.length,
      heldOut: heldOut.length,
      onThisMap: countAgreeing(points, heldOut),
      onDiffMap: countAgreeing(map.attempts, heldOut),
      unanswered: questions.length - judgements.length,
      tokens,
    },
  };
}

/** The last line decides, since a model may think aloud first. One that names both says nothing. */
function judgementIn(reply: string, [a, b, c]: Triplet): Triplet | undefined {
  const letters = new Set(
    reply
      .trim()
      .split('\n')
      .at(-1)
      ?.match(/\b[BC]\b/g),
  );
  if (letters.size !== 1) return undefined;
  return letters.has('B') ? [a, b, c] : [a, c, b];
}
