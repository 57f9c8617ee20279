import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder, type Files } from '../../support/repo';
import { createProject, need, PROJECTS } from '../runners/projects';
import { startFrom, summary } from './gather';

const code = (size: number) => `package m\nfunc Size() int { return ${size} }\n`;
const NEW_TEST = 'func TestNew(t *testing.T) { if Size() != 2 { t.Fail() } }\n';

/** Starts from a Go module whose command runs `then` each time that it has compiled `file`. */
function start(files: Files, packages: string, file: string, then: string) {
  const tool = join(tempFolder(), 'tool.sh');
  const script = `#!/bin/sh\n"$@" || exit\ncase "$*" in *compile*${file}*) ${then};; esac\n`;
  writeFileSync(tool, script, { mode: 0o755 });
  const project = { 'go.mod': PROJECTS.go.files['go.mod'], 'm.go': code(1), ...files };
  return startFrom(createProject(project), { test: `go test -toolexec=${tool} ${packages}` });
}

test('Go compiles the mixes of old and new files during the first run, and starts none', async (context) => {
  need(context, 'go');
  const log = join(tempFolder(), 'log');
  // The first run cannot end until two more versions have been compiled beside it.
  const wait = `until [ $(grep -c compiled ${log}) -ge 3 ]; do sleep 0.1; done`;
  // Each run leaves an ignored file, which the later ones must find.
  const report = `[ -e ignored ] && echo again >> ${log} || echo first >> ${log}; touch ignored`;
  const tests = `package m
import ("os/exec"; "testing")
func init() { exec.Command("sh", "-c", "${wait}; ${report}").Run() }
func TestOld(t *testing.T) { if Size() < 1 { t.Fail() } }
`;
  const files = { '.gitignore': 'ignored\nnode_modules\n', 'm_test.go': tests };
  const review = await start(files, './...', 'm_test.go', `echo compiled >> ${log}`);

  const evidence = await review({
    'm.go': code(2),
    'm_test.go': tests.replace('func Test', `${NEW_TEST}func Test`),
  });

  expect(summary(evidence)).toEqual([]);
  expect(evidence.runs.map(({ kind, outcome }) => `${kind} ${outcome}`)).toEqual([
    'change passed',
    'base passed',
    'base-tests passed',
    'new-tests failed',
  ]);
  // Only the base is left to compile.
  expect(readFileSync(log, 'utf8').trim().replaceAll('\n', ' ')).toBe(
    'compiled compiled compiled first compiled again again again',
  );
});

test('a build that never ends holds up neither the review nor a stop', async (context) => {
  need(context, 'go');
  const header = 'package m\nimport "testing"\n';
  const files = { 'm_test.go': `${header}func TestOld(t *testing.T) { Size() }\n` };
  const review = await start(files, '.', 'slow_test.go', 'sleep 3600');
  const change = {
    'm.go': code(2),
    'other/slow_test.go': `${header}func TestX(t *testing.T) {}\n`,
  };

  const evidence = await review(change);
  expect([evidence.counts.passed, ...summary(evidence)]).toEqual([1]);

  const stop = new AbortController();
  const stopped = review({}, { signal: stop.signal, onOutput: () => stop.abort() });
  await expect(stopped).rejects.toMatchObject({ name: 'AbortError' });
});
