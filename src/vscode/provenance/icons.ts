import type { ProvenanceNode, Tone } from '../../task';

type Kind = ProvenanceNode['kind'];

const KINDS: Record<Kind, string> = {
  words: 'account',
  message: 'comment',
  context: 'hubot',
  read: 'file',
  search: 'search',
  edit: 'edit',
  command: 'terminal',
  note: 'note',
  finish: 'comment',
  tests: 'beaker',
  review: 'eye',
  verdict: 'law',
  flush: 'clear-all',
  stuck: 'sync',
  fork: 'git-branch',
  notice: 'info',
  requirement: 'circle-large',
  finding: 'info',
  answer: 'eye',
  timeline: 'history',
  claim: 'quote',
  files: 'files',
  unopened: 'eye-closed',
  page: 'ellipsis',
};

const OUTCOMES: Record<Tone, string> = { good: 'pass-filled', bad: 'error', warning: 'warning' };

/** These kinds have an outcome, which must be visible by shape and not only by colour. */
const JUDGED: Kind[] = ['requirement', 'finding', 'verdict', 'notice', 'claim'];

/** The codicon for a step of the feed or a node of the tree. */
export function iconOf({ kind, tone }: Pick<ProvenanceNode, 'kind' | 'tone'>): string {
  return tone && JUDGED.includes(kind) ? OUTCOMES[tone] : KINDS[kind];
}
