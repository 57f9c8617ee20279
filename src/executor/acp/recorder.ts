// Writes an agent's turn to the ledger, as the events that our own loop would have written.
import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import type { Call } from '../../agent/acp/call';
import type { AgentLink } from '../../agent/acp/link';
import { conversationOf } from '../../agent/conversation';
import type { TaskContext } from '../../agent/task-context';
import { resultLimit, type Tool, type ToolResult } from '../../agent/tool';
import { entryId } from '../../ledger/events';
import { Usage, type ToolCall } from '../../ledger/messages';
import type { CommandResult } from '../../process/command';
import { estimateTokens, listSome, oneLine } from '../../support/text';
import { isRecordedFact } from '../../tab/citations';
import type { Finish } from '../tools/finish';
import type { Attribution } from './attribution';
import { reportCall, type Report } from './report';

const MOST_ENTRIES_SHOWN = 40;
const WithUsage = z.object({ usage: Usage });

export class Recorder {
  /** In the order in which they were announced. */
  readonly unrecorded: Call[] = [];

  constructor(
    private readonly ctx: TaskContext,
    private readonly link: AgentLink,
    private readonly context: string,
    private readonly attribution: Attribution,
  ) {}

  /** `said` is the agent's text that led up to the call. */
  async call(call: Call, ending: CommandResult['ending'], said: string): Promise<void> {
    const tracked = await this.attribution.take(this.unrecorded, call);
    this.unrecorded.splice(this.unrecorded.indexOf(call), 1);
    const limit = resultLimit(this.link.agent);
    this.step(call.id, said, await reportCall(this.ctx, call, ending, tracked, limit));
    if (call.command !== undefined && !call.permission) {
      this.ctx.ledger.noticeOnce(
        `${this.link.agent.name} runs commands without asking. Its own settings decide what it asks about.`,
      );
    }
  }

  /** Runs one of our own tools. The agent has not seen the entries of its calls, so they follow. */
  async ownCall(
    tool: Tool<Finish>,
    args: object,
    said: string,
    signal: AbortSignal,
  ): Promise<ToolResult<Finish>> {
    const { name } = tool.spec;
    const { context } = this;
    const call = { id: randomUUID(), name, arguments: JSON.stringify(args) };
    const entries = this.unshownEntries();
    this.reply(said, [call]);
    const { ends, ...result } = await tool.invoke(call, signal);
    const { ledger } = this.ctx;
    const event = ledger.append({
      type: 'tool-returned',
      context,
      call: call.id,
      tool: name,
      ...result,
    });
    this.link.shownThrough = event.seq;
    if (result.facts?.changed) await this.attribution.skip(result.facts.changed);
    const text = [`[${entryId(event)}] ${result.text}`, ...entries].join('\n');
    return { text, failed: result.failed, ends };
  }

  /** Changes that are there by now are not those of a call that has yet to start. */
  async catchUp(): Promise<void> {
    await this.attribution.take(this.unrecorded);
  }

  async endTurn(said: string, response: unknown): Promise<void> {
    const { name } = this.link.agent;
    if (this.link.reportsCalls) await this.catchUp();
    else {
      const { changed, terms } = await this.attribution.takeAll();
      const subject = listSome(changed?.files.map(({ path }) => path) ?? [], 3);
      const edit = { tool: 'edit', subject, arguments: '{}', text: `Changed ${subject}.` };
      if (changed)
        this.step(randomUUID(), '', { ...edit, facts: { changed, terms, byTiming: true } });
    }
    const usage = WithUsage.safeParse(response).data?.usage;
    if (said.trim() || usage) this.reply(said, [], usage);
    const unclaimed = [...this.attribution.unclaimed];
    if (unclaimed.length > 0) {
      this.ctx.ledger.noticeOnce(
        `${name} reported no call that changed ${listSome(unclaimed, 3)}. That change counts as yours: it is reviewed, and undo leaves it.`,
      );
    }
  }

  private step(id: string, said: string, { arguments: args, ...result }: Report): void {
    this.reply(said, [{ id, name: result.tool, arguments: args }]);
    this.ctx.ledger.append({ type: 'tool-returned', context: this.context, call: id, ...result });
  }

  private reply(text: string, calls: ToolCall[], usage?: Usage): void {
    const { ledger } = this.ctx;
    const { context } = this;
    const { title: model, window } = this.link;
    const estimate = conversationOf(ledger, context).tokens + estimateTokens(text);
    const tokens = Math.max(estimate, window?.used ?? 0);
    const reply = { text, calls };
    ledger.append({
      type: 'model-replied',
      context,
      role: 'executor',
      model,
      reply,
      usage,
      tokens,
    });
  }

  private unshownEntries(): string[] {
    const lines = this.ctx.ledger.events.slice(this.link.shownThrough).flatMap((event) => {
      if (event.type !== 'tool-returned' || event.context !== this.context) return [];
      const line = `[${entryId(event)}] ${event.tool} ${oneLine(event.subject, 100)}`;
      return isRecordedFact(event) ? [event.failed ? `${line} (failed)` : line] : [];
    });
    return lines.length > 0
      ? ['Your latest calls, to cite:', ...lines.slice(-MOST_ENTRIES_SHOWN)]
      : [];
  }
}
