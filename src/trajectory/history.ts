// The detector's memory. It judges each step against the latest ones, and the rules count.
import { hash } from 'node:crypto';
import { oneLine } from '../support/text';
import { isRewording, queryOf, type Query } from './query';
import { Recent } from './recent';
import { gistOf, linesOf, novelty } from './result';
import { isUnfinished, measureOf, passes, waits } from './signs';
import type { Step } from './step';

/** What is remembered of a step. */
export interface Trace {
  /** Its place in the run, from 1. */
  number: number;
  label: string;
  kind: Step['kind'];
  query: Query;
  action: string;
  result: string;
  /** It failed, and said why. A search that finds nothing has not failed. */
  failed: boolean;
  /** How many edits had been made by then, not counting repeated ones. */
  edits: number;
  /** The earlier steps that made the same request, in any words, with the same result. */
  repeats: number[];
  /** It told the agent nothing that it had not been told. */
  stale: boolean;
  /** It waited, checked an edit and found it fine, or set a record. */
  excused: boolean;
  /** How many times it has put the files back into the state in which it leaves them. */
  returns: number;
  /** For a measurement: how many in a row, with edits between, have failed to beat the best. */
  misses: number;
}

interface Series {
  lowest: number;
  highest: number;
  misses: number;
  edits: number;
}

const MOST_TRACES = 60;
/** A read with no more than this share of new lines shows nothing new. */
const LEAST_NOVELTY = 0.1;

export class History {
  readonly traces: Trace[] = [];
  /** The latest step that edited a file for the first time, which makes old checks worth repeating. */
  brokeGround = 0;
  private edits = 0;
  private justWaited = false;
  private readonly edited = new Recent<string, true>(1000);
  private readonly snapshots = new Recent<string, number>(200);
  private readonly series = new Recent<string, Series>(20);
  private readonly shown = new Recent<string, Set<string>>(20);

  add(step: Step): Trace {
    const gist = gistOf(step);
    const trace: Trace = {
      number: (this.traces.at(-1)?.number ?? 0) + 1,
      label: oneLine(step.action.slice(0, 200), 80),
      kind: step.kind,
      query: queryOf(step.action),
      action: step.actionHash ?? hash('sha1', step.action.replace(/\s+/g, ' ').trim()),
      result: step.observationHash ?? hash('sha1', gist),
      failed: step.error && gist !== '',
      edits: this.edits,
      repeats: [],
      stale: false,
      excused: false,
      returns: this.countReturns(step),
      misses: 0,
    };
    const sameResult = this.traces.filter(({ result }) => result === trace.result);
    // Two edits or silent commands that differ at all do different things, however alike they read.
    const acts = !step.error && (step.kind === 'edit' || (gist === '' && step.kind !== 'search'));
    const repeated = sameResult.filter(
      ({ action, query }) => action === trace.action || (!acts && isRewording(query, trace.query)),
    );
    // The same edit can succeed twice, in different places, if the files go somewhere new.
    const movedOn = step.kind === 'edit' && step.changed !== undefined && trace.returns === 0;
    const afterEdit = this.edits > (repeated.at(-1)?.edits ?? Infinity);
    const polls = (waits(step) || this.justWaited || isUnfinished(step)) && !afterEdit;
    const checks = afterEdit && (step.kind === 'read' || passes(step, gist));
    const seen = this.hasShown(step, trace, gist);

    trace.excused = this.setsRecord(step, trace) || polls || checks || movedOn;
    if (!trace.excused) {
      trace.repeats = repeated.map(({ number }) => number);
      trace.stale = repeated.length > 0 || seen;
    }
    this.justWaited = waits(step) && gist === '';
    if (step.changed ?? (step.kind === 'edit' && !step.error && !trace.stale)) this.noteEdit(trace);
    if (this.traces.push(trace) > MOST_TRACES) this.traces.shift();
    return trace;
  }

  private noteEdit({ query, number }: Trace): void {
    this.edits++;
    const [file] = query.files;
    if (file === undefined) return;
    if (!this.edited.has(file)) this.brokeGround = number;
    this.edited.set(file, true);
  }

  private countReturns({ changed }: Step): number {
    if (!changed) return 0;
    if (!this.snapshots.has(changed.before)) this.snapshots.set(changed.before, 0);
    const returns = (this.snapshots.get(changed.after) ?? -1) + 1;
    this.snapshots.set(changed.after, returns);
    return returns;
  }

  /** Whether a read or a search shows lines that earlier ones of the same file have shown. */
  private hasShown({ kind }: Step, { query }: Trace, gist: string): boolean {
    if (kind !== 'read' && kind !== 'search') return false;
    const file = query.files[0] ?? '';
    const lines = linesOf(gist);
    const known = this.shown.get(file) ?? new Set();
    const seen = lines.size > 1 && novelty(lines, known) <= LEAST_NOVELTY;
    if (known.size > 2000) known.clear();
    for (const line of lines) known.add(line);
    this.shown.set(file, known);
    return seen;
  }

  /** Only the score command says which way is better. For others, a new extreme either way counts. */
  private setsRecord(step: Step, trace: Trace): boolean {
    const value = step.gain ?? measureOf(step);
    if (value === undefined) return false;
    const key = step.gain === undefined ? trace.action : 'score';
    const { edits } = this;
    const series = this.series.get(key) ?? { lowest: value, highest: value, misses: 0, edits };
    this.series.set(key, series);
    if (series.edits === edits) return false;

    const record = value > series.highest || (step.gain === undefined && value < series.lowest);
    trace.misses = series.misses = record ? 0 : series.misses + 1;
    series.lowest = Math.min(series.lowest, value);
    series.highest = Math.max(series.highest, value);
    series.edits = edits;
    return record;
  }
}
