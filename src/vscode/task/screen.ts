// What the task view draws, as data.
import * as vscode from 'vscode';
import {
  AGENT_NAMES,
  agentLabel,
  availableActions,
  overviewOf,
  verdictButton,
  type Overview,
} from '../../task';
import type {
  ChatNews,
  Problem,
  Screen,
  TaskSummary,
  VerdictSummary,
} from '../../webview/protocol';
import { chosenAgent } from '../setup/agents';
import type { OpenTask } from './open-task';
import type { Selection } from '../selection';
import { lookOfVerdict } from './looks';

export function screenOf({ current, obstacle, problem, projectName }: Selection): Screen {
  const settings = vscode.workspace.getConfiguration('unprimed');
  const model = current?.task.ownModel() ?? settings.get<string>('model');
  const isScripted = current?.sample?.scripted && !current.isClosed;
  return {
    obstacle: current ? undefined : obstacle,
    problem: problem && current ? withRetry(problem, current) : problem,
    sample: current?.sample && { label: current.sample.label, project: projectName },
    model: isScripted ? 'Scripted replies' : (agentLabel(chosenAgent()) ?? (model || undefined)),
    approval: current?.approvals.next,
    pause: current?.pauses.current,
    chat: current && chatNewsOf(current),
    awaitsNotes: current?.task.isAwaitingNotes(),
    task: current && summaryOf(current),
  };
}

function chatNewsOf(open: OpenTask): ChatNews | undefined {
  const { chat, status } = open.state();
  if (!chat?.live || status === 'running') return undefined;
  const agent = AGENT_NAMES[chat.agent];
  if (chat.flushed) return { agent, kind: 'flushed' };
  return chat.stuck ? { agent, kind: 'stuck', why: chat.stuck } : undefined;
}

/** The cause of a failure may pass or be fixed elsewhere, so a failed task offers to try again. */
function withRetry(problem: Problem, open: OpenTask): Problem {
  const state = open.state();
  if (state.status !== 'failed' || state.error !== problem.message) return problem;
  const action = availableActions(state).includes('resume') ? 'resume' : 'review';
  return { ...problem, remedies: [...problem.remedies, { label: 'Try Again', action }] };
}

function summaryOf(open: OpenTask): TaskSummary {
  const state = open.state();
  const { id, status, mode, pause } = state;
  const overview = overviewOf(state);
  const running = status === 'running';
  return {
    id,
    running,
    interrupted: status === 'interrupted',
    isClosed: open.isClosed,
    actions: availableActions(state),
    requirements: overview.requirements,
    mode,
    waitsFor: running || pause?.kind === 'answer' ? undefined : pause?.kind,
    context: state.context,
    spend: overview.spend,
    verdict: verdictOf(open, overview),
  };
}

function verdictOf(open: OpenTask, overview: Overview): VerdictSummary | undefined {
  const { status, verdict } = open.state();
  if (!verdict || overview.onlyWaits || status === 'running' || status === 'undone')
    return undefined;
  const { stale } = open;
  const blocker = overview.findings.find(({ blocking }) => blocking);
  const lead = stale
    ? 'The files or the requirements have changed since.'
    : ((blocker ?? verdict.reasons[0])?.message ?? (overview.answer || overview.tests));
  const look = lookOfVerdict(verdict.verdict, stale, overview.caveat);
  return { ...look, stale, lead, next: verdictButton(open.state(), open.circumstances) };
}
