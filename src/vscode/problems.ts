import { explained, messageOf, UserError } from '../support/errors';
import { oneLine } from '../support/text';
import type { Problem } from '../webview/protocol';

const SELECT_MODEL = { label: 'Select Model…', action: 'selectModel' } as const;
const OPEN_SETTINGS = { label: 'Open Settings', action: 'openSettings' } as const;

/** The button that takes an error's next step, by its code. */
const REMEDIES: Record<string, Problem['remedy']> = {
  'no-folder': { label: 'Open Folder', action: 'openFolder' },
  'no-repository': { label: 'Initialize Repository', action: 'initRepository' },
  'no-model': SELECT_MODEL,
  'model-unreachable': SELECT_MODEL,
  'model-auth': { label: 'Set API Key…', action: 'setApiKey' },
  'agent-missing': { label: 'Select Agent…', action: 'selectAgent' },
  'bad-settings': OPEN_SETTINGS,
  'unknown-price': OPEN_SETTINGS,
  'nothing-to-review': { label: 'Review Against a Base…', action: 'reviewAgainst' },
};

export function problemOf(thrown: unknown): Problem {
  const error = explained(thrown);
  if (error instanceof UserError) return { message: error.message, remedy: REMEDIES[error.code] };
  return { message: `Unexpected error: ${oneLine(messageOf(error), 500)}` };
}
