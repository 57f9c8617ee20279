import type { Approve } from '../agent/tool';
import type { Model } from '../models/model';
import type { Settings } from '../settings/schema';

export interface Models {
  executor: Model;
  reviewer: Model;
}

/** What the editor, the command line or any other caller brings to a task. */
export interface Host {
  /** The user's standing settings. Only what they have set, without defaults. */
  settings: Partial<Settings>;
  /** Settings for this task alone, such as flags. They go on the record, and a resume keeps them. */
  overrides?: Partial<Settings>;
  apiKey?: string;
  /** The next step in this host's terms, as a sentence, for a bad key and for a missing model. */
  hints: { key: string; model: string };
  /** The host's own models, in place of the ones that the settings name. */
  models?: Models;
  /** Checks only: no model is called. */
  noModel?: boolean;
  /** Asked before an executor's command or a validator's probe. The signal withdraws the question. */
  approve: Approve;
  /** Given only when a person is there to choose the way out of a loop. */
  askStuck?: (why: string, signal: AbortSignal) => Promise<'flush' | 'fork' | 'stop' | 'continue'>;
  /** Saves unsaved buffers, before files are read, changed or restored. */
  saveFiles?: () => Promise<void>;
}
