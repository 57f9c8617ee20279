import { EXECUTOR_MARK } from '../executor/command';
import { readUserSettings } from '../settings/files';
import { checkSettings } from '../settings/parse';
import { UserError } from '../support/errors';
import type { Host } from '../task';
import { settingsFromFlags, type WorkFlags } from './flags';
import { hasKeyboard } from './footer';
import { askStuck, askToRun } from './keyboard';
import { log } from './output';

export async function terminalHost(flags: WorkFlags): Promise<Host> {
  const { OPENAI_BASE_URL } = process.env;
  const fallback = checkSettings(
    { baseUrl: OPENAI_BASE_URL || undefined },
    () => 'OPENAI_BASE_URL',
  );
  return {
    settings: { ...fallback, ...(await readUserSettings()) },
    overrides: settingsFromFlags(flags),
    hints: {
      model: 'Pass --model, such as anthropic:NAME or ollama:NAME, or set OPENAI_API_KEY.',
    },
    noModel: flags.noModel,
    askStuck: hasKeyboard() ? askStuck : undefined,
    async approve(command, signal, detail) {
      if (flags.yes) return true;
      if (hasKeyboard()) return askToRun(command, signal, detail);
      log([
        [
          'warning',
          '  No terminal to ask in, so a command is denied. Pass --yes to allow commands.',
        ],
      ]);
      return false;
    },
  };
}

/** Words and waivers are the user's alone. */
export function refuseExecutor(action: string): void {
  if (!process.env[EXECUTOR_MARK]) return;
  throw new UserError(
    'not-the-user',
    `Only the user can ${action}. Finish as blocked, and ask them.`,
  );
}
