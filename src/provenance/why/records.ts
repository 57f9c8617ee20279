// What a ledger says about files, indexed so that no question scans it.
import type { Change, ChangedFile, EventOf } from '../../ledger/events';
import type { Fold, Ledger } from '../../ledger/ledger';

/** A task, as far as provenance needs it. */
export interface TaskRecord {
  id: string;
  ledger: Ledger;
}

export interface AgentStep {
  task: TaskRecord;
  event: EventOf<'tool-returned'>;
}

/** An event that changed one file among the working files. */
export interface FileChange {
  event: EventOf<'tool-returned' | 'adopted' | 'rolled-back' | 'undone' | 'redone'>;
  change: Change;
  file: ChangedFile;
  /** For an adoption: the files when the fork began, and the branch's steps from there. */
  fork?: { snapshot: string; steps: EventOf<'tool-returned'>[] };
}

interface FileRecords {
  /** In order. A rename is under both names. */
  fileChanges: Map<string, FileChange[]>;
  /** Files that a step wrote while git ignored them, which no snapshot shows. */
  ignored: Set<string>;
  /** Snapshots of all the working files. */
  snapshots: { at: string; snapshot: string }[];
  /** Grows whenever `fileChanges` or `snapshots` does. */
  size: number;
  models: Map<string, string>;
  /** The latest test run on each snapshot. */
  tests: Map<string, EventOf<'tests-ran'>>;
  fixed: boolean;
  fork: NonNullable<FileChange['fork']>;
}

export const fileRecords: Fold<FileRecords> = {
  start: () => ({
    fileChanges: new Map(),
    ignored: new Set(),
    snapshots: [],
    size: 0,
    models: new Map(),
    tests: new Map(),
    fixed: false,
    fork: { snapshot: '', steps: [] },
  }),
  step(state, event) {
    switch (event.type) {
      case 'task-created':
        state.fixed = event.fixed !== undefined;
        // A review's base is a commit, not the working files.
        if (event.kind === 'run') addSnapshot(state, event.at, event.base);
        break;
      case 'review-started':
        if (!state.fixed) addSnapshot(state, event.at, event.change.after);
        break;
      case 'fork-started':
        addSnapshot(state, event.at, event.snapshot);
        state.fork = { snapshot: event.snapshot, steps: [] };
        break;
      case 'tool-returned':
        for (const { path } of event.facts?.aside?.ignored ?? []) state.ignored.add(path);
        if (!event.facts?.changed) break;
        if (event.branch) state.fork.steps.push(event);
        else addChanges(state, { event, change: event.facts.changed });
        break;
      case 'adopted':
        addChanges(state, { event, change: event.change, fork: state.fork });
        state.fork = { ...state.fork, steps: [] };
        break;
      case 'rolled-back':
      case 'undone':
      case 'redone':
        addChanges(state, { event, change: event.change });
        break;
      case 'context-opened':
        state.models.set(event.context, event.model);
        break;
      case 'tests-ran':
        if (event.run.kind !== 'ignored-files') state.tests.set(event.run.snapshot, event);
        break;
      default:
    }
  },
};

/** Why a line of this file may be an agent's, though no snapshot says so. */
export function doubtFromIgnoring(tasks: readonly TaskRecord[], path: string): string | undefined {
  const task = tasks.find(({ ledger }) => ledger.derive(fileRecords).ignored.has(path));
  return (
    task && `Task ${task.id} wrote to this file, but git ignores it, so its lines are not traced.`
  );
}

function addSnapshot(state: FileRecords, at: string, snapshot: string): void {
  state.snapshots.push({ at, snapshot });
  state.size++;
}

function addChanges(state: FileRecords, fileChange: Omit<FileChange, 'file'>): void {
  for (const file of fileChange.change.files) {
    for (const path of new Set([file.path, file.from ?? file.path])) {
      const fileChanges = state.fileChanges.get(path) ?? [];
      state.fileChanges.set(path, fileChanges);
      fileChanges.push({ ...fileChange, file });
    }
  }
  state.size++;
}
