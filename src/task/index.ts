// The one API that hosts call.
export type { Host } from './host';
export { resultOf, type TaskResult } from './result';
export type { TaskState, TaskStatus } from './state';
export { Task, type Ending, type Update } from './task';
export { Tasks } from './tasks';
