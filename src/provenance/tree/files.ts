// The files that the executor used, and those that it saw and passed over.
import type { Ledger } from '../../ledger/ledger';
import { oneLine, plural } from '../../support/text';
import { tab } from '../../tab/tab';
import { rankUnopened } from '../../tab/unopened';
import { linkRecord, requirementsServedBy, type FileRecord } from '../links';
import { eventNode, paged, type TreeNode } from './node';
import { findingNodes } from './verdict';

export function fileNodes(ledger: Ledger): TreeNode[] {
  const { byFile } = ledger.derive(linkRecord);
  const state = ledger.derive(tab);
  const group = (
    id: string,
    kind: TreeNode['kind'],
    label: string,
    count: number,
    expand: () => TreeNode[],
  ): TreeNode[] =>
    count > 0
      ? [{ id, kind, label, detail: plural(count, 'file'), evidence: { kind: 'none' }, expand }]
      : [];

  const editedFirst = (): [string, FileRecord][] =>
    [...byFile].sort(([, a], [, b]) => Math.sign(b.edits.length) - Math.sign(a.edits.length));
  return [
    ...group('files', 'files', 'By file', byFile.size, () =>
      paged(editedFirst(), ([path, file]) => [fileNode(ledger, path, file)]),
    ),
    ...group('unopened', 'unopened', 'Seen but never opened', state.unopened.size, () =>
      paged(rankUnopened(state), ({ path, entry, patterns }) =>
        unopenedNode(path, entry, {
          detail: patterns.length > 0 ? `named by ${oneLine(patterns.join(', '), 80)}` : 'listed',
        }),
      ),
    ),
    ...group('rejected', 'unopened', 'Search hits kept from the agent', state.rejected.size, () =>
      paged([...state.rejected], ([path, { entry, reason, needed }]) =>
        unopenedNode(path, entry, {
          detail: needed ? `needed later. ${reason}` : reason,
          tone: needed ? 'warning' : undefined,
        }),
      ),
    ),
  ];
}

function fileNode(ledger: Ledger, path: string, { entries, edits }: FileRecord): TreeNode {
  const isStray = edits.some(({ event }) => requirementsServedBy(ledger, event).length === 0);
  const reads = entries.length - edits.length;
  const detail = [
    reads > 0 && plural(reads, 'read'),
    edits.length > 0 && plural(edits.length, 'edit'),
    isStray && 'not all linked to a requirement',
  ];
  return {
    id: path,
    kind: edits.length > 0 ? 'edit' : 'read',
    label: oneLine(path),
    detail: detail.filter(Boolean).join(', '),
    tone: isStray ? 'warning' : undefined,
    evidence: { kind: 'entry', entry: `E${edits.at(-1)?.event.seq ?? entries.at(-1)}` },
    undo: edits.length > 0 ? { file: path } : undefined,
    expand: () => [
      ...paged(entries, (seq) => eventNode(ledger.events[seq - 1])),
      ...findingNodes(ledger, (finding) => finding.path === path),
    ],
  };
}

function unopenedNode(
  path: string,
  entry: string,
  look: Pick<TreeNode, 'detail' | 'tone'>,
): TreeNode[] {
  const evidence = { kind: 'entry', entry } as const;
  return [{ id: path, kind: 'unopened', label: oneLine(path), ...look, evidence }];
}
