import { stripVTControlCharacters } from 'node:util';
import * as vscode from 'vscode';
import {
  missingSetup,
  sampleHost,
  type Circumstances,
  type Host,
  type SampleRun,
  type Task,
  type TaskState,
  type Update,
} from '../../task';
import type { Live } from '../../webview/protocol';
import { Approvals } from './approvals';
import { editorHost, editorSetup } from '../host';
import { logSteps } from '../log';
import { Pauses } from './pauses';
import { throttle } from '../throttle';

const LIVE_OUTPUT_LIMIT = 8000;
const NO_ACTIVITY: Live = { activity: '', text: '', output: '' };

/** Marks the sample's task, which finds a model of its own, and says which it found. */
export type Sample = Partial<Omit<SampleRun, 'host'>>;

interface WindowHooks {
  secrets: vscode.SecretStorage;
  onChange: () => void;
  onProgress: () => void;
  onSampleModel: () => void;
}

/** The task that the window shows, with what only the window knows about it. */
export class OpenTask implements vscode.Disposable {
  readonly approvals: Approvals;
  readonly pauses: Pauses;
  live = NO_ACTIVITY;
  stale = false;
  /** Whether this window, rather than another process, is working on it. */
  working = false;
  /** Whether a flush that this window asked for is under way. */
  flushing = false;
  /** A review now would have nobody to do it. */
  private lacksReviewer = false;
  private hadNothingToCommit = false;
  private stopping = new AbortController();
  private readonly recheck = throttle(500, () => void this.checkStale());
  private readonly owned: vscode.Disposable;

  constructor(
    readonly task: Task,
    readonly sample: Sample | undefined,
    private readonly hooks: WindowHooks,
  ) {
    this.approvals = new Approvals(hooks.onChange);
    this.pauses = new Pauses(hooks.onChange);
    const files = new vscode.RelativePattern(vscode.Uri.file(task.repository.root), '**');
    const watcher = vscode.workspace.createFileSystemWatcher(files);
    const onFile = ({ path }: vscode.Uri): void => {
      // Of git's own files, only the reflog matters: it grows with each commit.
      if (path.endsWith('/.git/logs/HEAD') || !/\/\.git(\/|$)/.test(path)) this.recheck.request();
    };
    this.owned = vscode.Disposable.from(
      { dispose: task.subscribe((update) => this.onUpdate(update)) },
      { dispose: logSteps(task) },
      watcher,
      watcher.onDidChange(onFile),
      watcher.onDidCreate(onFile),
      watcher.onDidDelete(onFile),
      // Files that the watcher excludes may have changed while the user was away.
      vscode.window.onDidChangeWindowState(this.recheck.request),
      vscode.workspace.onDidChangeConfiguration(this.recheck.request),
      this.recheck,
    );
    void this.checkStale();
  }

  state(): TaskState {
    const state = this.task.state();
    // The ledger says so only once the work has its lock and its first snapshot.
    return this.working ? { ...state, status: 'running' } : state;
  }

  /** Nothing of the task's is left to commit, whoever committed or reverted it. */
  get committed(): boolean {
    // The flag is not updated during a run, and every task starts with nothing to commit.
    return this.hadNothingToCommit && this.state().status !== 'running';
  }

  get circumstances(): Circumstances {
    const { stale, committed, lacksReviewer, sample } = this;
    return { stale, committed, lacksReviewer, isSample: sample !== undefined };
  }

  /** New words start a task of their own after the sample, or after a review of a commit. */
  get isClosed(): boolean {
    const { status, fixed, pause } = this.state();
    return status !== 'running' && (fixed || (this.sample !== undefined && !pause));
  }

  async host(): Promise<Host> {
    const host = editorHost(this.hooks.secrets, this, this.task.repository);
    if (!this.sample) return host;
    const { host: withModel, ...found } = await sampleHost(host);
    Object.assign(this.sample, found);
    this.hooks.onSampleModel();
    return withModel;
  }

  /** Runs, resumes, reviews or forks in this window. */
  async work<Result>(
    work: (task: Task, host: Host, stopped: AbortSignal) => Promise<Result>,
  ): Promise<Result | undefined> {
    if (this.working) return undefined;
    this.working = true;
    this.stopping = new AbortController();
    this.live = NO_ACTIVITY;
    this.hooks.onChange();
    try {
      return await work(this.task, await this.host(), this.stopping.signal);
    } finally {
      this.working = false;
      this.hadNothingToCommit = false;
      await this.checkStale();
    }
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    const stopped = this.task.stop();
    this.pauses.end('stop');
    await stopped;
  }

  dispose(): void {
    this.owned.dispose();
  }

  private onUpdate(update: Update): void {
    const live = liveAfter(this.live, update);
    if (live !== this.live) this.hooks.onProgress();
    this.live = live;
    if (update.type !== 'event' && update.type !== 'idle') return;
    // Another process can stop a task that waits for its log to be edited.
    if (update.type === 'event' && update.event.type === 'work-ended') this.pauses.end('stop');
    this.hooks.onChange();
    this.recheck.request();
  }

  /** Looks for what no event announces: edited files, and the death of another process. */
  private async checkStale(): Promise<void> {
    if (this.working) return;
    if (this.task.state().status === 'running') return this.recheck.request();
    // A verdict that cannot be compared with the files does not stand.
    this.stale = await this.task.isStale().catch(() => true);
    // Where no commit can be planned, the button stays, and pressing it says why.
    this.hadNothingToCommit = await this.task.planCommit({ all: true }).then(
      ({ paths }) => paths.length === 0,
      () => false,
    );
    this.lacksReviewer = await lacksReviewer(this.hooks.secrets).catch(() => false);
    this.hooks.onChange();
  }
}

async function lacksReviewer(secrets: vscode.SecretStorage): Promise<boolean> {
  return (await missingSetup('reviewer', editorSetup(secrets))) !== undefined;
}

function liveAfter(live: Live, update: Update): Live {
  switch (update.type) {
    case 'activity':
      return { ...NO_ACTIVITY, activity: update.text };
    case 'text':
      return update.role === 'executor' ? { ...live, text: live.text + update.text } : live;
    case 'output':
      return {
        ...live,
        output: stripVTControlCharacters(live.output + update.text).slice(-LIVE_OUTPUT_LIMIT),
      };
    case 'event':
      // Once on the record, it is a row of the feed.
      if (update.event.type === 'model-replied') return { ...live, text: '' };
      return ['tool-returned', 'tests-ran'].includes(update.event.type) ? NO_ACTIVITY : live;
    case 'idle':
      return NO_ACTIVITY;
  }
}
