import type { AgentLink } from '../agent/acp/link';
import type { TaskContext } from '../agent/task-context';
import type { Tool } from '../agent/tool';
import { Jobs } from '../process/jobs';
import { startServers, type RunningServer } from './mcp/servers';
import { serverTools } from './mcp/tools';

/** What keeps running between the executor's turns: its agent, its jobs and the user's MCP servers. */
export class ExternalProcesses {
  link: AgentLink | undefined;
  readonly jobs = new Jobs();
  private servers: RunningServer[] | undefined;

  static async during<Result>(
    work: (processes: ExternalProcesses) => Promise<Result>,
  ): Promise<Result> {
    const processes = new ExternalProcesses();
    try {
      return await work(processes);
    } finally {
      await Promise.all([processes.closeAgent(), processes.stopServers(), processes.jobs.endAll()]);
    }
  }

  async serverTools(ctx: TaskContext, limit: number): Promise<Tool[]> {
    if (!this.servers) {
      this.servers = await startServers(ctx);
      // An interruption may have kept some from starting, so the next turn starts them all again.
      if (ctx.signal.aborted) await this.stopServers();
    }
    return serverTools(ctx, this.servers ?? [], limit);
  }

  async closeAgent(): Promise<void> {
    await this.link?.close();
    this.link = undefined;
  }

  private async stopServers(): Promise<void> {
    await Promise.all((this.servers ?? []).map(({ client }) => client.close()));
    this.servers = undefined;
  }
}
