// An agent behind the Model interface, so that isolated roles run on it as on any model. A call that
// it makes over MCP is the model's reply, and waits there until the next request brings its result.
import { randomUUID } from 'node:crypto';
import type * as acp from '@agentclientprotocol/sdk';
import type { Reply, ToolCall } from '../../ledger/messages';
import { withUniqueIds } from '../../models/calls';
import {
  ModelError,
  type Message,
  type Model,
  type ModelRequest,
  type ModelSession,
} from '../../models/model';
import { readPrinted } from '../../models/printed';
import { unlessAborted } from '../../support/concurrency';
import { UserError } from '../../support/errors';
import { listSome, oneLine } from '../../support/text';
import type { ToolResult } from '../tool';
import type { AcpAgent } from './agent';
import { Call } from './call';
import { ignoredOurTools, keptUsingOwnTools, silence } from './failure';
import { isolationCaveats, startIsolated } from './isolation';
import { answerOnce, type AgentLink, type Listener } from './link';
import { printCallsPrompt, RESULT_FOLLOWS, resultPrompt, toolsPrompt } from './prompt';

interface Patience {
  /** The longest silence from the agent. */
  silenceSeconds: number;
  /**
   * How long its MCP call is kept waiting. Agents give up on one after as little as 30 s, and a
   * probe's tests or its approval can take longer.
   */
  callSeconds?: number;
}

const MOST_OWN_CALLS = 20;

export function agentModel(agent: AcpAgent, patience: Patience): Model {
  const startSession = (): ModelSession => new IsolatedSession(agent, patience);
  return {
    name: agent.name,
    contextTokens: agent.contextTokens,
    startSession,
    reply(request) {
      const session = startSession();
      return session.reply(request).finally(() => session.close());
    },
  };
}

/** One process of the agent, with one conversation. */
class IsolatedSession implements ModelSession, Listener {
  private link: AgentLink | undefined;
  private request: ModelRequest | undefined;
  /** How many of the conversation's messages have been passed on. */
  private passedOn = 0;
  /** For the next prompt, since ACP has no way to speak during a turn. */
  private untold: string[] = [];
  private isInTurn = false;
  private failure: unknown;
  private wasToldToPrint = false;
  private said = '';
  /** Its calls to our tools that no reply has carried yet. */
  private readonly newCalls: ToolCall[] = [];
  /** By call, the way to answer the MCP requests that still wait. */
  private readonly waiting = new Map<string, (text: string) => void>();
  /** Every call that it reports, to our tools or to its own. */
  private readonly reported = new Map<string, Call>();
  private onNews = (): void => {};

  constructor(
    private readonly agent: AcpAgent,
    private readonly patience: Patience,
  ) {}

  get name(): string {
    return this.agent.name;
  }

  get contextTokens(): number {
    return this.agent.contextTokens;
  }

  async reply(request: ModelRequest): Promise<Reply> {
    this.request = request;
    try {
      const link = this.link ?? (await this.open(request));
      this.passOn(request.messages);
      const reply = await this.nextReply(link, request);
      return { ...reply, caveats: this.caveats() };
    } catch (error) {
      request.signal.throwIfAborted();
      throw error instanceof UserError ? new ModelError('model-failed', error.message) : error;
    }
  }

  async close(): Promise<void> {
    // The last call gets no result, which would only cost the user another request.
    if (this.isInTurn) this.link?.cancel();
    await this.link?.close();
  }

  hear(update: acp.SessionUpdate): void {
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      this.said += update.content.text;
      this.request?.onText?.(update.content.text);
    }
    if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update')
      this.merge(update);
    this.onNews();
  }

  async permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    const call = this.merge(request.toolCall);
    call.permission = call.isBridged ? 'granted' : 'denied';
    this.onNews();
    return answerOnce(request, call.isBridged);
  }

  serve(name: string, args: object): Promise<ToolResult> {
    const id = randomUUID();
    this.newCalls.push({ id, name, arguments: JSON.stringify(args) });
    this.onNews();
    return new Promise((resolve) => {
      const answer = (text: string): void => {
        clearTimeout(timer);
        this.waiting.delete(id);
        resolve({ text });
      };
      const giveUp = (): void => {
        this.link?.cancel();
        answer(RESULT_FOLLOWS);
      };
      const timer = setTimeout(giveUp, (this.patience.callSeconds ?? 20) * 1000).unref();
      this.waiting.set(id, answer);
    });
  }

  private async open({ system, tools, signal }: ModelRequest): Promise<AgentLink> {
    this.link = await startIsolated(this.agent, tools);
    await this.link.open(signal, this.patience.silenceSeconds);
    this.untold.push(system, toolsPrompt(tools));
    return this.link;
  }

  private passOn(messages: readonly Message[]): void {
    const calls = messages.flatMap((each) => (each.role === 'assistant' ? each.calls : []));
    for (const message of messages.slice(this.passedOn)) {
      if (message.role === 'user') this.untold.push(message.text);
      if (message.role !== 'tool') continue;
      const answer = this.waiting.get(message.call);
      const tool = calls.find(({ id }) => id === message.call)?.name ?? 'a tool';
      if (answer) answer(message.text);
      else this.untold.push(resultPrompt(tool, message.text));
    }
    this.passedOn = messages.length;
  }

  /** Runs the agent until it calls one of our tools, or ends its turn with nothing more to hear. */
  private async nextReply(link: AgentLink, { tools, signal }: ModelRequest): Promise<Reply> {
    for (;;) {
      if (this.newCalls.length > 0)
        return { text: this.takeSaid(), calls: this.newCalls.splice(0) };
      if (this.failure) throw this.failure;
      if (this.ownCalls().length > MOST_OWN_CALLS) throw keptUsingOwnTools(this.agent);
      if (this.isInTurn) {
        await this.news(signal);
      } else if (this.untold.length > 0) {
        this.startTurn(link);
      } else {
        const { text, calls } = readPrinted(this.takeSaid(), '', tools);
        if (calls.length > 0 || tools.length === 0 || link.usesBridge)
          return { text, calls: withUniqueIds(calls) };
        if (this.wasToldToPrint) throw ignoredOurTools(this.agent, text);
        this.wasToldToPrint = true;
        this.untold.push(printCallsPrompt(tools));
      }
    }
  }

  private startTurn(link: AgentLink): void {
    const text = this.untold.join('\n\n');
    this.untold = [];
    this.isInTurn = true;
    void link
      .prompt(text, this)
      .catch((error: unknown) => (this.failure = error))
      .finally(() => {
        this.isInTurn = false;
        // Nobody waits for these any more, so their results go into the next prompt.
        for (const answer of this.waiting.values()) answer(RESULT_FOLLOWS);
        this.onNews();
      });
  }

  /** Resolves when the agent next says or does anything. */
  private async news(signal: AbortSignal): Promise<void> {
    const { silenceSeconds } = this.patience;
    let timer: NodeJS.Timeout | undefined;
    const heard = new Promise<void>((resolve, reject) => {
      this.onNews = resolve;
      timer = setTimeout(() => reject(silence(this.agent, silenceSeconds)), silenceSeconds * 1000);
    });
    await unlessAborted(heard, signal).finally(() => clearTimeout(timer));
  }

  private merge(update: acp.ToolCallUpdate): Call {
    const call = this.reported.get(update.toolCallId) ?? new Call(update.toolCallId, Date.now());
    this.reported.set(call.id, call);
    call.merge(update);
    return call;
  }

  private ownCalls(): Call[] {
    return [...this.reported.values()].filter((call) => !call.isBridged && call.kind !== 'think');
  }

  private caveats(): string[] {
    // A command that failed has still run. Any other call that failed has shown it nothing.
    const used = this.ownCalls()
      .filter((call) => call.permission !== 'denied' && (!call.failed || call.command))
      .map((call) => oneLine(call.command ?? [call.title, ...call.paths].join(' '), 80));
    const caveat = `${this.name} called tools of its own without asking, so it may have seen more than it was given: ${listSome([...new Set(used)], 3)}.`;
    return [...isolationCaveats(this.agent), ...(used.length > 0 ? [caveat] : [])];
  }

  private takeSaid(): string {
    const { said } = this;
    this.said = '';
    return said;
  }
}
