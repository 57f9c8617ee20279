import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** Contents by path. `null` deletes the file. */
export type Files = Record<string, string | Buffer | null>;

/** A folder that is removed when the test ends. */
export function tempFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'unprimed-test-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 }));
  return folder;
}

// Every commit would otherwise start a second git, to see whether the repository needs tidying.
const GIT_FLAGS = [
  'user.name=Test',
  'user.email=test@example.com',
  'maintenance.auto=false',
].flatMap((setting) => ['-c', setting]);

/** A real git repository. `files`, when given, are its first commit. */
export function createRepo(files?: Files, root = tempFolder()) {
  const repo = {
    root,
    path: (path: string) => join(root, path),
    read: (path: string) => fs.readFileSync(join(root, path), 'utf8'),
    exists: (path: string) => fs.existsSync(join(root, path)),
    git: (...args: string[]) =>
      execFileSync('git', [...GIT_FLAGS, ...args], { cwd: root, encoding: 'utf8', stdio: 'pipe' }),
    write(changes: Files) {
      for (const [path, content] of Object.entries(changes)) {
        const file = join(root, path);
        fs.mkdirSync(dirname(file), { recursive: true });
        if (content === null) fs.rmSync(file);
        else fs.writeFileSync(file, content);
      }
    },
    commit(message = 'A commit') {
      repo.git('add', '-A');
      repo.git('commit', '-q', '--allow-empty', '-m', message);
    },
  };
  // Git's template has these, and a dozen sample hooks that no test needs.
  repo.git('init', '-q', '-b', 'main', '--template=');
  for (const folder of ['hooks', 'info'])
    fs.mkdirSync(join(root, '.git', folder), { recursive: true });
  fs.appendFileSync(join(root, '.git/info/exclude'), '# Patterns for this clone only.\n');
  if (files) {
    repo.write(files);
    repo.commit('First commit');
  }
  return repo;
}

export type Repo = ReturnType<typeof createRepo>;
