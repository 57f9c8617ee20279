import { messageOf, UserError } from '../support/errors';
import { resultOf, type Ending, type Host, type Task } from '../task';
import { EXIT } from './exit';
import type { JsonFlag } from './flags';
import { hasKeyboard, listen } from './keyboard';
import { log, print, printJson } from './output';
import { showProgress } from './progress';
import { verdictLines } from './verdict';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Stays with a task while it works, then reports its verdict and sets the exit status. */
export async function attend(
  task: Task,
  host: Host,
  { json }: JsonFlag,
  work: 'run' | 'review',
  say?: string,
): Promise<void> {
  const complain = (error: unknown): void => log(`unprimed: ${messageOf(error)}`);
  const onLine = (line: string): void => {
    (line === '/flush' ? task.flush(host) : task.say(line)).catch(complain);
  };
  // Only the first signal is ours. A second one ends the process at once.
  const stop = (): void => void task.stop().catch(complain);
  for (const signal of SIGNALS) process.once(signal, stop);

  const typing = work === 'run' && hasKeyboard();
  if (typing) log([['dim', 'Type to add words, /flush to flush, Ctrl-C to stop.']]);
  const cleanUps = [showProgress(task), ...(typing ? [listen(onLine)] : [])];

  let ending: Ending;
  try {
    ending = await (work === 'run' ? task.run(host, { say }) : task.review(host));
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
    for (const signal of SIGNALS) process.off(signal, stop);
  }

  const result = resultOf(task.state());
  if (ending === 'stopped' || !result) {
    const next =
      work === 'run' ? `Continue with: unprimed resume ${task.id}` : 'Review again when ready.';
    throw new UserError('interrupted', `Stopped, with nothing lost. ${next}`);
  }
  const stale = await task.isStale();
  if (json) printJson({ ...result, stale });
  else print(...verdictLines(task.state(), stale));
  process.exitCode = EXIT[result.verdict];
}
