// The process under stress: the task API, driven by a scripted model. It prints a JSON line for
// each event that it has been told of, which is what "acknowledged" means.
import assert from 'node:assert/strict';
import type { Reply } from '../../src/ledger/messages';
import { Tasks, type LedgerEvent, type ModelRequest, type Task } from '../../src/task';
import { DONE, scriptedHost, toolCall } from '../eval/scripted';
import { seeded } from './random';

export interface Plan {
  /** This worker's name, which also seeds its calls. */
  name: string;
  /** What it does before it resumes. */
  first?: 'flush' | 'review' | 'fork';
  /** Without this, it runs until it is killed. */
  steps?: number;
  /** Makes most steps read one of this many files, and samples the memory four times. */
  reads?: number;
  /** A process for each command to leave behind. */
  sleeper: string;
}

export interface MemorySample {
  step: number;
  /** The bytes in use after a garbage collection. */
  live: number;
  rss: number;
}

/** The first is empty, and says that the worker has started. */
export interface Message {
  event?: LedgerEvent;
  memory?: MemorySample;
}

const { name, first, steps = Infinity, reads, sleeper } = JSON.parse(process.argv[2] ?? '') as Plan;
const random = seeded(name);
const LINGER = `${sleeper} >/dev/null 2>&1 & sleep 0.02`;
let step = 0;

function tell(message: Message): void {
  process.stdout.write(`${JSON.stringify(message)}\n`);
}

/** No call is ever made twice, so a command that runs twice was repeated by Unprimed. */
function nextCall(id: string): [tool: string, args: object] {
  if (step > steps) return ['finish', DONE];
  if (reads && step % 25 !== 0) return ['read', { path: `text/${step % reads}.txt` }];
  if (random() < 0.4) return ['write', { path: `made/${id}.txt`, content: `${id}\n` }];
  return ['run', { command: `echo ${id} >> runs.log; echo ${id} > made/${id}.txt; ${LINGER}` }];
}

function sampleMemory(): void {
  assert(globalThis.gc, 'Start the worker with --expose-gc.');
  globalThis.gc();
  const { heapUsed, external, rss } = process.memoryUsage();
  tell({ memory: { step, live: heapUsed + external, rss } });
}

async function reply({ messages }: ModelRequest): Promise<Reply> {
  if (messages.at(-1)?.text.startsWith('[flush]')) return { text: 'None.', calls: [] };
  const id = `${name}-${++step}`;
  if (reads && step <= steps && step % (steps / 4) === 0) sampleMemory();
  const [tool, args] = nextCall(id);
  return toolCall(tool, args, `${id}-${tool}`);
}

async function findOrCreate(): Promise<Task> {
  const tasks = await Tasks.open('.');
  return tasks.find().catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'no-task') throw error;
    return tasks.create('Make files.');
  });
}

async function work(): Promise<void> {
  const budget = { maxSteps: 1e6, maxTokens: 1e12 };
  const fork = { branches: 2, horizon: 1, score: 'ls made | wc -l' };
  const host = scriptedHost(
    { test: LINGER, ...budget, ...fork },
    { contextTokens: 128_000, reply },
  );

  tell({});
  const task = await findOrCreate();
  for (const event of task.events.slice(0, 2)) tell({ event });
  task.subscribe((update) => {
    if (update.type === 'event') tell({ event: update.event });
  });

  if (first && task.state().executed) await task[first](host);
  do await task.run(host);
  while (step <= steps);
}

void work();
