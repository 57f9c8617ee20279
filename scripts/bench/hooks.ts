// What the installed hooks add to another agent's calls, early and late in a chat.
import { execFileSync, execSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ChatQueue } from '../../src/task/integrations/chat-queue';
import { recordEvent } from '../../src/task/integrations/live-chat';
import { Tasks } from '../../src/task/tasks';
import { childCpuSeconds, costOf, median, range, repeat, type Cost } from '../eval/figures';
import { cleanEnv, constants, createRepo, unprimed, writeFiles } from '../eval/support';
import type { Row } from './row';

const FILES = 2000;
const ROUNDS = 7;
const MOST_MS = 250;
/** Two runs of one command differ by about this much. */
const NOISE = 1.1;

type Installed = { hooks: Record<string, [{ hooks: [{ command: string }] }]> };

/** Times the hooks around one call of each kind. */
type Timer = (round: number) => Promise<Record<'read' | 'command' | 'edit', Cost>>;

/** Counts the processor time of the hooks and of git, and not that of this process. */
function childCost(work: () => unknown): Promise<Cost> {
  return costOf(work, childCpuSeconds);
}

/** About 2 kB that no other step has shown, so that the chat never looks stuck. */
function outputOf(step: string): string {
  return range(30)
    .map((line) => hash('sha256', `${step} ${line}`).replace(/\d/g, ' '))
    .join('\n');
}

async function chatAt(steps: number): Promise<Timer> {
  const repo = createRepo(constants(FILES, 20, (n) => `src/part${n % 100}/file${n}.js`));
  await unprimed(repo, ['hook', 'install', 'claude-code', '--yes']);
  const settings = readFileSync(join(repo, '.claude/settings.local.json'), 'utf8');
  const { hooks } = JSON.parse(settings) as Installed;

  const tasks = await Tasks.open(repo);
  const chat = { agent: 'claude-code', session: 'chat', folder: repo } as const;
  await recordEvent(tasks, { ...chat, type: 'start', origin: 'new' });
  const queue = new ChatQueue(tasks.repository, chat.session);
  for (const id of range(steps).map(String)) {
    const call = {
      type: 'call',
      kind: 'search',
      id,
      subject: `name${id}`,
      output: outputOf(id),
      failed: false,
    } as const;
    // The last hook moves them all into the ledger.
    if (Number(id) < steps - 1) queue.add(call);
    else await recordEvent(tasks, { ...chat, type: 'tool', call });
  }

  const fire = (event: string, call: object): void => {
    const input = JSON.stringify({
      session_id: 'chat',
      cwd: repo,
      hook_event_name: event,
      ...call,
    });
    execSync(hooks[event]?.[0].hooks[0].command ?? 'exit 1', { cwd: repo, env: cleanEnv, input });
  };
  const around = (call: object, work = (): void => {}): Promise<Cost> =>
    childCost(() => {
      fire('PreToolUse', call);
      work();
      fire('PostToolUse', call);
    });
  return async (round) => {
    const path = `src/part${round}/file${round}.js`;
    const call = (tool: string, input: object): object => ({
      tool_name: tool,
      tool_use_id: `${tool} ${round}`,
      tool_input: input,
      tool_response: { stdout: outputOf(`${tool} ${round}`) },
    });
    const file = { file_path: join(repo, path) };
    const times = {
      read: await childCost(() => fire('PostToolUse', call('Read', file))),
      command: await around(call('Bash', { command: `node ${path}` })),
      edit: await around(call('Write', file), () => writeFiles(repo, { [path]: `${round}\n` })),
    };
    // A hook that fails is silent, and would look fast.
    const recorded = (await tasks.find()).events.filter(({ type }) => type === 'tool-returned');
    if (recorded.length !== steps + 3 * (round + 1)) throw new Error('A call was not recorded.');
    return times;
  };
}

export async function hookRows(): Promise<Row[]> {
  const [early, late] = [await chatAt(10), await chatAt(1000)];
  // In turns, so that a change in the machine's load falls on both alike.
  const rounds = await repeat(ROUNDS, async (n) => ({
    early: await early(n),
    late: await late(n),
  }));
  const bare = await repeat(ROUNDS, () =>
    childCost(() => execFileSync(process.execPath, ['-e', ''])),
  );
  const calls = [
    ['read', 'a read'],
    ['command', 'a command that changes no file'],
    ['edit', 'an edit'],
  ] as const;
  const rows = (figure: keyof Cost, unit: string): Row[] => [
    { measure: `Starting Node, ${unit}`, ours: median(bare.map((cost) => cost[figure])) },
    ...calls.flatMap(([kind, name]): Row[] => {
      const at = (step: 'early' | 'late'): number =>
        median(rounds.map((round) => round[step][kind][figure]));
      const hasTarget = kind !== 'edit' && figure === 'ms';
      return [
        {
          measure: `Hooks around ${name}, ${unit}`,
          ours: at('early'),
          most: hasTarget ? MOST_MS : undefined,
        },
        {
          measure: 'The same from step 1,000 on',
          ours: at('late'),
          beside: { name: 'from step 10', value: at('early') },
          most: hasTarget ? NOISE : undefined,
        },
      ];
    }),
  ];
  return [...rows('ms', 'ms'), ...rows('cpuMs', 'processor ms')];
}
