// Tries what a task depends on, and says what to mend. It starts no task and keeps no record.
import { tmpdir } from 'node:os';
import { agentIn, type AcpAgent } from '../executor/acp/agent';
import { AgentLink } from '../executor/acp/link';
import { ModelError, type Model } from '../models/model';
import { Trial } from '../models/trial';
import { runTests, type SuiteRun } from '../review/runners/run';
import { findSuites, type Suite } from '../review/tests/suites';
import { readRepositorySettings } from '../settings/files';
import { Settings } from '../settings/schema';
import { UserError } from '../support/errors';
import { oneLine, plural } from '../support/text';
import { gitLine } from '../workspace/git';
import { openRepository } from '../workspace/repository';
import { confined } from '../workspace/sandbox';
import { reviewBase, WorkingFiles } from '../workspace/snapshots';
import { modelFor, sandboxFor } from './configure';
import type { Setup } from './host';

export interface Diagnosis {
  check: 'git' | 'tests' | 'agent' | 'model' | 'tools' | 'context' | 'sandbox';
  status: 'ok' | 'warning' | 'failed' | 'skipped';
  message: string;
}

const LONGEST_TEST_RUN_S = 60;
/** Beyond the windows that servers cut to by default, and still cheap. */
const LONGEST_PROMPT = 20_000;
const TOOL_ADVICE =
  'Choose a model that is made for tools. vLLM needs --enable-auto-tool-choice, and llama.cpp a chat template with tools.';

/** Yields each result as it comes. Rejects with the signal's reason when aborted. */
export async function* diagnose(
  folder: string | undefined,
  host: Setup,
  signal: AbortSignal,
): AsyncGenerator<Diagnosis> {
  const settings = Settings.parse({ ...host.settings, ...host.overrides });
  yield* checkProject(folder, host, signal);
  const agent = agentIn(settings);
  if (agent) yield await checkAgent(agent, folder ?? tmpdir(), settings, signal);
  yield* checkModels(settings, host, signal);
  const { available, detail } = await sandboxFor(settings);
  yield available
    ? { check: 'sandbox', status: 'ok', message: `Commands and tests are confined by ${detail}.` }
    : {
        check: 'sandbox',
        status: 'warning',
        message: `Commands and tests run with your own rights. ${detail}`,
      };
}

export function summarize(diagnoses: readonly Diagnosis[]): string {
  const count = (wanted: string): number =>
    diagnoses.filter(({ status }) => status === wanted).length;
  if (count('failed') > 0) return `${plural(count('failed'), 'check')} failed.`;
  return count('warning') > 0
    ? `Nothing failed, with ${plural(count('warning'), 'warning')}.`
    : 'Nothing failed.';
}

async function* checkProject(
  folder: string | undefined,
  host: Setup,
  signal: AbortSignal,
): AsyncGenerator<Diagnosis> {
  let check: Diagnosis['check'] = 'git';
  try {
    const version = await gitLine({ root: tmpdir() }, ['version']);
    if (!folder) throw new UserError('no-folder', "No folder is open. Open your project's folder.");
    const repository = await openRepository(folder);
    const base = await reviewBase(repository);
    const files = new WorkingFiles(repository);
    const snapshot = await files.snapshot();
    const paths = files.paths();
    yield {
      check,
      status: 'ok',
      message: `${version} took a snapshot of ${plural(paths.length, 'file')} in ${repository.root}.`,
    };

    check = 'tests';
    const team = await readRepositorySettings(repository, base);
    const settings = Settings.parse({ ...host.settings, ...team.settings, ...host.overrides });
    const suites = await findSuites(repository, base, snapshot, settings);
    if (!suites.some(({ kind }) => kind === 'tests')) {
      yield {
        check,
        status: 'warning',
        message:
          'No test command was found, so no change can be accepted. Give one in the test setting.',
      };
    }
    const seconds =
      host.overrides?.commandTimeout ?? Math.min(settings.commandTimeout, LONGEST_TEST_RUN_S);
    const options = { root: repository.root, files: paths, timeoutMs: seconds * 1000, signal };
    const { available } = await sandboxFor(settings);
    const policy = available ? { repository, writes: settings.sandboxWrites } : undefined;
    const start = (command: string): Promise<SuiteRun> =>
      confined(policy, () => runTests(command, options));
    for (const suite of suites) {
      const prepared = suite.setup ? await start(suite.setup) : undefined;
      const run = prepared && prepared.outcome !== 'passed' ? prepared : await start(suite.command);
      const [status, what] = judgeRun(run, suite.kind, seconds);
      yield {
        check,
        status,
        message: `\`${run === prepared ? suite.setup : suite.command}\` ${what}`,
      };
    }
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof UserError)) throw error;
    yield { check, status: 'failed', message: error.message };
    if (check === 'git')
      yield { check: 'tests', status: 'skipped', message: 'Needs a repository.' };
  }
}

function judgeRun(
  { outcome, results, output }: SuiteRun,
  kind: Suite['kind'],
  seconds: number,
): [Diagnosis['status'], string] {
  const said = oneLine(output.trim().split('\n').at(-1) ?? '', 200).replace(/\.$/, '');
  const count = (wanted: string): number =>
    results?.filter(({ status }) => status === wanted).length ?? 0;
  if (outcome === 'not-run')
    return [
      'failed',
      `did not run${said && `: ${said}`}. Install what it needs, or set another command.`,
    ];
  if (outcome === 'timed-out')
    return ['warning', `was stopped after ${seconds} s, so its result is unknown.`];
  if (outcome === 'failed') {
    const how = count('failed') > 0 ? ` ${plural(count('failed'), 'test')}` : said && ` (${said})`;
    return ['warning', `already fails${how}. Mend that, or list the tests under knownFailures.`];
  }
  if (kind === 'check') return ['ok', 'passed.'];
  if (!results)
    return ['warning', 'passed, but gives only an exit code, so a skipped test would go unseen.'];
  return count('passed') > 0
    ? ['ok', `passed ${plural(count('passed'), 'test')}.`]
    : ['warning', 'ran no test, so no change can be accepted.'];
}

/** Opens a conversation and says nothing in it, so that nothing is spent. */
async function checkAgent(
  agent: AcpAgent,
  root: string,
  settings: Settings,
  signal: AbortSignal,
): Promise<Diagnosis> {
  const place = { repository: { root }, task: 'doctor', settings, signal };
  const link = await AgentLink.start(place, agent, []);
  try {
    await link.open(place);
    return { check: 'agent', status: 'ok', message: `${link.title} opened a conversation.` };
  } catch (error) {
    signal.throwIfAborted();
    if (!(error instanceof UserError)) throw error;
    return { check: 'agent', status: 'failed', message: error.message };
  } finally {
    await link.close();
  }
}

async function* checkModels(
  settings: Settings,
  host: Setup,
  signal: AbortSignal,
): AsyncGenerator<Diagnosis> {
  if (host.noModel) {
    yield { check: 'model', status: 'skipped', message: 'No model was asked for.' };
    return;
  }
  const { model, reviewerModel = model, extraReviewers } = settings;
  for (const name of new Set([model, reviewerModel, ...extraReviewers])) {
    const pending: Diagnosis['check'][] = ['model', 'tools', 'context'];
    try {
      const found = await modelFor('executor', { ...settings, model: name }, host);
      if ('missing' in found && !name && agentIn(settings)) {
        const message = `With no reviewer, no change can be accepted. ${found.missing}`;
        yield { check: 'model', status: 'warning', message };
        continue;
      }
      if ('missing' in found) throw new UserError('no-model', found.missing);
      for await (const diagnosis of checkModel(found, signal)) {
        pending.shift();
        yield diagnosis;
      }
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof UserError)) throw error;
      const message =
        name && error instanceof ModelError ? `${name}: ${error.message}` : error.message;
      yield { check: pending.shift() ?? 'model', status: 'failed', message };
    }
    for (const check of pending)
      yield { check, status: 'skipped', message: 'Needs the check above.' };
  }
}

async function* checkModel(model: Model, signal: AbortSignal): AsyncGenerator<Diagnosis> {
  const { name, contextTokens } = model;
  const trial = new Trial(model, signal);
  const first = await trial.firstCall();
  yield { check: 'model', status: 'ok', message: `${name} answers.` };

  const tools = (status: Diagnosis['status'], what: string): Diagnosis => ({
    check: 'tools',
    status,
    message: `${name} ${what}`,
  });
  if (!first.confirmed) {
    const fault = first.reply.calls.length > 0 ? 'made a wrong call' : 'called no tool';
    yield tools('failed', `${fault}. ${TOOL_ADVICE}`);
  } else if ((await trial.nextCall(first.reply)).confirmed) {
    yield tools('ok', 'called a tool and used its result.');
  } else {
    yield tools('warning', `called a tool, but did not use its result. ${TOOL_ADVICE}`);
  }

  const sent = Math.min(Math.floor(contextTokens * 0.75), LONGEST_PROMPT);
  const { confirmed, reply } = await trial.longPrompt(sent);
  const read = reply.usage?.inputTokens;
  const prompt = `a prompt of ${plural(sent, 'token')}`;
  const context = (status: Diagnosis['status'], what: string): Diagnosis => ({
    check: 'context',
    status,
    message: `${name} ${what}`,
  });
  if (confirmed || (read && read >= sent)) {
    const how = confirmed ? 'recalled the start of' : 'was given the whole of';
    yield context(
      'ok',
      `${how} ${prompt}. Its window is taken to be ${plural(contextTokens, 'token')}.`,
    );
  } else if (read) {
    yield context(
      'failed',
      `silently cut ${prompt} to ${read}. Raise the server's window, or lower the context tokens.`,
    );
  } else {
    yield context('warning', `missed the start of ${prompt}, which its server may have cut.`);
  }
}
