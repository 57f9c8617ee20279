import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, type SeenRequest } from '../support/model-server';
import { createRepo } from '../support/repo';
import { cellsAfter, quality, scripted } from './support';

const ARMS = ['self', 'summary', 'packet'];
const DEFECT = 'return a - b';

function quixBugs() {
  return createRepo({
    'python_programs/add.py': `def add(a, b):\n    ${DEFECT} # TELL\n\n"""\nAdds.\n\n- Both are ints\n"""\n`,
    'correct_python_programs/add.py': '\ndef add(a, b):\n\n    return a + b\n\n"""\nTELL\n"""\n',
    'python_programs/node.py': 'class Node: pass\n',
    'correct_python_programs/node.py': 'class Node: pass\n',
  }).root;
}

const report = (findings: object[] = []) =>
  call('report', { requirements: [{ id: 'R1', status: 'met' }], findings });
const perfect = ({ last }: SeenRequest) =>
  report(
    last.includes(`+    ${DEFECT}`)
      ? [{ severity: 'blocker', quote: DEFECT, claim: 'Minus.' }]
      : [],
  );
/** The request for a summary offers no tool. */
const author = { '': () => ({ text: 'SUMMARY' }) };

test('a perfect reviewer is perfect in each arm, and the arms differ only in what they add', async () => {
  const { run, server } = await scripted({ ...author, reviewer: perfect }, 'key-of-the-test');
  const { stdout } = await run('review', '--quixbugs', quixBugs(), '--price', '1000000,0');

  for (const arm of ARMS) {
    const [recall, precision, alarms, , , input, , cost] = cellsAfter(stdout, 'QuixBugs', arm);
    expect([recall, precision, alarms].join()).toMatch(/^1\/1, 100% .*,1\/1, 100% .*,0\/1, 0% /);
    expect(cost).toBe(`$${input.replace(',', '')}.0000`);
  }

  const [self, , summary, , packet, clean] = server.requestsOf('reviewer');
  expect(server.requests).toHaveLength(8);
  expect(packet.messages).toHaveLength(1);
  expect(packet.text).not.toMatch(/SUMMARY|I made/);
  expect(summary.messages).toEqual([
    { role: 'user', text: `# The author's summary\n\nSUMMARY\n\n${packet.last}` },
  ]);
  expect(self.messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'user']);
  expect(self.messages[1].text).toContain(DEFECT);
  expect(self.last).toBe(packet.last);
  expect(summary.system).toBe(packet.system);
  expect(self.system).toMatch(/^You review the code change that you just made\./);
  expect(self.system.replace(/^.*?\./, '')).toBe(packet.system.replace(/^.*?\./, ''));
  expect([self.body.tools, summary.body.tools]).toEqual([packet.body.tools, packet.body.tools]);

  // Nothing but the code gives the label away.
  expect(clean.raw).toBe(packet.raw.replace(DEFECT, 'return a + b'));
  expect(packet.text).not.toContain('TELL');
});

test('a blind reviewer finds no reversed fix, and one that fails is never counted as clean', async () => {
  const repo = createRepo({ 'add.py': `def add(a, b):\n    ${DEFECT}\n` });
  const commit = (message: string, files: Record<string, string>) => {
    repo.write(files);
    repo.commit(message);
  };
  const fixed = 'def add(a, b):\n    return a + b\n';
  commit('Fix TELL', { 'add.py': fixed, 'test_add.py': 'TELL' });
  commit('Fix it with a comment', { 'add.py': `# Now right\n${fixed}`, 'test_add.py': 'Two' });
  commit('Fix it with no test', { 'add.py': `# Now right\n${fixed}x = 1\n` });

  const { run, server } = await scripted({
    '': () => ({ status: 400 }),
    reviewer: ({ system }) => (system.includes('you just made') ? { text: 'Fine.' } : report()),
  });
  const { stdout } = await run('review', '--fixes', repo.root);

  const [recall, precision, , , unusable, , , cost] = cellsAfter(stdout, 'Fixes', 'packet');
  expect([recall, precision, unusable, cost]).toEqual([
    '0/1, 0% (0% to 79%)',
    'none',
    '0',
    'unknown',
  ]);
  for (const arm of ['self', 'summary'])
    expect(cellsAfter(stdout, 'Fixes', arm).slice(0, 5)).toEqual([
      'none',
      'none',
      'none',
      '0',
      '2',
    ]);
  expect(stdout).toMatch(/2 × .*no usable report/);

  const [defective, clean] = server.requests.slice(-2).map(({ text }) => text);
  expect(defective).toContain(`+    ${DEFECT}`);
  expect(clean).toContain(`-    ${DEFECT}`);
  expect(defective + clean).not.toContain('TELL');
});

test('a run resumes after a torn line, and never takes up the results of another setup', async () => {
  let isDown = true;
  const { run, server, file, rows } = await scripted({
    ...author,
    reviewer: (request) =>
      isDown && request.text.includes('SUMMARY') ? { status: 401 } : perfect(request),
  });
  const cases = ['--quixbugs', quixBugs()];
  const soFar = () => quality(['review', '--report', '--results', file]);

  expect((await run('review', ...cases)).stderr).toContain('resumes from its --results file');
  appendFileSync(file, '{"setup":{"evalu');
  expect((await soFar()).stdout).toContain('0 complete, 1 under way');

  isDown = false;
  server.requests.length = 0;
  await run('review', ...cases);
  expect(rows().map(({ arm }) => arm)).toEqual(ARMS);
  expect(server.requestsOf('reviewer')).toHaveLength(4);

  await run('review', ...cases, '--context-tokens', '9000');
  expect(server.requestsOf('reviewer')).toHaveLength(10);
  expect((await soFar()).stdout.match(/1 complete, 0 under way/g)).toHaveLength(2);
});

test('a file that holds something else is refused and left alone', async () => {
  const { run, file } = await scripted({});
  writeFileSync(file, 'My notes');
  const { status, stderr } = await run('review', '--quixbugs', quixBugs());
  expect([status, readFileSync(file, 'utf8')]).toEqual([2, 'My notes']);
  expect(stderr).toMatch(/^Line 1 of .* is not a result/);
});
