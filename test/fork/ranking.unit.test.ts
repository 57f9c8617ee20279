import { expect, test } from 'vitest';
import { explainOutcome } from '../../src/fork/ranking';

const branch = (id, { score = null, disqualified = null, passed = 3, ...review } = {}) => ({
  id,
  score,
  disqualified,
  review: { verdict: 'accept', tests: { passed }, met: 2, lines: 10, ...review },
});
const trunk = branch('trunk', { verdict: 'revise' });

test.each([
  [
    [trunk, branch('1'), branch('2', { lines: 4 })],
    'Branch 2 won: next to branch 1, it does as well with a smaller change, 4 lines against 10.',
  ],
  [
    [trunk, branch('1', { passed: 5, lines: 90 }), branch('2')],
    'Branch 1 won: next to branch 2, it passes more tests, 5 against 3.',
  ],
  [
    [trunk, branch('1')],
    'Branch 1 won: next to the trunk, it has the better verdict, “Accepted” against “Needs revision”.',
  ],
  [[trunk, branch('1'), branch('2')], 'Branch 1 won: it ties with branch 2, and comes first.'],
  [
    [branch('trunk', { score: 7 }), branch('1', { score: 9 }), branch('2', { score: 1 })],
    'Branch 1 won: it scores 9, and the trunk scores 7.',
  ],
  [
    [branch('trunk', { score: 7 }), branch('1', { score: 7, lines: 1 })],
    'The trunk stays: it ties with branch 1, and the trunk wins ties.',
  ],
  [
    [trunk, branch('1', { disqualified: 'It cheats.' })],
    'The trunk stays, since all the others were disqualified.',
  ],
])('a fork says why it ended as it did (%#)', (branches, expected) => {
  expect(explainOutcome(branches, false)).toBe(expected);
});

test.each([
  [[0], false, 'The trunk stays: it scores 1, and branch 1 scores 0.'],
  [[5, 9, -3], false, 'Branch 2 won: it scores 9, and branch 1 scores 5.'],
  [[1, -0.5], true, 'Branch 2 won: it scores -0.5, and the trunk scores 1.'],
])('a trunk that scores 1, against %j, with minimize %j', (scores, minimize, expected) => {
  const branches = scores.map((score, index) => branch(`${index + 1}`, { score }));
  expect(explainOutcome([branch('trunk', { score: 1 }), ...branches], minimize)).toBe(expected);
});
