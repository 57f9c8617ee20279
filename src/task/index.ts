// The one API that hosts call.
export { Caller } from './caller';
export { Chat, freshStart } from './chats';
export type { Cleaned } from './clean/clean';
export { reportOf } from './export';
export type { Host, Setup } from './host';
export { resultOf } from './result';
export type { TaskState, TaskStatus } from './state';
export type { Ending } from './session';
export { Task, type Update } from './task';
export { Tasks } from './tasks';
export { Why, type LineQuestion } from './why';
export type { Forked } from './forked';
export type { Checkpoint } from './checkpoints';
export type { UndoScope } from './undo';
export type { Reverted } from '../workspace/revert';
export type { Conflict } from '../workspace/revert-file';
export type { FlushOptions } from './unstick';
