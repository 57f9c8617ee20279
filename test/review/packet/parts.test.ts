import fc from 'fast-check';
import { expect, test } from 'vitest';
import { splitDiff } from '../../../src/review/packet/split';
import { formatDiff } from '../../../src/git/diff';
import { call } from '../../support/model-server';
import { codes, reviewer, story } from '../../support/story';

const lines = (count: number, line: (n: number) => string) =>
  Array.from({ length: count }, (_, n) => `${line(n)}\n`).join('');

const LARGE = Object.fromEntries(
  Array.from({ length: 12 }, (_, file) => [
    `docs/f${file}.txt`,
    lines(file === 0 ? 2000 : 150, (n) => `line-${file}-${n};`),
  ]),
);

const PROJECT = { '.unprimed/config.json': '{ "test": "true" }' };

async function reviewLarge(answer) {
  const s = await story({ reviewer: answer }, PROJECT);
  s.repo.write(LARGE);
  return { ...s, result: await s.work('review', 'Write the lines', '--context-tokens', '8000') };
}

const onePart = (there, elsewhere) => (request) =>
  (request.text.includes('+line-7-7;') ? there : elsewhere)(request);
const answering = (status, quote = '') => reviewer({ answers: { R1: { status, quote } } });

test('a diff larger than the window is split with nothing left out, and gets one answer a requirement', async () => {
  const { server, result } = await reviewLarge(
    onePart(answering('met', 'line-7-7;'), answering('unmet')),
  );
  const seen: string[] = server.requests.flatMap(({ last }) =>
    last.match(/(?<=^\+)line-\d+-\d+;/gm),
  );
  expect(seen.toSorted()).toEqual(Object.values(LARGE).join('').trim().split('\n').toSorted());
  expect(Math.max(...server.requests.map(({ raw }) => raw.length / 3))).toBeLessThan(8000);
  expect(result.json).toMatchObject({
    verdict: 'accept',
    requirements: [{ id: 'R1', status: 'met' }],
  });
});

test.each([
  ['quotes a breach', answering('unmet', 'line-7-7;'), 'requirement-unmet'],
  ['fails', () => call('report', {}), 'review-incomplete'],
])('one part whose reviewer %s outweighs the rest', async (_, there, code) => {
  expect(codes((await reviewLarge(onePart(there, reviewer()))).result)).toEqual([code]);
});

const code = fc.constantFrom(
  '',
  'class A {',
  '  m() {',
  '    x;',
  '    if (a) {',
  '      y;',
  '  }',
  '}',
  'é'.repeat(40),
);
const hunks = fc
  .array(fc.tuple(fc.constantFrom(' ', ' ', ' ', ' ', ' ', ' ', '+', '-'), code), {
    minLength: 1,
    maxLength: 200,
    size: 'max',
  })
  .map((rows) => ({
    oldStart: 5,
    newStart: 9,
    header: '@@ -5 +9 @@',
    lines: rows.map((row) => row.join('')),
  }));

/** Each changed line, with its number. */
const changesIn = (pieces) =>
  pieces.flatMap(({ oldStart, newStart, lines }) =>
    lines.flatMap((line) => {
      const at = [line[0] === '+' ? oldStart : oldStart++, line[0] === '-' ? newStart : newStart++];
      return line[0] === ' ' ? [] : [`${at.join()} ${line}`];
    }),
  );

test('splitting keeps every changed line, once, at its number', () => {
  fc.assert(
    fc.property(hunks, fc.integer({ min: 600, max: 3000 }), (hunk, room) => {
      const parts = splitDiff([{ path: 'a.js', status: 'modified', hunks: [hunk] }], room);
      expect(changesIn(parts.flat().flatMap((file) => file.hunks))).toEqual(changesIn([hunk]));
      for (const part of parts)
        expect(Buffer.byteLength(formatDiff(part))).toBeLessThanOrEqual(room);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a later round sends only the part that changed, and the others keep their findings', async () => {
  const minor = { severity: 'minor', quote: 'line-3-3;', claim: 'KEPT FINDING' };
  const s = await story(
    {
      reviewer: (request) =>
        reviewer({ findings: request.text.includes('+line-3-3;') ? [minor] : [] })(request),
    },
    PROJECT,
  );
  s.repo.write(LARGE);
  await s.work('review', 'Write the lines', '--context-tokens', '8000');
  const parts = s.server.requests.splice(0).length;

  s.repo.write({ 'docs/f9.txt': `${LARGE['docs/f9.txt']}one more\n` });
  const { json } = await s.work('review', '--task', '--context-tokens', '8000');
  expect(s.server.requests).toHaveLength(1);
  expect(s.server.requests[0].last).toContain('+one more');
  expect(s.server.requests[0].text).not.toContain('KEPT FINDING');
  expect(json.findings).toMatchObject([{ message: 'KEPT FINDING', path: 'docs/f3.txt' }]);
  expect(json.notes.join()).toContain(`${parts - 1} of the diff's ${parts} parts had not changed`);
});
