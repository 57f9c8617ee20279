// Every step in order, under the context, the review or the fork that it belongs to.
import type { LedgerEvent, Role } from '../../ledger/events';
import { TRUNK } from '../../ledger/fork';
import type { Fold, Ledger } from '../../ledger/ledger';
import { plural } from '../../support/text';
import { eventNode, paged, type TreeNode } from './node';

interface Group {
  event: LedgerEvent;
  members?: LedgerEvent[];
}

interface Timeline {
  groups: Group[];
  contexts: Map<string, LedgerEvent[]>;
  fork?: LedgerEvent[];
  review?: LedgerEvent[];
}

const ACTIVITIES: Record<Role, string> = {
  executor: 'The agent works',
  flush: 'The agent makes its last notes',
  triage: 'Sorting search hits',
  reviewer: 'The reviewer reads the change',
  tester: 'Comparing the old and the new code',
  validator: 'Checking a finding',
  map: 'Comparing attempts',
};

const timeline: Fold<Timeline> = {
  start: () => ({ groups: [], contexts: new Map() }),
  step(state, event) {
    const members: LedgerEvent[] = [];
    switch (event.type) {
      case 'command-started':
        return;
      case 'context-told':
        if (event.about === 'dead-end' || event.about === 'log')
          state.contexts.get(event.context)?.push(event);
        return;
      case 'tool-returned':
      case 'model-replied':
        return void state.contexts.get(event.context)?.push(event);
      case 'verdict-given':
      case 'work-ended':
        state.review = undefined;
        return void state.groups.push({ event });
      case 'review-started':
        state.review = members;
        return void state.groups.push({ event, members });
      case 'tests-ran':
      case 'found':
        if (state.review) return void state.review.push(event);
        return void state.groups.push({ event });
      case 'branch-judged':
        return void state.fork?.push(event);
      case 'chat-joined':
      case 'context-opened':
        if ('role' in event && event.role === 'map') return;
        state.contexts.set(event.context, members);
        return void state.groups.push({ event, members });
      case 'fork-started':
        state.fork = members;
        return void state.groups.push({ event, members });
      default:
        state.groups.push({ event });
    }
  },
};

export function timelineNode(ledger: Ledger): TreeNode {
  const counted = (type: LedgerEvent['type'], one: string, many?: string): string[] => {
    const { length } = ledger.all(type);
    return length > 0 ? [plural(length, one, many)] : [];
  };
  const counts = [
    counted('review-started', 'review'),
    counted('flushed', 'flush', 'flushes'),
    counted('stuck', 'loop'),
    counted('fork-started', 'fork'),
  ].flat();
  return {
    id: 'timeline',
    kind: 'timeline',
    label: 'By time',
    detail: counts.join(', ') || undefined,
    evidence: { kind: 'none' },
    expand: () => paged(ledger.derive(timeline).groups, groupNode),
  };
}

function groupNode({ event, members = [] }: Group): TreeNode[] {
  const expand = members.length > 0 ? (): TreeNode[] => paged(members, memberNode) : undefined;
  if (event.type !== 'context-opened') return eventNode(event, { expand });
  return eventNode(event, { label: ACTIVITIES[event.role], detail: event.model, expand });
}

function memberNode(event: LedgerEvent): TreeNode[] {
  const isBranch = event.type === 'branch-judged' && event.branch.id !== TRUNK;
  return eventNode(event, isBranch ? { evidence: { kind: 'branch', id: event.branch.id } } : {});
}
