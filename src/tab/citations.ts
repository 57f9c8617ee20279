import type { LedgerEvent } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { tab } from './tab';

/** Tools whose results only repeat what a model said. */
const HEARSAY = new Set(['note', 'tab', 'finish', 'record', 'report']);

/** `[e12]` and `E12` name the same entry. */
export function normaliseCite(cite: string): string {
  return /\b[ER]\d+\b/i.exec(cite)?.[0].toUpperCase() ?? cite.trim();
}

/** Says why a citation does not hold, if it does not. */
export function faultInCite(ledger: Ledger, cite: string): string | undefined {
  const item = ledger.derive(tab).items.get(cite);
  if (item && !item.added) return undefined;
  const event = ledger.entry(cite);
  if (!event) return `${cite || 'An empty citation'} is neither an entry nor a requirement`;
  return isRecordedFact(event) ? undefined : `${cite} is not something that a tool or test showed`;
}

export function isRecordedFact(event: LedgerEvent): boolean {
  if (event.type === 'tool-returned') return !HEARSAY.has(event.tool);
  return event.type === 'tests-ran' || event.type === 'verdict-given';
}
