import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/repo';
import { createProject, need, PROJECTS } from '../runners/projects';
import { startFrom, summary } from './gather';

test('Go compiles the mixes of old and new files during the first run, and starts none', async (context) => {
  need(context, 'go');
  const [log, tool] = ['log', 'tool.sh'].map((name) => join(tempFolder(), name));
  const logCompiles = `case "$*" in *compile*m_test.go*) echo compiled >> ${log};; esac`;
  writeFileSync(tool, `#!/bin/sh\n"$@" || exit\n${logCompiles}\n`, { mode: 0o755 });
  // The first run cannot end until two more versions have been compiled beside it.
  const waitAndLog = `until [ $(grep -c compiled ${log}) -ge 3 ]; do sleep 0.1; done; echo ran >> ${log}`;
  const tests = `package m
import ("os/exec"; "testing")
func init() { exec.Command("sh", "-c", "${waitAndLog}").Run() }
func TestOld(t *testing.T) { if Size() < 1 { t.Fail() } }
`;
  const code = (size: number) => `package m\nfunc Size() int { return ${size} }\n`;
  const files = { 'go.mod': PROJECTS.go.files['go.mod'], 'm.go': code(1), 'm_test.go': tests };
  const review = await startFrom(createProject(files), { test: `go test -toolexec=${tool} ./...` });

  const evidence = await review({
    'm.go': code(2),
    'm_test.go': `${tests}func TestNew(t *testing.T) { if Size() != 2 { t.Fail() } }\n`,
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
    'compiled compiled compiled ran compiled ran ran ran',
  );
});
