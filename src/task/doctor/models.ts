// Whether each model answers, calls tools and is given its whole prompt.
import { agentIn } from '../../agent/acp/agent';
import { ModelError, type Model } from '../../models/model';
import { Trial } from '../../models/trial';
import type { Settings } from '../../settings/schema';
import { UserError } from '../../support/errors';
import { plural } from '../../support/text';
import { modelFor } from '../run/configure';
import type { Setup } from '../host';
import { offerOfAgents } from '../setup/agents';
import type { Diagnosis } from '.';

/** Beyond the windows that servers cut to by default, and still cheap. */
const LONGEST_PROMPT = 20_000;
const TOOL_ADVICE =
  'Choose a model that is made for tools. vLLM needs --enable-auto-tool-choice, and llama.cpp a chat template with tools.';

export async function* checkModels(
  settings: Settings,
  host: Setup,
  signal: AbortSignal,
  agentReviews: boolean,
): AsyncGenerator<Diagnosis> {
  if (host.noModel) {
    yield { check: 'model', status: 'skipped', message: 'No model was asked for.' };
    return;
  }
  const { model, reviewerModel = model, extraReviewers } = settings;
  for (const name of new Set([model, agentReviews ? model : reviewerModel, ...extraReviewers])) {
    const pending: Diagnosis['check'][] = ['model', 'tools', 'context'];
    try {
      const found = await modelFor('executor', { ...settings, model: name }, host);
      if ('missing' in found && !name) {
        const diagnosis = withoutModel(found.missing, settings, host, agentReviews);
        yield { check: 'model', ...diagnosis };
        if (diagnosis.status === 'failed') yield* skipped(pending.slice(1));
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
    yield* skipped(pending);
  }
}

function skipped(checks: readonly Diagnosis['check'][]): Diagnosis[] {
  return checks.map((check) => ({ check, status: 'skipped', message: 'Needs the check above.' }));
}

/** How much it matters that no model is set up depends on the roles that agents play. */
function withoutModel(
  why: string,
  settings: Settings,
  host: Setup,
  agentReviews: boolean,
): Omit<Diagnosis, 'check'> {
  const agentWorks = agentIn(settings) !== undefined;
  if (agentReviews) {
    return agentWorks
      ? { status: 'skipped', message: 'Agents play every role, so no model is needed.' }
      : {
          status: 'warning',
          message: `Reviews will work, but a run needs a model or an agent. ${why}`,
        };
  }
  const message = why + offerOfAgents(host);
  return agentWorks
    ? { status: 'warning', message: `With no reviewer, no change can be accepted. ${message}` }
    : { status: 'failed', message };
}

function describeLimits({ contextTokens, window = contextTokens, guess }: Model): string {
  const used =
    window > contextTokens ? `, of which ${plural(contextTokens, 'token')} are used` : '';
  return `Its window is taken to be ${plural(window, 'token')}${used}${guess ? ` (${guess})` : ''}.`;
}

async function* checkModel(model: Model, signal: AbortSignal): AsyncGenerator<Diagnosis> {
  const { name, contextTokens } = model;
  const trial = new Trial(model, signal);
  const first = await trial.firstCall();
  yield { check: 'model', status: 'ok', message: `${name} answers.` };

  const about =
    (check: Diagnosis['check']) =>
    (status: Diagnosis['status'], what: string): Diagnosis => ({
      check,
      status,
      message: `${name} ${what}`,
    });
  const [tools, context] = [about('tools'), about('context')];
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
  if (confirmed || (read && read >= sent)) {
    const how = confirmed ? 'recalled the start of' : 'was given the whole of';
    yield context('ok', `${how} ${prompt}. ${describeLimits(model)}`);
  } else if (read) {
    yield context(
      'failed',
      `silently cut ${prompt} to ${read}. Raise the server's window, or lower the context tokens.`,
    );
  } else {
    yield context('warning', `missed the start of ${prompt}, which its server may have cut.`);
  }
}
