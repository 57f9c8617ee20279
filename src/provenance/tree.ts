// The Provenance tree as data: requirement → reads → edits → tests → findings → verdict.
import { entryId, type EventOf, type LedgerEvent } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { isBlocking, type Answer, type Finding } from '../ledger/review';
import { oneLine, plural } from '../support/text';
import { describeClosure, tab, type TabItem } from '../tab/tab';
import type { EvidenceRef } from './evidence';
import { linkRequirements, type Link, type Links } from './links';
import { describeFiles, stepOf, type Step, type Tone } from './steps';

export interface ProvenanceNode {
  /** Unique in the tree, and the same after further events. */
  id: string;
  kind: Step['kind'] | 'requirement' | 'answer' | 'timeline';
  label: string;
  detail?: string;
  tone?: Tone;
  evidence: EvidenceRef;
  children: ProvenanceNode[];
}

type Judged = EventOf<'verdict-given'>;

export const ANSWER_TONES: Partial<Record<Answer['status'], Tone>> = {
  met: 'good',
  unmet: 'bad',
  unclear: 'warning',
};

export function provenanceTree(ledger: Ledger): ProvenanceNode[] {
  const links = linkRequirements(ledger);
  const verdict = ledger.last('verdict-given');
  const requirements = [...ledger.derive(tab).items.values()].map((item) =>
    requirementNode(ledger, item, links.get(item.id)),
  );
  const stray = links.get(undefined);
  const roots = [
    ...requirements,
    ...(stray ? [strayNode(stray)] : []),
    ...(verdict ? [verdictNode(ledger, verdict)] : []),
    timelineNode(ledger),
  ];
  return withPaths(roots, '');
}

function requirementNode(ledger: Ledger, item: TabItem, links?: Links): ProvenanceNode {
  const verdict = ledger.last('verdict-given');
  const answer = verdict?.evidence.answers.find(({ id }) => id === item.id);
  const { reads = [], edits = [] } = links ?? {};
  const paths = new Set(
    edits.flatMap(({ event }) => event.facts?.changed?.files ?? []).map((f) => f.path),
  );
  const children = [...reads, ...edits].flatMap(linkNode);

  if (verdict && answer) {
    const findings = findingNodes(ledger, ({ path }) => path !== undefined && paths.has(path));
    children.push(...testNodes(ledger, verdict.snapshot).slice(-1), ...findings, {
      id: 'answer',
      kind: 'answer',
      label: `Reviewer: ${answer.status}`,
      detail: oneLine(answer.why ?? answer.quote ?? '', 120),
      tone: ANSWER_TONES[answer.status],
      evidence: { kind: 'entry', entry: entryId(verdict) },
      children: [],
    });
  }
  return {
    id: item.id,
    kind: 'requirement',
    label: `${item.id} ${oneLine(item.text, 200)}`,
    detail: item.added
      ? "the executor's own, not graded"
      : (answer?.status ?? describeClosure(item)),
    tone: answer && ANSWER_TONES[answer.status],
    evidence: { kind: 'requirement', id: item.id },
    children,
  };
}

function strayNode({ edits }: Links): ProvenanceNode {
  return {
    id: 'stray',
    kind: 'edit',
    label: 'Not tied to a requirement',
    detail: plural(edits.length, 'edit'),
    tone: 'warning',
    evidence: { kind: 'entries', entries: edits.map(({ event }) => entryId(event)) },
    children: edits.flatMap(({ event }) => eventNode(event)),
  };
}

function verdictNode(ledger: Ledger, verdict: Judged): ProvenanceNode {
  const review = ledger.last('review-started');
  const changes = (review ? eventNode(review) : []).map((node) => ({
    ...node,
    kind: 'edit' as const,
    label: 'The change',
    detail: review && describeFiles(review.change.files),
  }));
  const packets = ledger
    .all('context-opened')
    .filter(({ role, seq }) => role === 'reviewer' && seq > (review?.seq ?? 0))
    .flatMap(eventNode)
    .map((node) => ({ ...node, kind: 'review' as const, label: 'What the reviewer saw' }));
  const children = [...changes, ...testNodes(ledger), ...packets, ...findingNodes(ledger)];
  return eventNode(verdict).map((node) => ({
    ...node,
    id: 'verdict',
    children,
  }))[0] as ProvenanceNode;
}

/** Every step in order, under the executor's context that took it. */
function timelineNode(ledger: Ledger): ProvenanceNode {
  const children: ProvenanceNode[] = [];
  const groups = new Map<string | undefined, ProvenanceNode>();
  for (const event of ledger.events) {
    const [node] = eventNode(event);
    if (!node) continue;
    if (event.type === 'context-opened') {
      node.label = `Context ${event.context}`;
      node.detail = `${event.role}, ${event.model}`;
      groups.set(event.context, node);
    }
    const inContext = event.type === 'tool-returned' || event.type === 'model-replied';
    ((inContext && groups.get(event.context)?.children) || children).push(node);
  }
  const flushes = plural(ledger.all('flushed').length, 'flush', 'flushes');
  return {
    id: 'timeline',
    kind: 'timeline',
    label: 'Contexts and flushes',
    detail: `${plural(groups.size, 'context')}, ${flushes}`,
    evidence: { kind: 'entries', entries: children.map(({ id }) => id) },
    children,
  };
}

/** The test runs of the latest review, or only those on one snapshot. */
function testNodes(ledger: Ledger, on?: string): ProvenanceNode[] {
  const since = ledger.last('review-started')?.seq ?? 0;
  return ledger
    .all('tests-ran')
    .flatMap((event) =>
      event.seq > since && (on ?? event.run.snapshot) === event.run.snapshot
        ? eventNode(event)
        : [],
    );
}

/** Findings of every round, so that a fixed one still explains the edit that fixed it. */
function findingNodes(ledger: Ledger, wanted?: (finding: Finding) => boolean): ProvenanceNode[] {
  const verdicts = ledger.all('verdict-given');
  const current = new Set(verdicts.at(-1)?.evidence.findings);
  const byId = new Map(verdicts.flatMap((v) => v.evidence.findings).map((f) => [f.id, f]));
  return [...byId.values()]
    .filter((finding) => wanted?.(finding) ?? true)
    .map((finding) => ({
      id: finding.id,
      kind: 'finding',
      label: `${finding.id} ${oneLine(finding.message, 200)}`,
      detail: current.has(finding) ? standingOf(finding) : 'gone in a later round',
      tone: current.has(finding) && isBlocking(finding) ? 'bad' : undefined,
      evidence: { kind: 'finding', id: finding.id },
      children: [],
    }));
}

export function standingOf(finding: Omit<Finding, 'path' | 'line'>): string {
  if (finding.waived !== undefined) return 'waived';
  if (finding.excuse) return `excused by ${finding.excuse.requirement}`;
  if (finding.disputed) return 'disputed';
  return finding.reproduced ? 'reproduced' : finding.severity;
}

function linkNode({ event, cited }: Link): ProvenanceNode[] {
  const how = cited ? 'cited' : 'inferred';
  return eventNode(event).map((node) => ({ ...node, detail: `${node.detail}, ${how}` }));
}

function eventNode(event: LedgerEvent): ProvenanceNode[] {
  const step = stepOf(event);
  if (!step) return [];
  const { entry, label, ...rest } = step;
  const evidence: EvidenceRef = { kind: 'entry', entry };
  return [{ ...rest, id: entry, label: oneLine(label, 200), evidence, children: [] }];
}

/** One event can stand under several parents, so an id includes the way to it. */
function withPaths(nodes: ProvenanceNode[], parent: string): ProvenanceNode[] {
  return nodes.map((node) => {
    const id = `${parent}/${node.id}`;
    return { ...node, id, children: withPaths(node.children, id) };
  });
}
