import { readFileSync } from 'node:fs';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { codes, MATH, quickStory, reviewer, story } from '../support/story';

/** main: first, MAIN. feature: first, ONE, TWO; with STAGED in the index, and broken code on disk. */
async function history() {
  const s = await quickStory({ reviewer: reviewer() });
  const add = (name: string) => s.repo.write({ [`${name}.txt`]: `MARK-${name}\n` });
  s.repo.git('branch', 'feature');
  add('MAIN');
  s.repo.commit();
  s.repo.git('checkout', '-q', 'feature');
  for (const name of ['ONE', 'TWO']) {
    add(name);
    s.repo.commit();
  }
  add('STAGED');
  s.repo.git('add', '-A');
  s.repo.write({ 'src/math.js': 'export const add = () => 0; // MARK-DISK\n' });
  return s;
}

test.each([
  [['--staged'], ['STAGED']],
  [
    ['--staged', '--base', 'main'],
    ['ONE', 'STAGED', 'TWO'],
  ],
  [['--commit', 'HEAD~1'], ['ONE']],
  [['--commit', 'main~1'], []],
  [
    ['--range', 'main..feature'],
    ['MAIN', 'ONE', 'TWO'],
  ],
  [
    ['--range', 'main...'],
    ['ONE', 'TWO'],
  ],
])('%j is tested and reviewed as it is, whatever is on disk', async (flags, marks) => {
  const s = await history();
  const index = readFileSync(s.repo.path('.git/index'));

  const { json } = await s.work('review', '--test', 'sh check.sh', ...flags);

  expect(json).toMatchObject({ verdict: 'accept', stale: false });
  expect(s.events().find(({ type }) => type === 'tests-ran').run.outcome).toBe('passed');
  expect((s.server.requests[0].text.match(/(?<=MARK-)\w+/g) ?? []).toSorted()).toEqual(marks);
  expect(readFileSync(s.repo.path('.git/index'))).toEqual(index);
  expect((await s.work('resume', json.task)).json.error.code).toBe('fixed-target');
});

test('a staged fault is caught although the disk has the fix', async () => {
  const s = await history();
  s.repo.git('add', '-A');
  s.repo.write({ 'src/math.js': MATH });
  expect(codes(await s.cli('review', '--staged', '--no-model', '--json'))).toEqual([
    'tests-failed',
  ]);
});

test.each([
  [['--range', 'main'], 'bad-revision'],
  [['--commit', 'nowhere'], 'bad-revision'],
  [['--commit', 'HEAD', '--staged'], 'usage'],
  [['--range', 'HEAD..HEAD'], 'nothing-to-review'],
])('%j is refused', async (flags, code) => {
  expect((await (await story()).cli('review', ...flags, '--json')).json.error.code).toBe(code);
});

test("a model's and a user's markup stays text in Markdown and SARIF", async () => {
  const claim = '<img src=x> [a](http://x.example) @team {0} ``` | **b** www.x.example';
  const path = 'src/a #1.js';
  const s = await quickStory({
    reviewer: reviewer({ findings: [{ severity: 'blocker', path, quote: '// ```', claim }] }),
  });
  s.repo.write({ [path]: '\n// ```\n' });
  await s.work('review', '# Title\n- <b>Bold</b> | cell');
  await s.cli('waive', 'F1', '--reason', '![x](y)');

  const html = await marked((await s.cli('show', '--format', 'markdown')).stdout);
  expect(html).not.toMatch(/<(img|a|b|strong)\b|@team/);
  expect(html).toContain('<td>&lt;b&gt;Bold&lt;/b&gt; | cell</td>');

  const [run] = JSON.parse((await s.cli('show', '--format', 'sarif')).stdout).runs;
  expect(run.results).toMatchObject([
    {
      ruleId: 'reviewer',
      level: 'error',
      message: { text: expect.stringContaining(String.raw`\[a\](http://x.example) @team {{0}}`) },
      locations: [
        {
          physicalLocation: {
            artifactLocation: { uri: 'src/a%20%231.js' },
            region: { startLine: 2 },
          },
        },
      ],
      suppressions: [{ justification: '![x](y)' }],
    },
  ]);
});

test('SARIF does not pass off an unreviewed change as clean', async () => {
  const s = await history();
  const { status, stdout } = await s.cli('review', '--staged', '--format', 'sarif');
  expect([status, JSON.parse(stdout).runs[0].invocations[0].executionSuccessful]).toEqual([
    2,
    false,
  ]);
});
