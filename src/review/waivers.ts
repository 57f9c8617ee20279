// What the user has set aside, for the whole repository: one JSON line a waiver.
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { Observation, type Finding } from '../ledger/review';
import { ifMissing, UserError } from '../support/errors';
import { parseJson } from '../support/json';
import { recordsFolder, type Repository } from '../git/repository';
import type { Snapshot } from '../snapshot';
import { isSameClaim, isSamePlace, likeness } from './findings';

const Waiver = z.union([
  /** `base`, where given, is the only one that it holds for. */
  z.object({ reason: z.string(), finding: Observation, base: z.string().optional() }),
  /** A known failure. */
  z.object({ reason: z.string(), test: z.string() }),
]);
export type Waiver = z.infer<typeof Waiver>;

function waiversFile(repository: Repository): string {
  return join(recordsFolder(repository), 'waivers.jsonl');
}

export function waiverFor(finding: Finding, base: Snapshot, reason: string): Waiver {
  const { test } = finding;
  const isUnstable =
    finding.reason === 'tests-unstable' || finding.check === 'test-already-failing';
  if (test !== undefined && isUnstable) return { test, reason };
  const kept = Observation.parse({ ...finding, detail: undefined, probe: undefined });
  // A quote pins a finding to its code. Any later change could fail the same test, or break the
  // same rule, which a reviewer quotes from outside the diff and so with no line.
  const quotesCode = finding.quote && (finding.source === 'check' || finding.line !== undefined);
  return { finding: kept, reason, base: test === undefined && quotesCode ? undefined : base };
}

/** The waivers that hold for a change from `base`. */
export async function readWaivers(repository: Repository, base: Snapshot): Promise<Waiver[]> {
  const file = waiversFile(repository);
  const lines = (await readFile(file, 'utf8').catch(ifMissing))?.split('\n') ?? [];
  const waivers = lines.flatMap((line, index) => {
    const waiver = line.trim() ? Waiver.safeParse(parseJson(line.trim())).data : [];
    if (waiver) return waiver;
    throw new UserError(
      'damaged-waivers',
      `Line ${index + 1} of ${file} is not a waiver. Repair or delete that line.`,
    );
  });
  return waivers.filter((waiver) => 'test' in waiver || (waiver.base ?? base) === base);
}

export async function addWaiver(repository: Repository, waiver: Waiver): Promise<void> {
  const file = waiversFile(repository);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const line = JSON.stringify({ at: new Date().toISOString(), ...waiver });
  // The user withdraws a waiver in an editor, which may leave the last line without its end.
  const isOpen = /[^\n]$/.test((await readFile(file, 'utf8').catch(ifMissing)) ?? '');
  await appendFile(file, `${isOpen ? '\n' : ''}${line}\n`, { mode: 0o600 });
}

/** A command that is known to fail must still run its tests to the end. */
const UNFINISHED_RUN_CHECKS = new Set<string | undefined>([
  'tests-hang',
  'report-cut-short',
  'runner-muted',
]);

export function waiverOf(observation: Observation, waivers: readonly Waiver[]): Waiver | undefined {
  return waivers.findLast((waiver) =>
    'test' in waiver
      ? waiver.test === observation.test && !UNFINISHED_RUN_CHECKS.has(observation.check)
      : isSameClaim(waiver.finding, observation),
  );
}

/** A waiver of a reviewer's claim covers one finding of a review: the one most like that claim. */
export function waiverAmong(
  observation: Observation,
  all: readonly Observation[],
  waivers: readonly Waiver[],
): Waiver | undefined {
  if (observation.source !== 'reviewer') return waiverOf(observation, waivers);
  const hasCloser = (waived: Observation): boolean =>
    all.some(
      (other) =>
        isSameClaim(waived, other) && likeness(waived, other) > likeness(waived, observation),
    );
  return waiverOf(
    observation,
    waivers.filter((waiver) => 'test' in waiver || !hasCloser(waiver.finding)),
  );
}

export function applyWaivers(findings: readonly Finding[], waivers: readonly Waiver[]): Finding[] {
  const applied = findings.map((finding) => waiverAmong(finding, findings, waivers));
  // Where the waived claim is there too, another on its line is not a rewording of it.
  const unused = waivers.filter((waiver) => !applied.includes(waiver));
  return findings.map((finding, index) => {
    const waived = applied[index]?.reason;
    const nearWaiver = waived === undefined ? waiverNear(finding, unused) : undefined;
    return { ...finding, waived, nearWaiver };
  });
}

/** Code cannot tell a rewording from a new claim, so the user is shown both and decides. */
function waiverNear(finding: Finding, waivers: readonly Waiver[]): Finding['nearWaiver'] {
  if (finding.source !== 'reviewer' || !finding.reason) return undefined;
  const near = waivers
    .filter((waiver) => 'finding' in waiver)
    .findLast(
      ({ finding: waived }) =>
        waived.source === 'reviewer' && waived.reason && isSamePlace(waived, finding),
    );
  return near && { claim: near.finding.message, reason: near.reason };
}
