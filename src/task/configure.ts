// From what a host brings to the settings and models that a task works with.
import type { Ledger } from '../ledger/ledger';
import { connectModel, DEFAULT_OPENAI_MODEL } from '../models/connect';
import { listModels } from '../models/discover';
import type { Model } from '../models/model';
import { readWaivers, type Waiver } from '../review/waivers';
import { readRepositorySettings, REPOSITORY_FILE } from '../settings/files';
import { checkSettings } from '../settings/parse';
import { Settings } from '../settings/schema';
import { UserError } from '../support/errors';
import { listSome } from '../support/text';
import type { Repository } from '../workspace/repository';
import type { Snapshot } from '../workspace/snapshots';
import type { Host } from './host';

export interface Configuration {
  settings: Settings;
  /** What was set for this task alone, now or earlier. */
  overrides: Partial<Settings>;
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
  const overrides = { ...kept, ...host.overrides };
  const settings = Settings.parse({ ...host.settings, ...team.settings, ...overrides });

  const known = settings.knownFailures.map((test) => ({
    test,
    reason: 'A known failure in the settings.',
  }));
  const ignored = `${REPOSITORY_FILE} cannot set ${team.ignored.join(', ')}, so that was ignored.`;
  return {
    settings,
    overrides,
    waivers: [...known, ...(await readWaivers(repository, base))],
    notes: team.ignored.length > 0 ? [ignored] : [],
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
  return Settings.parse({ ...settings, ...budget, ...overrides });
}

export async function executorFor(settings: Settings, host: Host): Promise<Model> {
  const model = await modelFor('executor', settings, host);
  if ('missing' in model) throw new UserError('no-model', model.missing);
  return model;
}

/** A role's model, or why there is none, with the next step. */
export async function modelFor(
  role: 'executor' | 'reviewer',
  settings: Settings,
  host: Host,
): Promise<Model | { missing: string }> {
  const model = host.models?.[role] ?? (await connect(role, settings, host));
  if (!('missing' in model) && settings.maxCost !== undefined && !settings.prices[model.name]) {
    throw new UserError(
      'unknown-price',
      `The price of ${model.name} is unknown, so a cost limit cannot be kept. Add it to the prices setting, or start a task without the limit.`,
    );
  }
  return model;
}

async function connect(
  role: 'executor' | 'reviewer',
  settings: Settings,
  { apiKey, hints }: Host,
): Promise<Model | { missing: string }> {
  const { baseUrl, api, contextTokens, modelTimeout: timeoutSeconds } = settings;
  let model = (role === 'reviewer' && settings.reviewerModel) || settings.model;
  if (!baseUrl && !apiKey) {
    return {
      missing: model ? `${model} needs a key. ${hints.key}` : `No model is set up. ${hints.model}`,
    };
  }
  if (!model && baseUrl) {
    // A local server often has just the one.
    const offered = await listModels(baseUrl, apiKey).catch(() => []);
    if (offered.length !== 1) {
      const choice = offered.length > 0 ? `, which has ${listSome(offered, 5)}` : '';
      return { missing: `No model is named for ${new URL(baseUrl).host}${choice}. ${hints.model}` };
    }
    [model] = offered;
  }
  model ??= DEFAULT_OPENAI_MODEL;
  return connectModel({
    model,
    baseUrl,
    apiKey,
    api,
    contextTokens,
    timeoutSeconds,
    keyHint: hints.key,
  });
}
