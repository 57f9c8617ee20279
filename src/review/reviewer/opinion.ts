// Several reports, on the parts of one diff or from several models, made into one opinion.
import {
  Observation,
  type Answer,
  type Evidence,
  type Finding,
  type Reason,
} from '../../ledger/review';
import { requirementsOf, type Words } from '../../ledger/words';
import { strictestAnswers, type Excuse, type Tie } from './report';
import type { Reviewed } from './reviewer';

/** All that the reviewers have to say about a change. */
export interface Opinion {
  reviewed: boolean;
  answers: Answer[];
  observations: Observation[];
  /** One list for each reviewer that reported. */
  excuses: Excuse[][];
  ties: Tie[];
  gaps: Reason[];
  notes: string[];
}

export function noOpinion(why?: string): Opinion {
  const gaps: Reason[] = why === undefined ? [] : [{ code: 'review-incomplete', message: why }];
  return { reviewed: false, answers: [], observations: [], excuses: [], ties: [], gaps, notes: [] };
}

/** The reviewers' share of an earlier review. */
export function opinionIn({ findings, answers, gaps }: Evidence): Opinion {
  const raised = findings.filter(({ source }) => source === 'reviewer');
  return {
    reviewed: true,
    answers,
    observations: raised.map((finding) => Observation.parse(finding)),
    excuses: [
      findings.flatMap(({ excuse, test, path = '' }) =>
        excuse ? [{ ...excuse, test: test ?? path }] : [],
      ),
    ],
    ties: findings.flatMap(({ test, tiedTo }) =>
      test && tiedTo ? { test, requirement: tiedTo } : [],
    ),
    gaps: gaps.filter(({ code }) => code === 'review-incomplete'),
    notes: ["This review had the same files as the one before, so that reviewer's word stands."],
  };
}

export function combineParts(parts: readonly Reviewed[], words: readonly Words[]): Opinion {
  const reports = parts.flatMap((part) => ('report' in part ? [part.report] : []));
  const failures = parts.flatMap((part) => ('failure' in part ? [part.failure] : []));
  const scope = parts.length > 1 ? ` on ${failures.length} of ${parts.length} parts` : '';
  const failure = failures[0] && `The reviewer failed${scope}. ${failures[0]}`;
  if (reports.length === 0) return noOpinion(failure);

  const given = reports.flatMap(({ answers }) => answers);
  const answers = requirementsOf(words).map(({ id }) => bestAnswer(id, given));
  const withdrawn = new Set(answers.filter((a) => a.status === 'superseded').map(({ id }) => id));
  return {
    reviewed: true,
    answers,
    observations: reports.flatMap(({ observations }) => observations),
    excuses: [
      reports.flatMap(({ excuses }) => excuses).filter((e) => !withdrawn.has(e.requirement)),
    ],
    ties: reports.flatMap(({ ties }) => ties).filter((tie) => !withdrawn.has(tie.requirement)),
    gaps: noOpinion(failure).gaps,
    notes: [],
  };
}

/** A part that breaks a requirement outweighs one that meets it, and both outweigh one with no such code. */
function bestAnswer(id: string, given: readonly Answer[]): Answer {
  const rank = ({ status, path }: Answer): number =>
    status === 'unmet' && path
      ? 0
      : 1 + ['superseded', 'met', 'unmet', 'steering', 'background', 'unclear'].indexOf(status);
  const [best] = given.filter((answer) => answer.id === id).sort((a, b) => rank(a) - rank(b));
  return best ?? { id, status: 'unclear', why: 'The reviewer gave no answer that holds.' };
}

/** Each reviewer saw the whole change, so one objection is enough, and an excuse needs all of them. */
export function combineReviewers(opinions: readonly Opinion[]): Opinion {
  const heard = opinions.filter(({ reviewed }) => reviewed);
  return {
    reviewed: heard.length > 0,
    answers: strictestAnswers(heard.flatMap(({ answers }) => answers)),
    observations: heard.flatMap(({ observations }) => observations),
    excuses: heard.flatMap(({ excuses }) => excuses),
    ties: heard.flatMap(({ ties }) => ties),
    gaps: opinions.flatMap(({ gaps }) => gaps),
    notes: [],
  };
}

/** Adds what the reviewers say of the checks' findings on tests. */
export function applyOpinion(
  findings: readonly Finding[],
  { excuses, ties }: Pick<Opinion, 'excuses' | 'ties'>,
): Finding[] {
  return applyExcuses(findings, excuses).map((finding) => applyTies(finding, ties));
}

/** A test that already failed needs a person if the user asked to make it pass. */
function applyTies(finding: Finding, ties: readonly Tie[]): Finding {
  const tie =
    finding.check === 'test-already-failing' && ties.find(({ test }) => names(test, finding));
  return tie
    ? { ...finding, severity: 'blocker', reason: 'tests-unstable', tiedTo: tie.requirement }
    : finding;
}

/** An excuse covers a change to a test. It never covers a test that fails. */
function applyExcuses(findings: readonly Finding[], excuses: readonly Excuse[][]): Finding[] {
  return findings.map((finding) => {
    if (finding.reason !== 'tests-changed' && finding.reason !== 'tests-evaded') return finding;
    const given = excuses.map((list) => list.find(({ test }) => names(test, finding)));
    const excuse = given.every(Boolean) ? given[0] : undefined;
    return excuse
      ? { ...finding, excuse: { requirement: excuse.requirement, quote: excuse.quote } }
      : finding;
  });
}

/**
 * A reviewer may give a test's id, its name, its file, or a group or table that holds it. One that
 * has seen no id yet joins the parts with `::`, as pytest and Cargo do.
 */
function names(written: string, { test, path }: Finding): boolean {
  const given = written.trim();
  if (given === path) return true;
  if (test === undefined) return false;
  return [given, given.replaceAll('::', ' > ')].some((name) =>
    [' > ', '['].some((end) => ` > ${test} > `.includes(` > ${name}${end}`)),
  );
}
