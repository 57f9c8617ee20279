import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { changedFiles, diffFiles } from '../../src/git/diff';
import { openRepository } from '../../src/git/repository';
import { CLOCK_TICK_MS } from '../../src/snapshot/capture/stamps';
import {
  commitSnapshot,
  holdSnapshots,
  leftOutAt,
  reviewBase,
  WorkingFiles,
} from '../../src/snapshot';
import { listFilesAt, readFileAt } from '../../src/git/trees';
import { MANY_FILES } from '../../src/snapshot/capture/working-files';
import { withWorkingFiles } from '../../src/snapshot/capture/with-working-files';
import { createRepo, tempFolder } from '../support/repo';
import { addSubmodule, manyFiles, open, project, usersGitState } from '../support/git-fixture';

afterEach(() => vi.unstubAllEnvs());

type Project = Awaited<ReturnType<typeof project>>;
const list = async (p: Project, only?: string[]) =>
  listFilesAt(p.repository, await p.snapshot(only));
const read = async (p: Project, path: string) =>
  (await readFileAt(p.repository, await p.snapshot(), path))?.toString();
const sinceHead = async (p: Project) =>
  (await changedFiles(p.repository, await reviewBase(p.repository), await p.snapshot())).map(
    ({ status, path }) => `${status} ${path}`,
  );

async function gitsStartedBy(work: () => Promise<unknown>) {
  const trace = join(tempFolder(), 'trace');
  fs.writeFileSync(trace, '');
  vi.stubEnv('GIT_TRACE', trace);
  await work();
  vi.stubEnv('GIT_TRACE', undefined);
  return fs.readFileSync(trace, 'utf8').match(/(?<=built-in: git )\S+/g) ?? [];
}

describe('working files', () => {
  test('are the tracked and the unignored, without decision logs', async () => {
    const p = await project({ 'kept.log': 'tracked', gone: '', '.unprimed/decisions/old.md': '' });
    p.write({
      '.gitignore': '*.log\n',
      'other.log': '',
      gone: null,
      '.unprimed/decisions/new.md': '',
      '.unprimed/config.json': '{}',
    });
    expect(await list(p)).toEqual(['.gitignore', '.unprimed/config.json', 'kept.log']);
    expect(await listFilesAt(p.repository, await reviewBase(p.repository))).toEqual([
      'gone',
      'kept.log',
    ]);
  });

  test('give equal ids for equal files, however they came about', async () => {
    const p = await project(manyFiles(60, (at) => `${at}\n`));
    const clean = await p.snapshot();
    expect(clean).toBe(await commitSnapshot(p.repository, 'HEAD'));
    const { after } = await p.step({ 'many/1.txt': 'x\n', 'new/file': 'new' });
    expect(after).not.toBe(clean);
    expect(await p.freshSnapshot()).toBe(after);
    p.write({ 'many/1.txt': '1\n', 'new/file': null });
    expect(await p.snapshot()).toBe(clean);
  });

  test('work before the first commit, and create no index', async () => {
    const p = await project();
    expect(await p.snapshot()).toBe(await reviewBase(p.repository));
    expect(await list(p)).toEqual([]);
    p.write({ a: 'a' });
    expect(await sinceHead(p)).toEqual(['added a']);
    expect(p.exists('.git/index')).toBe(false);
  });

  test('keep awkward names', async () => {
    const names = ['-rf', ':(top)x', '[id].ts', 'a "b"\\c', 'line\nbreak', 'ta\tb', 'é日本😀'];
    const p = await project();
    p.write(Object.fromEntries(names.map((name) => [name, name])));
    expect(await list(p)).toEqual(names);
    for (const name of names) expect(await read(p, name)).toBe(name);
  });

  test('leave out and name a file whose name is not UTF-8, or one that git refuses', async ({
    skip,
  }) => {
    skip(process.platform !== 'linux', 'This file system takes no such name');
    const p = await project();
    fs.writeFileSync(Buffer.concat([Buffer.from(p.path('caf')), Buffer.from([0xe9])]), '');
    p.write({ 'git~1/x': '', fine: '' });
    expect(await list(p)).toEqual(['fine']);
    expect(await leftOutAt(p.repository, await p.snapshot())).toEqual(['caf\ufffd', 'git~1/x']);
  });

  test('cost one listing when nothing changed, yet see an edit that keeps size and time', async () => {
    const p = await project({ a: 'one' });
    fs.utimesSync(p.path('a'), 1000, 1000);
    await setTimeout(2100);
    const files = new WorkingFiles(p.repository, 'task');
    const before = await files.snapshot();
    p.write({ young: 'too young for its stats to be trusted' });
    await files.snapshot();
    expect(await gitsStartedBy(() => files.snapshot())).toEqual(['ls-files']);

    p.write({ a: 'two', young: null });
    fs.utimesSync(p.path('a'), 1000, 1000);
    expect(await files.snapshot()).not.toBe(before);
  });

  test('refresh only the named paths, and everything when there is no earlier snapshot', async () => {
    const p = await project({ '.gitignore': '*.log\n', a: '', b: '', file: '' });
    expect(await list(p, ['a'])).toHaveLength(4);
    p.write({ a: null, b: null, file: null, 'file/inner': '', 'dir/x': '', 'x.log': '', c: '' });
    expect(await list(p, ['a', 'dir', 'x.log', 'file/inner', 'absent'])).toEqual([
      '.gitignore',
      'b',
      'dir/x',
      'file/inner',
    ]);
    expect(await p.snapshot()).toBe(await p.freshSnapshot());
  });

  test('serialise concurrent calls', async () => {
    const p = await project({ a: 'a' });
    const ids = await Promise.all([p.snapshot(), p.snapshot(['a']), p.snapshot()]);
    expect(new Set(ids)).toEqual(new Set([await p.freshSnapshot()]));
  });

  test.each(['--assume-unchanged', '--skip-worktree'])('see edits behind %s', async (flag) => {
    const p = await project(manyFiles(60, String));
    p.git('update-index', flag, 'many/1.txt');
    p.write({ 'many/1.txt': 'x' });
    expect(await sinceHead(p)).toEqual(['modified many/1.txt']);
  });

  test('keep the files outside a sparse checkout', async () => {
    const p = await project({ 'in/a': 'a', 'out/b': 'b' });
    p.git('sparse-checkout', 'set', '--sparse-index', 'in');
    expect(await sinceHead(p)).toEqual([]);
    p.write({ 'elsewhere/c': 'c' });
    expect(await sinceHead(p)).toEqual(['added elsewhere/c']);
  });

  test('include a merge in progress', async () => {
    const p = await project({ a: 'base\n' });
    p.git('switch', '-c', 'side');
    p.write({ a: 'side\n' });
    p.commit();
    p.git('switch', 'main');
    p.write({ a: 'main\n' });
    p.commit();
    expect(() => p.git('merge', 'side')).toThrow();
    const state = usersGitState(p);
    expect(await read(p, 'a')).toContain('<<<<<<<');
    expect(usersGitState(p)).toEqual(state);
  });

  test('do not follow a symlink that replaced a folder', async () => {
    const p = await project({ 'dir/a': 'a', 'other/a': 'other' });
    fs.rmSync(p.path('dir'), { recursive: true });
    fs.symlinkSync('other', p.path('dir'));
    expect(await sinceHead(p)).toEqual(['added dir', 'deleted dir/a']);
  });

  test("use a linked worktree's own index", async () => {
    const repo = createRepo({ '.gitignore': '*.log\n' });
    const linked = join(tempFolder(), 'linked');
    repo.git('worktree', 'add', linked);
    fs.writeFileSync(join(linked, 'forced.log'), '');
    repo.git('-C', linked, 'add', '-f', 'forced.log');
    const repository = await openRepository(linked);
    const working = new WorkingFiles(repository);
    const snapshot = await working.snapshot();
    expect(await listFilesAt(repository, snapshot)).toEqual(['.gitignore', 'forced.log']);
  });

  test('work with SHA-256 objects', async () => {
    const root = tempFolder();
    vi.stubEnv('GIT_DEFAULT_HASH', 'sha256');
    const p = await open(createRepo(undefined, root));
    expect(await list(p)).toEqual([]);
    p.write({ a: 'a' });
    expect(await sinceHead(p)).toEqual(['added a']);
    expect(await p.snapshot()).toHaveLength(64);
  });

  test('leave out a huge untracked file without hashing it, and record the rest', async () => {
    const p = await project({ a: 'a' });
    p.write({ mine: 'untracked', 'data/big.bin': 'small so far' });
    const { before, after } = await p.step(() => {
      p.write({ mine: null });
      fs.truncateSync(p.path('data/big.bin'), 101 * 1024 * 1024);
    });
    expect(await leftOutAt(p.repository, after)).toEqual(['data/big.bin']);
    expect(await changedFiles(p.repository, before, after)).toMatchObject([
      { path: 'mine', status: 'deleted' },
    ]);
    expect(Number(/(\d+) kilobytes/.exec(p.git('count-objects'))[1])).toBeLessThan(100);
    expect(await p.snapshot(['a'])).toBe(after);
    expect(await p.freshSnapshot()).toBe(after);
    p.write({ 'data/big.bin': null });
    expect(await p.snapshot()).toBe(await commitSnapshot(p.repository, 'HEAD'));
  });

  test('can be nothing but a file that is left out', async () => {
    const p = await project();
    p.write({ big: '' });
    fs.truncateSync(p.path('big'), 101 * 1024 * 1024);
    expect(await list(p)).toEqual([]);
    p.write({ big: null });
    expect(await p.snapshot()).toBe(await reviewBase(p.repository));
  });
});

// With many files, the index is asked which are unchanged. With few, all are hashed.
describe.each([1, 60])('conversions among %i files', (count) => {
  test.each([
    ['autocrlf', '', 'core.autocrlf', 'true'],
    ['text=auto', '* text=auto eol=crlf\n', 'core.safecrlf', 'false'],
  ])('under %s, bytes stay raw and diffs stay small', async (_, attributes, name, value) => {
    const p = await project();
    p.git('config', name, value);
    p.write({
      ...manyFiles(count, () => 'one\r\ntwo\r\n'),
      '.gitattributes': attributes.replace('\n', '\r\n'),
    });
    p.commit();
    p.git('config', 'core.safecrlf', 'true');
    expect(await read(p, 'many/0.txt')).toBe('one\r\ntwo\r\n');
    expect(await p.snapshot()).toBe(await commitSnapshot(p.repository, 'HEAD'));
    const { before, after } = await p.step({ 'many/0.txt': 'one\r\n2\n' });
    expect(await read(p, 'many/0.txt')).toBe('one\r\n2\n');
    const [file] = await diffFiles(p.repository, before, after);
    expect(file?.hunks[0]?.lines).toEqual([' one', '-two', '+2']);
  });

  test('a filter that keeps the size is seen through', async () => {
    const p = await project();
    p.git('config', 'filter.shout.clean', 'tr a-z A-Z');
    p.git('config', 'filter.shout.smudge', 'tr A-Z a-z');
    p.write({
      ...manyFiles(count, String),
      '.gitattributes': '*.md filter=shout\n',
      'a.md': 'quiet\n',
    });
    p.commit();
    expect(await read(p, 'a.md')).toBe('quiet\n');
    expect(await p.snapshot()).toBe(await commitSnapshot(p.repository, 'HEAD'));
    p.git('config', 'filter.shout.smudge', 'false');
    p.git('config', 'filter.shout.required', 'true');
    expect(await sinceHead(p)).toEqual([]);
  });

  test('a file committed with CRLF before text=auto is not shown as rewritten', async () => {
    const p = await project(manyFiles(count, () => 'one\r\ntwo\r\n'));
    p.write({ '.gitattributes': '* text=auto\n' });
    const { before, after } = await p.step({ 'many/0.txt': 'one\r\n2\r\n' });
    expect(await changedFiles(p.repository, before, after)).toMatchObject([
      { added: 1, removed: 1 },
    ]);
  });
});

describe('repositories within', () => {
  test("a submodule's files are compared one by one", async () => {
    const p = await project({ a: 'a' });
    addSubmodule(p, 'lib', {
      ...manyFiles(60, String),
      'code.js': 'old\n',
      '.gitignore': '*.log\n',
    });
    const head = await commitSnapshot(p.repository, 'HEAD');
    expect((await readFileAt(p.repository, head, 'lib/code.js'))?.toString()).toBe('old\n');
    expect(await p.snapshot()).toBe(head);
    p.write({ 'lib/code.js': 'new\n', 'lib/new.js': '', 'lib/x.log': '' });
    expect(await list(p, ['lib/new.js'])).toContain('lib/new.js');
    expect(await sinceHead(p)).toEqual(['modified lib/code.js', 'added lib/new.js']);
  });

  test('a first snapshot stores the contents of a submodule', async () => {
    const p = await project({ a: 'a' });
    addSubmodule(
      p,
      'lib',
      manyFiles(60, (at) => `inner ${at}`),
    );
    expect(await read(p, 'lib/many/7.txt')).toBe('inner 7');
  });

  test('files put in a submodule that is not checked out are seen', async () => {
    const p = await project({ a: 'a' });
    addSubmodule(p, 'lib', { 'code.js': '' });
    p.git('submodule', 'deinit', '--all');
    expect(await sinceHead(p)).toEqual([]);
    p.write({ 'lib/deep/stray.js': 'stray' });
    expect(await list(p, ['lib/deep/stray.js'])).toContain('lib/deep/stray.js');
    expect(await sinceHead(p)).toContain('added lib/deep/stray.js');
  });

  test('a damaged submodule is an error, not a gap', async () => {
    const p = await project({ a: 'a' });
    addSubmodule(p, 'lib', { 'code.js': '' });
    p.write({ 'lib/.git': null, 'lib/.git/junk': '' });
    await expect(p.snapshot()).rejects.toThrow(/not a git repository/);
  });

  test('a nested repository without commits is ordinary files', async () => {
    const p = await project({ a: 'a' });
    p.write({ 'nested/b': 'b' });
    createRepo(undefined, p.path('nested'));
    expect(await sinceHead(p)).toEqual(['added nested/b']);
  });
});

describe('the base of a review', () => {
  test('is where HEAD parted from the revision', async () => {
    const p = await project({ a: 'a' });
    const fork = await p.snapshot();
    p.git('branch', 'topic');
    p.write({ later: '' });
    p.commit();
    p.git('switch', 'topic');
    p.write({ mine: '' });
    p.commit();
    vi.stubEnv('GIT_DIR', createRepo({}).path('.git'));
    vi.stubEnv('EDITOR', 'vi');
    expect(await reviewBase(p.repository, 'main')).toBe(fork);
  });

  test('cannot be a flag, a range, a file, or a revision that is unknown or unrelated', async () => {
    const p = await project({ a: 'a' });
    p.git('branch', 'unrelated', p.git('commit-tree', '-m', 'Apart', 'HEAD^{tree}').trim());
    for (const rev of ['nonsense', '--all', '-h', '', 'HEAD:a', '^HEAD', 'HEAD..HEAD', 'unrelated'])
      await expect(reviewBase(p.repository, rev), rev).rejects.toMatchObject({
        code: 'bad-revision',
      });
  });
});

test('held snapshots survive gc under one commit, even when held at once', async () => {
  const p = await project({ a: 'a' });
  p.git('config', 'commit.gpgsign', 'true');
  const snapshots: string[] = [];
  for (let at = 0; at < 5; at++) snapshots.push((await p.step({ a: `version ${at}` })).after);
  // Each copy of the repository knows as little of the others as another process would.
  const writers = [p.repository, { ...p.repository }];
  await Promise.all(snapshots.map((each, at) => holdSnapshots(writers[at % 2], 'task', [each])));
  const held = p.git('rev-parse', 'refs/unprimed/task');
  await holdSnapshots({ ...p.repository }, 'task', snapshots);
  expect(p.git('rev-parse', 'refs/unprimed/task')).toBe(held);
  p.git('gc', '--prune=now', '--quiet');
  p.git('fsck', '--strict');
  for (const [at, snapshot] of snapshots.entries()) {
    expect((await readFileAt(p.repository, snapshot, 'a'))?.toString()).toBe(`version ${at}`);
  }
  expect(p.git('rev-list', '--all', '--count').trim()).toBe('2');
});

test('a later snapshot follows every change to the ignore rules', async () => {
  const home = tempFolder();
  vi.stubEnv('XDG_CONFIG_HOME', home);
  const p = await project({ 'a/b': 'b', d: 'd', '.gitignore': '*.log\nout/\n' });
  const outside = (path, text) => () => {
    fs.mkdirSync(join(home, 'git'), { recursive: true });
    fs.writeFileSync(join(home, path), text);
  };
  p.write({ 'logs/deep/only.log': '', 'out/built': '', 'own/.gitignore': '*\n', 'own/in/x': '' });
  p.write({ one: '', two: '', three: '', four: '' });
  fs.mkdirSync(p.path('empty/too'), { recursive: true });
  await p.snapshot();

  for (const change of [
    { 'empty/too/new': 'in a folder that git never named' },
    { 'logs/deep/notes': 'beside ignored files' },
    { 'own/.gitignore': '' },
    { '.git/info/exclude': 'one\n' },
    outside('git/ignore', 'two\n'),
    () => (
      outside('other', 'three\n')(),
      p.git('config', 'core.excludesFile', join(home, 'other'))
    ),
    outside('other', 'four\n'),
    () => {
      outside('included', `[core]\nexcludesFile = ${join(home, 'git/ignore')}\n`)();
      p.git('config', '--unset', 'core.excludesFile');
      p.git('config', 'include.path', join(home, 'included'));
    },
    outside('included', `[core]\nexcludesFile = ${join(home, 'other')}\n`),
    { 'new.log': 'ignored', beside: 'not ignored' },
    () => p.git('add', '-f', 'out/built'),
    () => p.git('rm', '--cached', 'out/built'),
    { '.gitignore': '' },
    { 'out/more': 'in a folder that was ignored' },
    { d: null, 'd/inside': 'a folder now' },
    () => fs.renameSync(p.path('a'), p.path('z')),
  ]) {
    const before = await p.snapshot();
    await Promise.resolve(typeof change === 'function' ? change() : p.write(change));
    const fresh = await p.freshSnapshot();
    expect(fresh).not.toBe(before);
    expect(await p.snapshot()).toBe(fresh);
  }
});

test('a first snapshot of many folders stores the trees that git lacks', async () => {
  const p = await project(
    Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`d${n}/f`, `${n}`])),
  );
  p.git('gc', '--quiet');
  p.write({ 'd7/f': 'edited' });
  await holdSnapshots(p.repository, 'task', [await p.snapshot()]);
  p.git('fsck', '--strict');
  // Its blob, its folder, all files, the snapshot, and the hold's two trees and commit.
  expect(p.git('count-objects')).toMatch(/^7 objects/);
});

test.each([60, MANY_FILES + 10])(
  'among %i files, trusting stats gives the same snapshots as looking at every file',
  async (count) => {
    const p = await project({
      ...manyFiles(count, String),
      'a.txt': 'sorts before the folder a',
      'one/x': '1',
      'two/x': '2',
      'deep/er/é': 'é',
      assumed: 'a',
      'a/b': 'b',
      'a/c': 'c',
      d: 'd',
      e: 'e',
      'lib/x': 'x',
      '.gitignore': '*.log\n',
    });
    const move = (from, to) => () => fs.renameSync(p.path(from), p.path(to));
    p.git('config', 'core.trustctime', 'false');
    p.write({ 'draft.txt': 'mine', 'old.log': 'ignored', e: null });
    p.git('update-index', '--assume-unchanged', 'assumed');
    await setTimeout(CLOCK_TICK_MS + 100);
    await p.snapshot();
    const swap = () =>
      [move('one', 'aside'), move('two', 'one'), move('aside', 'two')].map((go) => go());
    swap();
    await p.snapshot();
    const started = await gitsStartedBy(() => p.snapshot());
    expect(started.includes('diff-files')).toBe(count > MANY_FILES);
    const keepingTimes = (path, text) => () => {
      const { atime, mtime } = fs.statSync(p.path(path));
      p.write({ [path]: text });
      fs.utimesSync(p.path(path), atime, mtime);
    };

    for (const change of [
      swap,
      keepingTimes('many/7.txt', '8'),
      { assumed: 'b', 'deep/er/é': null, '.gitattributes': '*.crlf text\n', 'a/new.crlf': 'a\r\n' },
      { 'many/7.txt': '7', 'draft.txt': null, 'new/file': 'new', 'a/b': null },
      () => fs.chmodSync(p.path('d'), 0o755),
      async () => (p.write({ seen: 'once' }), await p.snapshot(['seen']), p.write({ seen: null })),
      { '.gitignore': 'new/\n', 'a/b': 'back' },
      () => (fs.renameSync(p.path('a'), p.path('z')), fs.symlinkSync('z', p.path('a'))),
      { e: 'back' },
      // The files of a folder that comes back have the very stats that the index holds.
      move('lib', 'aside'),
      move('aside', 'lib'),
      async () => (move('lib', 'aside')(), await p.snapshot(['lib']), move('aside', 'lib')()),
      { d: null, 'd/inside': 'a folder now' },
      () => (fs.rmSync(p.path('d'), { recursive: true }), p.write({ d: 'a file again' })),
      () => (p.write({ 'many/9.txt': 'staged' }), p.git('add', '-f', 'new/file', 'many/9.txt')),
    ]) {
      await Promise.resolve(typeof change === 'function' ? change() : p.write(change));
      expect(await p.snapshot()).toBe(await p.freshSnapshot());
    }
  },
);

test("a task's snapshot is held when it is returned", async () => {
  const p = await project({ a: 'a' });
  const files = new WorkingFiles(p.repository, 'task');
  p.write({ saved: 'by the user' });
  const before = await files.snapshot();
  p.git('gc', '--prune=now', '--quiet');
  p.write({ saved: null });
  await files.snapshot();
  p.git('gc', '--prune=now', '--quiet');
  p.git('fsck', '--strict');
  expect(String(await readFileAt(p.repository, before, 'saved'))).toBe('by the user');
});

test('a snapshot that has lost a file is neither held nor read as lacking it', async () => {
  const p = await project({ a: 'a' });
  p.write({ saved: 'by the user' });
  const snapshot = await p.snapshot();
  const id = p.git('hash-object', 'saved').trim();
  fs.rmSync(p.path(`.git/objects/${id.slice(0, 2)}/${id.slice(2)}`));
  await expect(holdSnapshots(p.repository, 'task', [snapshot])).rejects.toThrow(/missing/);
  await expect(readFileAt(p.repository, snapshot, 'saved')).rejects.toThrow(/missing/);
  expect(p.git('for-each-ref', 'refs/unprimed')).toBe('');
  expect(await read(p, 'saved')).toBe('by the user');
});

test("the user's loose objects are never rewritten", async () => {
  const p = await project({ 'dir/a': 'a' });
  const loose = fs
    .readdirSync(p.path('.git/objects'), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.length > 40);
  const inodes = () => loose.map((name) => fs.statSync(p.path(`.git/objects/${name}`)).ino);
  const before = inodes();
  await holdSnapshots(p.repository, 'task', [await p.snapshot(), await reviewBase(p.repository)]);
  expect(before).toHaveLength(4);
  expect(inodes()).toEqual(before);
});

test('working files that are used again owe nothing to edits made or objects pruned in between', async () => {
  const p = await project({ a: 'a' });
  const take = (only?: string[]) => withWorkingFiles(p.repository, (files) => files.snapshot(only));
  await take();
  p.write({ b: 'unsaved elsewhere' });
  expect(await listFilesAt(p.repository, await take(['a']))).toEqual(['a', 'b']);
  p.git('gc', '--prune=now', '--quiet');
  expect(String(await readFileAt(p.repository, await take(), 'b'))).toBe('unsaved elsewhere');
});
