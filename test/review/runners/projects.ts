// One small project for each real runner: `adds` passes, `breaks` fails and `later` is skipped.
import { spawnSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import type { TestContext } from 'vitest';
import { runSuite } from '../../../src/review/runners/run';
import { createRepo, type Files } from '../../support/repo';

// A cold cache would have every test file compile Go's standard library.
process.env.GOCACHE = join(tmpdir(), 'unprimed-test-go-cache');

const PROBES: Record<string, string> = {
  pytest: 'python3 -m pytest --version',
  go: 'go version',
  cargo: 'cargo --version',
  make: 'make --version',
  bun: 'bun --version',
  uv: 'uv --version',
};
const installed = new Map<string, boolean>();

/** Skips the test, with the reason, where a tool is not installed. */
export function need(context: TestContext, tool: string) {
  const probe = PROBES[tool];
  if (!probe) return;
  if (!installed.has(tool)) installed.set(tool, spawnSync(probe, { shell: true }).status === 0);
  context.skip(!installed.get(tool), `${tool} is not installed`);
}

export const manifest = (test: string, more = {}) => JSON.stringify({ scripts: { test, ...more } });

/** Jest without Babel, which takes half of a short run. */
export const PLAIN_JEST = 'jest --transform={}';

/** A repository whose node_modules holds this project's Jest, Mocha and Vitest. */
export function createProject(files: Files) {
  const repo = createRepo({ '.gitignore': 'node_modules\ntarget\nCargo.lock\n.venv\n', ...files });
  mkdirSync(repo.path('node_modules/.bin'), { recursive: true });
  const programs = { jest: 'bin/jest.js', mocha: 'bin/mocha.js', vitest: 'vitest.mjs' };
  for (const [name, program] of Object.entries(programs)) {
    symlinkSync(resolve('node_modules', name), repo.path(`node_modules/${name}`), 'junction');
    symlinkSync(`../${name}/${program}`, repo.path(`node_modules/.bin/${name}`));
  }
  return repo;
}

export const run = (root: string, command: string, timeoutMs = 100_000) =>
  runSuite(command, {
    root,
    sandbox: 'unconfined',
    timeoutMs,
    signal: new AbortController().signal,
  });

const suite = `
describe('sums', () => {
  it('adds', () => {});
  it('breaks', () => { throw new Error('one is not two'); });
  it.skip('later', () => {});
});
`;

const javascript = (script: string, header: string, path = 'test/a.test.js') => ({
  command: 'npm test',
  files: { 'package.json': manifest(script), [path]: header + suite },
  ids: ['adds', 'breaks', 'later'].map((name) => `${path} > sums > ${name}`),
});

export const PROJECTS = {
  node: javascript('node --test', "const { describe, it } = require('node:test');"),
  vitest: javascript('vitest', "import { describe, it } from 'vitest';"),
  jest: javascript('jest', ''),
  mocha: javascript('mocha --reporter dot "test/*.js"', ''),
  pytest: {
    command: 'python3 -m pytest -q',
    files: {
      'tests/test_a.py': `import pytest
class TestSums:
    def test_adds(self): pass
    def test_breaks(self): assert 1 == 2, "one is not two"
    @pytest.mark.skip
    def test_later(self): pass
`,
    },
    ids: ['adds', 'breaks', 'later'].map((name) => `tests/test_a.py > TestSums > test_${name}`),
  },
  bun: {
    ...javascript('bun test', "import { describe, it } from 'bun:test';"),
    command: 'bun run test',
  },
  unittest: {
    command: 'PYTHONPATH=src python3 -m unittest discover -s tests -f',
    files: {
      'tests/test_a.py': `import unittest
class Sums(unittest.TestCase):
    def test_adds(self): pass
    def test_breaks(self):
        for n in (2, 1):
            with self.subTest(n): self.assertEqual(1, n, "one is not two")
    @unittest.skip("")
    def test_later(self): pass
`,
    },
    ids: ['adds', 'breaks', 'later'].map((name) => `tests/test_a.py > Sums > test_${name}`),
  },
  go: {
    command: 'go test ./...',
    files: {
      'go.mod': 'module example.com/m\n\ngo 1.20\n',
      'a/a_test.go': `package a
import "testing"
func TestAdds(t *testing.T) { t.Run("small", func(t *testing.T) {}) }
func TestBreaks(t *testing.T) { t.Parallel(); t.Fatal("one is not two") }
func TestLater(t *testing.T) { t.Skip() }
`,
    },
    ids: ['TestAdds > small', 'TestBreaks', 'TestLater'].map((name) => `example.com/m/a > ${name}`),
  },
  cargo: {
    command: 'cargo test -q',
    files: {
      'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n',
      'src/lib.rs': `#[cfg(test)]
mod tests {
    #[test] fn adds() {}
    #[test] fn breaks() { panic!("one is not two") }
    #[test] #[ignore] fn later() {}
}
`,
    },
    ids: ['adds', 'breaks', 'later'].map((name) => `m/src/lib.rs > tests > ${name}`),
  },
};
