// The task API. The editor, the command line and the MCP server import this file and nothing
// beneath it. A host asks, draws and supplies what only it has. Every rule lives on this side.

// Open a repository's tasks, then run, review, flush, fork or undo one.
export { Tasks, type ReviewRequest } from './tasks';
export { Task, type Update } from './task';
export type { Ending } from './run/session';
export type { FlushOptions } from './run/unstick';
export type { Forked } from '../fork/fork';
export { checkImages, MOST_IMAGE_BYTES, type AttachedImage } from './images';
export { MOST_CHARACTERS, tooManyWords, type Amendment, type Turn } from './words';
export type { Checkpoint } from './history/checkpoints';
export type { Cleaned } from './history/clean/clean';
export type { Undone, UndoScope } from './history/undo';
export type { Conflict } from '../snapshot/undo/file';

// What a host supplies: settings, models, the user's consent and language features.
export type { Host, Setup } from './host';
export { refuseExecutor, ruleToOffer, rulesAllow } from './consent';
export { describeSetting, SETTING_NAMES, settingsOf, withEnvironment } from './setup/settings';
export { readUserSettings, saveAllowRule } from '../settings/files';
export { checkSettings } from '../settings/parse';
export type { Settings } from '../settings/schema';
export { hostModel, hostModelName, type HostChat } from './setup/host-model';
export type { Model, ModelRequest } from '../models/model';
export type { LanguageService, Refactoring, Spot } from '../agent/language';

// Where a task stands, and what the user can do next.
export type { TaskState, TaskStatus } from './history/state';
export { overviewOf, type FindingOverview, type Overview } from './history/overview';
export { shortResults, type ShownDifference } from '../provenance/answer';
export {
  availableActions,
  suggestedAction,
  TASK_ACTIONS,
  verdictButton,
  type Circumstances,
} from './actions';
export { VERDICT_TITLES, type Verdict } from '../ledger/review';

// A task's change, and the attempts that led to it.
export {
  changedParts,
  findPart,
  followLine,
  followLines,
  keysOfPart,
  partsBeyondMoves,
  planRevert,
  type ChangePart,
  type PartRef,
} from './history/changes';
export type { CommitPlan } from './history/commit';
export { baseWithMoves } from './history/moves';
export { unrunLines } from '../ledger/coverage';
export { Attempts, forksOf, type AttemptMap, type ForkResults, type JudgingPlan } from './attempts';
export { describeBranch, nameOf as branchName, TRUNK } from '../ledger/fork';

// The project's files, with or without a task.
export { findProject, listProject, pathInProject, searchProject, type Project } from './project';
export { reviewBases } from './review-bases';
export type { Repository } from '../git/repository';
export type { Hit } from '../git/search';

// The record: steps, evidence, why a line is there, figures and exports.
export type { Change, LedgerEvent, Mode } from '../ledger/events';
export { lineCounts, stepOf, type Step, type Tone } from '../provenance/steps';
export type { ProvenanceNode, TreeNode } from '../provenance/tree';
export { withLink } from '../provenance/links';
export type { EvidenceRef, Exhibit } from '../provenance/evidence';
export { evidenceRef, resultOf } from './history/reader';
export { TaskLedgers } from './history/ledgers';
export { Why, type LineQuestion } from './history/why';
export type { LineReason } from '../provenance/why/explain';
export { rowsOf as reasonRows } from '../provenance/why/rows';
export { hoverOf as reasonMarkdown } from '../provenance/why/hover';
export { describeStats } from '../provenance/stats';
export { EXPORT_FORMATS, exportAs, sarifOf, type ExportFormat } from './history/export';
export { livePage } from './page/load';
export type { PagePlace } from './page/page';
export { toMarkdown } from '../provenance/export/markdown';

// Setting up: models, agents, the test command, the doctor and the sample.
export {
  addressProblem,
  localModels,
  ModelServer,
  serverChoices,
  type ServerChoice,
} from './setup/servers';
export { agentChoices, agentLabel, type AgentChoice } from './setup/agents';
export { missingSetup } from './setup/readiness';
export { missingReviewer } from './run/configure';
export { CUSTOM as OWN_SERVER } from '../models/providers';
export { proposeTestCommand, saveTestCommand } from './setup/test-command';
export { diagnose, summarizeDiagnoses, type Diagnosis } from './doctor';
export { createSample, SAMPLE_TASK, sampleHost, type SampleRun } from './sample';

// Other agents, git's hooks and CI jobs.
export { Caller } from './integrations/caller';
export { AGENT_TOOLS, loadMcpSdk, type AgentToolCall } from './integrations/agent-tools';
export { Chat, isIdleChat, readChat, stuckChat, type ReadChat } from './integrations/chats';
export { freshStart } from './integrations/handover';
export { listTranscripts as listChats, type ListedChat } from '../transcripts/list';
export { commentOnPullRequest } from './integrations/github/comment';
export { AGENT_NAMES } from '../ledger/events';
export { analyzeRuns, type Analysis } from './integrations/analyze';
export { runToolHook, TOOL_HOOK_MS } from './integrations/hooks/tool-hook';
export { runHook, type HookRun } from './integrations/hooks/agent';
export { HOOK_AGENTS, type HookAgent } from './integrations/hooks/event';
export { pushedChanges } from './integrations/hooks/push';
export {
  HOOK_TARGETS,
  hookFile,
  isHookInstalled,
  planHook,
  type HookChange,
  type HookTarget,
} from './integrations/hooks/install';
export { collectBranches, runBranch } from './integrations/ci-fork';
export { shellQuote } from '../process/command';
