// Audit figures: whether the safeguards are doing anything, and at what cost.
import { nothingSpent, spentOn, spentOnWaste, sum } from '../agent/budget';
import type { EventOf, Role } from '../ledger/events';
import type { Ledger } from '../ledger/ledger';
import type { Spend } from '../ledger/messages';
import { wasReviewed, type Finding } from '../ledger/review';
import { plural } from '../support/text';
import { faultInCite } from '../tab/citations';
import { tab } from '../tab/tab';
import { executorSteps, measureSteps } from '../trajectory';
import { auditClaims } from './claims';
import { describeCost } from './spend';
import { everyFinding } from './trace';

/** This is public: add fields, and never change or remove one. */
export interface Stats {
  tasks: number;
  /** Closures, notes and a summary's checkable statements. */
  claims: { total: number; sourced: number; contradicted: number };
  /** Files that triage set aside, and those of them that were read or edited all the same. */
  rejected: { total: number; neededLater: number };
  /** `changedOutcome` ended other than in `accept`. In `objections`, a model reviewer was a cause. */
  reviews: { total: number; changedOutcome: number; withReviewer: number; objections: number };
  /** `dropped` are a reviewer's blockers that were disputed or had no real quote. */
  findings: { total: number; dropped: number; reproduced: number; waived: number };
  /** Why runs ended. */
  stops: Record<'sufficiency' | 'cost' | 'stuck' | 'blocked' | 'other', number>;
  /** Over the queries that brought new terms: the mean share that came from earlier results. */
  termAdoption: { queries: number; lastResult: number | null; allResults: number | null };
  /** By role. `branches` is all that forks spent. A cost is `null` where a price is unknown. */
  spend: Record<string, { tokens: number; cost: number | null }>;
  warnings: string[];
}

/** Fewer reviews than this say nothing about a reviewer. */
const TELLING_REVIEWS = 5;

export function statsOf(ledgers: readonly Ledger[]): Stats {
  const reviews = reviewFigures(ledgers);
  const agreeable = reviews.withReviewer >= TELLING_REVIEWS && reviews.objections === 0;
  return {
    tasks: ledgers.length,
    claims: claimFigures(ledgers),
    rejected: rejectedFigures(ledgers),
    reviews,
    findings: findingFigures(ledgers.flatMap(everyFinding)),
    stops: stopFigures(ledgers),
    termAdoption: adoptionFigures(ledgers),
    spend: spendFigures(ledgers),
    warnings: agreeable
      ? [
          `The reviewer objected in none of ${plural(reviews.withReviewer, 'review')}. Try it on a change with a known defect, or pick another model.`,
        ]
      : [],
  };
}

function count<Item>(items: readonly Item[], counts: (item: Item) => unknown): number {
  return items.filter(counts).length;
}

function claimFigures(ledgers: readonly Ledger[]): Stats['claims'] {
  const standings = ledgers.flatMap((ledger) => [
    ...auditClaims(ledger).map(({ standing }) => standing),
    ...ledger
      .derive(tab)
      .notes.map(({ cite }) => (faultInCite(ledger, cite) ? 'unsupported' : 'supported')),
  ]);
  return {
    total: standings.length,
    sourced: count(standings, (standing) => standing === 'supported'),
    contradicted: count(standings, (standing) => standing === 'contradicted'),
  };
}

function rejectedFigures(ledgers: readonly Ledger[]): Stats['rejected'] {
  const files = ledgers.flatMap((ledger) => [...ledger.derive(tab).rejected.values()]);
  return { total: files.length, neededLater: count(files, ({ needed }) => needed) };
}

function reviewFigures(ledgers: readonly Ledger[]): Stats['reviews'] {
  // A waiver decides the same review again, so only the first verdict after each counts.
  const verdicts = ledgers.flatMap((ledger) =>
    ledger
      .all('review-started')
      .flatMap(({ seq }) => ledger.all('verdict-given').find((verdict) => verdict.seq > seq) ?? []),
  );
  const reviews = [...new Set(verdicts)].filter(wasReviewed);
  const objects = ({ evidence }: EventOf<'verdict-given'>): boolean =>
    evidence.answers.some(({ status }) => status === 'unmet') ||
    evidence.findings.some(
      ({ source, severity }) => source === 'reviewer' && severity === 'blocker',
    );
  return {
    total: reviews.length,
    changedOutcome: count(reviews, ({ verdict }) => verdict !== 'accept'),
    withReviewer: count(reviews, ({ evidence }) => evidence.reviewed),
    objections: count(reviews, objects),
  };
}

function findingFigures(findings: readonly Finding[]): Stats['findings'] {
  return {
    total: findings.length,
    dropped: count(findings, ({ source, reason }) => source === 'reviewer' && reason === 'unclear'),
    reproduced: count(findings, ({ reproduced }) => reproduced),
    waived: count(findings, ({ waived }) => waived !== undefined),
  };
}

function stopFigures(ledgers: readonly Ledger[]): Stats['stops'] {
  const stops = { sufficiency: 0, cost: 0, stuck: 0, blocked: 0, other: 0 };
  for (const ledger of ledgers) {
    for (const started of ledger.all('work-started').filter(({ work }) => work === 'run')) {
      const ended = ledger.all('work-ended').find(({ seq }) => seq > started.seq);
      // A run that was killed has no end, and the next run's is not its own.
      const opened = ended && ledger.all('work-started').findLast(({ seq }) => seq < ended.seq);
      if (!ended || opened !== started) continue;
      const verdict = ledger.all('verdict-given').findLast(({ seq }) => seq < ended.seq);
      const codes = verdict?.reasons.map(({ code }) => code) ?? [];
      const cutOff = (['stuck', 'blocked'] as const).find((code) => codes.includes(code));
      if (ended.ending !== 'verdict') stops.other++;
      else stops[codes.includes('budget') ? 'cost' : (cutOff ?? 'sufficiency')]++;
    }
  }
  return stops;
}

function adoptionFigures(ledgers: readonly Ledger[]): Stats['termAdoption'] {
  const adoptions = ledgers.flatMap((ledger) =>
    measureSteps(executorSteps(ledger)).flatMap(({ adoption }) => adoption ?? []),
  );
  const mean = (of: 'lastResult' | 'allResults'): number | null =>
    adoptions.length > 0 ? adoptions.reduce((n, each) => n + each[of], 0) / adoptions.length : null;
  return {
    queries: adoptions.length,
    lastResult: mean('lastResult'),
    allResults: mean('allResults'),
  };
}

function spendFigures(ledgers: readonly Ledger[]): Stats['spend'] {
  const byRole = new Map<string, Spend>();
  const add = (role: string, spend: Spend): void =>
    void byRole.set(role, sum([byRole.get(role) ?? nothingSpent(), spend]));
  for (const ledger of ledgers) {
    for (const event of ledger.all('model-replied'))
      if (!event.branch) add(event.role, spentOn(event));
    for (const { wasted } of ledger.all('noticed'))
      if (wasted) add(wasted.role, spentOnWaste(wasted));
    for (const { branch } of ledger.all('branch-judged')) add('branches', branch.spend);
  }
  return Object.fromEntries(
    [...byRole].map(([role, { tokens, cost = null }]) => [role, { tokens, cost }]),
  );
}

const SPENT_ON: Record<Role | 'branches', string> = {
  executor: 'Doing the work',
  flush: 'Writing decision logs',
  triage: 'Sorting search results',
  reviewer: 'Reviewing',
  tester: 'Comparing old and new',
  validator: 'Checking findings',
  map: 'Mapping the attempts',
  branches: 'Trying other approaches',
};

/** The figures as rows of a name and a sentence, for the terminal and the editor alike. */
export function describeStats(stats: Stats): [name: string, figures: string][] {
  const { claims, rejected, reviews, findings, stops, termAdoption: terms } = stats;
  const percent = (share: number | null): string => `${Math.round((share ?? 0) * 100)}%`;
  return [
    [
      "The agent's claims",
      `${claims.sourced} of ${claims.total} backed by the record, ${claims.contradicted} contradicted`,
    ],
    [
      'Search results',
      `${plural(rejected.total, 'file')} set aside, ${rejected.neededLater} needed later`,
    ],
    [
      'Reviews',
      `${reviews.changedOutcome} of ${reviews.total} did not accept the change; the reviewer objected in ${reviews.objections} of ${reviews.withReviewer}`,
    ],
    [
      'Findings',
      `${findings.total}: ${findings.reproduced} reproduced, ${findings.dropped} dropped, ${findings.waived} waived`,
    ],
    [
      'Runs',
      `${stops.sufficiency} finished, ${stops.cost} out of budget, ${stops.stuck} stuck, ${stops.blocked} blocked, ${stops.other} stopped or failed`,
    ],
    [
      'New search words',
      terms.queries === 0
        ? 'none'
        : `${percent(terms.allResults)} came from earlier results (${percent(terms.lastResult)} from the latest), in ${plural(terms.queries, 'search', 'searches')}`,
    ],
    ...Object.entries(SPENT_ON).flatMap(([role, name]): [string, string][] => {
      const spent = stats.spend[role];
      return spent ? [[name, `${plural(spent.tokens, 'token')}, ${describeCost(spent.cost)}`]] : [];
    }),
  ];
}
