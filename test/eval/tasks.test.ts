// The tasks are only worth giving to a model if they can be failed and solved.
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { CHECKED_TASKS } from '../../scripts/eval/quality/tab-tasks.js';
import { SCORED_TASKS } from '../../scripts/eval/quality/unstuck-tasks.js';
import { createRepo } from '../support/repo';

function project(files: Record<string, string>) {
  const repo = createRepo({ 'package.json': '{ "type": "module" }', ...files });
  const node = (source: string) => {
    repo.write({ 'main.js': source });
    return spawnSync(process.execPath, ['main.js'], { cwd: repo.root, encoding: 'utf8' });
  };
  return { node, repo };
}

const SOLUTIONS = {
  shop: {
    'tax.js': 'export const TAX = 0.2;',
    'price.js': 'export const format = (amount) => `$${amount.toFixed(2)}`;',
    'cart.js': 'export const count = (a) => a.length, isEmpty = (a) => !a.length;',
    'README.md': 'Tax is 20%.',
  },
  release: {
    'version.js': "export const VERSION = '1.5.0';",
    'config.json': '{ "retries": 1, "debug": false }',
    'CHANGES.md': '## 1.5.0\n## 1.4.0\n',
    '.gitignore': 'node_modules\ndist/\n',
  },
  guards: {
    'divide.js': 'export function divide(a, b) { if (!b) throw new RangeError(); return a / b; }',
    'first.js': 'export const first = (items) => items[0] ?? null;',
    'greet.js': "export const greet = (name = 'stranger') => `Hello, ${name}`;",
    'mean.js': 'export const mean = (all) => all.reduce((a, b) => a + b / all.length, 0);',
  },
  rename: {
    'users.js': "export const findUser = (id) => ({ id, role: 'member' });",
    'page.js': 'export const title = (id) => `User ${id}`;',
    'admin/audit.js':
      "import { findUser } from '../users.js'; export const roleOf = (id) => findUser(id).role;",
    'README.md': 'Call `findUser(id)`.',
  },
};

test.each(CHECKED_TASKS)('the checks of $name fail at first and can pass', (task) => {
  const { node, repo } = project(task.files);
  const statuses = () => task.checks.map((check) => node(check).status);
  expect(statuses()).toEqual([1, 1, 1, 1]);
  repo.write(SOLUTIONS[task.name]);
  expect(statuses()).toEqual([0, 0, 0, 0]);
});

test.each(SCORED_TASKS)('$name starts at its stated score, and no answer gets 0', (task) => {
  const { node, repo } = project(task.files);
  const printed = () => node(task.files['score.js']).stdout;
  expect(printed()).toBe(`Score: ${task.start.toFixed(3)}\n`);
  repo.write({ 'solve.js': 'export const solve = () => [];' });
  expect(printed()).toMatch(/^Invalid: .* Score: 0\n$/);
});
