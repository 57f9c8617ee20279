// A review of the working files, and its verdict on the record.
import type { Draft, EventOf } from '../ledger/events';
import type { Evidence, Reason } from '../ledger/review';
import { decideGate } from '../review/gate';
import { review, type ReviewInput } from '../review/review';
import { REPOSITORY_FILE } from '../settings/files';
import { tab } from '../tab/tab';
import { changedFiles } from '../workspace/diff';
import { holdSnapshots } from '../workspace/snapshots';
import { modelFor } from './configure';
import type { Session } from './session';

export type Judgement = Draft<EventOf<'verdict-given'>>;

export async function reviewerFor({ host, stage }: Session): Promise<ReviewInput['reviewer']> {
  return host.noModel ? 'declined' : modelFor('reviewer', stage.settings, host);
}

/** `previous` stands if the files have not changed, so that asking again is no way to pass. */
export async function judge(
  session: Session,
  reviewer: ReviewInput['reviewer'],
  previous?: Judgement,
): Promise<Judgement> {
  const { stage, host, configuration } = session;
  const { task, repository, ledger, base, files } = stage;
  await host.saveFiles?.();
  const snapshot = await files.snapshot();
  if (previous && [previous.snapshot, previous.settled].includes(snapshot)) return previous;

  const changes = await changedFiles(repository, base, snapshot);
  if (changes.length === 0) {
    const message = 'No file was changed, so there is nothing to review. Add words and resume.';
    return unjudged(session, { code: 'empty-diff', message });
  }

  await holdSnapshots(repository, task, [snapshot]);
  ledger.append({
    type: 'review-started',
    change: { before: base, after: snapshot, files: changes },
  });
  const evidence = await review(stage, {
    repository,
    base,
    snapshot,
    reviewer,
    words: [...ledger.derive(tab).words],
    earlier: ledger.all('verdict-given').flatMap((verdict) => verdict.evidence.findings),
    waivers: configuration.waivers,
  });
  evidence.notes.push(...configuration.notes);
  if (changes.some(({ path }) => path === REPOSITORY_FILE)) {
    evidence.notes.push(
      `The change edits ${REPOSITORY_FILE}. This review used the base's settings.`,
    );
  }
  const settled = await leftByTests(session, snapshot);
  return { type: 'verdict-given', snapshot, settled, ...decideGate(evidence), evidence };
}

/** The end of a run that did not reach a review. Nothing in it is reported as fine. */
export async function unjudged({ stage }: Session, reason: Reason): Promise<Judgement> {
  const snapshot = await stage.files.snapshot();
  const last = stage.ledger.last('verdict-given');
  if (last?.verdict === 'revise' && last.snapshot === snapshot) {
    // The executor left the findings as they were, and the user needs to see them.
    const { settled, evidence } = last;
    const reasons = [...last.reasons, reason];
    return { type: 'verdict-given', snapshot, settled, verdict: 'needs-human', reasons, evidence };
  }
  const evidence: Evidence = {
    findings: [],
    answers: [],
    gaps: [],
    tests: { passed: 0, failed: 0, skipped: 0 },
    reviewed: false,
    notes:
      snapshot === stage.base ? [] : ['The files as they are now were not tested or reviewed.'],
  };
  return { type: 'verdict-given', snapshot, verdict: 'needs-human', reasons: [reason], evidence };
}

/** The files now, if they differ from those reviewed only by reports that the tests wrote. */
async function leftByTests({ stage }: Session, reviewed: string): Promise<string | undefined> {
  const now = await stage.files.snapshot();
  if (now === reviewed) return undefined;
  const changes = await changedFiles(stage.repository, reviewed, now);
  const onlyReports = changes.every(({ status, path }) => status === 'added' && REPORT.test(path));
  return onlyReports ? now : undefined;
}

const REPORT =
  /(^|\/)(coverage|target|build|test-results|\.nyc_output|\.coverage)(\/|$)|\.(xml|log|lock)$/;
