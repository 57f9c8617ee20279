// Works out a task's settings and models from the host, the repository and the ledger.
import { agentIn, agentNamed, isAgent, NO_AGENT, type AcpAgent } from '../../agent/acp/agent';
import { agentModel } from '../../agent/acp/model';
import type { Executor } from '../../executor/executor';
import type { Repository } from '../../git/repository';
import type { Ledger } from '../../ledger/ledger';
import { connectModel, DEFAULT_OPENAI_MODEL } from '../../models/connect';
import { listModels } from '../../models/discover';
import { factsAbout } from '../../models/facts';
import { ModelError, type Model } from '../../models/model';
import { EDITOR, joinName, OPENAI, splitName } from '../../models/providers';
import { lacksKey, routeTo, type Route } from '../../models/route';
import { sandboxStatus, type SandboxStatus } from '../../process/sandbox';
import { readWaivers, type Waiver } from '../../review/waivers';
import { readRepositorySettings, REPOSITORY_FILE } from '../../settings/files';
import { checkSettings } from '../../settings/parse';
import { Settings, type Effort } from '../../settings/schema';
import type { Snapshot } from '../../snapshot';
import { UserError } from '../../support/errors';
import { listSome } from '../../support/text';
import type { Host, Models, Setup } from '../host';
import { choiceNote, chosenTests, type TestChoice } from './test-choice';
import { offerOfAgents } from '../setup/agents';
import { layered, settingsOf } from '../setup/settings';

export interface Configuration {
  settings: Settings;
  /** What was set for this task alone, now or earlier. */
  overrides: Partial<Settings>;
  /** The test settings that the user chose in place of the base's. */
  chosenTests?: TestChoice;
  /** Read once, so that nothing the executor runs can add one. */
  waivers: Waiver[];
  /** What the user should know of these settings. */
  notes: string[];
}

/** Later wins: defaults, the user's settings, the repository's file, this task's own. */
export async function configure(
  repository: Repository,
  base: Snapshot,
  ledger: Ledger,
  host: Host,
): Promise<Configuration> {
  const team = await readRepositorySettings(repository, base);
  // A fork's flags are for that fork alone.
  const started = ledger.all('work-started').findLast(({ work }) => work !== 'fork');
  const kept = checkSettings(started?.settings ?? {}, (key) => `The task's ${key}`);
  const switched = ledger
    .all('flushed')
    .findLast(({ seq, model }) => model && seq > (started?.seq ?? 0));
  if (switched) kept.model = switched.model;
  const chosen = host.overrides?.test
    ? undefined
    : await chosenTests(repository, base, ledger, host);
  if (chosen) delete kept.test;
  const overrides = layered(kept, host.overrides);
  const settings = Settings.parse(layered(host.settings, team.settings, chosen, overrides));
  if (chosen && !chosen.test) settings.test = undefined;

  const known = settings.knownFailures.map((test) => ({
    test,
    reason: 'A known failure in the settings.',
  }));
  const ignored = `${REPOSITORY_FILE} cannot set ${team.ignored.join(', ')}, so that was ignored.`;
  return {
    settings,
    overrides,
    chosenTests: chosen,
    waivers: [...known, ...(await readWaivers(repository, base))],
    notes: [...(team.ignored.length > 0 ? [ignored] : []), ...(chosen ? [choiceNote(chosen)] : [])],
  };
}

/** A fork on demand takes the task's settings, but not the limits on steps and tokens of its run. */
export function forkSettings(
  { settings }: Configuration,
  host: Host,
  overrides: Partial<Settings>,
): Settings {
  const { branches, horizon } = { ...settings, ...overrides };
  const budget = { maxSteps: branches * horizon, maxTokens: host.settings.maxTokens };
  return Settings.parse(layered(settings, budget, overrides));
}

export async function sandboxFor({ sandbox }: Settings): Promise<SandboxStatus> {
  return sandbox === 'off'
    ? { available: false, detail: 'The sandbox setting is off.' }
    : sandboxStatus();
}

export async function requireModel(
  role: keyof Models,
  settings: Settings,
  host: Setup,
): Promise<Model> {
  const model = await modelFor(role, settings, host);
  if ('missing' in model) throw new UserError('no-model', model.missing);
  return model;
}

/** A role's model, or why there is none, with the next step. */
export async function modelFor(
  role: keyof Models,
  settings: Settings,
  host: Setup,
): Promise<Model | { missing: string }> {
  const model =
    host.models?.[role] ??
    (await (role === 'reviewer'
      ? findReviewer(settings, host)
      : connect(settings.model, settings.effort, settings, host)));
  if ('missing' in model) return model;
  if (isAgent(model)) {
    refuseCostLimit(settings);
    return agentModel(model, { silenceSeconds: settings.modelTimeout });
  }
  const isPriced = settings.prices[model.name] ?? model.pricing ?? model.reportsCost;
  if (settings.maxCost !== undefined && !isPriced) {
    throw new UserError(
      'unknown-price',
      `The price of ${model.name} is unknown, so a cost limit cannot be kept. Add it to the prices setting, or start a task without the limit.`,
    );
  }
  return model;
}

/** The reviewer agent, else a model, else the agent that does the work. */
export async function findReviewer(
  settings: Settings,
  host: Setup,
): Promise<Model | AcpAgent | { missing: string }> {
  const { reviewerAgent, reviewerModel: name = settings.model } = settings;
  if (reviewerAgent && reviewerAgent !== NO_AGENT) return agentNamed(reviewerAgent, 'reviewer');
  const model = await connect(name, settings.reviewerEffort, settings, host);
  // A model that is named and cannot be used is a mistake to report, and not to work around.
  if (name || !('missing' in model)) return model;
  const agent = reviewerAgent ? undefined : agentIn(settings);
  return agent ? { ...agent, role: 'reviewer' } : { missing: model.missing + offerOfAgents(host) };
}

/** Why a review with this set-up would have no reviewer, if it would have none. */
export async function missingReviewer(host: Setup): Promise<string | undefined> {
  const settings = settingsOf(host);
  if (host.noModel || settings.model || settings.reviewerModel || settings.baseUrl)
    return undefined;
  const found = await findReviewer(settings, host);
  return 'missing' in found ? found.missing : undefined;
}

async function connect(
  name: string | undefined,
  effort: Effort | undefined,
  settings: Settings,
  host: Setup,
): Promise<Model | { missing: string }> {
  const { prefix, model: given } = splitName(name ?? '');
  if (prefix === EDITOR) {
    const missing = `${name} runs only in VS Code. ${host.hints.model}`;
    return (await host.editorModel?.(given, settings)) ?? { missing };
  }
  const route = await routeTo(prefix, settings, host);
  if (!route) {
    return { missing: `${name} needs an address. Add "${prefix}" to the providerUrls setting.` };
  }
  if (lacksKey(route)) {
    if (!name && !settings.baseUrl) return { missing: `No model is set up. ${host.hints.model}` };
    return { missing: `${given ? name : route.provider?.label} needs a key. ${route.keyHint}` };
  }
  const model = given || (await unnamedModel(prefix, route, host));
  if (typeof model !== 'string') return model;

  const fullName = joinName(prefix, model);
  const set = { contextTokens: settings.contextTokens, price: settings.prices[fullName] };
  return connectModel({
    ...route,
    ...(await factsAbout(route, model, set)),
    model,
    name: fullName,
    effort,
    timeoutSeconds: settings.modelTimeout,
  });
}

/** A local server often has just the one. */
async function unnamedModel(
  prefix: string,
  route: Route,
  { hints }: Setup,
): Promise<string | { missing: string }> {
  if (route.baseUrl === OPENAI.baseUrl) return DEFAULT_OPENAI_MODEL;
  try {
    const offered = await listModels(route);
    if (offered[0] && offered.length === 1) return offered[0].id;
    const names = offered.map(({ id }) => joinName(prefix, id));
    const choice = names.length > 0 ? `, which has ${listSome(names, 8)}` : '';
    return {
      missing: `No model is named for ${new URL(route.baseUrl).host}${choice}. ${hints.model}`,
    };
  } catch (error) {
    if (!(error instanceof ModelError)) throw error;
    return { missing: `No model is named, and none could be listed. ${error.message}` };
  }
}

/** Who does the work: the user's agent where one is set, or else a model in our own loop. */
export async function executorFor(settings: Settings, host: Host): Promise<Executor> {
  const agent = agentIn(settings);
  if (!agent || host.models) return requireModel('executor', settings, host);
  refuseCostLimit(settings);
  return agent;
}

function refuseCostLimit({ maxCost }: Settings): void {
  if (maxCost === undefined) return;
  throw new UserError(
    'unknown-price',
    'What an agent spends is unknown, so a cost limit cannot be kept. Limit its steps or tokens instead.',
  );
}
