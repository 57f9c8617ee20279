import { basename } from 'node:path';
import type { EventOf } from '../ledger/events';
import { describeFinding, endsRun, wasReviewed } from '../ledger/review';
import { formatWords, type Words } from '../ledger/words';
import { SHELL } from '../process/command';
import { isForExecutor } from '../review/gate';
import type { Settings } from '../settings/schema';
import { clipMiddle, fenced } from '../support/text';
import type { Instructions } from './instructions';

type Offered = Pick<Settings, 'tab'>;

function rules({ tab }: Offered): string {
  return `You change the code in a git repository so that it meets the user's requirements (R1, R2, …). Later words override earlier ones.

- Read before you edit, find every place that a change affects, and run the tests. Change only what the task needs. Do not commit.
- A reviewer will see only the diff, the tests and the requirements. Never skip, weaken or special-case a test to make it pass.
- Your context can be emptied at any moment. Only the files${tab ? ', the tab' : ''} and your notes survive, so note constraints, decisions, facts and dead ends as you find them.`;
}

function closing({ tab }: Offered): string {
  return tab
    ? ', whose `closes` cites for each requirement a passing run, or the edit or command that made the change'
    : '';
}

export function systemPrompt(offered: Offered, instructions: Instructions | undefined): string {
  const system = `${rules(offered)}
- Each tool result starts with its entry, such as [E12]. Notes cite them.
- End with finish${closing(offered)}. If you cannot do the task honestly, finish as blocked and say why: that is a good outcome.

Paths are relative to the repository's root. Commands run there in ${basename(SHELL)} on ${process.platform}, with no input.`;
  if (!instructions) return system;
  return `${system}\n\nThe project's ${instructions.path}:\n${fenced(instructions.text)}`;
}

/** For another agent, which has its own tools and reads the project's instructions itself. */
export function agentPrompt(offered: Offered, server: string): string {
  return `${rules(offered)}
- The MCP server ${server} has the tools ${offered.tab ? 'tab, ' : ''}note and finish. Its results list your calls as entries, such as [E12], which notes cite.
- End with finish${closing(offered)}. If you cannot do the task honestly, finish as blocked and say why: that is a good outcome. Without those tools, just end your turn.`;
}

export const NUDGE = '[Unprimed] Go on by calling a tool. When the work is over, call finish.';

export type FileNews = EventOf<'undone' | 'redone' | 'adopted'>;

export function filesPrompt(events: readonly FileNews[]): string {
  const news = events.map((event) => {
    const { conflicts } = event;
    const kept =
      conflicts.length > 0 ? ` The user's own version stays in ${conflicts.join(', ')}.` : '';
    return newsOf(event) + kept;
  });
  return `${news.join(' ')} Read a file again before you edit it.`;
}

function newsOf(event: FileNews): string {
  if (event.type === 'redone') return 'The user then took back an undo.';
  if (event.type === 'adopted')
    return 'This attempt was chosen, and its files are now in the repository itself. Go on from them.';
  const what = event.step ? `your step ${event.step}` : 'your changes';
  return `The user undid ${what}${event.files ? ` in ${event.files.join(', ')}` : ''}.`;
}

export function openingPrompt(words: readonly Words[]): string {
  return `The user's words:\n\n${formatWords(words)}`;
}

export function handoverPrompt(log: string): string {
  return `This task is under way, and the files hold the work so far. Take a fresh look, starting from its decision log.\n\n${log}`;
}

export function wordsPrompt(words: readonly Words[]): string {
  return `The user adds:\n\n${formatWords(words)}`;
}

const MOST_FINDINGS = 20;
const MOST_DETAILS = 4;

export function verdictPrompt(judged: EventOf<'verdict-given'>): string {
  if (!wasReviewed(judged))
    return '[Unprimed] The task was resumed. That answers no question and approves no plan.';
  return `${describeVerdict(judged)}\nGo on with the task, then call finish. If a finding is wrong, finish as blocked and say why.`;
}

/** `judged` holds only that finding, and whatever an attempt to fix it has broken. */
export function oneFindingPrompt(
  judged: EventOf<'verdict-given'>,
  finding: string,
  test?: string,
): string {
  return [
    describeVerdict(judged),
    `The user asked for a fix of ${finding} alone. Leave any earlier finding that is not listed here.`,
    ...(test ? [`${test} was added as its test. Make that pass without changing it.`] : []),
    'Then call finish. If the finding is wrong, finish as blocked and say why.',
  ].join('\n');
}

/** A verdict and what blocks it, for the agent whose change it is. */
export function describeVerdict({
  seq,
  verdict,
  reasons,
  evidence,
}: EventOf<'verdict-given'>): string {
  const findings = evidence.findings.filter(isForExecutor).slice(0, MOST_FINDINGS);
  const unmet = evidence.answers.filter(({ status, why }) => status === 'unmet' && why);
  return [
    `[E${seq}] The verdict on your change is ${verdict}.`,
    // Why a run ended can hold the executor's own summary, which must not cross a flush.
    ...reasons
      .filter((reason) => !endsRun(reason))
      .map(({ message, ids }) => `- ${message}${ids ? ` (${ids.join(', ')})` : ''}`),
    ...unmet.map(({ id, why }) => `${id}: ${why}`),
    ...findings.map((finding, index) => {
      const blocks =
        index < MOST_DETAILS || finding.differences
          ? [finding.probe?.content, finding.detail ?? finding.quote]
          : [];
      const shown = blocks.flatMap((block) => (block ? [fenced(clipMiddle(block, 1000))] : []));
      return [describeFinding(finding), ...shown].join('\n');
    }),
  ].join('\n');
}
