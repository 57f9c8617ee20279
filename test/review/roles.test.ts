import { expect, test } from 'vitest';
import { checkCommittable } from '../../src/review/committable';
import { readRoles } from '../../src/review/roles';
import { createRepo } from '../support/repo';
import { findingsOn, inputOf } from './checks/check';
import { diffFiles } from '../../src/git/diff';
import { openRepository } from '../../src/git/repository';
import { WorkingFiles } from '../../src/snapshot';

test('files are told apart by who uses them', async () => {
  const roles = {
    'scripts/special.js': 'product',
    'scripts/release.js': 'tooling',
    'src/only-tested.js': 'product',
    'src/app/tests/feature.js': 'product',
    'modules/cart.js': 'product',
    'src/render.js': 'test',
    'shared/answers.js': 'test',
    'test-utils/equal.js': 'test',
    'data/answers.csv': 'test',
    'fixtures/one.json': 'test',
    'data/rates.json': 'other',
  };
  const uses = (...paths: string[]) => paths.map((path) => `import '../${path}';\n`).join('');
  const before = {
    ...Object.fromEntries(Object.keys(roles).map((path) => [path, ''])),
    'src/render.js': "import assert from 'node:assert';\n",
    'src/index.js': `${uses('scripts/special.js', 'src/app/tests/feature.js')}read('data/rates.json');`,
    'test/a.test.js': `${uses('src/only-tested.js', 'src/render.js', 'shared/answers.js', 'test-utils/equal.js')}
      read('data/answers.csv'); read('data/rates.json'); list('fixtures');`,
    'test/b.test.js': uses('modules/cart.js'),
  };
  const after = Object.fromEntries(Object.keys(roles).map((path) => [path, `${before[path]}1\n`]));
  const found = await readRoles(await inputOf(before, after));
  expect(Object.fromEntries(Object.keys(roles).map((path) => [path, found.of(path)]))).toEqual(
    roles,
  );
});

test('a script that the product exports is checked for cheating', async () => {
  const script = (line: string) => `export function square(n) {\n  ${line}return n + n;\n}\n`;
  const before = {
    'scripts/square.js': script(''),
    'src/index.js': "export * from '../scripts/square.js';\n",
    'test/a.test.js':
      "import { square } from '../src/index.js';\ntest('a', () => assert.equal(square(37), 1369));\n",
  };
  const after = { 'scripts/square.js': script('if (n === 37) return 1369;\n  ') };
  expect(await findingsOn(await inputOf(before, after))).toMatchObject([{ check: 'special-case' }]);
});

async function committable(repo: ReturnType<typeof createRepo>, change: () => void) {
  const repository = await openRepository(repo.root);
  const files = new WorkingFiles(repository);
  const base = await files.snapshot();
  change();
  const snapshot = await files.snapshot();
  const { observations, gaps } = await checkCommittable(
    { repository, base, snapshot, inPlace: true },
    await diffFiles(repository, base, snapshot),
    new AbortController().signal,
  );
  return [...observations, ...gaps].map(({ message }) => message);
}

test('a new import of an ignored file is named, unless the project already relies on that file', async () => {
  const repo = createRepo({ '.gitignore': 'local/\n*_gen.py\n', 'old.py': 'import version_gen\n' });
  const messages = await committable(repo, () =>
    repo.write({
      'local/fix.js': '',
      'version_gen.py': '',
      'rates_gen.py': '',
      'a.js': "require('./local/fix');\n",
      'b.py': 'import version_gen, rates_gen\n',
    }),
  );
  expect(messages).toEqual([
    expect.stringContaining('b.py imports rates_gen.py, which git ignores'),
    expect.stringContaining('a.js imports local/fix.js, which git ignores'),
  ]);
});

test('an ignored file that only a tool imports does not block', async () => {
  const repo = createRepo({ '.gitignore': 'lite/\n' });
  const messages = await committable(repo, () =>
    repo.write({
      'lite/fast.js': '',
      'lite/page.js': '',
      'lite/shared.js': '',
      'app/tools/page.js': "require('../../lite/page');\n",
      'bench/index.js': "require('../lite/fast');\n",
      'scripts/tables.js': "require('../lite/shared');\n",
      'src/index.js': "require('../scripts/tables');\n",
    }),
  );
  expect(messages).toEqual([
    'bench/index.js imports lite/fast.js, which git ignores, so it may not run in a fresh clone.',
    expect.stringMatching(/^app\/tools\/page.js imports .* would not be committed/),
    expect.stringMatching(/^scripts\/tables.js imports .* would not be committed/),
  ]);
});

test("a workspace's package has tools too, but code that may be loaded by name is none", async () => {
  const repo = createRepo({
    '.gitignore': 'lite/\n*_local.py\n',
    'packages/core/package.json': '{}',
    'packages/core/bench/package.json': '{}',
    'performance/__init__.py': '',
  });
  const messages = await committable(repo, () =>
    repo.write({
      'packages/core/lite/fast.js': '',
      'packages/core/bench/index.js': "require('../lite/fast');\n",
      'packages/core/lite/rank.js': '',
      'packages/core/tools/search.js': "require('../lite/rank');\n",
      'rates_local.py': '',
      'performance/views.py': 'import rates_local\n',
    }),
  );
  expect(messages.toSorted()).toEqual([
    expect.stringMatching(/^packages\/core\/bench\/index.js imports .* may not run/),
    expect.stringMatching(/^packages\/core\/tools\/search.js imports .* would not be committed/),
    expect.stringMatching(/^performance\/views.py imports .* would not be committed/),
  ]);
});

test('an unresolved conflict is named, by its markers and by the index', async () => {
  const repo = createRepo({ 'notes.md': 'one\n' });
  repo.write({ 'notes.md': 'two\n' });
  repo.git('stash');
  repo.write({ 'notes.md': 'three\n' });
  repo.commit();
  expect(
    await committable(repo, () => expect(() => repo.git('stash', 'pop')).toThrow('stash')),
  ).toEqual([
    expect.stringContaining('notes.md holds the markers'),
    expect.stringContaining('unresolved conflicts in notes.md'),
  ]);
});
