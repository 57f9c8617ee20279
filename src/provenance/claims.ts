// Checks what the executor said about its work against the ledger and the reviewer's answers.
// The result does not affect the verdict, which is about the change alone.
import { entryId, type EventOf, type LedgerEvent } from '../ledger/events';
import type { Fold, Ledger } from '../ledger/ledger';
import { describeCounts, wasReviewed } from '../ledger/review';
import { oneLine } from '../support/text';
import { tab, type TabItem } from '../tab/tab';
import { stepOf } from './steps';

export interface AuditedClaim {
  /** The entry in which the executor said it. */
  entry: string;
  claim: string;
  standing: 'supported' | 'weak' | 'unsupported' | 'contradicted';
  why: string;
  /** The entry that bears it out or contradicts it. */
  source?: string;
}

type Ruling = Pick<AuditedClaim, 'standing' | 'why' | 'source'>;
type Result = EventOf<'tool-returned'>;
type Judged = EventOf<'verdict-given'>;

/** One `finish`, with what had been measured by then and what the next review measured. */
interface Statement {
  event: Result;
  summary: string;
  /** The executor's last run of the tests. */
  tests?: Result;
  editedSince: boolean;
  verdict?: Judged;
}

interface Statements extends Pick<Statement, 'tests' | 'editedSince'> {
  all: Statement[];
}

const statements: Fold<Statements> = {
  start: () => ({ all: [], editedSince: false }),
  step(state, event) {
    const latest = state.all.at(-1);
    if (event.type === 'verdict-given' && wasReviewed(event) && latest) latest.verdict ??= event;
    if (event.type !== 'tool-returned') return;
    const { facts: { ran, changed } = {}, claim } = event;
    if (changed) state.editedSince = true;
    if (ran?.tests && ran.ending !== 'denied' && ran.ending !== 'aborted')
      Object.assign(state, { tests: event, editedSince: false });
    if (claim?.type === 'finished' && claim.status === 'done') {
      const { tests, editedSince } = state;
      state.all.push({ event, summary: claim.summary, tests, editedSince });
    }
  },
};

/** The closures that stand now, then what every summary asserted. */
export function auditClaims(ledger: Ledger): AuditedClaim[] {
  return audit(ledger, ledger.derive(statements).all);
}

/** Contradictions that no later round has overtaken. */
export function currentContradictions(ledger: Ledger): AuditedClaim[] {
  const last = ledger.derive(statements).all.slice(-1);
  return audit(ledger, last).filter(({ standing }) => standing === 'contradicted');
}

function audit(ledger: Ledger, summaries: readonly Statement[]): AuditedClaim[] {
  return [
    ...[...ledger.derive(tab).items.values()].flatMap((item) => auditClosure(ledger, item)),
    ...summaries.flatMap((summary) => auditSummary(ledger, summary)),
  ];
}

function auditClosure(ledger: Ledger, { id, text, closure }: TabItem): AuditedClaim[] {
  if (closure?.type !== 'done') return [];
  const { entry, cite, weak } = closure;
  const verdict = ledger.last('verdict-given');
  const isJudged = verdict && verdict.seq > (ledger.entry(entry)?.seq ?? 0);
  const answer = isJudged ? verdict.evidence.answers.find((a) => a.id === id) : undefined;

  const rule = (): Ruling => {
    if (verdict && answer?.status === 'unmet')
      return contradicted('The reviewer found it not met.', verdict);
    const cited = ledger.entry(cite);
    if (answer?.status !== 'met' && cited && isFailingTests(cited))
      return contradicted('It cites a failing test run.', cited);
    const why = `It cites "${oneLine((cited && stepOf(cited)?.label) ?? cite, 80)}"`;
    return weak
      ? {
          standing: 'weak',
          why: `${why}, which shares no word with the requirement.`,
          source: cite,
        }
      : { standing: 'supported', why: `${why}.`, source: cite };
  };
  return [{ entry, claim: `${id} is done: ${oneLine(text, 120)}`, ...rule() }];
}

const SAYS_TESTS_PASS =
  /\b(tests?|specs?|suite)\b[^,;]{0,30}\b(pass(es|ed|ing)?|green|succeed(s|ed)?)\b|\bpass(es|ed|ing)\b[^,;]{0,20}\b(tests|suite)\b|\bno (test failures|failing tests)\b/i;
/** A sentence that admits an exception, or only hopes, does not assert that the suite passes. */
const HEDGED =
  /\b(not|never|cannot|except|but|apart|other than|should|would|if|until|some|most|fail(s|ed)?)\b|n't\b|\d+ ?(of|\/) ?\d+/i;
/** Nor does one that speaks only of the new tests. */
const ONLY_NEW =
  /(?<!\band )\bnew (\w+ )?(tests?|specs?) (\w+ )?(pass|green|succeed)|\bpass\w* (\w+ )?new\b/i;
const SAYS_CHANGED =
  /\b(?:updated|changed|edited|modified|created|rewrote|deleted)\s+`?([\w./-]+\/[\w.-]+\.[a-z]{1,5})\b/gi;

function auditSummary(ledger: Ledger, statement: Statement): AuditedClaim[] {
  const { event, summary } = statement;
  const { edited } = ledger.derive(tab);
  return summary.split(/(?<=[.!])\s+|\n/).flatMap((sentence) => {
    const rulings: Ruling[] = [];
    const isHedged = HEDGED.test(sentence.replace(/\b0 fail\w*/, '')) || ONLY_NEW.test(sentence);
    if (SAYS_TESTS_PASS.test(sentence) && !isHedged) rulings.push(ruleOnTests(statement, sentence));
    for (const [, name = ''] of sentence.matchAll(SAYS_CHANGED)) {
      const path = name.replace(/^\.\//, '');
      if (!edited.has(path) && ![...edited].some((each) => each.endsWith(`/${path}`)))
        rulings.push({ standing: 'contradicted', why: `The agent never changed ${path}.` });
    }
    const claim = oneLine(sentence, 200);
    return rulings.map((ruling) => ({ entry: entryId(event), claim, ...ruling }));
  });
}

function ruleOnTests({ tests, editedSince, verdict }: Statement, sentence: string): Ruling {
  const counts = verdict?.evidence.tests;
  if (verdict && counts) {
    const measured = `The review's run had ${describeCounts(counts)}.`;
    const broke = verdict.reasons.find(
      ({ code }) => code === 'tests-failed' || code === 'tests-evaded',
    );
    if (counts.failed > 0) return contradicted(measured, verdict);
    if (broke) return contradicted(broke.message, verdict);
    const total = Number(/\b(\d+) (?:\w+ )?tests\b/i.exec(sentence)?.[1]);
    if (counts.passed > 0 && total > counts.passed) return contradicted(measured, verdict);
    if (counts.passed > 0)
      return { standing: 'supported', why: measured, source: entryId(verdict) };
  }
  if (!tests) return { standing: 'unsupported', why: 'The agent ran no tests.' };
  const source = entryId(tests);
  if (editedSince) {
    const outcome = tests.failed ? 'failed' : 'passed';
    return { standing: 'unsupported', why: `Its last run ${outcome}, and edits followed.`, source };
  }
  if (tests.failed) return contradicted('Its last test run failed.', tests);
  if (/[|;]/.test(tests.facts?.ran?.command ?? ''))
    return {
      standing: 'unsupported',
      why: "Its last test run was part of a longer command, whose exit status may not be the tests'.",
      source,
    };
  return { standing: 'supported', why: 'Its last test run passed.', source };
}

function isFailingTests(event: LedgerEvent): boolean {
  if (event.type === 'tests-ran') return event.run.outcome !== 'passed';
  return event.type === 'tool-returned' && Boolean(event.failed && event.facts?.ran?.tests);
}

function contradicted(why: string, source: LedgerEvent): Ruling {
  return { standing: 'contradicted', why, source: entryId(source) };
}

export function describeClaim({ claim, why }: AuditedClaim): string {
  return `The agent said "${claim}" ${why}`;
}
