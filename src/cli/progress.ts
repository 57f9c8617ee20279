import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../support/errors';
import { inert, clipMiddle, oneLine } from '../support/text';
import { stepOf, type LedgerEvent, type Step, type Task } from '../task';
import { diffLines } from './diff';
import { setStatus } from './footer';
import { takeApprovedDiff } from './keyboard';
import { markdownLines } from './markdown';
import { log, logWhenReady, type Line } from './output';

const MOST_DIFF_LINES = 40;
const MOST_KEPT = 4000;

const MARKS: Record<Step['kind'], string> = {
  words: '>',
  message: ' ',
  context: '○',
  read: '·',
  search: '·',
  edit: '±',
  command: '$',
  note: '·',
  finish: '·',
  tests: '·',
  review: '●',
  finding: '✗',
  verdict: '●',
  flush: '↻',
  stuck: '!',
  fork: '⑂',
  notice: '!',
};

/** Prints each step as it is recorded. On a terminal, a last line shows what is going on now. */
export function showProgress(task: Task): () => void {
  let activity = '';
  let latest = '';
  // A reply that leaves the turn with the user is printed as the result, so it must not come twice.
  let showReply: (() => void) | undefined;
  // The last verdict is printed as the result too, so its reasons are shown here only when another
  // round follows.
  let verdict: Step | undefined;
  const status = (text: string): void => setStatus(oneLine(inert(text)));

  const unsubscribe = task.subscribe((update) => {
    if (update.type === 'event') {
      status('');
      const { event } = update;
      if (event.type !== 'executor-paused') showReply?.();
      showReply = undefined;
      if (verdict)
        log(stepLine(event.type === 'work-ended' ? { ...verdict, detail: '' } : verdict));
      verdict = undefined;
      const step = stepOf(event, task.events);
      // `show --all` has the routine steps.
      if (!step || step.routine) return;
      const isProse = event.type === 'model-replied' && event.reply.calls.length === 0;
      if (isProse) showReply = () => showStep(task, event, step);
      else if (step.kind === 'verdict') verdict = step;
      else showStep(task, event, step);
    } else if (update.type === 'activity') {
      [activity, latest] = [update.text, ''];
      status(`${activity}...`);
    } else if (update.type !== 'idle') {
      latest = (latest + update.text).slice(-MOST_KEPT);
      status(`${activity}: ${lastLineOf(latest)}`);
    }
  });
  return () => {
    status('');
    unsubscribe();
  };
}

/** As a terminal would leave it: without colour codes, and without what a progress bar overwrote. */
export function lastLineOf(output: string): string {
  // The output comes in pieces, which may end in the middle of a code.
  // oxlint-disable-next-line no-control-regex
  const whole = output.replace(/\x1b(\[[\d;?]*)?$/, '');
  return (
    stripVTControlCharacters(whole)
      .trimEnd()
      .split(/[\r\n]/)
      .at(-1) ?? ''
  );
}

function showStep(task: Task, event: LedgerEvent, step: Step): void {
  if (step.kind === 'message') return log('', ...markdownLines(step.label, '  '), '');
  log(stepLine(step));
  const change = event.type === 'tool-returned' && step.kind === 'edit' && event.facts?.changed;
  if (!change || takeApprovedDiff()) return;
  const limit = { lines: MOST_DIFF_LINES, whole: `unprimed show --open ${step.entry}` };
  logWhenReady(
    task.patch(change).then(
      (patch) => diffLines(patch, limit),
      (error: unknown) => [[['dim', `    No diff to show: ${messageOf(error)}`]]],
    ),
  );
}

export function stepLine({ kind, label, detail, tone }: Step): Line {
  const text = `${MARKS[kind]} ${clipMiddle(label, 1200).replaceAll('\n', '\n  ')}`;
  return [
    [tone, text],
    ['dim', detail ? `  ${detail}` : ''],
  ];
}
