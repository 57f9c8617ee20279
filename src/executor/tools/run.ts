import * as z from 'zod';
import { defineTool, resultLimit, type Tool } from '../../agent/tool';
import { runsTests } from '../../review/runners/runs-tests';
import { clipMiddle, listSome } from '../../support/text';
import { runCommand, type CommandResult } from '../../workspace/process';
import { holdSnapshots, type Snapshot } from '../../workspace/snapshots';
import { shellFacts } from '../shell-facts';
import { trackChange, type Workbench } from '../workbench';

/** Set for the executor's commands, so that they cannot speak or waive as the user. */
export const EXECUTOR_MARK = 'UNPRIMED_EXECUTOR';

export function runTool(bench: Workbench): Tool {
  const { ledger, settings, onProgress } = bench;
  return defineTool({
    name: 'run',
    description: 'Run a shell command. The user may have to approve it.',
    schema: z.object({ command: z.string() }),
    subject: ({ command }) => command,
    async run({ command }, { call, signal }) {
      const approved = await bench.approve(command, signal);
      if (signal.aborted) return { text: 'Not run: the turn had ended.', failed: true };
      if (!approved) {
        return {
          text: 'Denied: the user did not approve this command. Go on without it, or finish as blocked.',
          failed: true,
          facts: { ran: { command, ending: 'denied', exitCode: null } },
        };
      }

      await bench.saveFiles?.();
      const run = (before: Snapshot): Promise<CommandResult> => {
        ledger.append({ type: 'command-started', call, command, before });
        onProgress({ type: 'activity', text: `Running ${command}` });
        return runCommand(command, {
          cwd: bench.repository.root,
          env: { ...bench.env, [EXECUTOR_MARK]: bench.task },
          timeoutMs: settings.commandTimeout * 1000,
          signal,
          onOutput: (text) => onProgress({ type: 'output', text }),
        });
      };
      const { result, after, changed, terms } = await trackChange(
        bench,
        undefined,
        (before) => bench.aroundCommand?.(command, () => run(before)) ?? run(before),
      );

      const { ending, exitCode } = result;
      const shown = clipMiddle(result.output, resultLimit(bench.model));
      const output = shown === result.output ? undefined : ledger.storeBlob(result.output);
      const { printed, found } = await shellFacts(bench, command, shown);
      if (printed) await holdSnapshots(bench.repository, bench.task, [after]);
      const tests = runsTests(command, settings) || undefined;
      const paths = changed?.files.map(({ path }) => path);
      const files = paths ? ` Changed ${listSome(paths, 20)}.` : '';
      return {
        text: `${describeEnding(result, settings.commandTimeout)}${files}\n${shown}`.trimEnd(),
        failed: ending !== 'exited' || exitCode !== 0,
        facts: {
          ran: { command, ending, exitCode, output, tests },
          changed,
          terms,
          printed,
          found,
          snapshot: printed && after,
        },
      };
    },
  });
}

function describeEnding({ ending, exitCode }: CommandResult, timeout: number): string {
  if (ending === 'timed-out') return `Timed out after ${timeout} s, and was ended.`;
  if (ending === 'aborted') return 'Interrupted before it ended.';
  return exitCode === null ? 'Ended by a signal.' : `Exit ${exitCode}.`;
}
