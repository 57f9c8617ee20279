// One review, from two snapshots to the evidence that the gate decides on.
import type { Stage } from '../agent/loop';
import type { Evidence, Finding } from '../ledger/review';
import type { Words } from '../ledger/words';
import type { Model } from '../models/model';
import { mapConcurrently } from '../support/concurrency';
import { UserError } from '../support/errors';
import { listSome } from '../support/text';
import { diffFiles, type FileDiff } from '../workspace/diff';
import type { Repository } from '../workspace/repository';
import type { Snapshot } from '../workspace/snapshots';
import { numberFindings } from './findings';
import { filesToName, testsBearingOn } from './packet/gather';
import { buildPackets } from './packet/packet';
import { applyExcuses, combineParts, noOpinion, type Opinion } from './reviewer/opinion';
import { askReviewer } from './reviewer/reviewer';
import { gatherTestEvidence, type TestEvidence } from './tests/evidence';
import { applyWaivers, type Waiver } from './waivers';

export interface ReviewInput {
  repository: Repository;
  base: Snapshot;
  snapshot: Snapshot;
  words: readonly Words[];
  /** A model; `declined` for checks only; or why there is none. */
  reviewer: Model | 'declined' | { missing: string };
  /** Findings of earlier rounds, whose ids carry over. */
  earlier: readonly Finding[];
  waivers: readonly Waiver[];
}

/** The share of a window that a packet may fill. The rest is for the prompt and the report. */
const PACKET_SHARE = 0.65;
const PARALLEL_REVIEWERS = 4;

export async function review(stage: Stage, input: ReviewInput): Promise<Evidence> {
  const { repository, base, snapshot, words, reviewer, waivers } = input;
  const changes = await diffFiles(repository, base, snapshot);
  const tests = await runTests(stage, input, changes);
  const notes = [...tests.notes];

  let opinion: Opinion;
  if (reviewer === 'declined') {
    opinion = noOpinion();
    notes.push('Checks only: no reviewer read the change.');
  } else if ('missing' in reviewer) {
    opinion = noOpinion(reviewer.missing);
  } else {
    const named = await filesToName(repository, base, changes);
    opinion = await askReviewers(stage, input, reviewer, named, tests);
    if (named.size > 0)
      notes.push(`Named to the reviewer but not shown: ${listSome([...named.keys()], 5)}.`);
  }
  if (words.length === 0) notes.push('No requirements were given, so intent was not checked.');

  const findings = numberFindings([...tests.observations, ...opinion.observations], input.earlier);
  return {
    findings: applyWaivers(applyExcuses(findings, opinion.excuses), waivers),
    answers: opinion.answers,
    gaps: [...tests.gaps, ...opinion.gaps],
    tests: tests.counts,
    reviewed: opinion.reviewed,
    notes,
  };
}

function runTests(
  { ledger, settings, signal, onProgress }: Stage,
  { repository, base, snapshot, waivers }: ReviewInput,
  changes: readonly FileDiff[],
): Promise<TestEvidence> {
  const knownFailures = waivers.flatMap((waiver) => ('test' in waiver ? [waiver.test] : []));
  return gatherTestEvidence({
    repository,
    base,
    snapshot,
    changes,
    settings: { ...settings, knownFailures },
    signal,
    onStart: (purpose, command) =>
      onProgress({ type: 'activity', text: `Running ${command} ${purpose}` }),
    onOutput: (text) => onProgress({ type: 'output', text }),
    onRun: (run, output) =>
      ledger.append({ type: 'tests-ran', run, output: ledger.storeBlob(output) }),
  });
}

async function askReviewers(
  stage: Stage,
  { repository, base, snapshot, words }: ReviewInput,
  model: Model,
  named: ReadonlyMap<string, string>,
  { runs, observations, gaps, results }: TestEvidence,
): Promise<Opinion> {
  const diff = await diffFiles(repository, base, snapshot, { wholeFunctions: true });
  const files = diff.filter(({ path }) => !named.has(path));
  const sources = await testsBearingOn(repository, snapshot, files, results);
  const tests = { runs, observations, sources, limits: gaps.map(({ message }) => message) };
  try {
    const packets = buildPackets(
      { words, files, named, tests },
      model.contextTokens * PACKET_SHARE,
    );
    const parts = await mapConcurrently(packets, PARALLEL_REVIEWERS, (packet) =>
      askReviewer(stage, { model, packet, words, partial: packets.length > 1 }),
    );
    return combineParts(parts, words);
  } catch (error) {
    if (error instanceof UserError) return noOpinion(error.message);
    throw error;
  }
}
