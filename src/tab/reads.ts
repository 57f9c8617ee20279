import { hash } from 'node:crypto';
import type { EventOf, Read } from '../ledger/events';

/** What a result showed of the project's files, through the read tool or the shell. */
export function readsOf({ facts }: EventOf<'tool-returned'>): readonly Read[] {
  return facts?.read ? [facts.read] : (facts?.printed ?? []);
}

/** Tells later whether a file still reads as it did. File times would misfire. */
export function digestOf(text: string): string {
  return hash('sha256', text).slice(0, 12);
}

/** The result of a read, an edit or a command, without the heading that is its first line. */
export function outputOf({ text }: EventOf<'tool-returned'>): string {
  return text.replace(/^[^\n]*\n?/, '');
}
