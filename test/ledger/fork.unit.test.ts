import { expect, test } from 'vitest';
import { describeBranch } from '../../src/ledger/fork';

test.each([
  [{ passed: 1, failed: 1, skipped: 0 }, 'tests: 1 passed, 1 failed;'],
  [{ passed: 0, failed: 0, skipped: 2 }, 'tests: 0 passed, 0 failed, 2 skipped;'],
  [{ passed: 0, failed: 0, skipped: 0 }, 'tests: none counted;'],
])('a branch with the counts %o says “%s”', (tests, text) => {
  const review = { verdict: 'revise', tests, met: 0, lines: 2 };
  expect(describeBranch({ score: null, disqualified: null, review })).toContain(text);
});
