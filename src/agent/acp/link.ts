// One process of an agent, which holds one conversation.
import { delimiter } from 'node:path';
import { Readable, Writable } from 'node:stream';
import type * as acp from '@agentclientprotocol/sdk';
import type { AgentSession } from '../../ledger/events';
import type { ToolSpec } from '../../ledger/messages';
import { Service } from '../../process/service';
import { unlessAborted } from '../../support/concurrency';
import { UserError } from '../../support/errors';
import type { AcpAgent } from './agent';
import { openBridge, type Bridge, type Serve } from './bridge';
import { failureOf, silenceAtStart } from './failure';

export interface AgentLaunch {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** Added to the agent's command. */
  args?: string;
  sessionMeta?: Record<string, unknown>;
  /** Runs once the process has ended. */
  cleanUp?: () => Promise<void>;
}

/** Receives the agent's updates and requests during a turn. */
export interface Listener {
  hear(update: acp.SessionUpdate): void;
  permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome>;
  serve: Serve;
}

/** Only ever for this once: a standing permission would outlast the answer. */
export function answerOnce(
  { options }: acp.RequestPermissionRequest,
  allowed: boolean,
): acp.RequestPermissionOutcome {
  const option = options.find(({ kind }) => kind === (allowed ? 'allow_once' : 'reject_once'));
  return option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' };
}

export class AgentLink {
  /** As the agent calls itself and its model. */
  title: string;
  session: AgentSession | undefined;
  /** The last entry that the agent has been sent. */
  toldThrough = 0;
  /** The last entry whose id the agent has been shown. */
  shownThrough = 0;
  /** How full its context is, where it says. */
  window: acp.UsageUpdate | undefined;
  /** Whether it has reported a call to a tool of its own. Some agents never do. */
  reportsCalls = false;
  private listener: Listener | undefined;
  private readonly process: Service;
  private readonly connection: acp.ClientConnection;
  private closing: Promise<unknown> | undefined;

  private constructor(
    private readonly sdk: typeof import('./sdk'),
    private readonly launch: AgentLaunch,
    readonly agent: AcpAgent,
    private readonly bridge: Bridge,
  ) {
    this.title = agent.preset?.label ?? 'ACP agent';
    const command = [agent.command, launch.args ?? []].flat().join(' ');
    this.process = new Service(command, { cwd: launch.cwd, env: withAgentPath(launch.env) });
    const { stdin, stdout } = this.process.child;
    this.connection = sdk
      .client({ name: 'unprimed' })
      // Between turns come only replays of a conversation that is being loaded.
      .onNotification('session/update', ({ params }) => this.listener?.hear(params.update))
      .onRequest('session/request_permission', async ({ params }) => ({
        outcome: (await this.listener?.permit(params)) ?? { outcome: 'cancelled' },
      }))
      .connect(sdk.ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout)));
  }

  static async start(
    launch: AgentLaunch,
    agent: AcpAgent,
    tools: readonly ToolSpec[],
  ): Promise<AgentLink> {
    const serve: Serve = async (...call) =>
      (await link.listener?.serve(...call)) ?? { text: 'The turn has ended.', failed: true };
    const [sdk, bridge] = await Promise.all([import('./sdk'), openBridge(tools, serve)]);
    const link: AgentLink = new AgentLink(sdk, launch, agent, bridge);
    return link;
  }

  get isAlive(): boolean {
    return !this.closing && !this.process.ended.aborted;
  }

  get usesBridge(): boolean {
    return this.bridge.isUsed();
  }

  /** Opens a new conversation, or takes up an earlier one. `session` stays unset where it cannot. */
  async open(signal: AbortSignal, seconds: number, earlier?: AgentSession): Promise<void> {
    const deadline = AbortSignal.timeout(Math.ceil(seconds * 1000));
    const opening = this.explained(this.handshake(earlier));
    await unlessAborted(opening, signal, deadline).catch((error: unknown) => {
      throw deadline.aborted ? silenceAtStart(this.agent, seconds) : error;
    });
  }

  async prompt(text: string, listener: Listener): Promise<acp.PromptResponse> {
    this.listener = listener;
    try {
      const sessionId = this.session?.id ?? '';
      const prompt = [{ type: 'text' as const, text }];
      return await this.explained(
        this.connection.agent.request('session/prompt', { sessionId, prompt }),
      );
    } finally {
      // The turn's last updates may still be passing through the SDK.
      await new Promise(setImmediate);
      this.listener = undefined;
    }
  }

  cancel(): void {
    const sessionId = this.session?.id ?? '';
    this.connection.agent.notify('session/cancel', { sessionId }).catch(() => {});
  }

  async close(): Promise<void> {
    this.closing ??= Promise.all([
      this.process.end().then(() => this.connection.close()),
      this.bridge.close(),
    ]).finally(this.launch.cleanUp);
    await this.closing;
  }

  private async handshake(earlier?: AgentSession): Promise<void> {
    const { cwd, sessionMeta } = this.launch;
    const { agent } = this.connection;
    const { command, name } = this.agent;
    const { PROTOCOL_VERSION } = this.sdk;
    const { protocolVersion, agentInfo, agentCapabilities } = await agent.request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: {},
    });
    if (protocolVersion !== PROTOCOL_VERSION) {
      throw new UserError(
        'agent-failed',
        `${name} speaks ACP ${protocolVersion}, and Unprimed speaks ${PROTOCOL_VERSION}. Update the older of the two.`,
      );
    }
    if (agentInfo) this.title = `${agentInfo.title ?? agentInfo.name} ${agentInfo.version}`;

    const place = {
      cwd,
      mcpServers: [this.bridge.server],
      _meta: sessionMeta,
    } satisfies acp.NewSessionRequest;
    if (!earlier) {
      const { sessionId: id, configOptions } = await agent.request<acp.NewSessionResponse>(
        'session/new',
        place,
      );
      this.session = { command, id, cwd };
      const model = configOptions?.find(({ category }) => category === 'model')?.currentValue;
      if (typeof model === 'string') this.title += ` on ${model}`;
    } else if (agentCapabilities?.sessionCapabilities?.resume || agentCapabilities?.loadSession) {
      const how = agentCapabilities.sessionCapabilities?.resume ? 'session/resume' : 'session/load';
      this.session = await agent.request(how, { ...place, sessionId: earlier.id }).then(
        () => earlier,
        () => undefined,
      );
    }
  }

  private async explained<Result>(request: Promise<Result>): Promise<Result> {
    try {
      return await unlessAborted(request, this.process.ended);
    } catch (error) {
      if (error instanceof UserError) throw error;
      // The pipes close before the exit status is known.
      if (this.connection.signal.aborted) await this.process.awaitEnd();
      throw failureOf(this.agent, this.process, error, this.session !== undefined);
    }
  }
}

/** An agent that was offered because it is on `UNPRIMED_AGENT_PATH` must also start from there. */
function withAgentPath(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { UNPRIMED_AGENT_PATH: folders, PATH = '' } = process.env;
  return folders ? { ...env, PATH: folders + delimiter + PATH } : env;
}
