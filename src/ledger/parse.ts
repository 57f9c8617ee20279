import { UserError } from '../support/errors';
import { FORMAT, LedgerEvent } from './events';

/** Parses the line that must hold event number `seq`. Damage is reported, never skipped. */
export function parseEvent(line: string, seq: number, file: string): LedgerEvent {
  const damaged = (what: string): UserError =>
    new UserError(
      'damaged-ledger',
      `Line ${seq} of ${file} ${what}. The file is untouched: repair that line, or update Unprimed if a newer release wrote it.`,
    );

  let json: unknown;
  try {
    json = JSON.parse(line);
  } catch {
    throw damaged('is not JSON');
  }
  if (json instanceof Object && 'format' in json && Number(json.format) > FORMAT) {
    throw new UserError(
      'newer-format',
      `${file} has format ${Number(json.format)}, and this release reads up to ${FORMAT}. Update Unprimed to open it.`,
    );
  }
  const event = LedgerEvent.safeParse(json).data;
  if (!event) throw damaged('is not a known event');
  if (event.seq !== seq) throw damaged(`holds event ${event.seq}`);
  return event;
}
