// The detector's memory. It judges each step against the latest ones, and the rules count.
import { hash } from 'node:crypto';
import { Recent } from '../support/recent';
import { oneLine } from '../support/text';
import {
  failureOf,
  getsSomethingDone,
  gistOf,
  isUnfinished,
  linesOf,
  needsExactMatch,
  novelty,
  onlyWaits,
  passes,
  seriesOf,
  waits,
} from './observation';
import { isRewording, queryOf, type Query } from './query';
import { Readings, testCounts, type Trend } from './readings';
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
  /** Stands for what went wrong. Missing after a success, and a search that found nothing. */
  failure?: string;
  /** How many edits had been made by then, not counting repeated ones. */
  edits: number;
  /** The earlier steps that made the same request, in any words, with the same result. */
  repeats: number[];
  /** It told the agent nothing that it had not been told. */
  stale: boolean;
  /** It is a command that failed to no purpose, or mostly printed what had been printed before. */
  fruitless: boolean;
  /** Steps that share this differ only in a counter. Missing where the step got something done. */
  series?: string;
  /** For an edit: how many earlier ones were to the same place, going by their words. */
  rewrites: number;
  /** It waited, checked an edit that was worth checking, or set a record. */
  excused: boolean;
  /** How many times it has put the files back into the state in which it leaves them. */
  returns: number;
  /** For a measurement taken after an edit: how it compares with the earlier ones. */
  trend?: Trend;
}

const MOST_TRACES = 60;
/** A read with no more than this share of new lines shows nothing new. */
const LEAST_NOVELTY = 0.1;
/** The same for a command, whose output has more lines that change without meaning anything. */
const LEAST_COMMAND_NOVELTY = 0.25;
const MOST_LINES = 2000;

export class History {
  private readonly traces: Trace[] = [];
  /** The latest step that edited a file for the first time, which makes old checks worth repeating. */
  lastNewFile = 0;
  /** The latest step that set a record. What came before it led somewhere. */
  private lastRecord = 0;
  private edits = 0;
  private justWaited = false;
  private readonly edited = new Recent<string, true>(1000);
  private readonly snapshots = new Recent<string, number>(200);
  private readonly readings = new Readings();
  private readonly shown = new Recent<string, Set<string>>(20);
  /** The lines that commands have printed since the last edit. */
  private readonly printed = new Set<string>();

  add(step: Step): Trace {
    const gist = gistOf(step);
    const result = step.observationHash ?? hash('sha1', gist);
    const trace: Trace = {
      number: (this.traces.at(-1)?.number ?? 0) + 1,
      label: oneLine(step.action.slice(0, 200), 80) || '(no action)',
      kind: step.kind,
      query: queryOf(step.action),
      action: step.actionHash ?? hash('sha1', step.action.replace(/\s+/g, ' ').trim()),
      result,
      failure: step.error && gist !== '' ? (failureOf(step, gist) ?? result) : undefined,
      edits: this.edits,
      repeats: [],
      stale: false,
      fruitless: false,
      rewrites: 0,
      excused: false,
      returns: this.countReturns(step),
    };
    const sameResult = this.traces.filter((old) => old.result === result);
    const exactOnly = needsExactMatch(step, gist);
    const repeated = sameResult.filter(
      ({ action, query }) =>
        action === trace.action || (!exactOnly && isRewording(query, trace.query)),
    );
    // The same edit can succeed twice, in different places, if the files go somewhere new.
    const movedOn = step.kind === 'edit' && step.changed !== undefined && trace.returns === 0;
    const last = repeated.at(-1);
    const afterEdit = last !== undefined && this.edits > last.edits;
    const polls = (waits(step) || this.justWaited || isUnfinished(step)) && !afterEdit;
    const checks =
      afterEdit &&
      (step.kind === 'read' ||
        passes(step, gist) ||
        (step.kind === 'run' && this.lastNewFile > last.number));
    const seen = this.hasShown(step, trace, gist);
    trace.trend = this.readings.add(step, trace, this.lastNewFile);
    if (trace.trend?.record) this.lastRecord = trace.number;

    trace.excused = this.lastRecord === trace.number || polls || checks || movedOn;
    if (!trace.excused) {
      trace.repeats = repeated.map(({ number }) => number);
      trace.stale = (repeated.length > 0 || seen) && (step.kind !== 'other' || step.error);
    }
    if (!trace.excused && !getsSomethingDone(step, gist)) {
      trace.series = seriesOf(step, gist);
      trace.fruitless = step.kind === 'run' && this.isFruitless(step, trace, gist);
    }
    if (step.kind === 'edit') trace.rewrites = this.countRewrites(trace);
    this.justWaited = onlyWaits(step, gist);
    if (step.changed ?? (step.kind === 'edit' && !step.error && !trace.stale))
      this.noteEdit(step, trace);
    if (this.traces.push(trace) > MOST_TRACES) this.traces.shift();
    return trace;
  }

  /** The latest steps, going back no further than the last record. */
  latest(count = MOST_TRACES): Trace[] {
    return this.traces.slice(-count).filter(({ number }) => number > this.lastRecord);
  }

  private noteEdit({ changed }: Step, { query, number }: Trace): void {
    this.edits++;
    this.printed.clear();
    for (const file of changed?.files.map(({ path }) => path) ?? query.files.slice(0, 1)) {
      if (!this.edited.has(file)) this.lastNewFile = number;
      this.edited.set(file, true);
    }
  }

  /** For a command that did not pass. It also remembers the lines that the command printed. */
  private isFruitless(step: Step, trace: Trace, gist: string): boolean {
    const lines = linesOf(gist);
    const isFamiliar = lines.size > 1 && novelty(lines, this.printed) <= LEAST_COMMAND_NOVELTY;
    if (this.printed.size > MOST_LINES) this.printed.clear();
    for (const line of lines) this.printed.add(line);

    if (trace.stale) return true;
    if (trace.failure) return !this.isUsefulFailure(step, trace);
    const isSentence = /\s/.test(gist);
    // Answers of one word, such as `true` or a count, coincide by nature.
    return isFamiliar || (isSentence && this.traces.some(({ result }) => result === trace.result));
  }

  /** A new failure is worth knowing if it is a test's, or if an edit has just uncovered it. */
  private isUsefulFailure({ observation }: Step, { failure, edits }: Trace): boolean {
    if (this.traces.some((old) => old.failure === failure)) return false;
    const lastFailed = this.traces.findLast((old) => old.kind === 'run' && old.failure);
    return edits > (lastFailed?.edits ?? 0) || testCounts(observation).failing > 0;
  }

  private countRewrites({ query }: Trace): number {
    return this.traces.filter((old) => old.kind === 'edit' && isRewording(old.query, query)).length;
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
    if (known.size > MOST_LINES) known.clear();
    for (const line of lines) known.add(line);
    this.shown.set(file, known);
    return seen;
  }
}
