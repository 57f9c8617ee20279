import { describeCounts, describeFinding, isBlocking, type Finding } from '../ledger/review';
import { attributed } from '../ledger/words';
import { describeClaim } from '../provenance/claims';
import { VERDICT_TONES } from '../provenance/steps';
import { ANSWER_TONES, standingOf } from '../provenance/tree';
import { describeSpend } from '../provenance/spend';
import { oneLine } from '../support/text';
import type { TaskState } from '../task';
import type { Line } from './output';

/** The latest verdict with its reasons, its evidence and what the user can do next. */
export function verdictLines(state: TaskState, stale: boolean): Line[] {
  if (!state.verdict) return [];
  const { verdict, reasons, evidence } = state.verdict;
  const { passed, failed, skipped } = evidence.tests;

  const groups: Line[][] = [
    [
      [
        [VERDICT_TONES[verdict], `Verdict: ${verdict}`],
        ['warning', stale ? '  (stale: things have changed since, so review again)' : ''],
      ],
      ...reasons.map(({ code, message }): Line => [['bold', `  ${code}`], `  ${message}`]),
    ],
    state.requirements.map(({ id, status, ...words }): Line => {
      const tone = status === 'open' || status === 'claimed' ? undefined : ANSWER_TONES[status];
      const { quote } = evidence.answers.find((answer) => answer.id === id) ?? {};
      const by = status === 'superseded' && quote ? `  by "${oneLine(quote, 80)}"` : '';
      return [
        `  ${id} `,
        [tone, status.padEnd(10)],
        ` ${oneLine(attributed(words), 100)}`,
        ['dim', by],
      ];
    }),
    evidence.findings.map(findingLine),
    state.contradictions.map((claim): Line => [
      '  ',
      ['bad', 'contradiction'],
      ` ${describeClaim(claim)}`,
    ]),
    [
      ...(passed + failed + skipped > 0 ? [`  Tests: ${describeCounts(evidence.tests)}`] : []),
      ...evidence.notes.map((note) => `  ${note}`),
      [['dim', [`  Task ${state.id}`, describeSpend(state.spend)].filter(Boolean).join(', ')]],
    ],
    nextSteps(state),
  ];
  return groups.filter((group) => group.length > 0).flatMap((group) => ['', ...group]);
}

function findingLine(finding: Finding): Line {
  const tone = isBlocking(finding) ? 'bad' : 'dim';
  return ['  ', [tone, standingOf(finding)], ` ${oneLine(describeFinding(finding), 500)}`];
}

function nextSteps({ id, verdict, question, executed }: TaskState): Line[] {
  const task = id.split('-').at(-1);
  if (question)
    return [`The executor asks: ${question}`, `Answer with: unprimed resume ${task} --say "…"`];
  const [open] = verdict?.evidence.findings.filter(isBlocking) ?? [];
  const probed = verdict?.evidence.findings.find(({ probe }) => probe);
  const commands = [
    `unprimed show${open ? ` --open ${open.id}` : ''}`,
    ...(probed ? [`unprimed add-probe ${probed.id}`] : []),
    ...(open ? [`unprimed waive ${open.id} --reason "…"`] : []),
    ...(executed && verdict?.verdict !== 'accept' ? ['unprimed resume'] : []),
    ...(executed ? ['unprimed undo'] : []),
  ];
  return [[['dim', `Next: ${commands.join('  |  ')}`]]];
}
