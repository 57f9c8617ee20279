import * as z from 'zod';
import { defineTool, type Tool } from '../../agent/tool';
import { runCommand } from '../../workspace/process';
import { EXECUTOR_MARK, runApproved } from '../command';
import type { Workbench } from '../workbench';

export function runTool(bench: Workbench): Tool {
  return defineTool({
    name: 'run',
    description: 'Run a shell command. The user may have to approve it.',
    schema: z.object({ command: z.string() }),
    subject: ({ command }) => command,
    run: ({ command }, invocation) =>
      runApproved(bench, command, invocation, () =>
        runCommand(command, {
          cwd: bench.repository.root,
          env: { ...bench.env, [EXECUTOR_MARK]: bench.task },
          timeoutMs: bench.settings.commandTimeout * 1000,
          signal: invocation.signal,
          onOutput: (text) => bench.onProgress({ type: 'output', text }),
        }),
      ),
  });
}
