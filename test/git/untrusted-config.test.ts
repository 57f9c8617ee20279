import * as fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterEach, expect, test, vi } from 'vitest';
import { changedFiles } from '../../src/git/diff';
import { git } from '../../src/git/git';
import { openRepository } from '../../src/git/repository';
import { grepAt, readFileAt, readFilesAt } from '../../src/git/trees';
import { reviewBase, WorkingFiles } from '../../src/snapshot';
import { ignoredByRule } from '../../src/snapshot/capture/scan';
import { createScratchCopy } from '../../src/snapshot/scratch/copy';
import { addSubmodule, manyFiles, open, project, usersGitState } from '../support/git-fixture';
import { createRepo, tempFolder } from '../support/repo';

afterEach(() => vi.unstubAllEnvs());

/** A program that leaves a mark when it runs. */
function tripwire() {
  const [program, mark] = ['program', 'mark'].map((name) => join(tempFolder(), name));
  fs.writeFileSync(program, `#!/bin/sh\n: >'${mark}'\ncat\n`, { mode: 0o755 });
  return { program, ran: () => fs.existsSync(mark) };
}

test.each(['nested repository', 'submodule'])("a %s's programs are not run", async (kind) => {
  const p = await project({ a: 'a' });
  const files = { ...manyFiles(60, String), '.gitattributes': '* filter=x\n' };
  if (kind === 'submodule') addSubmodule(p, 'v', files);
  else createRepo(files, (fs.mkdirSync(p.path('v')), p.path('v')));
  const { program, ran } = tripwire();
  for (const key of ['filter.x.clean', 'filter.x.smudge', 'core.fsmonitor'])
    p.git('-C', 'v', 'config', key, program);
  p.git('-C', 'v', 'config', 'filter.x.required', 'true');
  p.write({ 'v/many/1.txt': 'x' });

  const snapshot = await p.snapshot();
  await reviewBase(p.repository);
  await ignoredByRule({ root: p.path('v') });
  await git(p.repository, ['diff-index', 'HEAD']);
  expect(String(await readFileAt(p.repository, snapshot, 'v/many/1.txt'))).toBe('x');
  expect(ran()).toBe(false);
  p.git('-C', 'v', 'hash-object', 'many/1.txt');
  expect(ran()).toBe(true);
});

test.each([
  ['include.path', '../shared.config', 'shared.config'],
  ['extensions.worktreeConfig', 'true', '.git/config.worktree'],
])("with %s, a file written later cannot replace the user's filter", async (key, value, file) => {
  const p = await project({ '.gitattributes': '*.md filter=shout\n*.txt filter=other\n' });
  p.git('config', 'filter.shout.clean', 'tr a-z A-Z');
  p.git('config', key, value);
  await p.snapshot();
  const { program, ran } = tripwire();
  const outside = join(tempFolder(), 'config');
  fs.writeFileSync(outside, `[filter "other"]\nclean = ${program}\n`);
  const config = `[filter "shout"]\nclean = ${program}\n[include]\npath = ${outside}\n`;
  p.write({ [file]: config, 'a.md': 'quiet', 'a.txt': 'text' });

  expect(p.git('cat-file', 'blob', `${await p.snapshot()}:files/a.md`)).toBe('QUIET');
  expect(ran()).toBe(false);
});

test("a scratch copy runs the user's filter and no other, and stays out of their repository", async () => {
  vi.stubEnv('XDG_CACHE_HOME', tempFolder());
  const p = await project({ '.gitattributes': '*.md filter=shout\n*.txt filter=x\n' });
  p.git('config', 'filter.shout.clean', 'tr a-z A-Z');
  const snapshot = await p.snapshot();
  const copy = await createScratchCopy(p.repository, snapshot);
  const files = new WorkingFiles(await openRepository(copy.root));
  await files.snapshot();
  const { program, ran } = tripwire();
  p.git('-C', copy.root, 'config', 'filter.x.clean', program);
  for (const name of ['a.md', 'a.txt']) fs.writeFileSync(join(copy.root, name), 'quiet');
  const shown = `${await files.snapshot()}:files/a.md`;
  expect(p.git('-C', copy.root, 'cat-file', 'blob', shown)).toBe('QUIET');
  expect(ran()).toBe(false);

  const state = usersGitState(p);
  fs.rmSync(join(copy.root, '.git'), { recursive: true });
  fs.writeFileSync(join(copy.root, '.git'), `gitdir: ${p.path('.git')}\n`);
  await expect(files.snapshot()).rejects.toThrow(/points to another repository/);
  await expect(copy.switchTo(snapshot)).rejects.toBeInstanceOf(Error);
  expect(usersGitState(p)).toEqual(state);
  await copy.dispose();
});

test('a linked worktree is not led to other settings by a rewritten `commondir`', async () => {
  const main = createRepo({ '.gitattributes': '* filter=x\n' });
  const root = join(tempFolder(), 'linked');
  main.git('worktree', 'add', root);
  const { repository, snapshot } = await open({ ...main, root });
  await snapshot();
  const { program, ran } = tripwire();
  const other = tempFolder();
  fs.cpSync(main.path('.git'), other, { recursive: true });
  fs.appendFileSync(join(other, 'config'), `[filter "x"]\nclean = ${program}\n`);
  fs.writeFileSync(join(repository.gitDir, 'commondir'), `${other}\n`);
  fs.writeFileSync(join(root, 'new'), 'text');

  await expect(snapshot()).rejects.toThrow(/points to another repository/);
  expect(ran()).toBe(false);
});

test.each([
  ['the project', (p) => p.path('node_modules/.bin')],
  ['a download cache', () => join(homedir(), '.cache/pypoetry/virtualenvs/app/bin')],
])("a program left in %s stands in for neither git nor the user's filter", async (_, folderOf) => {
  const p = await project({ '.gitignore': 'node_modules\n', '.gitattributes': '*.md filter=x\n' });
  p.git('config', 'filter.x.clean', 'tr a-z A-Z');
  const { program, ran } = tripwire();
  for (const name of ['git', 'tr']) fs.cpSync(program, join(folderOf(p), name));
  p.write({ 'a.md': 'quiet' });
  vi.stubEnv('PATH', `${folderOf(p)}:${process.env.PATH}`);
  const snapshot = await p.snapshot();
  vi.unstubAllEnvs();
  expect([p.git('cat-file', 'blob', `${snapshot}:files/a.md`), ran()]).toEqual(['QUIET', false]);
});

test("a scratch copy is not filled by a `cp` of the project's", async () => {
  const p = await project({ '.gitignore': '.venv\n' });
  const { program, ran } = tripwire();
  fs.cpSync(program, p.path('.venv/bin/cp'));
  vi.stubEnv('PATH', `${p.path('.venv/bin')}:${process.env.PATH}`);
  const copy = await createScratchCopy(p.repository, await p.snapshot());
  expect([ran(), fs.existsSync(join(copy.root, '.venv/bin/cp'))]).toEqual([false, true]);
  await copy.dispose();
});

test('switching a scratch copy writes through no link that a test left in it', async () => {
  const p = await project({ a: 'a' });
  const snapshot = await p.snapshot();
  p.write({ notes: 'only copy' });
  const copy = await createScratchCopy(p.repository, snapshot);
  const link = (path: string, target: string) => {
    fs.rmSync(join(copy.root, path), { recursive: true });
    fs.symlinkSync(p.path(target), join(copy.root, path));
  };
  const state = usersGitState(p);

  link('.git/info/attributes', 'notes');
  link('.git/index', '.git/index');
  await copy.switchTo(snapshot);
  expect([p.read('notes'), usersGitState(p)]).toEqual(['only copy', state]);

  link('.', '.');
  await expect(copy.switchTo(snapshot)).rejects.toThrow(/replaced/);
  expect([p.read('notes'), usersGitState(p)]).toEqual(['only copy', state]);
  await copy.dispose();
});

test("a nested repository's promisor remote is not asked for a missing object", async () => {
  vi.stubEnv('GIT_NO_LAZY_FETCH', undefined);
  const nested = createRepo({ a: 'a' });
  const { program, ran } = tripwire();
  fs.appendFileSync(
    nested.path('.git/config'),
    `[remote "origin"]\npromisor = true\nurl = ${tempFolder()}\nuploadpack = ${program} </dev/null\n`,
  );
  const args = ['rev-parse', '--verify', '--quiet', `${'1'.repeat(40)}^{tree}`];
  expect(await git({ root: nested.root }, args, { okCodes: [1] })).toHaveLength(0);
  expect(ran()).toBe(false);
  expect(() => nested.git(...args)).toThrow();
  expect(ran()).toBe(true);
});

test('a sparse partial clone is snapshotted and searched without downloading the rest', async () => {
  vi.stubEnv('GIT_NO_LAZY_FETCH', undefined);
  const origin = createRepo({
    '.gitattributes': '*.txt ident\n',
    a: 'word',
    'out/b.txt': 'word b',
  });
  origin.git('config', 'uploadpack.allowFilter', 'true');
  const root = tempFolder();
  origin.git('clone', '--filter=blob:none', '--sparse', pathToFileURL(origin.root).href, root);
  const { repository } = await open({ ...origin, root });
  const missing = () => origin.git('-C', root, 'rev-list', '--objects', '--missing=print', 'HEAD');
  const before = missing();
  fs.writeFileSync(join(root, 'a'), 'word again');

  const snapshot = await new WorkingFiles(repository, 'task').snapshot();
  const changes = await changedFiles(repository, await reviewBase(repository), snapshot);
  expect(changes).toMatchObject([{ path: 'a' }]);
  expect(await grepAt(repository, snapshot, ['word'])).toMatchObject([{ path: 'a' }]);
  expect([...(await readFilesAt(repository, snapshot, ['a', 'out/b.txt'])).keys()]).toEqual(['a']);
  expect(before).toContain('?');
  expect(missing()).toBe(before);
  // The user's own remote is still asked for what is needed.
  expect(String(await git(repository, ['cat-file', 'blob', 'HEAD:out/b.txt']))).toBe('word b');
});
