// One prompt and all that the agent does about it. ACP has no way to speak in the middle of a
// turn, so a nudge, new words or a pause cancels it.
import type * as acp from '@agentclientprotocol/sdk';
import { Call } from '../../agent/acp/call';
import { silence } from '../../agent/acp/failure';
import { answerOnce, type AgentLink, type Listener } from '../../agent/acp/link';
import type { TaskContext } from '../../agent/task-context';
import { NOT_RUN, type Tool, type ToolResult } from '../../agent/tool';
import type { CommandResult } from '../../process/command';
import { takingTurns } from '../../support/concurrency';
import { UserError } from '../../support/errors';
import { hasUnheardWords } from '../briefing';
import { pauseFor, USABLE_WINDOW, type ExecutorOutcome } from '../outcome';
import type { Finish } from '../tools/finish';
import { Attribution } from './attribution';
import { Recorder } from './recorder';
import { requestOf } from './report';

type TurnEnd =
  | ExecutorOutcome
  /** We cancelled it, to say something. */
  | { kind: 'interrupted' }
  /** It stopped early, by itself or because a call was denied or timed out. */
  | { kind: 'cut'; why?: 'denied' | 'timed-out' };

/** An agent that takes longer than this to obey a cancellation is ended. */
const CANCEL_MS = 5000;
const TICK_MS = 100;

export class Turn implements Listener {
  private readonly calls = new Map<string, Call>();
  /** Records are written one at a time, and in order. */
  private readonly inOrder = takingTurns();
  private readonly askInTurn = takingTurns();
  private readonly ending = new AbortController();
  private readonly recordingErrors: unknown[] = [];
  private said = '';
  private heardAt = Date.now();
  /** How many of the agent's requests wait for us. Its silence is then no fault. */
  private awaited = 0;
  private cancelled: { at: number; end: TurnEnd } | undefined;
  private finish: Finish | undefined;
  private wasDenied = false;
  /** The calls that reached our own tools, less those whose end the agent has reported. */
  private served = 0;

  private constructor(
    private readonly ctx: TaskContext,
    private readonly link: AgentLink,
    private readonly context: string,
    private readonly tools: readonly Tool<Finish>[],
    private readonly recorder: Recorder,
  ) {}

  static async take(
    ctx: TaskContext,
    link: AgentLink,
    context: string,
    tools: readonly Tool<Finish>[],
    text: string,
  ): Promise<TurnEnd> {
    await ctx.saveFiles?.();
    const attribution = new Attribution(ctx, await ctx.files.snapshot());
    const recorder = new Recorder(ctx, link, context, attribution);
    const turn = new Turn(ctx, link, context, tools, recorder);
    const stop = ctx.watchSaves?.((file) => turn.record(() => attribution.takeSave(file)));
    return turn.run(text).finally(stop);
  }

  hear(update: acp.SessionUpdate): void {
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      this.said += update.content.text;
      this.ctx.onProgress({ type: 'text', role: 'executor', text: update.content.text });
    } else if (update.sessionUpdate === 'usage_update') {
      this.link.window = update;
    } else if (
      update.sessionUpdate === 'tool_call' ||
      update.sessionUpdate === 'tool_call_update'
    ) {
      const call = this.merge(update);
      if (update.status === 'completed' || update.status === 'failed') this.end(call, 'exited');
      else if (!call.endedAt) this.ctx.onProgress({ type: 'activity', text: call.title });
    }
    this.heardAt = Date.now();
  }

  async permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    const call = this.merge(request.toolCall);
    const allowed = call.isBridged || (await this.awaiting(() => this.ask(call)));
    return this.ending.signal.aborted ? { outcome: 'cancelled' } : answerOnce(request, allowed);
  }

  serve(name: string, args: object, withdrawn: AbortSignal): Promise<ToolResult> {
    const tool = this.tools.find(({ spec }) => spec.name === name);
    const signal = AbortSignal.any([this.ending.signal, withdrawn]);
    const said = this.takeSaid();
    this.served = Math.max(this.served, 0) + 1;
    const invoke = async (): Promise<ToolResult> => {
      if (!tool) return { text: `There is no tool ${name}.`, failed: true };
      if (signal.aborted) return { text: NOT_RUN, failed: true };
      const { ends, ...result } = await this.recorder.ownCall(tool, args, said, signal);
      this.finish = ends ?? this.finish;
      this.afterStep();
      return result;
    };
    return this.awaiting(() => this.inOrder(invoke));
  }

  private async run(text: string): Promise<TurnEnd> {
    const { signal, ledger } = this.ctx;
    if (signal.aborted) return { kind: 'aborted' };
    this.ctx.onProgress({ type: 'activity', text: 'Working' });
    const timer = setInterval(() => this.checkTimeouts(), TICK_MS);
    const response = await this.link
      .prompt(text, this)
      .catch((error: UserError) => error)
      .finally(() => clearInterval(timer));
    const failed = response instanceof UserError;

    this.ending.abort();
    // Agents forget to report the end of some calls.
    const ending = this.cancelled || failed ? 'aborted' : 'exited';
    for (const call of this.calls.values()) this.end(call, ending);
    const said = this.takeSaid();
    await this.inOrder(() => this.recorder.endTurn(said, response));
    if (this.recordingErrors.length > 0) throw this.recordingErrors[0];

    if (signal.aborted) return { kind: 'aborted' };
    if (this.finish) {
      if (hasUnheardWords(ledger)) return { kind: 'interrupted' };
      return { kind: 'finished', value: this.finish };
    }
    if (this.cancelled) return this.cancelled.end;
    if (failed) return { kind: 'failed', error: response };
    const { stopReason } = response;
    if (stopReason === 'refusal')
      return { kind: 'finished', value: { status: 'blocked', summary: said || 'It refused.' } };
    // Agents end their turn on a denial, without asking their model.
    if (this.wasDenied && !said.trim()) return { kind: 'cut', why: 'denied' };
    return stopReason === 'end_turn' ? { kind: 'silent', text: said } : { kind: 'cut' };
  }

  private merge(update: acp.ToolCallUpdate): Call {
    const { toolCallId: id, status } = update;
    let call = this.calls.get(id);
    if (!call) {
      // A call that is first heard of when it is over may have begun at any time in the silence.
      const isOver = status === 'completed' || status === 'failed';
      call = new Call(id, isOver ? this.heardAt : Date.now());
      this.calls.set(id, call);
      this.recorder.unrecorded.push(call);
    }
    call.merge(update);
    this.link.reportsCalls ||= !call.isBridged;
    return call;
  }

  private async ask(call: Call): Promise<boolean> {
    const { signal } = this.ending;
    const detail = call.diffs.map(({ newText }) => newText).join('\n') || undefined;
    call.permission = 'asking';
    const allowed = await this.askInTurn(
      async () => !signal.aborted && this.ctx.approve(requestOf(call), signal, detail),
    );
    if (signal.aborted) return false;
    if (allowed) {
      // What the user edited while the question was open is theirs.
      await this.ctx.saveFiles?.();
      await this.inOrder(() => this.recorder.catchUp());
      call.since = Date.now();
    }
    call.permission = allowed ? 'granted' : 'denied';
    if (!allowed) this.end(call, 'exited');
    return allowed;
  }

  private end(call: Call, ending: CommandResult['ending']): void {
    if (call.endedAt) return;
    call.endedAt = Date.now();
    // Our own tools record themselves, unless the call failed on its way to them.
    if (call.isBridged && (this.served-- > 0 || !call.failed)) return;
    this.wasDenied = call.permission === 'denied';
    const said = this.takeSaid();
    this.record(async () => {
      await this.recorder.call(call, ending, said);
      this.afterStep();
    });
  }

  /** Queues the work without waiting for it. If it fails, so does the turn. */
  private record(work: () => Promise<void>): void {
    this.inOrder(work).catch((error: unknown) => {
      this.recordingErrors.push(error);
      this.cancel({ kind: 'aborted' });
    });
  }

  private afterStep(): void {
    if (this.cancelled || this.finish) return;
    const { ledger } = this.ctx;
    const pause = pauseFor(this.ctx, this.context);
    const { used = 0, size = 0 } = this.link.window ?? {};
    const hasNews =
      hasUnheardWords(ledger) || (ledger.last('context-told')?.seq ?? 0) > this.link.toldThrough;
    if (pause) this.cancel(pause);
    // Left alone, the agent would summarise its conversation.
    else if (size > 0 && used >= size * USABLE_WINDOW) this.cancel({ kind: 'full' });
    else if (hasNews) this.cancel({ kind: 'interrupted' });
    else this.ctx.onProgress({ type: 'activity', text: 'Working' });
  }

  private checkTimeouts(): void {
    const { signal, settings } = this.ctx;
    const now = Date.now();
    if (signal.aborted) this.cancel({ kind: 'aborted' });
    if (this.cancelled && now - this.cancelled.at > CANCEL_MS) void this.link.close();
    if (this.cancelled || this.awaited > 0) return;

    const open = [...this.calls.values()].filter(({ endedAt }) => !endedAt);
    const running = open.filter(({ kind }) => kind === 'execute');
    // A sub-agent or a download can be as long and as quiet as a command.
    const isBusy = open.some(({ kind }) => ['other', 'think', 'fetch'].includes(kind));
    const patience = Math.max(settings.modelTimeout, isBusy ? settings.commandTimeout : 0);
    const late = running.find(({ since }) => now - since > settings.commandTimeout * 1000);
    if (late) {
      this.cancel({ kind: 'cut', why: 'timed-out' });
      this.end(late, 'timed-out');
    } else if (running.length === 0 && now - this.heardAt > patience * 1000) {
      this.cancel({ kind: 'failed', error: silence(this.link.agent, patience) });
    }
  }

  private cancel(end: TurnEnd): void {
    if (this.cancelled) return;
    this.cancelled = { at: Date.now(), end };
    if (!this.ending.signal.aborted) this.link.cancel();
    this.ending.abort();
  }

  private async awaiting<Result>(work: () => Promise<Result>): Promise<Result> {
    this.awaited++;
    try {
      return await work();
    } finally {
      this.awaited--;
      this.heardAt = Date.now();
    }
  }

  private takeSaid(): string {
    const { said } = this;
    this.said = '';
    return said;
  }
}
