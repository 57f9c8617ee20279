import * as fs from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { diffFiles } from '../../src/git/diff';
import * as revert from '../../src/snapshot/undo/revert';
import { createScratchCopy } from '../../src/snapshot/scratch/copy';
import { holdSnapshots, reviewBase } from '../../src/snapshot';
import { foldersAbove } from '../../src/support/git-paths';
import { tempFolder } from '../support/repo';
import {
  addSubmodule,
  filesOnDisk,
  numberedLines,
  project,
  usersGitState,
} from '../support/git-fixture';

const TEXT = numberedLines(30);
const NOTHING = { restored: [], conflicts: [] };

async function revertChanges(repository, changes) {
  const { restored, conflicts } = await revert.revertChanges(repository, changes);
  return { restored, conflicts: conflicts.map(({ path }) => path) };
}

test("keeps the user's edits between and after the steps", async () => {
  const p = await project({ a: TEXT, b: 'b' });
  const edit = (from: string, to: string) =>
    p.write({ a: p.read('a').replace(`${from}\n`, `${to}\n`) });
  const first = await p.step(() => edit('line 2', 'agent'));
  edit('line 10', 'user between');
  p.write({ mine: 'mine' });
  const second = await p.step(() => edit('line 20', 'agent'));
  edit('line 28', 'user after');
  p.write({ b: 'user' });
  expect(await revertChanges(p.repository, [first, second])).toEqual({
    restored: ['a'],
    conflicts: [],
  });
  expect(p.read('a')).toBe(
    TEXT.replace('line 10', 'user between').replace('line 28', 'user after'),
  );
  expect([p.read('mine'), p.read('b')]).toEqual(['mine', 'user']);
  expect(await revertChanges(p.repository, [first, second])).toEqual(NOTHING);
});

test('leaves a file with a collision wholly untouched, and restores the rest', async () => {
  const p = await project({ a: TEXT, bin: '\0a', deleted: 'd', edited: 'e', ok: 'ok' });
  const first = await p.step({
    a: TEXT.replace('line 2\n', 'agent\n'),
    bin: '\0b',
    created: 'c',
    deleted: null,
    edited: 'E',
    ok: 'OK',
  });
  p.write({
    a: TEXT.replace('line 2\n', 'user\n'),
    bin: '\0c',
    created: 'mine',
    deleted: 'mine',
    edited: null,
  });
  const second = await p.step({ a: `${p.read('a')}agent\n` });
  const files = filesOnDisk(p.root);
  expect(await revertChanges(p.repository, [first, second])).toEqual({
    restored: ['ok'],
    conflicts: ['a', 'bin', 'created', 'deleted', 'edited'],
  });
  expect(filesOnDisk(p.root)).toEqual({ ...files, ok: files.ok?.replace('OK', 'ok') });
});

test('a file that is already back is neither restored nor in conflict', async () => {
  const p = await project({ a: 'one' });
  const steps = [await p.step({ a: 'two', b: '' }), await p.step({ a: 'three' })];
  p.write({ a: 'one', b: null });
  expect(await revertChanges(p.repository, steps)).toEqual(NOTHING);
});

test('never deletes a file that was only un-ignored', async () => {
  const p = await project({ '.gitignore': '.env\nforced\n', 'app/.gitignore': 'local/\n' });
  p.write({ '.env': 'secret', forced: 'f', 'app/local/db': 'data' });
  const files = filesOnDisk(p.root);
  const step = await p.step(() => {
    p.git('add', '-f', 'forced');
    p.write({ '.gitignore': '', 'app/.gitignore': null, ':new': '' });
  });
  expect(await revertChanges(p.repository, [step])).toEqual({
    restored: ['.gitignore', ':new', 'app/.gitignore'],
    conflicts: ['.env', 'app/local/db', 'forced'],
  });
  expect(filesOnDisk(p.root)).toEqual(files);
});

test('nor one that was hidden by rules outside the snapshot, or moved out of hiding', async () => {
  const p = await project({ 'src/a': 'a' });
  p.write({ '.git/info/exclude': 'notes\n*.local\n', notes: 'mine', 'keys.local': 'keys' });
  p.write({ 'data/.gitignore': '*\n', 'data/db': 'rows' });
  // File clocks tick every few milliseconds.
  await setTimeout(50);
  const first = await p.step(() => {
    p.write({ '.git/info/exclude': '*.local\n', 'data/.gitignore': null, created: '' });
    fs.renameSync(p.path('keys.local'), p.path('keys'));
    fs.renameSync(p.path('src'), p.path('lib'));
    p.write({ 'lib/a': 'renamed, then edited' });
  });
  const second = await p.step({ 'data/db': 'more rows' });
  expect(await revertChanges(p.repository, [first, second])).toEqual({
    restored: ['created', 'lib/a', 'src/a'],
    conflicts: ['data/db', 'keys', 'notes'],
  });
  expect([p.read('notes'), p.read('keys'), p.exists('data/db')]).toEqual(['mine', 'keys', true]);
});

test('does not overwrite a file that only became ignored', async () => {
  const p = await project({});
  p.write({ notes: 'old' });
  const step = await p.step({ '.gitignore': 'notes\n' });
  p.write({ notes: 'newer' });
  expect(await revertChanges(p.repository, [step])).toEqual({
    restored: ['.gitignore'],
    conflicts: ['notes'],
  });
  expect(p.read('notes')).toBe('newer');
});

test('never writes or deletes through a symlink', async () => {
  const p = await project({ 'dir/deleted': 'd', file: 'f' });
  const step = await p.step({ 'dir/deleted': null, 'dir/created': 'c', file: 'F' });
  const outside = tempFolder();
  for (const path of ['dir', 'file']) {
    fs.cpSync(p.path(path), `${outside}/${path}`, { recursive: true });
    fs.rmSync(p.path(path), { recursive: true });
    fs.symlinkSync(`${outside}/${path}`, p.path(path));
  }
  const files = filesOnDisk(outside);
  expect(await revertChanges(p.repository, [step])).toEqual({
    restored: [],
    conflicts: ['dir/deleted', 'file'],
  });
  expect(filesOnDisk(outside)).toEqual(files);
});

test('keeps private permissions, and modes that git is told to overlook', async () => {
  const p = await project({ key: 'k', run: 'r' });
  p.git('config', 'core.fileMode', 'false');
  fs.chmodSync(p.path('key'), 0o600);
  fs.chmodSync(p.path('run'), 0o755);
  const files = filesOnDisk(p.root);
  await revertChanges(p.repository, [await p.step({ key: 'K', run: null })]);
  expect(filesOnDisk(p.root)).toEqual(files);
});

test('takes back edits within a submodule', async () => {
  const p = await project({});
  addSubmodule(p, 'lib', { a: 'a' });
  const files = filesOnDisk(p.root);
  await revertChanges(p.repository, [await p.step({ 'lib/a': 'A', 'lib/new/b': 'b' })]);
  expect(filesOnDisk(p.root)).toEqual(files);
});

/** A scratch copy has only the permissions that git records. */
const asGitHasThem = (files) =>
  new Map(Object.entries(files).map(([path, file]) => [path, file.replace(/^(100\d)\d\d/, '$1')]));

test("random edits, then undo, restore every byte and mode and leave the user's git alone", async () => {
  const edit = fc.record({
    path: fc.constantFrom('a', 'a/b', 'a/b/c.txt', 'd.txt', 'é [x].md', 'e/f g', 'e'),
    kind: fc.constantFrom('file', 'private', 'executable', 'symlink', 'delete'),
    bytes: fc.oneof(
      fc.uint8Array({ maxLength: 20 }).map((bytes) => Buffer.from(bytes)),
      fc
        .array(fc.constantFrom('x', 'Y', '\n', '\r\n', '\ufeff', '$Id$'))
        .map((parts) => Buffer.from(parts.join(''))),
    ),
  });
  const edits = fc.array(edit, { minLength: 1, maxLength: 5 });
  const setUp = fc.record({
    autocrlf: fc.constantFrom('false', 'true', 'input'),
    attributes: fc.constantFrom(
      '',
      '* text=auto\n',
      '*.txt text eol=crlf ident\n',
      '*.txt filter=shout\n',
    ),
    committed: edits,
    uncommitted: edits,
    steps: fc.array(edits, { minLength: 1, maxLength: 3 }),
  });

  const property = fc.asyncProperty(
    setUp,
    async ({ autocrlf, attributes, committed, uncommitted, steps }) => {
      const p = await project({ '.gitattributes': attributes, stashed: '' });
      const apply = (list: typeof committed) => {
        for (const { path, kind, bytes } of list) {
          for (const folder of foldersAbove(path)) {
            if (fs.lstatSync(p.path(folder), { throwIfNoEntry: false })?.isDirectory() === false)
              fs.unlinkSync(p.path(folder));
          }
          fs.rmSync(p.path(path), { recursive: true, force: true });
          if (kind === 'delete') continue;
          fs.mkdirSync(dirname(p.path(path)), { recursive: true });
          if (kind === 'symlink') fs.symlinkSync(`target-${bytes.length}`, p.path(path));
          else
            fs.writeFileSync(p.path(path), bytes, {
              mode: { file: 0o666, private: 0o600, executable: 0o777 }[kind],
            });
        }
      };
      p.write({ stashed: 'work' });
      p.git('stash');
      fs.appendFileSync(
        p.path('.git/config'),
        `[core]\nautocrlf = ${autocrlf}\nsplitIndex = true\n[filter "shout"]\nclean = LC_ALL=C tr a-z A-Z\n`,
      );
      apply(committed);
      p.commit();
      apply(uncommitted);
      p.write({ staged: 'staged' });
      p.git('add', 'staged');
      for (const hook of ['post-index-change', 'reference-transaction', 'post-checkout']) {
        fs.writeFileSync(
          p.path(`.git/hooks/${hook}`),
          `#!/bin/sh\ntouch '${p.path('.git/hook-ran')}'\n`,
          { mode: 0o755 },
        );
      }
      const [files, state] = [filesOnDisk(p.root), usersGitState(p)];

      const changes = [];
      for (const step of steps) changes.push(await p.step(() => apply(step)));
      const last = await p.snapshot();
      expect(await p.freshSnapshot()).toBe(last);
      await holdSnapshots(p.repository, 'task', [last]);
      await diffFiles(p.repository, await reviewBase(p.repository), last);
      const copy = await createScratchCopy(p.repository, last);
      expect(asGitHasThem(filesOnDisk(copy.root))).toEqual(asGitHasThem(filesOnDisk(p.root)));

      expect((await revertChanges(p.repository, changes)).conflicts).toEqual([]);
      expect(filesOnDisk(p.root)).toEqual(files);
      expect(await p.snapshot()).toBe(changes[0]?.before);
      await copy.switchTo(await p.snapshot());
      expect(asGitHasThem(filesOnDisk(copy.root))).toEqual(asGitHasThem(files));
      await copy.dispose();
      expect(usersGitState(p)).toEqual(state);
    },
  );
  await fc.assert(property, { seed: 20_260_101, numRuns: 20, endOnFailure: true });
});
