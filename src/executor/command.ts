// What every command of the executor's goes through, be it the shell's or an MCP server's.
import { Interruption, type TaskContext } from '../agent/task-context';
import { NOT_RUN, type Invocation, type ToolResult } from '../agent/tool';
import { learnNewSecrets } from '../files/secret-files';
import type { Facts } from '../ledger/events';
import type { CommandResult } from '../process/command';
import { runsTests } from '../review/runners/runs-tests';
import type { Settings } from '../settings/schema';
import type { Snapshot } from '../snapshot';
import { mask } from '../support/secrets';
import { clipMiddle, listSome, plural } from '../support/text';
import { simpleCommands, startsJob } from '../syntax/shell';
import { describeNewJob } from './jobs';
import { shellFacts, type Reader } from './shell-facts';
import { trackStep, type Tracked } from './track-change';

export const DENIED =
  'Denied: the user did not approve this command. Go on without it, or finish as blocked.';

/** Of passing tests' output, the first lines say what ran and the last ones sum it up. */
const PASSING_HEAD = 10;
const PASSING_TAIL = 30;

/** Asks for approval, unless it is `preapproved`, then runs the command between two snapshots. */
export async function runApproved(
  ctx: TaskContext,
  command: string,
  { call, signal, limit, reason }: Invocation & { limit: number; reason?: string },
  start: () => Promise<CommandResult>,
  preapproved = false,
): Promise<ToolResult> {
  const approved = preapproved || (await ctx.approve(command, signal, undefined, { reason }));
  if (signal.aborted) return { text: NOT_RUN, failed: true };
  if (!approved) return denial(command);

  await ctx.saveFiles?.();
  const run = (before: Snapshot): Promise<CommandResult> => {
    ctx.ledger.append({ type: 'command-started', call, command, before });
    ctx.onProgress({ type: 'activity', text: `Running ${command}` });
    return start();
  };
  return trackStep(ctx, {
    work: (before) => ctx.aroundCommand?.(command, () => run(before)) ?? run(before),
    report: (result, tracked) => reportCommand(ctx, command, result, tracked, limit),
  });
}

export function denial(command: string): ToolResult {
  const ran: Facts['ran'] = { command, ending: 'denied', exitCode: null };
  return { text: DENIED, failed: true, facts: { ran } };
}

export async function reportCommand(
  ctx: TaskContext,
  command: string,
  result: CommandResult,
  { after, changed, aside, terms }: Tracked,
  limit: number,
  read?: Reader,
): Promise<ToolResult> {
  const { ledger, settings } = ctx;
  const { ending, exitCode } = result;
  await learnNewSecrets(ctx.repository.root);
  const whole = mask(result.output);
  const hasPassed = exitCode === 0 && !result.job && endsInTests(command, settings);
  const shown = clipMiddle(hasPassed ? shortenPassing(whole, settings) : whole, limit);
  const output = shown === whole ? undefined : ledger.storeBlob(whole);
  const { printed, found } = await shellFacts(ctx, command, shown, read);
  // Tests that still run in the background have shown nothing yet.
  const isUnfinished = result.job !== undefined && (exitCode === null || startsJob(command));
  const tests = (!isUnfinished && runsTests(command, settings)) || undefined;
  const paths = changed?.files.map(({ path }) => path);
  const files = paths?.length ? ` Changed ${listSome(paths, 20)}.` : '';
  return {
    text: `${describeEnding(ctx, result)}${files}\n${shown}`.trimEnd(),
    failed: ending !== 'exited' || (exitCode !== 0 && !(result.job && exitCode === null)),
    facts: {
      ran: { command, ending, exitCode, output, tests, job: result.job?.id, on: after },
      changed,
      aside,
      terms,
      printed,
      found,
      snapshot: printed && after,
    },
  };
}

/** Only then is the exit status the tests' own, and not that of a `tail` or a `git diff` after them. */
function endsInTests(command: string, settings: Settings): boolean {
  const last = simpleCommands(command).at(-1) ?? [];
  return (
    command.trim() === settings.test || runsTests(last.map(({ text }) => text).join(' '), settings)
  );
}

function shortenPassing(output: string, { tab }: Settings): string {
  const lines = output.trimEnd().split('\n');
  const left = lines.length - PASSING_HEAD - PASSING_TAIL;
  if (left < PASSING_TAIL) return output;
  const way = tab ? 'Recall this entry with tab' : 'Pipe the command through cat';
  const gap = `[… ${plural(left, 'line')} left out, since the tests passed. ${way} to see them …]`;
  return [...lines.slice(0, PASSING_HEAD), gap, ...lines.slice(-PASSING_TAIL)].join('\n');
}

/** Says who cut a call short, so that the executor does not take it for a fault of the call's. */
export function describeInterruption({ reason }: AbortSignal, output: string): string {
  const cause = reason instanceof Interruption ? ` by ${reason.by}` : '';
  const shown = output.trim() ? 'Its output until then follows.' : 'It had printed nothing.';
  return `Interrupted${cause} before it ended, so it neither passed nor failed. ${shown}`;
}

function describeEnding({ settings, signal }: TaskContext, result: CommandResult): string {
  const { ending, exitCode, job, flooded, output } = result;
  if (job) return `${exitCode === null ? '' : `Exit ${exitCode}. `}${describeNewJob(job)}`;
  if (ending === 'timed-out') return `Timed out after ${settings.commandTimeout} s, and was ended.`;
  if (flooded) return 'Ended for printing too much.';
  if (ending === 'aborted') return describeInterruption(signal, output);
  return exitCode === null ? 'Ended with no exit status, as by a signal.' : `Exit ${exitCode}.`;
}
