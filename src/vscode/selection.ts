import { basename } from 'node:path';
import * as vscode from 'vscode';
import { UserError } from '../support/errors';
import { contains } from '../support/folders';
import { Tasks, type Task } from '../task';
import type { Problem } from '../webview/protocol';
import { bookmarkIn, keepBookmark } from './task/bookmark';
import { logFailure } from './log';
import { OpenTask, type Sample } from './task/open-task';
import { problemOf } from './problems';
import { revealTaskView, withViewProgress } from './ui';

const FOLDER = 'folder';

/** Which task the window shows. Every view draws from here, and every command acts through it. */
export class Selection implements vscode.Disposable {
  current: OpenTask | undefined;
  /** What last went wrong. */
  problem: Problem | undefined;
  /** Why no task can start in this window. */
  obstacle: Problem | undefined;

  private readonly changed = new vscode.EventEmitter<void>();
  private readonly progressed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  readonly onDidProgress = this.progressed.event;
  private opening: Promise<unknown> | undefined;

  constructor(private readonly context: vscode.ExtensionContext) {
    if (bookmarkIn(context)) void this.ready();
  }

  get secrets(): vscode.SecretStorage {
    return this.context.secrets;
  }

  /** The name of the folder in which a new task would start. */
  get projectName(): string | undefined {
    const folder = this.folder();
    return folder && basename(folder);
  }

  async tasks(): Promise<Tasks> {
    const folder = this.folder();
    if (folder) return Tasks.open(folder);
    throw new UserError('no-folder', 'No folder is open. Open one that is in a git repository.');
  }

  /** A task of any repository. The one in view is reused, since its ledger is already read. */
  async find(folder: string, id: string): Promise<Task> {
    return this.current?.task.id === id ? this.current.task : (await Tasks.open(folder)).find(id);
  }

  /** In a window with several folders or repositories, new tasks start in this one. */
  async choose(folder: vscode.Uri): Promise<void> {
    this.close();
    await this.context.workspaceState.update(FOLDER, folder.fsPath);
    await this.lookForObstacle();
  }

  /** Waits until `current` is known. At first that is the task from before a reload, or the latest. */
  ready(): Promise<unknown> {
    return (this.opening ??= this.findEarlier());
  }

  /** Makes a task and shows it. Its first snapshot takes a while, and other requests wait for it. */
  begin(make: () => Promise<Task>, sample?: Sample): Promise<OpenTask> {
    this.requireIdle();
    const opened = withViewProgress(make).then((task) => this.open(task, sample));
    this.opening = opened.catch(() => {});
    return opened;
  }

  async lookForObstacle(): Promise<void> {
    this.obstacle = await this.tasks().then(() => undefined, problemOf);
    this.changed.fire();
  }

  require(): OpenTask {
    if (this.current) return this.current;
    throw new UserError('no-task', 'No task is open. Describe one, or open an earlier task.');
  }

  /** A running task must stay in view, or its questions would go unanswered. */
  requireIdle(): void {
    if (!this.current?.working) return;
    throw new UserError('task-busy', 'This task is running. Stop it first, or let it end.');
  }

  open(task: Task, sample?: Sample): OpenTask {
    this.close();
    const remember = (): void => {
      void keepBookmark(this.context, { folder: task.repository.root, id: task.id, sample });
      this.changed.fire();
    };
    this.current = new OpenTask(task, sample, {
      secrets: this.context.secrets,
      onChange: () => this.changed.fire(),
      onProgress: () => this.progressed.fire(),
      onSampleModel: remember,
    });
    remember();
    return this.current;
  }

  close(): void {
    this.requireIdle();
    this.current?.dispose();
    this.current = undefined;
    // After a reload, a draft for a new task must not go to the old one.
    void keepBookmark(this.context, null);
    this.changed.fire();
  }

  /** Does what the user asked for. A failure becomes a line in the task view. */
  async attempt(action: (selection: Selection) => unknown): Promise<void> {
    try {
      await action(this);
    } catch (error) {
      logFailure(error);
      this.report(problemOf(error));
      await revealTaskView();
    }
  }

  report(problem: Problem | undefined): void {
    this.problem = problem;
    this.changed.fire();
  }

  dispose(): void {
    this.current?.dispose();
    this.changed.dispose();
    this.progressed.dispose();
  }

  /** The folder that the user last chose, or else the window's first. */
  private folder(): string | undefined {
    const folders = vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [];
    const chosen = this.context.workspaceState.get<string>(FOLDER);
    const isOpen =
      chosen && folders.some((each) => contains(each, chosen) || contains(chosen, each));
    return isOpen ? chosen : folders[0];
  }

  private async findEarlier(): Promise<void> {
    await this.lookForObstacle();
    const bookmark = bookmarkIn(this.context);
    if (bookmark === null) return;
    try {
      const tasks = await (bookmark ? Tasks.open(bookmark.folder) : this.tasks());
      this.open(await tasks.find(bookmark?.id), bookmark?.sample);
    } catch (error) {
      // Having no task, or no longer having it, is not a fault. A ledger that cannot be read is.
      const code = error instanceof UserError ? error.code : '';
      if (['damaged-ledger', 'newer-format'].includes(code)) this.report(problemOf(error));
      await keepBookmark(this.context, undefined);
    }
  }
}
