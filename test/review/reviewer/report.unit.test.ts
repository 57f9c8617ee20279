import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { decideGate } from '../../../src/review/gate';
import { findBackground } from '../../../src/review/reviewer/background';
import { applyCorrection } from '../../../src/review/reviewer/correction';
import { intentNotes } from '../../../src/review/reviewer/intent';
import { applyOpinion, combineParts } from '../../../src/review/reviewer/opinion';
import { Report, reportSchemaFor, verifyReport } from '../../../src/review/reviewer/report';
import { cutRequirements } from '../../../src/tab/requirements';

const PACKET = {
  differences: [],
  text: '',
  files: [{ path: 'a.js', hunks: [{ newStart: 1, lines: ['+total / count;', '+open(file);'] }] }],
};

function said(...messages: string[]) {
  let next = 1;
  return messages.map((text) => {
    const requirements = cutRequirements(text, next);
    next += requirements.length;
    return { text, requirements };
  });
}

const verified = (report, words = said('Add it')) =>
  verifyReport(Report.parse({ requirements: [], findings: [], ...report }), PACKET, words);
const answering = (...statuses) => ({
  requirements: statuses.map((status, index) => ({ id: `R${index + 1}`, status })),
});

describe('after a request', () => {
  const kindsOf = (text) => {
    const words = said(`Round to cents.\n\n# More\n\n${text}`);
    const background = findBackground(words);
    return words[0].requirements.slice(1).map(({ id }) => background.get(id));
  };

  test.each([
    'Fixes #12',
    'Closes #1, #2 and pallets/click#3.',
    'refs: https://github.com/pallets/click/issues/3',
    '- Resolves GH-12',
    'Signed-off-by: A Name <a@example.com>\nChange-Id: I0123456789abcdef',
    'Co-authored-by: A Name',
    '(cherry picked from commit 0123abc)',
    '![screenshot](https://example.com/a.png)',
    '<img width="300" src="https://example.com/a.png">',
    '<!--\nThanks for the report!\n\n- Describe the bug\n- Add a test\n-->',
    '<!-- Link the issue -->\nFixes #12',
  ])('%j is boilerplate', (text) =>
    expect(new Set(kindsOf(text))).toEqual(new Set(['boilerplate'])),
  );

  test.each([
    'Bad:',
    '**Before:**\n![a](a.png)',
    '```js\nround(1.005)\n```',
    '<details>\n\n```\npip 20.1\n```\n</details>',
    '2024-01-02 10:11:12 ERROR no such file\n[WARN] retrying',
    'TypeError: x is not a function\n    at run (a.js:3:4)',
    'Traceback (most recent call last):\n  File "a.py", line 1\n    f()\nValueError: no',
  ])('%j needs no grade', (text) => expect(kindsOf(text)).not.toContain(undefined));

  test.each([
    'Fixes #12 by rounding half up.',
    'Fix UTF-8',
    'Implement https://example.com/spec',
    'Content-Type: application/json',
    'Sort-by: date',
    'Note: keep the old name.',
    'Match this:\n![a](a.png)',
    'Print it so:\n\n```\n1.00\n```',
    '<!-- What should change? -->\nRound up.',
    'Keep `<!-- more -->` as it is',
    '<Button>',
    '<details>Also round the tax.</details>',
  ])('%j is left to the reviewer', (text) => expect(kindsOf(text)).toEqual([undefined]));
});

test('boilerplate keeps its number and never needs a person, and an exhibit can still be unmet', () => {
  const words = said('Round to cents.\n\nFixes #12\n\nBad:\n\n# Wanted\n\n```\n1.00\n```');
  const { answers, problems } = verified(answering('met', 'unclear', 'unclear', 'unmet'), words);
  expect(answers.map(({ id, status }) => `${id} ${status}`)).toEqual([
    'R1 met',
    'R2 background',
    'R3 background',
    'R4 unmet',
  ]);
  expect([problems, verified(answering('met'), words).problems]).toEqual([[], []]);
});

test('words that the parser cannot take are left to the reviewer', () => {
  expect(
    findBackground(said(`${'>'.repeat(20_000)} Round`, `${'a/b#111'.repeat(40)} x`)).size,
  ).toBe(0);
});

test('a request that is all in a code block is graded', () => {
  const { answers } = verified(answering('unclear'), said('```\nRound to cents\n```'));
  expect(answers).toMatchObject([{ status: 'unclear' }]);
});

test('whatever is not graded is listed with its words', () => {
  const words = said(
    'Use floats.\n\nWe noticed it in May.',
    'Use integers instead.',
    'Also log it.',
  );
  const report = answering('superseded', 'background', 'met', 'steering');
  report.requirements[0].quote = 'Use integers instead';
  const { answers } = combineParts([{ report: verified(report, words) }], words);
  expect(decideGate({ findings: [], gaps: [], answers }).verdict).toBe('accept');
  expect(intentNotes(words, answers)).toEqual([
    'Not graded (superseded): R1 "Use floats."',
    'Not graded (background): R2 "We noticed it in May."',
    'Not graded (steering): R4 "Also log it."',
  ]);
});

test('with nothing graded, the verdict says that intent was not checked', () => {
  const words = said('Fixes #12');
  expect(intentNotes(words, verified({}, words).answers)[0]).toContain('intent was not checked');
});

describe('what a reviewer says of tests', () => {
  const check = (test, more) => ({ test, path: test.split(' > ')[0], ...more });
  const opinionOf = (report, words = said('Remove the old API')) =>
    combineParts([{ report: verified({ ...answering('met'), ...report }, words) }], words);

  test('one quote excuses a list, a group, a table and a file, and nothing else', () => {
    const ids = ['a > old > x', 'a > old > y', 'a > rows[1]', 'b > z', 'a > older', 'a > rows2'];
    const findings = [
      ...ids.map((id) => check(id, { reason: 'tests-changed' })),
      check('b > red', { reason: 'tests-failed' }),
    ];
    const excused = [{ tests: ['a > old', 'rows', 'b'], requirement: 'r1', quote: 'the old API' }];
    const covered = applyOpinion(findings, opinionOf({ excused })).filter(({ excuse }) => excuse);
    expect(covered.map(({ test }) => test)).toEqual(ids.slice(0, 4));
  });

  test('a test may be named as pytest names it, and `::` in a title is kept', () => {
    const ids = ['a > Old > x', 'a > Old > y[1]', 'b > Map::get', 'a > New > x'];
    const findings = ids.map((id) => check(id, { reason: 'tests-changed' }));
    const tests = ['a::Old::x', 'Old::y', 'Map::get'];
    const excused = [{ tests, requirement: 'R1', quote: 'the old API' }];
    const covered = applyOpinion(findings, opinionOf({ excused })).filter(({ excuse }) => excuse);
    expect(covered.map(({ test }) => test)).toEqual(ids.slice(0, 3));
  });

  test('an old failure needs a person once it is tied to a requirement', () => {
    const old = { check: 'test-already-failing', severity: 'minor' };
    const oldFailures = [{ test: 'x', requirement: 'R1' }];
    const findings = [check('a > x', old), check('a > y', old)];
    expect(applyOpinion(findings, opinionOf({ oldFailures }))).toEqual([
      { ...findings[0], severity: 'blocker', reason: 'tests-unstable', tiedTo: 'R1' },
      findings[1],
    ]);
  });
});

test.each([
  [[], [], []],
  [[{}], [], ['rule']],
  [[], [{}], ['differences']],
])(
  'with the rules %j and the differences %j, a finding also has %j',
  (rules, differences, more) => {
    const { findings } = z.toJSONSchema(reportSchemaFor({ rules, differences })).properties;
    const always = ['severity', 'path', 'line', 'quote', 'claim'];
    expect(Object.keys(findings.items.properties)).toEqual([...always, ...more]);
  },
);

test('a corrected quote replaces one misquoted blocker, and not its neighbour', () => {
  const blocker = (claim, quote) => ({ severity: 'blocker', path: 'a.js', claim, quote });
  const first = verified({
    findings: [blocker('Leaks the handle', 'open(f)'), blocker('Divides by zero', 'a / b')],
  });
  const second = verified({ findings: [blocker('It divides by zero', 'total / count')] });
  expect(applyCorrection(first, second).observations).toMatchObject([
    { message: 'Leaks the handle', reason: 'unclear' },
    { message: 'It divides by zero', reason: 'blocker' },
  ]);
});

test.each([
  'TODO: send the alerts to <ops@example.com>',
  '- Link: https://example.com/docs',
  '- Base-URL: https://api.example.com',
])('%j only looks like a trailer, so it can be unmet', (text) => {
  const words = said(`Update the footer.\n\n${text}`);
  const statusAfter = (given) => verified(answering('met', given), words).answers[1].status;
  expect(['unmet', 'unclear'].map(statusAfter)).toEqual(['unmet', 'background']);
});

test('a blocker that misquotes its rule goes to a validator, and an omission has no line', () => {
  const text = 'Update the changelog.';
  const packet = { ...PACKET, text, differences: [], rules: [{ path: 'REVIEW.md', text }] };
  const findings = [
    { severity: 'blocker', claim: 'It leaks.', quote: 'open(file)', rule: 'Close files.' },
    { severity: 'blocker', claim: 'No entry.', path: 'a.js', line: 1, rule: text },
  ];
  expect(verifyReport({ requirements: [], findings }, packet, []).observations).toMatchObject([
    { severity: 'minor', doubt: true, line: 2 },
    { reason: 'blocker', quote: text, line: undefined },
  ]);
});
