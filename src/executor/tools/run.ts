import * as z from 'zod';
import { unaskedSandbox, type TaskContext } from '../../agent/task-context';
import { defineTool, type Tool } from '../../agent/tool';
import { runCommand, type CommandOptions, type CommandResult } from '../../process/command';
import { EXECUTOR_MARK } from '../../process/environment';
import type { Suite } from '../../review/comparison/suites';
import { isAllowed } from '../allow-rules';
import { describeBeforeChange } from '../before-change';
import { runApproved } from '../command';
import { answerJobCommand, newsOfJobs } from '../jobs';
import { environmentFor, suitesOf } from '../project-facts';
import { runIfOnlyReading } from '../reading-command';

/** Long enough for most servers to print their address, or to fail. */
const START_UP_MS = 2000;

const Arguments = z.object({
  command: z.string(),
  reason: z
    .string()
    .optional()
    .describe('Only if it writes or needs the network: why, for the user'),
  background: z.boolean().optional().describe('Keep it running, as for a server'),
});

export function runTool(ctx: TaskContext, limit: number): Tool {
  const { settings, sandbox, jobs } = ctx;
  let suites: Suite[] | undefined;
  /** The commands that ran unasked as read-only. One that is sent again with a reason needs more. */
  const ranAsReading = new Set<string>();
  return defineTool({
    name: 'run',
    description: 'Run a shell command. The user may have to approve it.',
    schema: Arguments,
    subject: ({ command }) => command,
    async run({ command, reason, background }, invocation) {
      const aboutJobs = jobs && (await answerJobCommand(jobs, command, limit));
      if (aboutJobs) return aboutJobs;

      const installed = environmentFor(ctx, (suites ??= await suitesOf(ctx)), command);
      const run = (text: string, options: Partial<CommandOptions>): Promise<CommandResult> =>
        runCommand(text, {
          cwd: ctx.repository.root,
          sandbox,
          env: { ...installed, ...ctx.env, [EXECUTOR_MARK]: ctx.task },
          timeoutMs: settings.commandTimeout * 1000,
          signal: invocation.signal,
          onOutput: (text) => ctx.onProgress({ type: 'output', text }),
          ...options,
        });

      const isAllowedByRule = isAllowed(command, settings.allow);
      const strict = isAllowedByRule ? undefined : unaskedSandbox(ctx);
      // Where the whole turn is read-only, there is nothing to ask a person about.
      const isHarmless = sandbox !== 'unconfined' && sandbox.readOnly && ctx.asksUser?.();
      const needsNoApproval = Boolean(isAllowedByRule || strict || isHarmless);
      const skipsTrial = needsNoApproval || background || (reason && ranAsReading.has(command));
      const read = skipsTrial ? undefined : await runIfOnlyReading(ctx, command, run, reason);
      if (read) ranAsReading.add(command);
      const returnAfterMs = background ? START_UP_MS : undefined;
      const result = await runApproved(
        ctx,
        command,
        { ...invocation, limit, reason },
        async () => read ?? run(command, { sandbox: strict ?? sandbox, jobs, returnAfterMs }),
        needsNoApproval || read !== undefined,
      );
      const { tests, ending } = result.facts?.ran ?? {};
      const asItRan = { ...ctx, sandbox: strict ?? sandbox, signal: invocation.signal };
      // It is only a help, so nothing that goes wrong there may cost the command its result.
      const before =
        tests && ending === 'exited' && result.failed
          ? await describeBeforeChange(asItRan, command, suites).catch(() => undefined)
          : undefined;
      const text = before
        ? result.text.replace(/.*/, (first) => `${first} ${before}`)
        : result.text;
      const news = jobs ? await newsOfJobs(jobs, limit / 4) : [];
      return { ...result, text: [text, ...news].join('\n') };
    },
  });
}
