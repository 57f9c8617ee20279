// Follows a task's work in the terminal.
import { UserError } from '../support/errors';
import type { Ending, Host, Task, Turn } from '../task';
import { EXIT } from './exit';
import { hasKeyboard } from './footer';
import { ask, listen } from './keyboard';
import { log, logError, print } from './output';
import { showProgress } from './progress';
import { readImages } from './read-images';
import { nextSteps, pauseLines, report, reportAnswer, type FormatFlags } from './report';

export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Runs or reviews a task, then prints its verdict and sets the exit status. */
export async function runToVerdict(
  task: Task,
  host: Host,
  flags: FormatFlags,
  work: 'run' | 'review',
  turn: Turn = {},
): Promise<void> {
  const onLine = (line: string): void => {
    const done =
      line === '/flush'
        ? task.flush(host)
        : line === '/fork'
          ? task.fork(host)
          : readImages(line).then((images) => task.say(line, images));
    done.catch(logError);
  };
  if (work === 'run' && hasKeyboard())
    log([['dim', 'Type to add words, /flush, /fork, or Ctrl-C to stop.']]);

  const run = (next: Turn): Promise<Ending> => watch(task, () => task.run(host, next), onLine);
  let ending = await (work === 'run' ? run(turn) : watch(task, () => task.review(host)));
  const converses = work === 'run' && hasKeyboard() && !flags.json && !flags.format;
  while (converses && ending !== 'stopped') {
    const state = task.state();
    if (!state.pause || state.pause.kind === 'answer') break;
    print(...pauseLines(state), '');
    const next = await askForTurn(state.pause.kind);
    if (!next) {
      process.exitCode = EXIT['needs-human'];
      return print(...nextSteps(state));
    }
    ending = await (next === 'review' ? watch(task, () => task.review(host)) : run(next));
    if (next === 'review') break;
  }

  const { verdict, status } = task.state();
  if (status === 'answered') return reportAnswer(task, flags);
  if (ending === 'stopped' || !verdict)
    throw stopped(
      work === 'run' ? `Continue with: unprimed resume ${task.id}` : 'Review again when ready.',
    );
  await report(task, flags);
  process.exitCode = EXIT[verdict.verdict];
}

const PROMPTS = {
  question: 'Type your answer, or press Enter to answer later.',
  reply: 'Type your reply, /review to have the change judged, or press Enter to leave.',
  plan: 'Type yes to approve the plan, say what to change, or press Enter to decide later.',
};

/** The user's next turn, if they want to take it now. */
async function askForTurn(kind: keyof typeof PROMPTS): Promise<Turn | 'review' | undefined> {
  const line = await ask(PROMPTS[kind]);
  if (line === '/review') return 'review';
  if (kind === 'plan' && /^(y|yes|ok|approve)[.!]?$/i.test(line)) return { approvePlan: true };
  if (!line) return undefined;
  try {
    return { say: line, images: await readImages(line) };
  } catch (error) {
    logError(error);
    return askForTurn(kind);
  }
}

/** Shows progress, reads the keyboard and turns a signal into a clean stop, for as long as the work takes. */
export async function watch<Result>(
  task: Task,
  work: () => Promise<Result>,
  onLine: (line: string) => void = () => {},
): Promise<Result> {
  // The first signal stops the task cleanly. A second one ends the process at once.
  const stop = (): void => void task.stop().catch(logError);
  for (const signal of SIGNALS) process.once(signal, stop);
  const hear = (line: string): void =>
    line === '/skip' ? void task.skipNotes().catch(logError) : onLine(line);
  const cleanUps = [showProgress(task), ...(hasKeyboard() ? [offerSkip(task), listen(hear)] : [])];
  try {
    return await work();
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}

function offerSkip(task: Task): () => void {
  return whenAwaitingNotes(task, () =>
    log([['dim', `${AWAITING_NOTES} /skip goes on without them.`]]),
  );
}

export const AWAITING_NOTES = "The flush waits for the agent's last notes.";

/** Returns the way to stop listening. */
export function whenAwaitingNotes(task: Task, tell: () => void): () => void {
  return task.subscribe((update) => {
    const isTold = update.type === 'event' && update.event.type === 'context-told';
    if (isTold && task.isAwaitingNotes()) tell();
  });
}

export function stopped(nextStep: string): UserError {
  return new UserError('interrupted', `Stopped, with nothing lost. ${nextStep}`);
}
