import { messageOf, UserError } from '../support/errors';
import type { Ending, Host, Task } from '../task';
import { EXIT } from './exit';
import { hasKeyboard } from './footer';
import { listen } from './keyboard';
import { log } from './output';
import { showProgress } from './progress';
import { report, type FormatFlags } from './report';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Stays with a task while it works, then reports its verdict and sets the exit status. */
export async function attend(
  task: Task,
  host: Host,
  flags: FormatFlags,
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

  if (work === 'run' && hasKeyboard())
    log([['dim', 'Type to add words, /flush to flush, Ctrl-C to stop.']]);
  const cleanUps = [
    showProgress(task),
    ...(hasKeyboard() ? [listen(work === 'run' ? onLine : () => {})] : []),
  ];

  let ending: Ending;
  try {
    ending = await (work === 'run' ? task.run(host, { say }) : task.review(host));
  } finally {
    for (const cleanUp of cleanUps) cleanUp();
    for (const signal of SIGNALS) process.off(signal, stop);
  }

  const { verdict } = task.state();
  if (ending === 'stopped' || !verdict) {
    const next =
      work === 'run' ? `Continue with: unprimed resume ${task.id}` : 'Review again when ready.';
    throw new UserError('interrupted', `Stopped, with nothing lost. ${next}`);
  }
  await report(task, flags);
  process.exitCode = EXIT[verdict.verdict];
}
