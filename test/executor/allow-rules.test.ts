import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isAllowed, plainParts, ruleFor } from '../../src/executor/allow-rules';
import { tempFolder } from '../support/repo';

const RULES = ['npm test', 'git status', 'head'];

test.each([
  'npm test',
  ' npm  "test" -- --grep \'a; b $(c)\' ',
  'npm test 2>&1 | head -n 5 && git status\ngit status >/dev/null',
])('%j is allowed', (command) => expect(isAllowed(command, RULES)).toBe(true));

test.each([
  '',
  'npm',
  'npm testx',
  'npm test; touch x',
  'npm test && touch x',
  'npm test || touch x',
  'npm test | tee x',
  'npm test & touch x',
  'npm test\ntouch x',
  'npm test\rtouch x',
  'npm test > x',
  'npm test >/dev/null/../../x',
  'npm test 2>&1x',
  'npm test < x',
  'npm test $(touch x)',
  'npm test "$(touch x)"',
  'npm test `touch x`',
  'npm test <(touch x)',
  'npm test ${X:=y}',
  "npm test $'\\''; touch x #'",
  "npm test \\'; touch x; \\'",
  "npm test #'\ntouch x\n#'",
  'head <<E\nx\nE',
  'NODE_OPTIONS=-r./x npm test',
  '(npm test)',
  "npm test 'open",
])('%j is asked about', (command) => expect(isAllowed(command, RULES)).toBe(false));

test('whatever the parser accepts, bash runs as exactly those words', () => {
  const pieces = [
    'say ',
    'say ',
    ' ',
    ' ',
    'a',
    '"b c"',
    "'$d;'",
    ';',
    '&&',
    '\n',
    '"',
    "'",
    '\\',
    '$',
    '#',
    '>',
    '&',
    '`',
    '(',
    '2>&1',
    '=',
  ];
  const generated = fc.sample(fc.array(fc.constantFrom(...pieces), { maxLength: 6 }), {
    numRuns: 20_000,
    seed: 1,
  });
  const commands = [...new Set(generated.map((each) => `say ${each.join('')}`))].filter((each) =>
    isAllowed(each, ['say']),
  );
  expect(commands.length).toBeGreaterThan(200);

  const cwd = tempFolder();
  const script = `say() { printf '<%s>' say "$@"; }; while IFS= read -rd '' c; do eval "$c" || printf REFUSED; printf '\\0'; done`;
  const input = commands.map((each) => `${each}\0`).join('');
  const printed = execFileSync('bash', ['-c', script], { cwd, input, stdio: 'pipe' })
    .toString()
    .split('\0');
  for (const [index, command] of commands.entries()) {
    const words = plainParts(command)
      .flat()
      .map((word) => `<${word}>`)
      .join('');
    // Bash may find a syntax error, such as `;;`, and then runs no more than what came before it.
    const ran = printed[index].replace(/REFUSED$/, '');
    expect([command, ran]).toEqual([
      command,
      ran === printed[index] ? words : words.slice(0, ran.length),
    ]);
  }
  expect(readdirSync(cwd)).toEqual([]);
});

test.each([
  [' node --test ', 'node --test $'],
  ['sh', undefined],
  ['echo hi | sh', undefined],
  ['npm test $(id)', undefined],
])('always allowing %j saves %j', (command, rule) => expect(ruleFor(command)).toBe(rule));

test('a saved rule takes no further arguments', () => {
  const allows = (command) => isAllowed(command, [ruleFor('rm -rf dist')]);
  expect([allows('rm -rf "dist"'), allows('rm -rf dist .git')]).toEqual([true, false]);
});
