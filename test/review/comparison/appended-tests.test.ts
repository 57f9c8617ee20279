import { expect, test, vi } from 'vitest';
import type { Files } from '../../support/repo';
import { createProject, need, PROJECTS } from '../runners/projects';
import { startFrom, summary } from './gather';

const HEADER = 'package m\nimport "testing"\n';
const code = (size: number) => `package m\nvar size = ${size}\nfunc Load() { size = 1 }\n`;
const OLD = `${HEADER}func TestOld(t *testing.T) { setUp(t); if size != 1 { t.Fail() } }\n`;
const LOADS = 'func TestLoad(t *testing.T) { Load() }\n';
const helper = (body: string) => `${HEADER}func setUp(t *testing.T) { ${body} }\n`;
const BASE = {
  'go.mod': PROJECTS.go.files['go.mod'],
  'm.go': code(1),
  'a_test.go': `${HEADER}func TestOther(t *testing.T) {}\n`,
  'b_test.go': OLD,
  'helper_test.go': helper(''),
};
/** The finding on the new test, which passes on the old code too. */
const PROVES_NOTHING = 'minor: undefined';
/** It drops a default, which a new test then supplies. */
const CHANGE = { 'm.go': code(0), 'b_test.go': OLD + LOADS };

test('old Go tests that ran before the new ones need no run of their own', async (context) => {
  need(context, 'go');
  const review = await startFrom(createProject(BASE));
  const evidence = await review({ ...CHANGE, 'm.go': code(1).replace('1', '2 - 1') });
  expect(summary(evidence)).toEqual([PROVES_NOTHING]);
  expect(evidence.runs.map(({ kind }) => kind)).toEqual(['change', 'base', 'new-tests']);
});

test.for<[string, Files, Files, string]>([
  ['a helper makes it parallel', { 'helper_test.go': helper('t.Parallel()') }, CHANGE, ''],
  ['the tests are shuffled', {}, CHANGE, '-shuffle=1'],
  [
    'an earlier file gains a test too',
    {},
    {
      ...CHANGE,
      'a_test.go': BASE['a_test.go'] + LOADS,
      'b_test.go': `${OLD}func TestMore(t *testing.T) {}\n`,
    },
    '',
  ],
])(
  'an old Go test runs without the new ones where %s',
  async ([, base, change, flags], context) => {
    need(context, 'go');
    vi.stubEnv('GOFLAGS', flags);
    const review = await startFrom(createProject({ ...BASE, ...base }));
    expect(summary(await review(change))).toEqual([
      'tests-changed: example.com/m > TestOld',
      PROVES_NOTHING,
    ]);
  },
);
