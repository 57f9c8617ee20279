// What the user has set aside, for the whole repository: one JSON line a waiver.
import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import * as z from 'zod';
import { Observation, type Finding } from '../ledger/review';
import { ifMissing, UserError } from '../support/errors';
import { recordsFolder, type Repository } from '../workspace/repository';
import { isSameProblem } from './findings';

const Waiver = z.union([
  z.object({ reason: z.string(), finding: Observation }),
  /** A known failure. */
  z.object({ reason: z.string(), test: z.string() }),
]);
export type Waiver = z.infer<typeof Waiver>;

function waiversFile(repository: Repository): string {
  return join(recordsFolder(repository), 'waivers.jsonl');
}

export async function readWaivers(repository: Repository): Promise<Waiver[]> {
  const file = waiversFile(repository);
  const lines = (await readFile(file, 'utf8').catch(ifMissing))?.split('\n') ?? [];
  return lines.flatMap((line, index) => {
    try {
      return line.trim() ? [Waiver.parse(JSON.parse(line))] : [];
    } catch {
      throw new UserError(
        'damaged-waivers',
        `Line ${index + 1} of ${file} is not a waiver. Repair or delete that line.`,
      );
    }
  });
}

export async function addWaiver(repository: Repository, waiver: Waiver): Promise<void> {
  const file = waiversFile(repository);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  const line = JSON.stringify({ at: new Date().toISOString(), ...waiver });
  await appendFile(file, `${line}\n`, { mode: 0o600 });
}

export function applyWaivers(findings: readonly Finding[], waivers: readonly Waiver[]): Finding[] {
  return findings.map((finding) => {
    const waiver = waivers.findLast((candidate) =>
      'test' in candidate
        ? candidate.test === finding.test
        : isSameProblem(candidate.finding, finding),
    );
    return waiver ? { ...finding, waived: waiver.reason } : finding;
  });
}
