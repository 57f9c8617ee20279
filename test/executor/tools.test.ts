import { chmodSync, lstatSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { createRepo, tempFolder } from '../support/repo';
import { execute } from '../support/task';

describe('edit', () => {
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, 'utf16le');
  test('keeps every other byte, whatever the encoding and the line endings', async () => {
    const latin1 = (text) => Buffer.from(text, 'latin1');
    const cases = [
      ['dollar signs', 'a\nb\n', 'a', '$& $$', '$& $$\nb\n'],
      ['CRLF', 'a\r\nb\r\nc\r\n', 'a\nb', 'x\ny', 'x\r\ny\r\nc\r\n'],
      ['mixed endings', 'a\nb\r\nc\nd\r\n', 'c', 'x', 'a\nb\r\nx\nd\r\n'],
      ['a byte order mark', '\ufeffa\n', 'a', 'é', '\ufeffé\n'],
      ['UTF-16', utf16('a\r\nü'), 'a', 'x', utf16('x\r\nü')],
      ['UTF-16 big-endian', utf16('aü').swap16(), 'a', 'x', utf16('xü').swap16()],
      ['Latin-1', latin1('a caf\xe9'), 'a ', 'x ', latin1('x caf\xe9')],
    ];
    const repo = createRepo(Object.fromEntries(cases));
    await execute(
      repo,
      cases.map(([path, , old, replacement]) => ['edit', { path, old, new: replacement }]),
    );
    for (const [path, , , , after] of cases)
      expect(readFileSync(repo.path(path)), path).toEqual(Buffer.from(after));
  });

  test('refuses what it cannot do exactly, and says how to go on', async () => {
    const code =
      'function f() {\n\treturn 1; // a long line of real code that must stay\n}\nx\nx\n';
    const legacy = Buffer.from('caf\xe9', 'latin1');
    const repo = createRepo({ f: code, legacy, image: Buffer.of(1, 0, 2) });
    const { told, results } = await execute(repo, [
      ['edit', { path: 'f', old: 'x\n', new: 'y\n' }],
      ['edit', { path: 'f', old: '  return 1;', new: '' }],
      ['edit', { path: 'f', old: '', new: 'y' }],
      ['edit', { path: 'absent', old: 'a', new: 'b' }],
      ['edit', { path: 'legacy', old: 'caf', new: '☕' }],
      ['edit', { path: 'image', old: 'a', new: 'b' }],
      ['write', { path: 'f', content: '// ... rest of the code unchanged\n' }],
      ['edit', '{"path": "f", "old"'],
      ['edit', { path: 'f' }],
      ['patch', {}],
    ]);
    const expected = [
      /2 times, at lines 4, 5/,
      /line 2 it reads:\n\treturn/,
      /empty/,
      /Use write/,
      /legacy/,
      /binary/,
      /placeholder/,
      /not JSON/,
      /old: /,
      /No such tool/,
    ];
    expect(told).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
    expect(results.every(({ failed }) => failed)).toBe(true);
    expect(repo.git('status', '--porcelain')).toBe('');
  });

  test('replaces all when asked, through a symlink, keeping the mode', async () => {
    const repo = createRepo({ 'run.sh': 'a\r\nb\r\na\r\n' });
    chmodSync(repo.path('run.sh'), 0o750);
    symlinkSync('run.sh', repo.path('link'));
    await execute(repo, [['edit', { path: 'link', old: 'a', new: 'z', all: true }]]);
    expect(repo.read('run.sh')).toBe('z\r\nb\r\nz\r\n');
    expect(lstatSync(repo.path('link')).isSymbolicLink()).toBe(true);
    expect(statSync(repo.path('run.sh')).mode & 0o777).toBe(0o750);
  });
});

test('write does not replace what the user saved after it last looked', async () => {
  const repo = createRepo({ a: 'one' });
  const read = ['read', { path: 'a' }];
  const write = (content) => ['write', { path: 'a', content }];
  const afterSaving = (a, call) => () => (repo.write({ a }), call);
  const { told } = await execute(repo, [
    read,
    afterSaving('mine', write('two')),
    read,
    afterSaving('mine', write('two')),
    write('three'),
    afterSaving('mine again', write('four')),
  ]);
  const refused = told.map((text) => text.includes('has changed since you read it'));
  expect(refused).toEqual([false, true, false, false, false, true]);
  expect(repo.read('a')).toBe('mine again');
});

test('file tools stay inside the repository and out of its records', async () => {
  const repo = createRepo({ a: 'a' });
  const outside = tempFolder();
  symlinkSync(outside, repo.path('out'));
  symlinkSync(`${outside}/new`, repo.path('dangling'));
  symlinkSync('.git', repo.path('meta'));
  const paths = [
    `${outside}/x`,
    'out/x',
    'dangling',
    '.git/hooks/x',
    'meta/x',
    '.GIT/x',
    '.unprimed/decisions/x.md',
  ];
  const { told } = await execute(repo, [
    ...paths.map((path) => ['write', { path, content: 'x' }]),
    ['read', { path: '.git/config' }],
    ['list', { path: '..' }],
  ]);
  for (const text of told) expect(text).toMatch(/outside the repository|is a record/);
  expect(readdirSync(outside)).toEqual([]);
});

test("read pages a long file, and brings a folder's instructions once", async () => {
  const long = Array.from({ length: 5000 }, (_, n) => `line ${n + 1}`).join('\n');
  const repo = createRepo({ 'pkg/long': long, 'pkg/AGENTS.md': 'LOCAL-RULE' });
  const { told, results } = await execute(repo, [
    ['read', { path: 'pkg/long' }],
    ['read', { path: 'pkg/long', from: 4999, to: null }],
  ]);
  expect(told[0]).toContain(`Read on with from: ${results[0].facts.read.to + 1}.`);
  expect(told[0]).toContain('LOCAL-RULE');
  expect(told[1]).toBe('pkg/long, lines 4999-5000 of 5000.\n4999│line 4999\n5000│line 5000');
});

test('list and search see untracked files and skip ignored and deleted ones', async () => {
  const repo = createRepo({ '.gitignore': 'built\n', 'a/[id].js': 'call(1)\n', gone: 'call(2)' });
  repo.write({ 'néw.js': 'call(3)\n', built: 'call(4)\n', gone: null });
  const { told } = await execute(repo, [
    ['list', { path: '.' }],
    ['search', { pattern: String.raw`call\(\d` }],
    ['search', { pattern: 'call(', path: 'a/[id].js' }],
    ['search', { pattern: 'call(3)' }],
    ['search', { pattern: '--absent' }],
  ]);
  expect(told).toEqual([
    '.gitignore\na/[id].js\nnéw.js',
    'a/[id].js:1: call(1)\nnéw.js:1: call(3)',
    'a/[id].js:1: call(1)',
    'néw.js:1: call(3)',
    'No line matches. What git ignores is left out, unless `path` leads into it.',
  ]);
});

test('run reports the exit, cuts a flood, keeps the rest as evidence, and ends a hang', async () => {
  const { told, results, task } = await execute(
    createRepo({ a: 'a' }),
    [
      ['run', { command: String.raw`printf '\033[31mred\033[0m'; exit 3` }],
      ['run', { command: 'seq 1 20000' }],
      ['run', { command: 'cat; sleep 600 & echo started' }],
      ['run', { command: "trap '' TERM; sleep 600" }],
    ],
    'Do it',
    { commandTimeout: 3 },
  );
  expect(told[0]).toBe('Exit 3.\nred');
  expect(told[1]).toMatch(/^Exit 0\.\n1\n.*left out.*\n20000$/s);
  expect(task.evidence({ kind: 'entry', entry: `E${results[1].seq}` }).text).toContain('\n10000\n');
  expect(told.slice(2)).toEqual([
    expect.stringMatching(/^Exit 0\. It goes on in the background as job 1.*\nstarted$/),
    'Timed out after 3 s, and was ended.',
  ]);
});

test('the tab takes only real citations, and the final check lists what is open', async () => {
  const { told } = await execute(
    createRepo({ 'a.txt': 'alpha', 'b.txt': 'beta', 'three.txt': '3' }),
    [
      ['read', { path: 'a.txt' }],
      ['list', { path: '.' }],
      ['tab', { action: 'done', id: 'R1', cite: 'E999' }],
      ['tab', { action: 'done', id: 'R9', cite: 'E6' }],
      ['tab', { action: 'done', id: 'R1', cite: '[E6]' }],
      ['tab', { action: 'recall', cite: 'E6' }],
      ['tab', { action: 'unavailable', id: 'R2', text: 'No access.' }],
      ['finish', { status: 'done', summary: '' }],
    ],
    '1. Alpha\n2. Two\n3. Three',
  );
  expect(told.slice(2, 6)).toEqual([
    expect.stringContaining('E999 is neither'),
    expect.stringContaining('There is no R9'),
    'R1 is closed.',
    expect.stringContaining('alpha'),
  ]);
  expect(told[7]).toMatch(/open:\nR3: Three\nSeen but never opened.*\nthree\.txt\n/);
});
