// All that belongs to each requirement: its reads and edits, its lines, and the tests that ran them.
import type { Hunk } from '../git/diff';
import type { EventOf, WrittenLines } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import { wasReviewed, type Answer, type Evidence, type Finding } from '../ledger/review';
import { listSome } from '../support/text';
import { tab } from '../tab/tab';
import { withNames } from './answer';
import { entriesServing, linkRecord, pathsOf, requirementsServedBy, type Link } from './links';

export interface RequirementTrace {
  id: string;
  /** The latest reviewer's status, reason and quote. */
  answer?: Answer;
  /** Its reads and edits and whatever else was cited for it, by entry number. */
  entries: ReadonlyMap<number, Link>;
  places: LinkedLines[];
  /** A test in Python, a test file in Node, a package in Go. */
  tests: { id: string; link: Link }[];
  /** Says that no test ran its lines, or what is not known about that. */
  testsNote?: string;
}

/** Lines of the files that the latest verdict judged. */
export interface LinkedLines {
  path: string;
  /** Missing where only the file is known. */
  from?: number;
  to?: number;
  link: Link;
  /** The edit that wrote them serves other requirements too, so not every line need be this one's. */
  isShared?: boolean;
  /** The edit left no line in the file. */
  onlyRemoves?: boolean;
}

export function traceRequirements(ledger: Ledger): RequirementTrace[] {
  return [...ledger.derive(tab).items.keys()].map((id) => traceRequirement(ledger, id));
}

export function traceRequirement(ledger: Ledger, id: string): RequirementTrace {
  const verdict = ledger.last('verdict-given');
  const evidence = verdict && wasReviewed(verdict) ? verdict.evidence : undefined;
  const isWithdrawn = ledger.derive(tab).items.get(id)?.withdrawn;
  const answer = isWithdrawn ? undefined : evidence?.answers.find((each) => each.id === id);
  const entries = entriesServing(ledger, id);
  const places = [...quotedPlaces(answer), ...editedPlaces(ledger, entries)];
  return { id, answer, entries, places, ...testsOf(places, evidence) };
}

/** The reviewer's reason, with the words of any requirement that it names by id. */
export function reasonOf(ledger: Ledger, { why }: Answer): string | undefined {
  return why && withNames(why, (id) => ledger.derive(tab).items.get(id)?.text);
}

/** How a hunk of the judged change belongs to a requirement, if it does. */
export function linkOfHunk(
  { places, answer }: RequirementTrace,
  path: string,
  { newStart, lines }: Hunk,
): Link | undefined {
  const kept = lines.filter((row) => !row.startsWith('-'));
  const added = kept.flatMap((row, at) => (row.startsWith('+') ? newStart + at : []));
  const inFile = places.filter((place) => place.path === path);
  const links = inFile.flatMap((place): Link | [] => {
    if (place.from !== undefined) return added.some((line) => holds(place, line)) ? place.link : [];
    // Only the file is known, so this hunk is a guess.
    return place.onlyRemoves && added.length > 0 ? [] : 'inferred';
  });
  const bare = (text: string): string => text.replace(/^[+-]/gm, '').replace(/\s+/g, '');
  const quote = answer?.path === path && bare(answer.quote ?? '');
  const sides = [kept, lines.filter((row) => !row.startsWith('+'))];
  if (quote && sides.some((rows) => bare(rows.join('\n')).includes(quote)))
    links.push(answer.lines ? 'cited' : 'inferred');
  return links.includes('cited') ? 'cited' : links[0];
}

/** The findings of every round, each once and as it last stood. */
export function everyFinding(ledger: Ledger): Finding[] {
  const all = ledger.all('verdict-given').flatMap(({ evidence }) => evidence.findings);
  return [...new Map(all.map((finding) => [finding.id, finding])).values()];
}

/**
 * By id, the findings of every round that the reviewer tied to a requirement, or that are on its
 * lines. A finding that is gone also belongs to the edit that rewrote its line, which it explains.
 */
export function findingsOf(
  ledger: Ledger,
  { id, entries, places }: RequirementTrace,
): Map<string, Link> {
  const { edits } = ledger.derive(linkRecord);
  const latest = ledger.last('verdict-given');
  const links = new Map<string, Link>();
  for (const verdict of ledger.all('verdict-given')) {
    const isItsWork = ({ step }: WrittenLines): boolean =>
      entries.has(step) ||
      [...(edits.get(step)?.related ?? [])].some(
        ({ event }) => event.seq > verdict.seq && entries.has(event.seq),
      );
    const own =
      verdict === latest
        ? places.filter(({ onlyRemoves }) => !onlyRemoves)
        : (writtenFor(ledger, verdict)?.filter(isItsWork) ?? []);
    for (const { id: finding, path, line, tiedTo, excuse } of verdict.evidence.findings) {
      if ((tiedTo ?? excuse?.requirement) === id) links.set(finding, 'cited');
      else if (line && own.some((place) => place.path === path && holds(place, line)))
        links.set(finding, links.get(finding) ?? 'inferred');
    }
  }
  return links;
}

/** Missing where the verdict had no review, or an earlier release recorded it. */
function writtenFor(
  ledger: Ledger,
  verdict: EventOf<'verdict-given'> | undefined,
): WrittenLines[] | undefined {
  const review = ledger.all('review-started').findLast(({ seq }) => seq < (verdict?.seq ?? 0));
  return review?.change.after === verdict?.snapshot ? review?.written : undefined;
}

function holds(
  { from = 1, to = Infinity }: Pick<LinkedLines, 'from' | 'to'>,
  line: number,
): boolean {
  return from <= line && line <= to;
}

function quotedPlaces({ path, lines }: Partial<Answer> = {}): LinkedLines[] {
  return path && lines ? [{ path, ...lines, link: 'cited' }] : [];
}

function editedPlaces(ledger: Ledger, entries: ReadonlyMap<number, Link>): LinkedLines[] {
  const verdict = ledger.last('verdict-given');
  const written = writtenFor(ledger, verdict);
  const { edits } = ledger.derive(linkRecord);

  const places = (written ?? []).flatMap(({ step, ...lines }): LinkedLines | [] => {
    const [link, edit] = [entries.get(step), edits.get(step)];
    if (!link || !edit) return [];
    return { ...lines, link, isShared: requirementsServedBy(ledger, edit.event).length > 1 };
  });
  const files = new Map<string, LinkedLines>();
  for (const [seq, link] of entries) {
    const edit = edits.get(seq);
    if (!edit || seq > (verdict?.seq ?? Infinity)) continue;
    const removals = edit.event.facts?.changed?.files.filter(({ added }) => added === 0) ?? [];
    for (const path of written ? removals.map((file) => file.path) : pathsOf(edit))
      if (files.get(path)?.link !== 'cited')
        files.set(path, { path, link, onlyRemoves: !!written });
  }
  return [...places, ...files.values()];
}

function testsOf(
  places: readonly LinkedLines[],
  evidence: Evidence | undefined,
): Pick<RequirementTrace, 'tests' | 'testsNote'> {
  if (!evidence) return { tests: [] };
  const { coverage = [], unmeasured = [] } = evidence;
  const tests = new Map<string, Link>();
  const [unnamed, unknown] = [new Set<string>(), new Set<string>()];
  let hasUnrun = false;
  for (const place of places.filter(({ onlyRemoves }) => !onlyRemoves)) {
    const { path } = place;
    const file = coverage.find((each) => each.path === path);
    if (unmeasured.includes(path) || !evidence.coverage) unknown.add(path);
    if (!file) continue;
    const isHere = (line: number): boolean => holds(place, line);
    const ranHere = (file.tests ?? []).filter(({ lines }) => lines.some(isHere));
    const link = place.isShared || place.from === undefined ? 'inferred' : place.link;
    for (const { id } of ranHere) if (tests.get(id) !== 'cited') tests.set(id, link);
    if (ranHere.length === 0 && file.ran.some(isHere)) unnamed.add(path);
    hasUnrun ||= file.missed.some(isHere);
  }

  const some = (paths: Set<string>): string => listSome([...paths], 3);
  const notes = [
    unnamed.size > 0 &&
      `The tests ran its lines in ${some(unnamed)}, but which of them did is not known.`,
    unknown.size > 0 && `Whether any test ran its lines in ${some(unknown)} was not measured.`,
    hasUnrun &&
      (tests.size + unnamed.size > 0
        ? 'Some of its lines ran in no test.'
        : 'No test ran its lines.'),
  ].filter(Boolean);
  return {
    tests: [...tests].map(([id, link]) => ({ id, link })),
    testsNote: notes.length > 0 ? notes.join(' ') : undefined,
  };
}
