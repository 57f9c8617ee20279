// Prints a verdict, in the format that the flags ask for.
import { Option } from 'commander';
import { oneLine, plural } from '../support/text';
import {
  availableActions,
  overviewOf,
  sarifOf,
  shortResults,
  suggestedAction,
  toMarkdown,
  type FindingOverview,
  type Overview,
  type ShownDifference,
  type Task,
  type TaskState,
} from '../task';
import type { JsonFlag } from './flags';
import { markdownLines } from './markdown';
import { print, printJson, type Line } from './output';

const FORMATS = ['text', 'markdown', 'json', 'sarif'] as const;

export interface FormatFlags extends JsonFlag {
  format?: (typeof FORMATS)[number];
}

export function formatOption(): Option {
  return new Option('--format <format>', 'How to print the verdict.')
    .choices(FORMATS)
    .conflicts('json');
}

export function reportAnswer(task: Task, { json, format }: FormatFlags): void {
  const { summary: answer = '' } = task.state();
  if (json || format === 'json') printJson({ task: task.id, answer });
  // A pipe gets the Markdown itself.
  else print(...(process.stdout.isTTY && !format ? markdownLines(answer) : [answer]));
}

/** Prints a task's latest verdict. */
export async function report(task: Task, { json, format }: FormatFlags): Promise<void> {
  const result = await task.result();
  if (json || format === 'json') printJson(result);
  else if (format === 'sarif') printJson(await sarifOf(task));
  else if (format === 'markdown') print(toMarkdown(result).trimEnd());
  else print(...verdictLines(task.state(), { extent: 'usual', stale: result.stale }));
}

/** How much of a verdict is printed. `all` also gives every id that `show --open` takes. */
type Extent = 'screen' | 'usual' | 'all';

/** `examples` are the differences under one finding, and `cases` those that belong to none. */
const LIMITS = {
  screen: { findings: 3, examples: 0, cases: 0, requirements: 3, notes: 4, characters: 150 },
  usual: {
    findings: 12,
    examples: 2,
    cases: 5,
    requirements: Infinity,
    notes: Infinity,
    characters: 600,
  },
  all: {
    findings: Infinity,
    examples: Infinity,
    cases: Infinity,
    requirements: Infinity,
    notes: Infinity,
    characters: Infinity,
  },
};

interface View {
  extent: Extent;
  stale: boolean;
  /** The user named the task, so the commands that are offered must name it too. */
  named?: boolean;
}

/** The latest verdict: the answer, what stands in the way, what it rests on, and what to do next. */
export function verdictLines(state: TaskState, view: View): Line[] {
  if (!state.verdict) return [];
  const { extent, stale } = view;
  const overview = overviewOf(state);
  if (overview.onlyWaits && state.pause) return [...pauseLines(state), '', ...nextSteps(state)];

  const { verdictTone, headline, caveat, answer, findings, differences, tests, spend } = overview;
  const most = LIMITS[extent];
  const sentence = (text: string): Line[] => [`  ${oneLine(text, most.characters)}`];
  const isBrief = extent === 'screen';
  // The notes say what an accept does not rest on, so none of them is left out.
  const isAccepted = state.verdict.verdict === 'accept';
  const task: Line = [['dim', [`  Task ${state.id}`, spend].filter(Boolean).join(', ')]];
  const outdated =
    state.status === 'undone'
      ? 'The change has been undone since.'
      : stale && 'The files or your words have changed since, so review again.';

  const groups: Line[][] = [
    [
      [
        [verdictTone, headline],
        ['warning', caveat],
      ],
      ...(outdated ? [[['warning', outdated]] as const] : []),
      ...(answer ? [answer] : []),
      ...state.verdict.reasons.map(({ message }) => message),
    ],
    firstOf(findings, most.findings, 'finding', (finding) => findingLines(finding, extent)),
    overview.contradictions.map((text): Line => [['bad', '  ✗ '], text]),
    isBrief ? [] : headed('Differences in behaviour', differenceLines(differences, most.cases)),
    isBrief
      ? []
      : headed(
          'Exported signatures',
          overview.signatures.map((text) => `    ${text}`),
        ),
    [
      ...requirementLines(overview.requirements, extent),
      ...(tests ? [`  Tests: ${tests}`] : []),
      ...firstOf(overview.notes, isAccepted ? Infinity : most.notes, 'note', sentence),
      ...(isBrief ? [] : [task]),
    ],
    state.pause ? pauseLines(state).slice(1) : summaryLines(overview.summary, extent),
    nextSteps(state, view),
  ];
  return groups.filter((group) => group.length > 0).flatMap((group) => ['', ...group]);
}

function firstOf<Item>(
  items: readonly Item[],
  most: number,
  noun: string,
  linesOf: (item: Item) => Line[],
): Line[] {
  const rest = items.length - most;
  const more: Line = [['dim', `  and ${plural(rest, `more ${noun}`)}, in unprimed show --all`]];
  return [...items.slice(0, most).flatMap(linesOf), ...(rest > 0 ? [more] : [])];
}

const MOST_SCREEN_LINES = 6;

/** What the user or the agent said is cut only to fit a terminal. A pipe gets it whole. */
export function fitted(lines: Line[], extent: Extent): Line[] {
  const isCut = extent === 'screen' && process.stdout.isTTY && lines.length > MOST_SCREEN_LINES + 1;
  return firstOf(lines, isCut ? MOST_SCREEN_LINES : Infinity, 'line', (line) => [line]);
}

const MARKS = { good: '✓', bad: '✗', warning: '?' };

/** On one screen the user's words are right above, so the requirements that are met are only counted. */
function requirementLines(requirements: Overview['requirements'], extent: Extent): Line[] {
  const most = LIMITS[extent];
  const isBrief = extent === 'screen';
  const met = requirements.filter(({ status }) => status === 'met').length;
  const listed = isBrief
    ? requirements.filter(({ status }) => status === 'unmet' || status === 'unclear')
    : requirements;
  return [
    ...(isBrief && met > 0 ? [`  Requirements: ${met} of ${requirements.length} met`] : []),
    ...firstOf(listed, most.requirements, 'requirement', (each): Line[] => {
      const { id, status, standing, tone, text, supersededBy } = each;
      const why = supersededBy ? `"${supersededBy}"` : status !== 'met' && each.why;
      // Words that were set aside are shown at length, so that no request is dropped unseen.
      const length = status === 'met' && extent !== 'all' ? 100 : most.characters;
      return [
        [
          [tone, `  ${tone ? MARKS[tone] : '·'} ${standing}: `],
          oneLine(text, length),
          ['dim', extent === 'all' ? `  [${id}]` : ''],
        ],
        ...(why && !isBrief ? [[['dim', `    ${oneLine(why, most.characters)}`]] as const] : []),
      ];
    }),
  ];
}

const PAUSES = {
  answer: 'The agent answers',
  question: 'The agent asks',
  plan: 'The agent proposes this plan',
  reply: 'The agent replies',
};

/** What the agent said when it left the turn with the user, whole. */
export function pauseLines(state: TaskState): Line[] {
  const { pause } = state;
  if (!pause) return [];
  const text = [overviewOf(state).summary, pause.text].filter(Boolean).join('\n\n');
  return ['', [['bold', `${PAUSES[pause.kind]}:`]], ...markdownLines(text, '  ')];
}

function summaryLines(summary: string | undefined, extent: Extent): Line[] {
  return headed('The agent says', fitted(markdownLines(summary ?? '', '    '), extent));
}

function headed(heading: string, lines: Line[]): Line[] {
  return lines.length > 0 ? [[['bold', `  ${heading}`]], ...lines] : [];
}

/** The id comes last, for `waive`, `add-probe` and `show --open`. */
function findingLines(finding: FindingOverview, extent: Extent): Line[] {
  const { id, path, place, blocking, standing, cases, remarks, nearWaiver } = finding;
  const { characters, examples } = LIMITS[extent];
  // A test's name starts with its file, which the finding's place gives.
  const message = finding.message.replace(`${path} > `, '');
  const [error] = finding.test && finding.detail ? finding.detail.trim().split('\n', 1) : [];
  const failure = error ? [`    ${oneLine(error, 200)}`] : [];
  const confirm = `If this is the same finding, run: unprimed waive ${id} --again`;
  return [
    [blocking ? ['bad', '  ✗ '] : ['dim', '  · '], oneLine(message, characters)],
    [['dim', `    ${[place, standing].filter(Boolean).join(', ')}  [${id}]`]],
    ...(extent === 'screen' ? [] : [...failure, ...differenceLines(cases, examples)]),
    ...remarks.map((remark): Line => [['dim', `    ${oneLine(remark, 2 * characters)}`]]),
    ...(blocking && nearWaiver ? [`    ${confirm}`] : []),
  ];
}

function differenceLines(differences: readonly ShownDifference[], most: number): Line[] {
  return firstOf(differences, most, 'difference', (each): Line[] => {
    const [base, change] = shortResults(each, 300);
    return [
      [`    ${oneLine(each.case, 200)}`, ['dim', `  ${oneLine(each.answer, 200)}  [${each.id}]`]],
      [['dim', '      before  '], base],
      [['dim', '      now     '], change],
    ];
  });
}

export function nextSteps(state: TaskState, { extent, stale, named }: Partial<View> = {}): Line[] {
  const { shortId, findings } = overviewOf(state);
  const { pause, verdict } = state;
  const resume = `unprimed resume ${shortId}`;
  if (pause?.kind === 'plan')
    return [`Approve it with: ${resume} --approve-plan`, `Change it with:  ${resume} --say "…"`];
  if (pause) {
    const isUnreviewed = verdict?.waits && verdict.evidence.notes.length > 0;
    return [
      `Reply with: ${resume} --say "…"`,
      ...(isUnreviewed
        ? [`The changes so far are not reviewed. For that: unprimed review --task ${shortId}`]
        : []),
    ];
  }

  const task = named ? ` ${shortId}` : '';
  const can = new Set(availableActions(state));
  // The findings of a change that was undone leave nothing to act on.
  const current = state.status === 'undone' ? [] : findings;
  const open = current.find(({ blocking }) => blocking);
  const probed = current.find(({ probe, cases }) => probe ?? cases.some(({ asked }) => !asked));
  const isBrief = extent === 'screen';
  const isStuck = suggestedAction(state, false) === 'flush';
  const offers: [isOffered: unknown, command: string, does: string][] = [
    [
      stale && can.has('review') && !can.has('redo'),
      `review --task${task}`,
      'Review the files as they are now',
    ],
    [isStuck, `flush${task}`, 'Restart the agent from its decision log'],
    [isStuck && can.has('fork'), `fork${task}`, 'Try several fresh attempts, and keep the best'],
    [can.has('resume'), `resume${task}`, 'Let the agent go on'],
    [
      open && !can.has('resume') && !state.fixed && can.has('review'),
      `resume ${shortId}`,
      'Have an agent fix it',
    ],
    [open, `show${task} --open ${open?.id}`, 'See the evidence for a finding'],
    [probed && !isBrief, `add-probe ${probed?.id}${task}`, 'Add a test that shows the defect'],
    [open, `waive ${open?.id}${task} --reason "…"`, 'Set a finding aside'],
    [extent !== 'all', `show${task} --all`, 'See every step, and why each change is there'],
    [can.has('undo') && !isBrief, `undo${task}`, "Take back the agent's changes"],
    // A verdict that is newer than the undo has judged other work, which a redo would disturb.
    [
      can.has('redo') && (stale || state.status === 'undone'),
      `redo${task}`,
      'Bring the changes back',
    ],
  ];
  const offered = offers.filter(([isOffered]) => isOffered);
  const width = Math.max(...offered.map(([, command]) => command.length));
  return offered.map(([, command, does], index): Line => [
    `${index === 0 ? 'Next:' : '     '} unprimed ${command.padEnd(width)}`,
    ['dim', `  ${does}`],
  ]);
}
