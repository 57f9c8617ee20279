// What the user must still set up before work can start. No server is contacted to find out.
import { agentIn, NO_AGENT } from '../../agent/acp/agent';
import { EDITOR, splitName } from '../../models/providers';
import { lacksKey, routeTo } from '../../models/route';
import type { Setup } from '../host';
import { settingsOf } from './settings';

/** `key` means that a model is chosen, and its server wants a key that nobody has given. */
type MissingSetup = 'model' | 'key';

export async function missingSetup(
  role: 'executor' | 'reviewer',
  setup: Setup,
): Promise<MissingSetup | undefined> {
  const settings = settingsOf(setup);
  const { model, reviewerModel = model, reviewerAgent, baseUrl } = settings;
  const name = role === 'executor' ? model : reviewerModel;
  // The agent that does the work also reviews it, unless something else is named for that.
  const hasAgent =
    role === 'reviewer' && reviewerAgent
      ? reviewerAgent !== NO_AGENT
      : agentIn(settings) && (role === 'executor' || !name);
  const { prefix } = splitName(name ?? '');
  if (hasAgent || prefix === EDITOR) return undefined;
  const route = await routeTo(prefix, settings, setup);
  if (!route) return 'model';
  if (!lacksKey(route)) return undefined;
  return name || baseUrl ? 'key' : 'model';
}
