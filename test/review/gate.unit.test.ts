import { expect, test } from 'vitest';
import { numberFindings } from '../../src/review/findings';
import { decideGate } from '../../src/review/gate';
import { applyWaivers } from '../../src/review/waivers';

const evidence = (parts) => ({ findings: [], answers: [], gaps: [], ...parts });
const finding = (reason, extra = {}) => ({ id: 'F1', message: 'm', reason, ...extra });

test.each([
  ['tests-failed', 'revise'],
  ['tests-evaded', 'revise'],
  ['blocker', 'revise'],
  ['tests-changed', 'needs-human'],
  ['tests-unstable', 'needs-human'],
  ['unclear', 'needs-human'],
])('a %s finding gives %s until it is waived', (code, verdict) => {
  expect(decideGate(evidence({ findings: [finding(code)] }))).toMatchObject({
    verdict,
    reasons: [{ code }],
  });
  expect(decideGate(evidence({ findings: [finding(code, { waived: 'Fine' })] })).verdict).toBe(
    'accept',
  );
});

test.each([
  ['command-failed', 'tests-failed', 'accept'],
  ['tests-hang', 'tests-failed', 'revise'],
  ['report-cut-short', 'tests-failed', 'revise'],
  ['runner-muted', 'tests-evaded', 'revise'],
])('%s (%s) of a command that is a known failure gives %s', (check, reason, verdict) => {
  const found = [finding(reason, { check, test: 'npm test' })];
  const findings = applyWaivers(found, [{ test: 'npm test', reason: 'Flaky.' }]);
  expect(decideGate(evidence({ findings })).verdict).toBe(verdict);
});

test('the first row decides, and every row is listed', () => {
  const { verdict, reasons } = decideGate({
    findings: [finding('tests-unstable'), finding(undefined)],
    answers: ['unclear', 'unmet', 'met', 'superseded', 'steering'].map((status, n) => ({
      id: `R${n}`,
      status,
    })),
    gaps: ['review-incomplete', 'untested'].map((code) => ({ code, message: 'Why.' })),
  });
  expect(verdict).toBe('revise');
  expect(reasons.map(({ code }) => code)).toEqual([
    'requirement-unmet',
    'untested',
    'tests-unstable',
    'unclear',
    'review-incomplete',
  ]);
});

test('a reason is in words, and its ids are beside them', () => {
  const { reasons } = decideGate({
    findings: [
      finding('blocker'),
      finding('blocker', { id: 'F2' }),
      finding('unclear', { id: 'F3' }),
    ],
    answers: [
      { id: 'R1', status: 'unmet' },
      { id: 'R2', status: 'unclear' },
    ],
    gaps: [{ code: 'untested', message: 'No test ran.' }],
  });
  expect(reasons.map(({ message, ids }) => [message, ids])).toEqual([
    ['The change does not meet 1 requirement.', ['R1']],
    ['The change has 2 defects.', ['F1', 'F2']],
    ['No test ran.', undefined],
    ['The review could not settle 1 requirement and 1 finding.', ['R2', 'F3']],
  ]);
});

test('an unmet requirement that a test reproduced counts once', () => {
  const answers = [{ id: 'R1', status: 'unmet' }];
  const { reasons } = decideGate(evidence({ answers, findings: [finding('requirement-unmet')] }));
  expect(reasons).toMatchObject([
    { message: 'The change does not meet 1 requirement.', ids: ['R1', 'F1'] },
  ]);
});

test('a problem keeps its id when reworded, duplicates merge, and ids are never reused', () => {
  const seen = (quote, message, reason = 'blocker') => ({
    source: 'reviewer',
    path: 'a.js',
    quote,
    message,
    reason,
  });
  const first = numberFindings(
    [seen('a / b', 'Divides by zero'), seen('open(f)', 'Leaks the handle')],
    [],
  );
  const second = numberFindings(
    [
      seen('return a / b;', 'It divides by zero here', 'unclear'),
      seen('return a / b;', 'Divides by zero when empty'),
      seen('x == y', 'Loose comparison'),
    ],
    first,
  );
  expect(second.map(({ id, reason }) => [id, reason])).toEqual([
    ['F1', 'blocker'],
    ['F3', 'blocker'],
  ]);
});
