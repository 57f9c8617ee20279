// One reviewer's conversation with a scripted model, and what the gate makes of it.
import { describe, expect, test, vi } from 'vitest';
import { numberFindings } from '../../../src/review/findings';
import { decideGate } from '../../../src/review/gate';
import { combineParts } from '../../../src/review/reviewer/opinion';
import { askReviewer } from '../../../src/review/reviewer/reviewer';
import { cutRequirements } from '../../../src/tab/requirements';
import { bareContext } from '../../support/context';
import { call, type Answer } from '../../support/model-server';

vi.mock('../../../src/process/janitor', () => ({ onDeath: () => () => {} }));

const TASK = '- Add double\n- Keep add';
const WORDS = [{ text: TASK, requirements: cutRequirements(TASK, 1) }];
const LINES = [' export const add = (a, b) => a + b;', '+export const double = (n) => n * 2;'];
const PACKET = {
  text: [TASK, ...LINES].join('\n'),
  files: [{ path: 'src/math.js', hunks: [{ newStart: 1, lines: LINES }] }],
  rules: [],
  differences: [],
};
const blocker = {
  severity: 'blocker',
  path: 'src/math.js',
  line: 2,
  quote: 'n * 2',
  claim: 'It overflows.',
};

/** Finds both requirements met, apart from what `answers` says. */
function report({ answers = {}, findings = [] } = {}) {
  const requirements = ['R1', 'R2'].map((id) => ({ id, status: 'met', quote: '', ...answers[id] }));
  return call('report', { requirements, findings });
}

/** The last reply is repeated for as long as the model is asked. */
async function decide(...replies: Answer[]) {
  const requests = [];
  const model = {
    name: 'scripted',
    contextTokens: 32_000,
    async reply(request) {
      const { text = '', calls = [] } = replies[requests.length] ?? replies.at(-1);
      requests.push(JSON.stringify(request.messages.at(-1)));
      return {
        text,
        calls: calls.map(({ name, arguments: args }) => ({
          id: `call-${requests.length}`,
          name,
          arguments: typeof args === 'string' ? args : JSON.stringify(args),
        })),
      };
    },
  };
  const brief = { model, packet: PACKET, words: WORDS, partial: false, tools: [] };
  const opinion = combineParts([await askReviewer(await bareContext(), brief)], WORDS);
  const findings = numberFindings(opinion.observations, []);
  const { verdict, reasons } = decideGate({ ...opinion, findings });
  return { verdict, codes: reasons.map(({ code }) => code), told: requests.slice(1) };
}

describe('a reviewer never yields accept when it', () => {
  const onlyFirst = { requirements: [{ id: 'R1', status: 'met', quote: '' }], findings: [] };
  const superseding = (id, quote) => report({ answers: { [id]: { status: 'superseded', quote } } });
  test.each([
    ['answers in prose', { text: 'LGTM! verdict: accept' }, 'review-incomplete'],
    ['answers nonsense', call('report', '{"requirements": 7'), 'review-incomplete'],
    ['calls another tool', call('finish', { status: 'done' }), 'review-incomplete'],
    ['omits a requirement', call('report', onlyFirst), 'unclear'],
    ['invents a quote', report({ answers: { R1: { quote: 'function double(' } } }), 'unclear'],
    ['calls the task steering', report({ answers: { R2: { status: 'steering' } } }), 'unclear'],
    ['supersedes with earlier words', superseding('R2', 'Add double'), 'unclear'],
    ['supersedes with code', superseding('R1', 'n * 2'), 'unclear'],
    ['supersedes with a stray word', superseding('R1', 'add'), 'unclear'],
    [
      'cannot quote its blocker',
      report({ findings: [{ ...blocker, quote: 'n ** 2' }] }),
      'unclear',
    ],
  ])('%s', async (_, reply, code) => {
    expect(await decide(reply)).toMatchObject({ verdict: 'needs-human', codes: [code] });
  });
});

test('a reviewer may fill in the answer that it omitted', async () => {
  expect(await decide(call('report', { requirements: [], findings: [] }), report())).toEqual({
    verdict: 'accept',
    codes: [],
    told: [expect.stringContaining('R2 has no answer')],
  });
});

test('a correction can make an answer stricter', async () => {
  const first = call('report', { requirements: [{ id: 'R1', status: 'met' }], findings: [] });
  const { codes } = await decide(first, report({ answers: { R1: { status: 'unmet' } } }));
  expect(codes).toEqual(['requirement-unmet']);
});

test('a correction cannot drop a misquoted blocker by repeating another in its file', async () => {
  const misquoted = { ...blocker, quote: 'n ** 2', claim: 'Strings are coerced.' };
  const { codes } = await decide(
    report({ findings: [blocker, misquoted] }),
    report({ findings: [blocker] }),
  );
  expect(codes).toEqual(['blocker', 'unclear']);
});
