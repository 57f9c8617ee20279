import { expect, test } from 'vitest';
import { noteTool } from '../../src/executor/tools/note';
import { renderLog } from '../../src/flush/decision-log';
import { handedOn, UNVERIFIED } from '../../src/flush/edits';
import { Ledger } from '../../src/ledger/ledger';
import { cutRequirements } from '../../src/tab/requirements';
import { itemsAtStake, tab } from '../../src/tab/tab';
import { tempFolder } from '../support/repo';

const change = { before: 'a', after: 'b', files: [] };
const said = (text) => ({ type: 'user-said', text, requirements: [{ id: 'R1', text }] });
const result = (rest) => ({
  type: 'tool-returned',
  context: 'C1',
  call: '',
  tool: 'run',
  subject: '',
  text: '',
  ...rest,
});
const tests = result({
  facts: { ran: { command: 'npm test', ending: 'exited', exitCode: 1, tests: true } },
});
const loop = (why) => ({ type: 'stuck', context: 'C1', rule: 'repeat', why, nudged: false });
const review = {
  type: 'verdict-given',
  snapshot: 'b',
  verdict: 'accept',
  reasons: [],
  evidence: {
    findings: [],
    answers: [{ id: 'R1', status: 'met' }],
    gaps: [],
    tests: { passed: 1, failed: 0, skipped: 0 },
    reviewed: true,
    notes: [],
  },
};

async function ledgerOf(...events) {
  const ledger = new Ledger(tempFolder());
  const release = await ledger.tryLock();
  for (const event of events) ledger.append(event);
  release();
  return ledger;
}

async function logOf(...events) {
  return renderLog({ task: 't', ledger: await ledgerOf(...events), files: [], lastNotes: [] });
}

test('a loop that comes back is listed once, and one that the user struck stays out', async () => {
  const events = [said('Go'), loop('Same.'), loop('Other.'), loop('Same.')];
  const log = await logOf(...events);
  expect(log).toContain('## Attempts\n\n- A loop: Other. [E3]\n- A loop: Same. [E4]\n');

  const flushed = {
    type: 'flushed',
    cause: 'user',
    notes: [],
    log,
    tokensBefore: 0,
    tokensAfter: 0,
  };
  const edited = { type: 'log-edited', log: log.replace(/.*Other.*\n/, '') };
  expect(await logOf(...events, flushed, edited)).not.toContain('Other');
});

test('the log names its task, has no empty section, and does not say that a denied command ran', async () => {
  const denied = result({
    failed: true,
    facts: { ran: { command: 'rm -r src', ending: 'denied', exitCode: null } },
  });
  const log = await logOf(said('# Tidy the cart\nSoon.'), denied);
  expect(log).toMatch(/^# Decision log: Tidy the cart\n/);
  expect(log.match(/^## .*/gm)).toEqual(["## The user's words", '## Requirements', '## Attempts']);
  expect(log).toContain('- Asked to run `rm -r src`: denied');
});

test("the last test run may be the executor's own", async () => {
  expect(await logOf(said('Go'), tests)).toContain('## Last test run\n\n- `npm test`: exit 1 [E2]');
});

test('a changed file has entries to cite, and a test run says what came after it', async () => {
  const files = [{ path: 'a.js', status: 'modified', added: 1, removed: 0 }];
  const edit = result({ facts: { changed: { ...change, files } } });
  const ledger = await ledgerOf(said('Go'), edit, tests, edit);
  const log = renderLog({ task: 't', ledger, files, lastNotes: [] });
  expect(log).toContain('- a.js: modified, +1 -0 [E2, E4]');
  expect(log).toContain('exit 1 [E3]\n- That run came before the latest changes to a.js.');
  expect(await logOf(said('Go'), edit, tests)).not.toContain('came before');
});

test.each([
  ['some words', 'uses JEST', 'Dropped: It uses jest'],
  ['a line of the log', '- It uses jest [R1]', 'Dropped: It uses jest'],
  ['its entry', 'E2', 'Dropped: It uses jest'],
  ['words of two notes', 'It uses', 'matches 2 notes'],
])('a note that quotes another by %s', async (_, replaces, told) => {
  const fact = (text) => ({ kind: 'fact', text, cite: 'R1' });
  const noted = (text) => result({ claim: { type: 'note', note: fact(text) } });
  const events = [said('Go'), noted('It uses jest'), noted('It uses pnpm')];
  const { text, claim } = await noteTool({ ledger: await ledgerOf(...events) }).invoke({
    arguments: JSON.stringify({ ...fact('It runs vitest'), replaces }),
  });
  expect(text).toContain(told);
  const log = await logOf(...events, result({ claim }));
  expect(log).toMatch(/pnpm[^]*vitest/);
  expect(log.includes('jest')).toBe(!told.startsWith('Dropped'));
});

test.each([
  ['an approved plan', 'Split it', true],
  ['a long item', `Split it${' well'.repeat(60)}`, undefined],
])('%s stands once, and an answer is not left open', async (_, item, adopted) => {
  const text = `1. ${item}\n2. Test it`;
  const answer = { ...said('Yes'), requirements: [{ id: 'R3', text: 'Yes', kind: 'answer' }] };
  const plan = { type: 'user-said', text, requirements: cutRequirements(text), adopted };
  const log = await logOf(plan, answer);
  expect(log).toContain(`R1: 1. ${item}\nR2: 2. Test it`);
  expect(log.match(/Test it/g)).toHaveLength(1);
  expect(log).toContain('- R2: open\n- R3: a reply');
});

test.each([
  [{ type: 'rolled-back', to: 'E4' }, /R1: met.*## Last test run\n\n- `npm/s],
  [{ type: 'rolled-back', to: 'E1' }, /R1: open(?!.*## Last test run)/s],
  [{ type: 'undone' }, /R1: open(?!.*## Last test run)/s],
])('after %j the log tells of the files that are left', async (event, expected) => {
  const done = result({ claim: { type: 'done', id: 'R1', cite: 'E2' } });
  const back = { ...event, change, conflicts: [] };
  expect(await logOf(said('Go'), tests, done, review, back)).toMatch(expected);
});

test.each([{ type: 'undone' }, { type: 'rolled-back', to: 'E1' }])(
  'once %j is redone, the log tells of the last test run again',
  async (event) => {
    const back = { ...event, change, conflicts: [] };
    const redo = { type: 'redone', undo: 'E3', change, conflicts: [] };
    expect(await logOf(said('Go'), tests, back, redo)).toContain('## Last test run');
  },
);

test("another log pasted into the user's words withholds nothing of this one", async () => {
  const note = result({
    claim: { type: 'note', note: { kind: 'constraint', text: 'KEPT', cite: 'R1' } },
  });
  const log = await logOf(said(`Go on from:\n## ${UNVERIFIED}\n- old`), note);
  expect(handedOn(log, log)).toBe(log);
});

test("triage's requirements are the user's, without the executor's to-dos", async () => {
  const ledger = await ledgerOf(
    said('Go'),
    result({ claim: { type: 'added', id: 'A1', text: 'My plan' } }),
  );
  expect(itemsAtStake(ledger.derive(tab)).map(({ id }) => id)).toEqual(['R1']);
});
