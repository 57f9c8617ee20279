import { isAwaitingNotes } from '../../flush/last-call';
import { logPath } from '../../flush/log-file';
import { entryId, type Change, type EventOf, type LedgerEvent } from '../../ledger/events';
import type { Ledger } from '../../ledger/ledger';
import type { Answer } from '../../ledger/review';
import { auditClaims, type AuditedClaim } from '../../provenance/claims';
import { exhibitFor, type EvidenceRef, type Exhibit } from '../../provenance/evidence';
import type { TaskResult } from '../../provenance/result';
import { statsOf, type Stats } from '../../provenance/stats';
import { traceRequirements, type RequirementTrace } from '../../provenance/trace';
import {
  expandAll,
  provenanceTree,
  type ProvenanceNode,
  type TreeNode,
} from '../../provenance/tree';
import { UserError } from '../../support/errors';
import { changedFiles, diffFiles, formatDiff } from '../../git/diff';
import type { Repository } from '../../git/repository';
import type { Snapshot } from '../../snapshot';
import { snapshotWorkingFiles } from '../../snapshot/capture/with-working-files';
import { readFileAt } from '../../git/trees';
import { betterCheckpoint, checkpointsOf, type Checkpoint } from './checkpoints';
import { stateOf, type TaskState } from './state';

/** The methods of a task that only read, and so need no lock. */
export class TaskReader {
  constructor(
    readonly id: string,
    readonly repository: Repository,
    protected readonly ledger: Ledger,
    protected readonly created: EventOf<'task-created'>,
  ) {}

  get events(): readonly LedgerEvent[] {
    return this.ledger.events;
  }

  get base(): Snapshot {
    return this.created.base;
  }

  /** Where the decision log is, once there has been a flush. */
  get logPath(): string {
    return logPath(this.repository, this.id, this.ledger);
  }

  state(): TaskState {
    return stateOf(this.id, this.created, this.ledger);
  }

  /** Whether a flush is waiting for the executor's last notes. */
  isAwaitingNotes(): boolean {
    return isAwaitingNotes(this.ledger);
  }

  /** What a flush can roll back to. */
  checkpoints(): Checkpoint[] {
    return checkpointsOf(this.ledger);
  }

  /** The best attempt, if the files have changed since. */
  betterCheckpoint(): Checkpoint | undefined {
    return betterCheckpoint(this.ledger);
  }

  /** The files that each review judged, and those that the review before it had judged. */
  rounds(): { at: string; before: Snapshot; after: Snapshot }[] {
    return this.ledger.all('review-started').map(({ at, change }, index, reviews) => ({
      at,
      before: reviews[index - 1]?.change.after ?? change.before,
      after: change.after,
    }));
  }

  /** The model that a flag or a flush named for this task alone. It outranks the setting. */
  ownModel(): string | undefined {
    const named = (event: LedgerEvent): string | undefined => {
      if (event.type === 'flushed') return event.model;
      const model = event.type === 'work-started' && event.work !== 'fork' && event.settings.model;
      return typeof model === 'string' ? model : undefined;
    };
    const latest = this.events.findLast(named);
    return latest && named(latest);
  }

  /** Whether the files or the user's words have changed since the latest verdict. */
  async isStale(): Promise<boolean> {
    const verdict = this.ledger.last('verdict-given');
    if (!verdict) return false;
    const { reviewed, answers } = verdict.evidence;
    const { requirements } = this.state();
    const isOutdated = ({ id, status }: Answer): boolean =>
      status !== 'superseded' && requirements.some((each) => each.id === id && each.withdrawn);
    if (reviewed && (answers.length < requirements.length || answers.some(isOutdated))) return true;
    const now = await this.current();
    return now !== verdict.snapshot && now !== verdict.settled;
  }

  /** The latest verdict, as scripts and exports get it. */
  async result(): Promise<TaskResult> {
    const result = resultOf(this.state(), await this.isStale());
    if (result) return result;
    throw new UserError('no-verdict', `Task ${this.id} has no verdict yet. Resume or review it.`);
  }

  /** The tree's roots, for a view that opens nodes one by one. */
  tree(): TreeNode[] {
    return provenanceTree(this.ledger);
  }

  /** The whole tree. */
  provenance(): ProvenanceNode[] {
    return expandAll(this.tree());
  }

  /** For each requirement, its reads, edits, lines and tests, and the reviewer's answer. */
  trace(): RequirementTrace[] {
    return traceRequirements(this.ledger);
  }

  /** Every claim of the executor's, with how it held up. */
  audit(): AuditedClaim[] {
    return auditClaims(this.ledger);
  }

  static stats(tasks: readonly TaskReader[]): Stats {
    return statsOf(tasks.map(({ ledger }) => ledger));
  }

  evidence(ref: EvidenceRef): Exhibit {
    return exhibitFor(this.ledger, ref);
  }

  /** By default, from the task's base to its files as they are now. */
  async change(before = this.base, to?: Snapshot): Promise<Change> {
    const after = to ?? (await this.current());
    return { before, after, files: await changedFiles(this.repository, before, after) };
  }

  /** A change as a unified diff. */
  async patch({ before, after }: Change): Promise<string> {
    return formatDiff(await diffFiles(this.repository, before, after));
  }

  fileAt(snapshot: string, path: string): Promise<Buffer | undefined> {
    return readFileAt(this.repository, snapshot, path);
  }

  private async current(): Promise<string> {
    const { fixed } = this.created;
    return fixed?.snapshot ?? snapshotWorkingFiles(this.repository);
  }
}

/** From an id that the user sees, such as E12, F1, D4, R2 or B3, or from an event's number. */
export function evidenceRef(name: string | number): EvidenceRef {
  const id = typeof name === 'number' ? entryId({ seq: name }) : name.toUpperCase();
  if (id.startsWith('E')) return { kind: 'entry', entry: id };
  if (id.startsWith('B')) return { kind: 'branch', id: id.slice(1) };
  if (id.startsWith('D')) return { kind: 'difference', id };
  return { kind: id.startsWith('F') ? 'finding' : 'requirement', id };
}

/** `undefined` until the task has a verdict. */
export function resultOf(state: TaskState, stale: boolean): TaskResult | undefined {
  if (!state.verdict) return undefined;
  const { verdict, reasons, evidence } = state.verdict;
  const { inputTokens, outputTokens, cost = null } = state.spend;
  return {
    format: 1,
    task: state.id,
    verdict,
    reviewed: evidence.reviewed,
    stale,
    reasons,
    requirements: state.requirements.map(({ id, text, by, kind, adopted, withdrawn }) => ({
      id,
      text,
      by,
      kind,
      adopted,
      // What no reviewer answered is never reported as fine.
      status: 'unclear',
      ...evidence.answers.find((answer) => answer.id === id),
      ...(withdrawn && { status: 'superseded' }),
    })),
    findings: evidence.findings.map(({ path = null, line = null, ...finding }) => ({
      reproduced: false,
      ...finding,
      path,
      line,
    })),
    tests: evidence.tests,
    coverage: evidence.coverage ?? [],
    unmeasured: evidence.unmeasured ?? [],
    behaviour: evidence.behaviour,
    functions: evidence.functions ?? [],
    signatures: evidence.signatures ?? [],
    otherChanges: evidence.otherChanges ?? [],
    paths: evidence.paths,
    usage: { inputTokens, outputTokens, cost },
    notes: evidence.notes,
    contradictions: state.contradictions,
    question: state.pause?.kind === 'answer' ? undefined : state.pause?.text,
    summary: state.summary,
  };
}
