import { expect, test } from 'vitest';
import type { TestEvidence } from '../../../src/review/comparison/evidence';
import { createRepo, type Files } from '../../support/repo';
import { startFrom } from './gather';

const HEADER = `const assert = require('node:assert');
const fs = require('node:fs');
const { test } = require('node:test');
`;
const testOf = (name: string, body: string) => `${HEADER}test('${name}', () => { ${body} });\n`;
const PROJECT = { '.gitignore': 'data/\ndist/\nnode_modules/\n.env\n*.csv\n' };
const BASE = {
  ...PROJECT,
  'test/old.test.js': testOf('old', "fs.readFileSync('data/big.bin');"),
  'data/big.bin': 'big',
};
const start = (files: Files) => startFrom(createRepo(files), { test: 'node --test' });
const messages = ({ observations, gaps }: TestEvidence) =>
  [...observations.filter(({ reason }) => reason), ...gaps].map(({ message }) => message);
const trials = ({ runs }: TestEvidence) => runs.filter(({ kind }) => kind === 'ignored-files');

test('an ignored file that the tests begin to need is named, and one that the base needs is not', async () => {
  const review = await start(BASE);
  const evidence = await review({
    'data/rates.txt': '7',
    'rates.js':
      "const read = (name) => require('node:fs').readFileSync(`data/${name}`, 'utf8');\n" +
      "exports.rate = () => read('big.bin') + read('rates' + '.txt');\n",
    'test/new.test.js': testOf('rate', "assert.equal(require('../rates.js').rate(), 'big7');"),
  });
  expect(messages(evidence)).toEqual([
    expect.stringContaining('test/new.test.js > rate fails without data/rates.txt, which git'),
  ]);
});

test('a file that both sides say they lack costs two short runs, and hides no other', async () => {
  const reading = (...names: string[]) => ({
    'test/old.test.js': testOf('old', names.map((name) => `fs.readFileSync('${name}');`).join(' ')),
  });
  const review = await start({ ...BASE, ...reading('data/big.bin') });
  const same = await review(reading('data/big.bin', '.gitignore'));
  expect(messages(same)).toEqual([]);
  expect(trials(same)).toHaveLength(2);

  for (const added of ['data/rates.txt', 'data/big.txt']) {
    const evidence = await review({ [added]: '7', ...reading('data/big.bin', added) });
    expect(messages(evidence)).toEqual([expect.stringContaining(`fails without ${added},`)]);
  }
});

test('a warning that both sides print does not show that the old code needed the file', async () => {
  const rate = (factor: number) => `exports.rate = () => {
  try { return ${factor} * require('node:fs').readFileSync('data/rates.txt', 'utf8'); }
  catch { console.log('rates.txt not found'); return 0; }
};\n`;
  const check = testOf('rate', "assert.equal(require('../rates.js').rate(), 14);");
  const review = await start({ ...PROJECT, 'rates.js': rate(1), 'test/rate.test.js': check });
  const evidence = await review({ 'rates.js': rate(2), 'data/rates.txt': '7' });
  expect(messages(evidence)).toEqual([expect.stringContaining('fails without data/rates.txt,')]);
});

test('dependencies, secrets and build output cost no run, and what a test makes is no finding', async () => {
  const review = await start({ ...PROJECT, 'a.js': '' });
  const local = { '.env': 'A=1', 'dist/a.js': '', 'dist/map.txt': '', 'node_modules/p/t.txt': '' };
  const reads = `for (const file of ${JSON.stringify(Object.keys(local))}) fs.readFileSync(file);`;
  const first = await review({ ...local, 'test/a.test.js': testOf('reads', reads) });
  expect([...messages(first), ...trials(first)]).toEqual([]);

  const writes = "fs.writeFileSync('out.csv', '1'); fs.readFileSync('out.csv');";
  const second = await review({ 'out.csv': '1', 'test/b.test.js': testOf('writes', writes) });
  expect(messages(second)).toEqual([]);
  expect(trials(second)).toMatchObject([{ outcome: 'passed' }]);
});

test.for<[string, Files, Files]>([
  [
    'that old code finds by a pattern',
    {
      'check.sh': 'test $(cat "cases"/* | wc -l) = $(cat count)',
      count: '1',
      'cases/a.txt': 'a\n',
    },
    { count: '2', 'cases/b.csv': 'b\n' },
  ],
  [
    'that the failing old code only warns of',
    { 'check.sh': 'cat cases/b.csv; test "$(cat fixed)" = "$(cat cases/*)"', fixed: 'no' },
    { fixed: 'b', 'cases/b.csv': 'b\n' },
  ],
  [
    'that the change stops tracking',
    { 'check.sh': 'cat cases/*', 'cases/b.csv': 'b\n', '.gitignore': '' },
    { '.gitignore': '*.csv\n' },
  ],
])('a file %s is named, with only an exit code to go by', async ([, before, change]) => {
  const repo = createRepo({ '.gitignore': '*.csv\n', ...before });
  const review = await startFrom(repo, { test: 'sh check.sh' });
  repo.git('rm', '--cached', '--ignore-unmatch', 'cases/b.csv');
  expect(messages(await review(change))).toEqual([
    expect.stringContaining('`sh check.sh` fails without cases/b.csv'),
  ]);
});
