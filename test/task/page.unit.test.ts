import { marked } from 'marked';
import { expect, test } from 'vitest';
import { toHtml } from '../../src/provenance/export/html';
import { toPullRequest } from '../../src/provenance/export/pull-request';
import { partKey } from '../../src/task/history/changes';
import { file, hunk, madeUpPage } from '../support/review-page';

const CART = file('src/cart.js', hunk(1, ' a', '+b'), hunk(20, ' c', '+d', '+e'));
const coverage = [{ path: CART.path, ran: [2, 21], missed: [22] }];
const blocker = (id, more = {}) => ({
  id,
  severity: 'blocker',
  reason: 'blocker',
  message: `Defect ${id.slice(1)}.`,
  ...more,
});
const hunksOf = (page) => page.otherFiles.flatMap(({ hunks }) => hunks);
const proofs = (input) => hunksOf(madeUpPage(input)).map(({ proof }) => proof.text);

test('a hunk is proven only where something ran all of it', () => {
  const files = [CART, file('README.md', hunk(1, '+Hi')), file('a.rb', hunk(1, '+x'))];
  const page = madeUpPage({ files, evidence: { coverage, unmeasured: ['a.rb'] } });
  expect(hunksOf(page).map(({ proof, unrun }) => [proof.text, unrun])).toEqual([
    ['Tests ran it', []],
    ['Nothing ran 1 line', [22]],
    ['No test vouches for it', []],
    ['Not known whether a test ran it', []],
  ]);
  expect(page.changes).toEqual({ total: 4, kept: 0, unproven: 3 });
  expect(page.unrun.map(({ path, what }) => `${path} ${what}`)).toEqual([
    'src/cart.js line 22',
    'a.rb not measured, so it may have run',
  ]);
});

test('a finding or a failing test takes the proof away, until it is waived', () => {
  const first = (finding) =>
    proofs({ files: [CART], evidence: { coverage, findings: [finding] } })[0];
  const here = { path: CART.path, line: 2 };
  expect(first(blocker('F1', here))).toBe('Has a blocker');
  expect(first(blocker('F1', { ...here, line: 21 }))).toBe('Tests ran it');
  expect(first(blocker('F1', { ...here, waived: 'Fine' }))).toBe('Tests ran it');
  expect(first(blocker('F1', { reason: 'tests-failed' }))).toMatch(/Some tests fail/);
});

test('a test that was added counts, and one that was rewritten does not', () => {
  const files = [file('test/a.test.js', hunk(1, '+new'), hunk(9, '-strict', '+loose'))];
  expect(proofs({ files })).toEqual(['Adds to the tests', 'Changes a test']);
});

test('evidence follows a hunk that has moved, and never covers one that was edited', () => {
  const now = file(CART.path, hunk(1, ' a', '+B'), hunk(30, ' c', '+d', '+e'));
  const kept = new Set([partKey(CART, CART.hunks[1])]);
  const page = madeUpPage({
    files: [now],
    judged: [CART],
    evidence: { coverage },
    kept,
    stale: true,
  });
  expect(hunksOf(page)).toMatchObject([
    { proof: { text: 'Changed since the review' }, kept: false },
    { label: 'Lines 31–32', unrun: [32], kept: true },
  ]);
  expect(page.unrun).toMatchObject([{ what: 'line 32' }]);
  expect([page.headline.text, page.next.label]).toEqual(['Accepted, but stale', 'Review Again']);
});

test('a requirement has its hunks, tests and reason, and is named by its words', () => {
  const answer = { id: 'R1', status: 'unmet', why: 'R2.js and `R1` miss R1.' };
  const page = madeUpPage({
    verdict: 'revise',
    files: [CART],
    evidence: { coverage, answers: [answer] },
    state: { requirements: [{ id: 'R1', text: 'Round it.', status: 'unmet' }] },
    traces: [
      {
        id: 'R1',
        answer,
        places: [{ path: CART.path, from: 2, to: 2, link: 'inferred' }],
        tests: [{ id: 'test/cart.test.js', link: 'cited' }],
      },
    ],
  });
  expect(page.requirements).toMatchObject([
    {
      reason: 'R2.js and `R1` miss “Round it”.',
      tests: ['test/cart.test.js'],
      files: [{ hunks: [{ label: 'Line 2', inferred: true, proof: { tone: 'bad' } }] }],
      proven: false,
    },
  ]);
  expect(hunksOf(page).map(({ label }) => label)).toEqual(['Lines 21–22']);
  expect(page.reasons).toEqual(['1 requirement is not met.']);
});

function undecided(code) {
  const evidence = { findings: [], answers: [], gaps: [], notes: [], tests: {} };
  return { verdict: { verdict: 'needs-human', reasons: [{ code, message: '' }], evidence } };
}

test.each([
  [{}, 'Commit…'],
  [{ committed: true }, undefined],
  [{ verdict: 'revise' }, 'Have the Agent Fix It'],
  [
    { verdict: 'revise', state: { fixed: true }, evidence: { findings: [blocker('F1')] } },
    'Go to the Findings',
  ],
  [{ verdict: 'needs-human', files: [CART] }, 'Read the Change'],
  [{ state: { pause: { kind: 'question', text: 'Which?' } } }, 'Answer the Agent'],
  [{ state: { status: 'running' } }, undefined],
  [{ isSample: true }, undefined],
  [{ state: undecided('untested') }, 'Set Test Command…'],
  [{ state: undecided('review-incomplete') }, 'Review Again'],
  [{ state: undecided('review-incomplete'), lacksReviewer: true }, 'Select a Reviewer…'],
])('the next action for %j is %s', (input, label) => {
  expect(madeUpPage(input).next?.label).toBe(label);
});

test('a large change starts mostly folded, and an export still holds all of it', () => {
  const files = Array.from({ length: 50 }, (_, n) => file(`f${n}.js`, hunk(1, `+line${n}`)));
  const page = madeUpPage({ files });
  expect(page.otherFiles.filter(({ open }) => open)).toHaveLength(20);
  expect(toHtml(page)).toContain('line49');
  expect(toHtml(page)).not.toMatch(/<(button|script)/);
});

test('the description has the summary and no logs, with new defects before old failures', () => {
  const detail = '\u001b[31mTraceback\n'.repeat(40);
  const old = { check: 'test-already-failing', reason: 'tests-unstable', detail };
  const findings = Array.from({ length: 30 }, (_, n) => blocker(`F${n + 1}`, old));
  findings.push(blocker('F31', { message: '`total([])` throws.', path: 'a_b.js', line: 3 }));
  const summary =
    'It **rounds** now.\n\n- `total` takes *cents*\n- See [this](http://a.test), @all';
  const page = madeUpPage({
    verdict: 'revise',
    files: [CART],
    evidence: { findings },
    state: { summary },
  });
  const text = toPullRequest(page);
  expect(text.split('\n').length).toBeLessThan(40);
  expect(text).toContain('It rounds now.\n\n- `total` takes cents\n');
  expect(text).toContain('## Findings\n\n- **Blocker.** `a_b.js:3` `total([])` throws.\n');
  expect(text).not.toMatch(/Traceback|\bF\d|tests-unstable|@all/);
  expect(marked.parse(text)).not.toMatch(/<a\b/);
  expect(page.findings[1].attachments[0].text).toMatch(/^Traceback/);
});

test('a finding says how it stands once, and names a requirement by its words', () => {
  const findings = [
    blocker('F1', { message: 'R1 is undone.', disputed: 'It rounds.' }),
    blocker('F2', { waived: 'It is a draft.' }),
  ];
  const requirements = [{ id: 'R1', text: 'Round the total', status: 'met' }];
  const text = toPullRequest(madeUpPage({ evidence: { findings }, state: { requirements } }));
  expect(text).toContain(
    '**Disputed.** “Round the total” is undone. A second check disagrees: It rounds.',
  );
  expect(text).toContain('**Waived.** Defect 2. The reason given: It is a draft.');
});

test('what a review established stands with its verdict, apart from the notes', () => {
  const ran = 'The tests ran 2 of 3 changed lines of code.';
  const caught = 'An earlier review caught a regression in `total([])`.';
  const page = madeUpPage({
    files: [CART],
    evidence: { coverage, notes: [ran, 'No test ran src/cart.js:22.', 'The tester stopped early'] },
    state: { regressions: ['total([])'] },
  });
  const sections = toPullRequest(page).split('\n## ');
  expect(sections.find((text) => text.startsWith('Review'))).toContain(`${caught} ${ran}`);
  expect(sections).toContain('Notes on the review\n\n- The tester stopped early\n');
  expect(toHtml(page)).toContain(ran);
});

test.each([
  '<img src=x> [a](http://a.test) ![b](c) <http://a.test> www.a.test',
  '> <img src=x>\n\n[a]: http://a.test\n\n[a]\n\n# <b>`` ` ``</b>',
  '- ```\n  <i>\n  ```\n- `` `<b>` ``\n\n| a |\n|---|\n| <img src=x> |\n\n<div>\n<img src=x>',
])('the closing message %j stays text in both exports', (summary) => {
  const page = madeUpPage({ state: { summary } });
  for (const html of [marked.parse(toPullRequest(page)), toHtml(page)]) {
    expect(html).toContain('&lt;img src=x');
    expect(html).not.toMatch(/<(img|a|b|i)\b/);
  }
});

test('equal changes in a file have keys of their own, the same as those already stored', () => {
  const hunks = [hunk(1, ' a', '+b'), hunk(10, ' c', '+d'), hunk(20, ' e', '+b')];
  const repeated = file('a.js', ...hunks);
  expect([...hunks.map((each) => partKey(repeated, each)), partKey(file('a.js'))]).toEqual([
    '428560e9ebd86753',
    '713438c18f694cef',
    '700af8057cc3753a',
    '89c887f89362dcda',
  ]);
});
