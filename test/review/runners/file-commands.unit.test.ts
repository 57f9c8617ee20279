import { expect, test } from 'vitest';
import { commandsForFile } from '../../../src/review/runners/file-commands';
import { compileCommands, narrowCommands } from '../../../src/review/runners/narrow';
import { fileTarget } from '../../../src/review/runners/runner';
import { followScripts } from '../../../src/review/runners/scripts';

test.each([
  ['python -m pytest -q tests/test_a.py -k Product', 'tests/test_new.py'],
  ['go test -run=Product ./...', 'calc/new_test.go'],
  ['node --test --test-name-pattern=Product', 'test/new.test.js'],
  ['jest -t Product', 'test/new.test.js'],
  ['mocha --grep Product', 'test/new.test.js'],
])('the name filter of `%s` does not apply to a new file', async (command, path) => {
  const { steps } = await followScripts(command, async () => undefined, [path]);
  expect(commandsForFile(steps, path)).toEqual([expect.not.stringContaining('Product')]);
});

test('a Go package that failed as a whole is vetted again, since that may be what failed', async () => {
  const { steps } = await followScripts('go test ./...', async () => undefined);
  const failed = { id: 'example.com/m/a', name: 'example.com/m/a', whole: true };
  expect(narrowCommands(steps, [failed])).toEqual(['go test example.com/m/a']);
});

test('what a Go command passes to its test binary stays at the end', async () => {
  const { steps } = await followScripts('go test -race ./... -args -db x', async () => undefined);
  expect(narrowCommands(steps, [fileTarget('a/x_test.go')])).toEqual([
    'go test -race -vet=off ./a -args -db x',
  ]);
});

test.for<[string, string[]]>([
  ['go test -tags=db ./...', ['go test -tags=db -vet=off -exec=true ./a']],
  ['go test ./... -args -db', ['go test -vet=off -exec=true ./a -args -db']],
  ['docker compose up -d && go test ./...', []],
  ['xvfb-run go test ./...', []],
  ['pytest', []],
])('beside a run of `%s`, tests are compiled by %j', async ([command, expected]) => {
  const { steps } = await followScripts(command, async () => undefined);
  const files = ['a/x_test.go', 'test_x.py'].map(fileTarget);
  expect(files.flatMap((file) => compileCommands(steps, [file]))).toEqual(expected);
});

test.for<[string, string | undefined]>([
  ['go test . && go test -race ./a/b', 'go test -race -vet=off ./a/b'],
  ['go test -tags x ./a/... && go test', 'go test -tags x -vet=off ./a/b'],
  ['go test ./a && go test ./a/b/ ./c', 'go test -vet=off ./a/b'],
  ['go test ./... && go test -race ./a/b', undefined],
  ['go test example.com/m/a/b && go test -race ./a/b', undefined],
  ['go test . && go test ./c', undefined],
])('of `%s`, a file is run by the one call that names its package', async ([command, expected]) => {
  const { steps } = await followScripts(command, async () => undefined);
  expect(narrowCommands(steps, [fileTarget('a/b/x_test.go')])?.[0]).toBe(expected);
});
