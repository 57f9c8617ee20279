// Lets another agent do the work, turn by turn, and records it as our own loop would.
import type { AcpAgent } from '../../agent/acp/agent';
import { BRIDGE } from '../../agent/acp/bridge';
import { AgentLink } from '../../agent/acp/link';
import { openContext } from '../../agent/conversation';
import { MOST_NUDGES } from '../../agent/loop';
import type { TaskContext } from '../../agent/task-context';
import { resultLimit, type Tool } from '../../agent/tool';
import type { Ledger } from '../../ledger/ledger';
import { UserError } from '../../support/errors';
import {
  catchUp,
  executorState,
  firstPrompt,
  hasUnheardWords,
  type ReadDecisionLog,
} from '../briefing';
import { DENIED } from '../command';
import type { ExternalProcesses } from '../external-processes';
import { limitReached, type ExecutorOutcome } from '../outcome';
import { agentPrompt } from '../prompt';
import { bookkeepingTools } from '../tools';
import type { Finish } from '../tools/finish';
import { executorLaunch } from './launch';
import { Turn } from './turn';

const NUDGES = {
  denied: DENIED,
  'timed-out': 'Your command ran past the time limit, and was ended. Go on another way.',
  other: 'Go on with the task.',
};

export async function runAcpAgent(
  ctx: TaskContext,
  agent: AcpAgent,
  processes: ExternalProcesses,
  decisionLog: ReadDecisionLog,
): Promise<ExecutorOutcome> {
  const { ledger, signal } = ctx;
  const limit = resultLimit(agent);
  const tools = [...bookkeepingTools(ctx, limit), ...(await processes.serverTools(ctx, limit))];

  for (let nudges = 0; !signal.aborted;) {
    let link: AgentLink | undefined;
    try {
      link = await linkTo(ctx, agent, processes, tools);
    } catch (error) {
      if (signal.aborted) break;
      if (error instanceof UserError) return { kind: 'failed', error };
      throw error;
    }
    if (!link) return { kind: 'lost' };
    const context =
      ledger.derive(executorState).context ?? (await startContext(ctx, link, decisionLog));
    catchUp(ledger, context);
    // `Turn` watches for loops. Here an alarm could come from steps taken before a nudge arrived.
    const pause = limitReached(ctx);
    if (pause) return pause;

    const end = await Turn.take(ctx, link, context, tools, takeUntold(ledger, link, context));
    if (end.kind === 'interrupted' || (end.kind === 'silent' && hasUnheardWords(ledger))) continue;
    if (end.kind !== 'cut') return end;
    if (nudges++ === MOST_NUDGES) return { kind: 'silent', text: '' };
    const text = NUDGES[end.why ?? 'other'];
    ledger.append({ type: 'context-told', context, about: 'nudge', text });
  }
  return { kind: 'aborted' };
}

/** A process that holds the open context, or a new conversation where none is open. */
async function linkTo(
  ctx: TaskContext,
  agent: AcpAgent,
  processes: ExternalProcesses,
  tools: readonly Tool<Finish>[],
): Promise<AgentLink | undefined> {
  const { ledger, repository } = ctx;
  const { context, session } = ledger.derive(executorState);
  // The conversation of an adopted branch is full of paths into a copy that is gone.
  const isOurs = session?.command === agent.command && session.cwd === repository.root;
  if (context && !isOurs) return undefined;
  if (session && processes.link?.isAlive && processes.link.session?.id === session.id)
    return processes.link;

  await processes.closeAgent();
  ctx.onProgress({ type: 'activity', text: `Starting ${agent.command}` });
  const specs = tools.map(({ spec }) => spec);
  const launch = executorLaunch(repository.root, ctx.task, ctx.env);
  const link = (processes.link = await AgentLink.start(launch, agent, specs));
  await link.open(ctx.signal, ctx.settings.modelTimeout, session);
  link.toldThrough = ledger.all('model-replied').findLast((e) => e.context === context)?.seq ?? 0;
  return link.session && link;
}

async function startContext(
  ctx: TaskContext,
  link: AgentLink,
  decisionLog: ReadDecisionLog,
): Promise<string> {
  const { ledger, settings } = ctx;
  return openContext(ledger, {
    role: 'executor',
    model: link.title,
    system: agentPrompt(settings, BRIDGE),
    ...(await firstPrompt(ctx, decisionLog)),
    session: link.session,
  });
}

/** All that the record holds for the agent and that it has not been sent, as one prompt. */
function takeUntold(ledger: Ledger, link: AgentLink, context: string): string {
  const untold = ledger.events.slice(link.toldThrough).flatMap((event) => {
    const isForAgent = event.type === 'context-opened' || event.type === 'context-told';
    return isForAgent && event.context === context ? [event] : [];
  });
  const texts = untold.flatMap((event) =>
    event.type === 'context-opened' ? [event.system, event.prompt] : [event.text],
  );
  if (texts.length === 0) {
    ledger.append({ type: 'context-told', context, about: 'nudge', text: NUDGES.other });
    texts.push(NUDGES.other);
  }
  if (untold.some(({ images }) => images)) {
    const text = `Images are not passed to ${link.title}. Save them in the project, and name them in your words.`;
    ledger.append({ type: 'noticed', text });
  }
  link.toldThrough = ledger.events.length;
  return texts.join('\n\n');
}
