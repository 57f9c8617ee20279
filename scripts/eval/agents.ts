// Real agents as the executor and the reviewer, on a SCRIPTED model. It tries the plumbing, and says nothing of quality.
import assert from 'node:assert/strict';
import * as fs from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import type { EventOf, LedgerEvent } from '../../src/ledger/events';
import type { TaskResult } from '../../src/provenance/result';
import {
  call,
  sendEvents,
  startModelServer,
  type ScriptedReply,
  type SeenRequest,
} from '../../test/support/model-server';
import { printTable, range } from './figures';
import { DONE, GIVE_UP, reportAllMet } from './scripted';
import {
  cleanEnv,
  createRepo,
  ledgerOf,
  Refusal,
  root,
  tasksFolder,
  tempFolder,
  unprimed,
  writeFiles,
  type Files,
  type Outcome,
} from './support';

const MATH = 'export const add = (a, b) => a + b;';
const BROKEN = 'export const add = (a, b) => a - b;';
const DOUBLED = `${MATH} export const double = (a) => 2 * a;`;
const PROJECT = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'math.js': `${MATH}\n`,
  'math.test.js': `import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { add } from './math.js';\ntest('adds', () => assert.equal(add(1, 2), 3));\n`,
  'score.txt': '0\n',
  'score.sh': 'cat score*.txt\n',
};

/** An agent's set-up, and the model's replies that call its tools. */
interface Agent {
  /** Points it at the scripted server and makes it ask before it acts. Returns its environment. */
  setUp(home: string, url: string): NodeJS.ProcessEnv;
  read(path: string): ScriptedReply;
  run(command: string): ScriptedReply;
  edit(path: string, old: string, next: string): ScriptedReply;
  /** Calls one of the tools that Unprimed serves to the agent. */
  ours(name: string, args: object): ScriptedReply;
}

const AGENTS: Record<string, Agent> = {
  codex: {
    setUp(home, url) {
      writeFiles(home, {
        '.codex/config.toml': `model = "scripted"\nmodel_provider = "scripted"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n[model_providers.scripted]\nname = "scripted"\nbase_url = "${url}"\nwire_api = "responses"\nenv_key = "DUMMY_KEY"\n`,
      });
      return { DUMMY_KEY: 'dummy', NO_BROWSER: '1', INITIAL_AGENT_MODE: 'read-only' };
    },
    read: (path) => call('exec_command', { cmd: `cat ${path}` }, 'NARRATIVE'),
    run: (cmd) =>
      call('exec_command', {
        cmd,
        sandbox_permissions: 'require_escalated',
        justification: 'Needed.',
      }),
    edit: (path, old, next) =>
      call('exec_command', {
        cmd: `apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: ${path}\n@@\n-${old}\n+${next}\n*** End Patch\nEOF`,
      }),
    ours: (name, args) => ({
      raw(response) {
        const made = { call_id: crypto.randomUUID(), name, arguments: JSON.stringify(args) };
        const item = { type: 'function_call', namespace: 'mcp__unprimed_task', ...made };
        sendEvents(response, [
          { type: 'response.output_item.done', item },
          { type: 'response.completed', response: { id: made.call_id } },
        ]);
        response.end();
      },
    }),
  },
  opencode: {
    setUp(_home, baseURL) {
      const scripted = {
        npm: '@ai-sdk/openai-compatible',
        options: { baseURL, apiKey: 'dummy' },
        models: { scripted: { limit: { context: 100_000, output: 4000 } } },
      };
      const off = ['AUTOUPDATE', 'MODELS_FETCH', 'DEFAULT_PLUGINS', 'LSP_DOWNLOAD'];
      return {
        ...Object.fromEntries(off.map((name) => [`OPENCODE_DISABLE_${name}`, '1'])),
        npm_config_offline: 'true',
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          model: 'scripted/scripted',
          provider: { scripted },
          permission: { bash: 'ask', edit: 'ask' },
        }),
      };
    },
    read: (filePath) => call('read', { filePath }, 'NARRATIVE'),
    run: (command) => call('bash', { command, description: 'A command' }),
    edit: (filePath, oldString, newString) => call('edit', { filePath, oldString, newString }),
    ours: (name, args) => call(`unprimed_task_${name}`, args),
  },
};

const REVIEWER_CUE = 'unprimed_task: report';
const VALIDATOR_CUE = 'unprimed_task: rule';
const OWN_TOOLS = /^(exec_command|shell|bash|read|grep|glob|edit|write|task|view_image|web\w+)$/;

const giveUp = (agent: Agent): ScriptedReply => agent.ours('finish', GIVE_UP);

/** The model's steps, under a phrase of the prompt that sets them off. */
type Plays = Record<string, ScriptedReply[]>;

interface Story {
  hasNoModel?: boolean;
  files?: Files;
  plays(agent: Agent): Plays;
  check(tools: StoryTools): Promise<void>;
}

interface StoryTools {
  folder: string;
  requests: SeenRequest[];
  cli: <Json = TaskResult>(...args: string[]) => Promise<Outcome<Json>>;
  events: <Type extends LedgerEvent['type']>(type: Type) => readonly EventOf<Type>[];
  read: (path: string) => string;
}

/** The text of the last request that offered tools, since one without only asks for a title. */
const lastPrompt = (requests: SeenRequest[]): string =>
  requests.findLast(({ tools }) => tools[0])?.text ?? '';

const STORIES: Record<string, Story> = {
  'Revise, accept, why, undo': {
    plays: (agent) => ({
      'is revise': [agent.edit('math.js', BROKEN, DOUBLED), agent.ours('finish', DONE)],
      "The user's words": [
        agent.read('math.js'),
        agent.edit('math.js', MATH, BROKEN),
        agent.run('npm test'),
        agent.ours('finish', DONE),
      ],
    }),
    async check({ cli, events, read, requests }) {
      assert.equal((await cli('run', 'Add double.', '--yes')).json.verdict, 'accept');
      const [opened, edited, ran, finished] = events('tool-returned');
      assert.equal(opened?.facts?.read?.path, 'math.js');
      assert.equal(edited?.facts?.changed?.files[0]?.path, 'math.js');
      assert.deepEqual([ran?.facts?.ran?.exitCode, ran?.facts?.ran?.tests], [1, true]);
      assert.equal(finished?.claim?.type, 'almost-finished');
      const packet = requests.find(({ role }) => role === 'reviewer');
      assert.ok(packet && !packet.text.includes('NARRATIVE'), 'The reviewer heard the executor.');
      assert.match(JSON.stringify((await cli('why', 'math.js:1')).json), /"R1"/);
      await cli('undo');
      assert.equal(read('math.js'), `${MATH}\n`);
    },
  },
  'Deny a command, resume the conversation': {
    plays: (agent) => ({
      'The user adds': [giveUp(agent)],
      'Denied: the user': [giveUp(agent)],
      "The user's words": [agent.read('math.js'), agent.run('echo 5 > score.txt')],
    }),
    async check({ cli, events, read, requests }) {
      assert.equal((await cli('run', 'Add double.')).json.reasons?.[0]?.code, 'blocked');
      assert.equal(events('tool-returned')[1]?.facts?.ran?.ending, 'denied');
      assert.equal(read('score.txt'), '0\n');
      await cli('resume', '--say', 'And triple.');
      assert.deepEqual(events('flushed'), []);
      assert.match(lastPrompt(requests), /NARRATIVE[^]*And triple/);
    },
  },
  'Nudge a loop, flush it': {
    plays: (agent) => ({
      'decision log': [giveUp(agent)],
      "The user's words": [
        agent.read('math.js'),
        agent.ours('note', { kind: 'constraint', text: 'KEPT', cite: 'R1' }),
        // Their spacing differs, since OpenCode has its own guard against identical calls.
        ...range(40).map((n) => agent.run(`node ${' '.repeat(n % 3)}missing.js`)),
      ],
    }),
    async check({ cli, events, requests }) {
      assert.equal((await cli('run', 'Add double.', '--yes')).json.reasons?.[0]?.code, 'blocked');
      assert.deepEqual(
        events('stuck').map(({ nudged }) => nudged),
        [true, false],
      );
      const text = lastPrompt(requests);
      assert.match(text, /KEPT/);
      assert.doesNotMatch(text, /NARRATIVE/);
    },
  },
  "Call the user's MCP server, fork": {
    plays: (agent) => ({
      'Other attempts': [agent.run('echo $UNPRIMED_BRANCH > score.txt')],
      "The user's words": [agent.ours('files__greet', { path: 'hello.txt' }), giveUp(agent)],
    }),
    async check({ cli, events, read }) {
      await cli('run', 'Raise the score.', '--yes');
      assert.equal(events('tool-returned')[0]?.facts?.changed?.files[0]?.path, 'hello.txt');
      const { json } = await cli<{ winner: string }>(
        'fork',
        '--branches',
        '2',
        '--score',
        'sh score.sh',
        '--yes',
      );
      assert.deepEqual([json.winner, read('score.txt')], ['2', '2\n']);
    },
  },
  'Review with no model set': {
    hasNoModel: true,
    plays: (agent) => ({
      [REVIEWER_CUE]: [
        agent.read('math.js'),
        agent.ours('report', {
          requirements: [{ id: 'R1', status: 'met', quote: '' }],
          findings: [
            { severity: 'blocker', path: 'math.js', line: 1, quote: '2 * a', claim: 'Wrong.' },
          ],
        }),
      ],
      [VALIDATOR_CUE]: [agent.ours('rule', { ruling: 'stands', why: 'It stands.' })],
      "The user's words": [
        agent.edit('math.js', MATH, DOUBLED),
        agent.ours('note', { kind: 'fact', text: 'MARKER-NOTE', cite: 'R1' }),
        agent.ours('finish', { status: 'done', summary: 'MARKER-SUMMARY' }),
        agent.ours('finish', { status: 'done', summary: 'MARKER-SUMMARY' }),
      ],
    }),
    files: { 'AGENTS.md': 'MARKER-INSTRUCTIONS\n' },
    async check({ cli, events, folder, requests }) {
      const { json } = await cli('run', 'Add double.', '--yes', '--max-rounds', '1');
      assert.deepEqual([json.reviewed, json.reasons?.[0]?.code], [true, 'blocker']);
      const ours = events('tool-returned').map(({ tool }) => tool);
      assert.deepEqual(ours.slice(-2), ['report', 'rule']);
      assert.match(events('verdict-given')[0]?.evidence.notes.join() ?? '', /cannot turn off/);

      const start = requests.findIndex(({ text }) => text.includes(REVIEWER_CUE));
      const [executor, isolated] = [requests.slice(0, start), requests.slice(start)];
      for (const marker of ['INSTRUCTIONS', 'NOTE', 'SUMMARY'])
        assert.ok(
          executor.some(({ raw }) => raw.includes(`MARKER-${marker}`)),
          marker,
        );
      for (const { raw, tools } of isolated) {
        assert.ok(!raw.includes('MARKER') && !raw.includes(folder), 'The executor leaked.');
        assert.deepEqual(
          tools.filter((name) => OWN_TOOLS.test(name)),
          [],
        );
      }
      assert.ok(
        isolated.at(-1)?.text.includes(REVIEWER_CUE) === false,
        'The validator heard the reviewer.',
      );
    },
  },
};

function responderFor(plays: Plays): (request: SeenRequest) => ScriptedReply {
  const cueIn = ({ role, text }: SeenRequest['messages'][number]): string | undefined =>
    Object.keys(plays).find((cue) => role === 'user' && text.includes(cue));
  return (request) => {
    if (request.role === 'reviewer') return reportAllMet(request);
    const { tools, messages } = request;
    const cues = messages.map(cueIn);
    const at = cues.findLastIndex(Boolean);
    const done = messages.slice(at).filter(({ role }) => role === 'tool').length;
    // A request with no tools asks for a title.
    const step = (tools[0] && plays[cues[at] ?? '']?.[done]) || { text: 'Done.' };
    return { ...step, usage: { inputTokens: 1000, outputTokens: 10, cachedTokens: 0 } };
  };
}

async function runStory(
  story: Story,
  [name, agent]: [string, Agent],
  install: string,
): Promise<'pass' | 'FAIL'> {
  const respond = responderFor(story.plays(agent));
  const server = await startModelServer(new Proxy({}, { get: () => respond }));
  const [folder, HOME] = [createRepo({ ...PROJECT, ...story.files }), tempFolder()];
  const files = {
    command: process.execPath,
    args: [join(root, 'test/support/scripted-mcp-server.js')],
  };
  const model = story.hasNoModel ? {} : { baseUrl: server.url, model: 'scripted' };
  const settings = { agent: name, ...model, mcpServers: { files } };
  writeFiles(HOME, { '.config/unprimed/config.json': JSON.stringify(settings) });
  const bins = ['node/bin', 'node_modules/.bin'].map((bin) => resolve(install, bin));
  const env = {
    HOME,
    PATH: [...bins, cleanEnv.PATH].join(delimiter),
    ...agent.setUp(HOME, server.url),
  };
  const read = (path: string): string => fs.readFileSync(join(folder, path), 'utf8');

  const events: StoryTools['events'] = (type) => {
    const [task] = fs.existsSync(tasksFolder(folder)) ? fs.readdirSync(tasksFolder(folder)) : [];
    return task ? ledgerOf(folder, task).all(type) : [];
  };
  async function cli<Json>(...args: string[]): Promise<Outcome<Json>> {
    const result = await unprimed<Json>(folder, args, env);
    assert.notEqual(result.status, 3, result.json.error?.message);
    return result;
  }
  try {
    await story.check({ cli, events, read, folder, requests: server.requests });
    return 'pass';
  } catch (error) {
    console.error(`${name}:`, error, events('tool-returned'));
    return 'FAIL';
  } finally {
    await server.close();
  }
}

export async function evaluate([install, ...rest]: string[]): Promise<boolean> {
  const only = rest.find((word) => /^\d+$/.test(word));
  const names = rest.filter((word) => word !== only);
  if (!install || names.some((name) => !AGENTS[name])) {
    throw new Refusal(
      'npm run eval -- agents FOLDER [codex] [opencode] [NUMBER]. See docs/contributing.md.',
    );
  }
  const agents = Object.entries(AGENTS).filter(
    ([name]) => names.length === 0 || names.includes(name),
  );
  const rows = [];
  const stories = Object.entries(STORIES).filter((_, at) => !only || at + 1 === Number(only));
  for (const [title, story] of stories) {
    const row = [title];
    for (const agent of agents) row.push(await runStory(story, agent, install));
    console.error(row.join(': '));
    rows.push(row);
  }
  printTable([['Story', ...agents.map(([name]) => name)], ...rows]);
  return rows.length > 0 && !rows.flat().includes('FAIL');
}
