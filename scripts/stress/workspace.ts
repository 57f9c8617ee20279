// A repository for workers to run in, and what must hold there afterwards.
import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { Tasks, type LedgerEvent, type Task } from '../../src/task';
import { childScript, cleanEnv, createRepo, tempFolder, type Files } from '../eval/support';
import type { Message, Plan } from './worker.child';

const PATIENCE_MS = 30_000;
let workspaces = 0;

export function createProject(files: Files = {}): string {
  return createRepo({ '.gitignore': 'runs.log\n', 'made/first.txt': 'first\n', ...files });
}

export class Workspace {
  readonly acknowledged: LedgerEvent[] = [];
  private readonly temp = tempFolder();
  private readonly cache = tempFolder();
  /** Each command leaves this in the background. No other process has the same arguments. */
  private readonly sleeper = `sleep 900.${process.pid}0${++workspaces}1`;

  constructor(readonly folder = createProject()) {}

  start(
    plan: Omit<Plan, 'sleeper'>,
    onMessage?: (message: Message) => void,
  ): { pid: number; ended: Promise<void> } {
    const argv = [
      '--expose-gc',
      // Otherwise the buffers that a collection has just found dead still count as live memory.
      '--no-concurrent-array-buffer-sweeping',
      childScript('worker'),
      JSON.stringify({ ...plan, sleeper: this.sleeper }),
    ];
    const child = spawn(process.execPath, argv, {
      cwd: this.folder,
      env: { ...cleanEnv, TMPDIR: this.temp, XDG_CACHE_HOME: this.cache },
      detached: true,
    });
    assert(child.pid, 'A worker could not start.');
    // A failed check ends this process, and some workers would run for ever.
    const end = (): boolean => child.kill('SIGKILL');
    process.setMaxListeners(0).once('exit', end);
    let errors = '';
    child.stderr.on('data', (text: Buffer) => (errors += String(text)));
    createInterface({ input: child.stdout }).on('line', (line) => {
      const message = JSON.parse(line) as Message;
      if (message.event) this.acknowledged.push(message.event);
      onMessage?.(message);
    });
    const ended = once(child, 'close').then(([status]) => {
      process.off('exit', end);
      assert(!status, `A worker failed: ${errors.slice(-1500)}`);
    });
    return { pid: child.pid, ended };
  }

  async task(): Promise<Task> {
    return (await Tasks.open(this.folder)).find();
  }

  /**
   * No temporary folder, scratch copy, draft or lock is left, once the janitor has had its turn. The
   * lock goes only after the janitor has ended the interrupted step.
   */
  checkFolders(): Promise<void> {
    const list = (folder: string): string[] =>
      fs.existsSync(folder) ? fs.readdirSync(folder) : [];
    const tasks = join(this.folder, '.git/unprimed/tasks');
    return eventuallyNone('Files were left', () => [
      ...list(tasks).flatMap((task) => list(join(tasks, task, 'lock'))),
      ...list(this.temp),
      ...list(join(this.cache, 'unprimed/scratch')),
      ...['made', '.unprimed/decisions']
        .flatMap((folder) => list(join(this.folder, folder)))
        .filter((name) => name.endsWith('.tmp')),
    ]);
  }

  checkProcesses(): Promise<void> {
    return eventuallyNone('Processes were left', () =>
      execFileSync('ps', ['-A', '-o', 'pid=,args='], { encoding: 'utf8' })
        .split('\n')
        .filter((line) => line.trimEnd().endsWith(this.sleeper)),
    );
  }

  /** Nothing acknowledged is lost, every command ran at most once, and the task has its verdict. */
  async checkRecord(): Promise<LedgerEvent[]> {
    const task = await this.task();
    const events = JSON.parse(JSON.stringify(task.events)) as LedgerEvent[];
    for (const event of this.acknowledged) assert.deepEqual(events[event.seq - 1], event);
    assert.equal(task.state().status, 'judged');

    const log = join(this.folder, 'runs.log');
    const runs = fs.existsSync(log) ? fs.readFileSync(log, 'utf8').split('\n').slice(0, -1) : [];
    assert.equal(new Set(runs).size, runs.length, 'A command ran twice.');
    const started = events.flatMap((event) => (event.type === 'command-started' ? event.call : []));
    const returned = events.flatMap((event) => (event.type === 'tool-returned' ? event.call : []));
    for (const id of runs) assert(started.includes(`${id}-run`), `${id} ran off the record.`);
    for (const call of started) assert(returned.includes(call), `${call} has no result.`);
    assert(!events.some(({ type }) => type === 'log-edited'), 'A log was taken for an edit.');
    return events;
  }
}

async function eventuallyNone(complaint: string, find: () => string[]): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (find().length > 0 && Date.now() < deadline) await sleep(20);
  assert.deepEqual(find(), [], `${complaint}: ${find().join(', ')}`);
}
