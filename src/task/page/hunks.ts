// The change as the review page shows it: each hunk with what speaks for it or against it.
import type { FileDiff, Hunk } from '../../git/diff';
import { unrunLines } from '../../ledger/coverage';
import { isBlocking, isSetAside, type Evidence, type Finding } from '../../ledger/review';
import type { PageFile, PageHunk, Statement } from '../../page/model';
import { inReadingOrder } from '../../provenance/answer';
import { lineCounts } from '../../provenance/steps';
import { linkOfHunk, type RequirementTrace } from '../../provenance/trace';
import { roleByName } from '../../review/roles';
import { groupBy } from '../../support/lists';
import { plural } from '../../support/text';
import { piecesOf, type Piece } from '../history/changes';
import { newLength } from '../history/hunk-lines';

const MOST_LINES = 2000;
/** Files start unfolded until this many of them, or of their lines, are on the page. */
const UNFOLDED = { files: 20, lines: 800 };

export interface ChangeInput {
  /** The diff to show. */
  files: readonly FileDiff[];
  /** The diff that was judged. The evidence numbers its lines, which may have moved since. */
  judged: readonly FileDiff[];
  evidence?: Evidence;
  traces: readonly RequirementTrace[];
  /** The keys of the hunks that only move code, and of those that the user kept. */
  moved: ReadonlySet<string>;
  kept: ReadonlySet<string>;
  /** The keys of those that are committed already, and so no longer wait for a decision. */
  inCommit?: ReadonlySet<string>;
}

export interface TracedHunk {
  file: FileDiff;
  /** Its first changed line. */
  line: number;
  shown: PageHunk;
  /** The requirements that it serves. */
  links: Map<string, 'cited' | 'inferred'>;
}

export function traceHunks(input: ChangeInput): TracedHunk[] {
  const { files, evidence, traces, moved, kept, inCommit = new Set() } = input;
  const judged = new Map(
    input.judged.flatMap((file) => piecesOf(file)).map((piece) => [piece.key, piece]),
  );
  const unrun = new Map(unrunLines(evidence ?? {}).map(({ path, missed }) => [path, missed]));

  const pieces = files.flatMap((file) => piecesOf(file));
  return pieces.map(({ key: id, file, hunk }) => {
    const then = judged.get(id);
    const links: TracedHunk['links'] = new Map();
    for (const trace of then ? traces : []) {
      const link = then?.hunk
        ? linkOfHunk(trace, file.path, then.hunk)
        : trace.places.find(({ path }) => path === file.path)?.link;
      if (link) links.set(trace.id, link);
    }
    const [addedThen, addedNow] = [addedLines(then?.hunk), addedLines(hunk)];
    const missed = new Set(unrun.get(file.path));
    const unrunNow = addedNow.filter((_, at) => missed.has(addedThen[at] ?? 0));
    const answers = traces.flatMap(({ id, answer }) => (links.has(id) && answer?.status) || []);
    const proof = !evidence
      ? warning('Not tested or reviewed')
      : !then
        ? warning('Changed since the review')
        : proofOf(evidence, then, { unrun: unrunNow.length, moved: moved.has(id), answers });

    const { lines = [], oldStart = 0, newStart = 0 } = hunk ?? {};
    const line = Math.max(1, newStart + lines.findIndex(([mark]) => mark !== ' '));
    const cut = lines.length - MOST_LINES;
    const shown: PageHunk = {
      id,
      label: hunk ? describeLines(addedNow[0] ?? line, addedNow.at(-1) ?? line) : 'Whole file',
      oldStart,
      newStart,
      lines: lines.slice(0, MOST_LINES).map((text) => text.replace(/\r$/, '')),
      cut: cut > 0 ? `${plural(cut, 'more line is', 'more lines are')} not shown.` : undefined,
      unrun: unrunNow,
      proof,
      findings: inReadingOrder(evidence && then ? findingsOn(evidence, then) : []).map((each) => ({
        text: each.message,
        tone: isBlocking(each) ? 'bad' : undefined,
      })),
      kept: kept.has(id) && !inCommit.has(id),
      committed: inCommit.has(id),
    };
    return { file, line, shown, links };
  });
}

function addedLines(hunk: Hunk | undefined): number[] {
  if (!hunk) return [];
  const inNewFile = hunk.lines.filter(([mark]) => mark !== '-');
  return inNewFile.flatMap(([mark], at) => (mark === '+' ? hunk.newStart + at : []));
}

/** Those that are neither waived nor excused. One that names no line is on all of its file. */
function findingsOn({ findings }: Evidence, { file, hunk }: Piece): Finding[] {
  const holds = (line: number | undefined): boolean =>
    !hunk ||
    line === undefined ||
    (line >= hunk.newStart && line <= hunk.newStart + newLength(hunk));
  return findings.filter(
    (finding) => finding.path === file.path && holds(finding.line) && !isSetAside(finding),
  );
}

/** A hunk is proven only on positive evidence, and only while nothing speaks against it. */
function proofOf(
  evidence: Evidence,
  piece: Piece,
  { unrun, moved, answers }: { unrun: number; moved: boolean; answers: string[] },
): Statement {
  const {
    hunk,
    file: { path },
  } = piece;
  const { findings, gaps, coverage = [], unmeasured = [], behaviour, tests } = evidence;
  const here = findingsOn(evidence, piece);

  if (here.some(isBlocking)) return { text: 'Has a blocker', tone: 'bad' };
  if (answers.includes('unmet')) return { text: 'Its requirement is not met', tone: 'bad' };
  if (unrun > 0) return warning(`Nothing ran ${plural(unrun, 'line')}`);
  if (here.length > 0) return warning('Has a finding');
  if (answers.includes('unclear')) return warning('Its requirement is unclear');
  if (unmeasured.includes(path)) return warning('Not known whether a test ran it');
  if (moved) return { text: 'The same code, only moved or renamed', tone: 'good' };

  const added = new Set(addedLines(hunk));
  const reaches = (lines: number[] = []): boolean => lines.some((line) => added.has(line));
  const byTests = reaches(coverage.find((each) => each.path === path)?.ran);
  const byTester = reaches(behaviour?.reached.find((each) => each.path === path)?.lines);
  // A test that was weakened still passes, so only additions to the tests count.
  const addsTests = roleByName(path) === 'test' && hunk?.lines.every(([mark]) => mark !== '-');
  const suitePassed = tests.passed > 0 && !gaps.some(({ code }) => code === 'untested');
  if (!byTests && !byTester && !(addsTests && suitePassed))
    return { text: roleByName(path) === 'test' ? 'Changes a test' : 'No test vouches for it' };
  if (
    findings
      .filter(isBlocking)
      .some(({ reason }) => reason === 'tests-failed' || reason === 'tests-evaded')
  )
    return warning('Some tests fail or were skipped');
  const text = byTests
    ? 'Tests ran it'
    : byTester
      ? "The tester's cases ran it"
      : 'Adds to the tests';
  return { text, tone: 'good' };
}

function warning(text: string): Statement {
  return { text, tone: 'warning' };
}

function describeLines(from: number, to: number): string {
  return from === to ? `Line ${from}` : `Lines ${from}–${to}`;
}

/** Returns a function that groups hunks by file. Its calls share one allowance of unfolded files. */
export function fileGrouper(): (hunks: readonly TracedHunk[], requirement?: string) => PageFile[] {
  const left = { ...UNFOLDED };
  const seen = new Set<string>();
  return (traced, requirement = '') => {
    return [...groupBy(traced, ({ file }) => file)].map(([file, own]) => {
      const hunks = own.map(({ shown, links }) => ({
        ...shown,
        inferred: links.get(requirement) === 'inferred',
      }));
      const length = hunks.reduce((sum, { lines }) => sum + lines.length, 0);
      // Hunks that serve several requirements are unfolded under the first alone.
      const isNew = hunks.some(({ id }) => !seen.has(id));
      for (const { id } of hunks) seen.add(id);
      const open = isNew && left.files > 0 && length <= left.lines;
      if (open) Object.assign(left, { files: left.files - 1, lines: left.lines - length });
      const summary = describeFile(hunks.length < file.hunks.length ? partOf(file, hunks) : file);
      return { path: file.path, summary, open, hunks };
    });
  };
}

/** The file with the line counts of these hunks alone. */
function partOf(file: FileDiff, hunks: readonly PageHunk[]): FileDiff {
  const marks = hunks.flatMap(({ lines }) => lines.map(([mark]) => mark));
  const count = (sign: string): number => marks.filter((mark) => mark === sign).length;
  return { ...file, added: count('+'), removed: count('-') };
}

export function describeFile(file: FileDiff): string {
  const { status, from, binary, added, removed, modeChange } = file;
  const kinds = { added: 'new', deleted: 'deleted', renamed: `was ${from}`, modified: '' };
  const size = binary ? 'binary' : added + removed > 0 && lineCounts([file]);
  return [kinds[status], modeChange && `mode ${modeChange}`, size].filter(Boolean).join(', ');
}
