// What the latest review found, and how the executor's claims held up.
import type { EventOf } from '../../ledger/events';
import type { Ledger } from '../../ledger/ledger';
import { isBlocking, type Finding, type RunKind } from '../../ledger/review';
import { oneLine, plural } from '../../support/text';
import { inReadingOrder } from '../answer';
import { auditClaims, type AuditedClaim } from '../claims';
import { PACKET } from '../evidence';
import { describeFiles, type Tone } from '../steps';
import { everyFinding } from '../trace';
import { eventNode, paged, type TreeNode } from './node';

export function verdictNode(ledger: Ledger): TreeNode[] {
  const expand = (): TreeNode[] => {
    const review = ledger.last('review-started');
    const detail = review && describeFiles(review.change.files);
    const packets = ledger
      .all('context-opened')
      .filter(({ role, seq }) => role === 'reviewer' && seq > (review?.seq ?? 0));
    return [
      ...eventNode(review, { kind: 'edit', label: 'The change', detail }),
      ...findingNodes(ledger),
      ...mainTestNodes(ledger),
      ...packets.flatMap((each) =>
        eventNode(each, { kind: 'review', label: PACKET, detail: each.model }),
      ),
      ...otherTestsNode(ledger),
    ];
  };
  const wasReviewed = ledger.last('review-started') !== undefined;
  const verdict = ledger.last('verdict-given');
  return eventNode(verdict, {
    id: 'verdict',
    detail: verdict?.reasons[0] && oneLine(verdict.reasons[0].message, 120),
    expand: wasReviewed ? expand : undefined,
  });
}

/** The latest review's runs of the tests on the change itself, and those that it compared them with. */
function testRuns(ledger: Ledger): Record<'main' | 'other', EventOf<'tests-ran'>[]> {
  const since = ledger.last('review-started')?.seq ?? 0;
  const all = ledger.all('tests-ran').filter(({ seq }) => seq > since);
  const ofKind = (kind: RunKind): typeof all =>
    all.filter(({ run }) => run.kind === kind && !run.retry);
  const main = [ofKind('change'), ofKind('affected')].find(({ length }) => length > 0) ?? all;
  return { main, other: all.filter((event) => !main.includes(event)) };
}

export function mainTestNodes(ledger: Ledger): TreeNode[] {
  return testRuns(ledger).main.flatMap((event) => eventNode(event));
}

function otherTestsNode(ledger: Ledger): TreeNode[] {
  const { other } = testRuns(ledger);
  if (other.length === 0) return [];
  const expand = (): TreeNode[] => other.flatMap((event) => eventNode(event));
  const detail = plural(other.length, 'run');
  return [
    {
      id: 'runs',
      kind: 'tests',
      label: 'Other test runs',
      detail,
      evidence: { kind: 'none' },
      expand,
    },
  ];
}

/** Findings of every round, so that a fixed one still explains the edit that fixed it. */
export function findingNodes(ledger: Ledger, wanted?: (finding: Finding) => boolean): TreeNode[] {
  const current = new Set(ledger.last('verdict-given')?.evidence.findings);
  return inReadingOrder(everyFinding(ledger))
    .filter((finding) => wanted?.(finding) ?? true)
    .map((finding) => ({
      id: finding.id,
      kind: 'finding',
      code: finding.id,
      label: oneLine(finding.message, 200),
      detail: current.has(finding) ? findingStatus(finding) : 'gone in a later round',
      tone: current.has(finding) && isBlocking(finding) ? 'bad' : undefined,
      evidence: { kind: 'finding', id: finding.id },
    }));
}

export function findingStatus(finding: Omit<Finding, 'path' | 'line'>): string {
  if (finding.waived !== undefined) return 'waived';
  if (finding.excuse) return 'you asked for this';
  if (finding.disputed) return 'disputed';
  if (finding.check === 'test-already-failing') return 'failed before this change too';
  if (finding.check === 'test-flaky') return 'flaky';
  if (finding.doubt && finding.severity === 'minor') return 'unconfirmed doubt';
  return finding.reproduced ? `${finding.severity}, reproduced` : finding.severity;
}

const CLAIM_TONES: Record<AuditedClaim['standing'], Tone> = {
  supported: 'good',
  weak: 'warning',
  unsupported: 'warning',
  contradicted: 'bad',
};

export function claimsNode(ledger: Ledger): TreeNode[] {
  const claims = auditClaims(ledger);
  if (claims.length === 0) return [];
  const contradicted = claims.filter(({ standing }) => standing === 'contradicted').length;
  const claimNode = ([index, { entry, claim, standing, why, source }]: [
    number,
    AuditedClaim,
  ]): TreeNode[] => [
    {
      id: `${entry} ${index}`,
      kind: 'claim',
      label: claim,
      detail: `${standing}. ${why}`,
      tone: CLAIM_TONES[standing],
      evidence: { kind: 'entry', entry: source ?? entry },
    },
  ];
  return [
    {
      id: 'claims',
      kind: 'claim',
      label: 'What the agent claimed',
      detail:
        plural(claims.length, 'claim') + (contradicted > 0 ? `, ${contradicted} contradicted` : ''),
      tone: contradicted > 0 ? 'warning' : undefined,
      evidence: { kind: 'none' },
      expand: () => paged([...claims.entries()], claimNode),
    },
  ];
}
