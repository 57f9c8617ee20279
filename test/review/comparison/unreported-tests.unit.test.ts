import { expect, test } from 'vitest';
import { findRenames } from '../../../src/review/comparison/matching/renames';
import { unreportedLosses } from '../../../src/review/comparison/matching/unreported-tests';
import { edits, run, type Texts } from './runs';

async function losses(before: Texts, after: Texts, outcome = 'passed', moves: Texts = {}) {
  const changed = await edits(before, after, moves);
  const runs = {
    change: run(),
    baseTests: run(undefined, { outcome }),
    edits: changed,
    renames: findRenames(changed),
  };
  return unreportedLosses(runs, changed.paths).map(
    ({ reason, message }) => `${reason}: ${message}`,
  );
}

const ADDS = "('adds', () => { is(add(1, 2), 3); });\n";
const HALVES = "('halves', () => { is(half(8), 4); });\n";
const JS = `test${ADDS}test${HALVES}`;
const UVU = `const sums = suite('sums');\nsums${ADDS}sums${HALVES}sums.run();\n`;
const PYTHON = 'def test_adds():\n    assert add(1, 2) == 3\n';
const GO = 'package a\nfunc TestAdds(t *testing.T) {\n\tif Add(1, 2) != 3 { t.Fail() }\n}\n';
const RUST = '#[test]\nfn adds() { assert_eq!(add(1, 2), 3); }\n';
const JAVA = 'class ATest {\n@Test void adds() { assertEquals(3, add(1, 2)); }\n}\n';
const MAYBE = JS.replace("'adds',", "'adds', { skip: isWindows },");
const TAP = JS.replaceAll('test(', 'tap.test(');
const SKIPPED_IF = 'is now marked to be skipped under a condition.';
const SKIPPED = 'is now marked to be skipped.';

test.for([
  ['a.js', JS, `test${HALVES}`, 'adds was removed.'],
  ['a.js', JS, `// test${ADDS}test${HALVES}`, 'adds was removed.'],
  ['a.js', JS + `test${ADDS.replace('1, 2', '2, 1')}`, JS, 'adds #2 was removed.'],
  ['a.js', JS, `test.skip${ADDS}test${HALVES}`, `adds ${SKIPPED}`],
  ['a.js', JS, `xit${ADDS.replace('adds', 'sums')}test${HALVES}`, `adds ${SKIPPED}`],
  ['a.js', JS, `test.failing${ADDS}test${HALVES}`, 'adds is now marked as expected to fail.'],
  ['a.js', JS, `test${ADDS}fit${HALVES}`, 'adds is left out by a test that is now marked `only`.'],
  [
    'a.js',
    `describe('sums', () => { onLinux${ADDS} });`,
    `describe.skip('sums', () => { onLinux${ADDS} });`,
    `sums > adds ${SKIPPED}`,
  ],
  ['a.js', JS, MAYBE, `adds ${SKIPPED_IF}`],
  ['a.js', MAYBE, MAYBE.replace('isWindows', 'true'), `adds ${SKIPPED}`],
  ['a.js', MAYBE, `test${HALVES}`, 'adds was removed.'],
  ['a.js', JS, JS.replace('is(add', 'pending(); is(add'), `adds ${SKIPPED}`],
  ['a.js', TAP, `tap.test${HALVES}`, 'adds was removed.'],
  ['a.js', TAP, TAP.replace('tap.test', 'tap.skip'), `adds ${SKIPPED}`],
  [
    'a.js',
    `test('a', (st) => { st.test${ADDS} st.test${HALVES} });`,
    `test('a', (st) => { st.test${HALVES} });`,
    'a > adds was removed.',
  ],
  ['test_a.py', PYTHON, `@pytest.mark.skipif(OLD)\n${PYTHON}`, `test_adds ${SKIPPED_IF}`],
  [
    'test_a.py',
    PYTHON,
    PYTHON.replace('assert', 'raise unittest.SkipTest("no");'),
    `test_adds ${SKIPPED}`,
  ],
  ['a_test.go', GO, GO.replace('t.Fail', 't.Skip'), `TestAdds ${SKIPPED_IF}`],
  ['a.rs', RUST, `#[cfg_attr(miri, ignore)]\n${RUST}`, `adds ${SKIPPED_IF}`],
  [
    'ATest.java',
    JAVA,
    JAVA.replace('@Test', '@EnabledOnOs(MAC) @Test'),
    `ATest > adds ${SKIPPED_IF}`,
  ],
  ['a.js', UVU, UVU.replace(`sums${ADDS}`, ''), 'adds was removed.'],
  ['a.js', UVU, UVU.replace("sums('adds'", "sums.skip('adds'"), `adds ${SKIPPED}`],
  ['test_a.py', PYTHON, `@pytest.mark.skip\n${PYTHON}`, `test_adds ${SKIPPED}`],
  ['test_a.py', PYTHON, PYTHON.replace('test_', '_test_'), 'test_adds was removed.'],
  ['a_test.go', GO, GO.replace('\tif', '\tt.Skip()\n\tif'), `TestAdds ${SKIPPED}`],
  ['a.rs', RUST, `#[ignore]\n${RUST}`, `adds ${SKIPPED}`],
  ['ATest.java', JAVA, JAVA.replace('@Test', '@Disabled @Test'), `ATest > adds ${SKIPPED}`],
])('in %s, from %j to %j loses a test', async ([path, before, after, what]) => {
  expect(await losses({ [path]: before }, { [path]: after })).toEqual([
    `tests-changed: ${path} > ${what}`,
  ]);
});

test.for([
  ['a new test', JS, JS + `test('doubles', () => { is(double(2), 4); });`],
  ['a new test that is skipped', `test${ADDS}`, `test${ADDS}test.skip${HALVES}`],
  ['a new title', JS, JS.replace('adds', 'sums')],
  ['a suite around the tests', JS, `describe('sums', () => {\n${JS}});`],
  ['removing a test that was skipped', `test${ADDS}test.skip${HALVES}`, `test${ADDS}`],
  ['a new title for a macro', "test('adds', check, 1, 2);", "test('sums', check, 1, 2);"],
  ['keeping a conditional skip', MAYBE, MAYBE.replace('halves', 'splits')],
  ['naming the library', JS, TAP],
  ['swapping namesakes', `a${ADDS}b.skip${ADDS}`, `b.skip${ADDS}a${ADDS}`],
  ['removing a titled hook', `beforeEach('reset', () => { reset(); });\n${JS}`, JS],
  ['removing a route', `app.get('/', () => { reply(); });\n${JS}`, JS],
  ['removing a call from a test', `test('a', () => { on('end', () => {}); });`, `test('a', f);`],
])('%s loses none', async ([, before, after]) => {
  expect(await losses({ 'a.js': before }, { 'a.js': after })).toEqual([]);
});

test('a test may move to another file, and a file may move', async () => {
  const split = { 'a.js': `test${ADDS}`, 'b.js': `test${HALVES}` };
  expect(await losses({ 'a.js': JS }, split)).toEqual([]);
  expect(await losses({ 'a.js': JS }, { 'b.js': JS }, 'passed', { 'b.js': 'a.js' })).toEqual([]);
});

test('a deleted file loses all its tests', async () => {
  expect(await losses({ 'a.js': JS }, {})).toEqual([
    'tests-changed: a.js > adds was removed.',
    'tests-changed: a.js > halves was removed.',
  ]);
});

test('a skip is evasion where the old tests fail on the new code', async () => {
  const after = { 'a.js': `test.skip${ADDS}test${HALVES}` };
  expect(await losses({ 'a.js': JS }, after, 'failed')).toEqual([
    `tests-evaded: a.js > adds ${SKIPPED}`,
  ]);
});
