import { expect, test } from 'vitest';
import { call } from '../support/model-server';
import {
  codes,
  finish,
  finishTwice,
  MATH,
  quickStory,
  reviewer,
  story,
  write,
} from '../support/story';

const FLAWED = `${MATH}export const double = (n) => n * 3;\n`;
const blocker = {
  severity: 'blocker',
  path: 'src/math.js',
  line: 2,
  quote: 'n * 3',
  claim: 'It triples.',
};
const PATH = 'test/double.test.js';
const probeText = (
  body: string,
  from = '../src/math.js',
) => `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { double } from '${from}';
test('doubles', () => { ${body} });
`;
const SOUND = probeText('assert.equal(double(7), 14);');
const probe = (content: string, failure = '21', path = PATH) =>
  call('probe', { path, content, failure });
const refute = (quote = '') => call('rule', { ruling: 'refuted', why: 'It is fine.', quote });
const DISPUTED = { severity: 'blocker', disputed: expect.stringContaining('It is fine.') };

/** `rule` is the validator's script, named after its first tool. */
async function validated(rule, ...flags: string[]) {
  const s = await story({ reviewer: reviewer({ findings: [blocker] }), rule });
  s.repo.write({ 'src/math.js': FLAWED });
  const result = await s.work('review', 'Add double', ...flags);
  return {
    ...s,
    result,
    finding: result.json.findings[0],
    told: s.server
      .requestsOf('rule')
      .slice(1)
      .map(({ last }) => last),
  };
}

test('a probe that fails for the stated reason reproduces the finding, and joins the suite on request', async () => {
  const s = await validated([probe(SOUND)], '--yes');
  expect([s.result.status, s.result.json.findings.length, s.finding.reproduced]).toEqual([
    1,
    1,
    true,
  ]);
  expect(s.result.json.tests).toEqual({ passed: 1, failed: 0, skipped: 0 });
  expect(s.server.requestsOf('rule')[0].messages).toHaveLength(1);
  expect(s.repo.exists(PATH)).toBe(false);

  expect((await s.cli('add-probe', 'F1')).status).toBe(0);
  expect(s.repo.read(PATH)).toBe(SOUND);
  expect(codes(await s.cli('review', '--no-model', '--json'))).toEqual(['tests-failed']);
});

test('a probe that is broken, skipped or misplaced proves nothing either way', async () => {
  const attempts = {
    'does not parse': [probe(probeText('assert.equal(21')), 'error of its own'],
    'imports what is not there': [probe(probeText('', '../src/21.js')), 'error of its own'],
    'uses an undefined name': [probe(probeText('check21(double);')), 'error of its own'],
    'fails for another reason': [
      probe(probeText('assert.equal(double(1), 2);'), 'NaN'),
      'not with the stated text',
    ],
    'is skipped': [probe(SOUND.replace("test('", "test.skip('")), 'none of its tests ran'],
    'would replace a test': [probe(SOUND, '21', 'test/math.test.js'), 'exists'],
    'would leave the project': [probe(SOUND, '21', '../x.test.js'), "not a test file's path"],
  };
  const probes = Object.values(attempts).map(([attempt]) => attempt);
  const s = await validated([...probes, refute()], '--yes');

  for (const [index, [name, [, why]]] of Object.entries(attempts).entries())
    expect(s.told[index], name).toContain(why);
  expect(s.told.slice(probes.length)).toEqual([expect.stringContaining('no probe passed')]);
  expect([codes(s.result), s.finding.reproduced, s.finding.disputed]).toEqual([
    ['blocker'],
    false,
    undefined,
  ]);
});

test('a probe needs approval, and a validator that then fails drops nothing', async () => {
  const s = await validated([probe(SOUND)]);
  expect([s.told[0], s.finding.reproduced]).toEqual([
    expect.stringContaining('did not allow'),
    false,
  ]);
  expect(codes(s.result)).toEqual(['blocker']);
});

test('a blocker refuted by a probe that passes is disputed, and stays listed', async () => {
  const s = await validated([probe(probeText('assert.equal(double(0), 0);')), refute()], '--yes');
  expect([s.result.status, codes(s.result)]).toEqual([2, ['unclear']]);
  expect(s.finding).toMatchObject(DISPUTED);
});

test("in a run, a blocker disputed by a real quote stays listed and sends nobody back, and the validator hears nothing of the executor's", async () => {
  const s = await quickStory({
    executor: [{ ...write('src/math.js', FLAWED), text: 'MARK' }, ...finishTwice, finish],
    reviewer: reviewer({ findings: [blocker] }),
    rule: [call('grep', { text: 'double' }), refute('export const double')],
  });
  const result = await s.work('run', 'Add triple');
  expect([result.status, codes(result)]).toEqual([2, ['unclear']]);
  expect(result.json.findings).toMatchObject([DISPUTED]);
  expect(s.server.requestsOf('executor')).toHaveLength(3);
  expect(s.server.requestsOf('rule')[0].raw).not.toContain('MARK');
});
