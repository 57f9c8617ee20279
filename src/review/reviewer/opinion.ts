// Several reports, on the parts of one diff, made into one answer a requirement.
import type { Answer, Finding, Observation, Reason } from '../../ledger/review';
import { requirementsOf, type Words } from '../../ledger/words';
import type { Excuse } from './report';
import type { Reviewed } from './reviewer';

/** All that the reviewers have to say about a change. */
export interface Opinion {
  reviewed: boolean;
  answers: Answer[];
  observations: Observation[];
  excuses: Excuse[];
  gaps: Reason[];
}

export function noOpinion(why?: string): Opinion {
  const gaps: Reason[] = why === undefined ? [] : [{ code: 'review-incomplete', message: why }];
  return { reviewed: false, answers: [], observations: [], excuses: [], gaps };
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
    excuses: reports.flatMap(({ excuses }) => excuses).filter((e) => !withdrawn.has(e.requirement)),
    gaps: noOpinion(failure).gaps,
  };
}

/** Code that breaks a requirement outweighs code that meets it, and both outweigh an absence. */
function bestAnswer(id: string, given: readonly Answer[]): Answer {
  const rank = ({ status, path }: Answer): number =>
    status === 'unmet' && path
      ? 0
      : 1 + ['superseded', 'met', 'unmet', 'steering', 'unclear'].indexOf(status);
  const [best] = given.filter((answer) => answer.id === id).sort((a, b) => rank(a) - rank(b));
  return best ?? { id, status: 'unclear', why: 'The reviewer gave no answer that holds.' };
}

/** An excuse covers a change to a test. It never covers a test that fails. */
export function applyExcuses(findings: readonly Finding[], excuses: readonly Excuse[]): Finding[] {
  return findings.map((finding) => {
    if (finding.reason !== 'tests-changed' && finding.reason !== 'tests-evaded') return finding;
    const excuse = excuses.find(({ test }) => names(test.trim(), finding));
    return excuse
      ? { ...finding, excuse: { requirement: excuse.requirement, quote: excuse.quote } }
      : finding;
  });
}

/** A reviewer may give a test's whole id, its name alone or its file. */
function names(given: string, { test, path }: Finding): boolean {
  return given === path || given === test || (test?.endsWith(` > ${given}`) ?? false);
}
