// The common case of the hooks around a tool call. It has a bundle of its own, which stays small
// only while nothing here imports `Task` or `Tasks` as a value.
import { learnEnvironment } from '../../../files/secret-files';
import { openRepository } from '../../../git/repository';
import { isStartedByExecutor } from '../../consent';
import { joinedChat } from '../chats';
import { recordCall } from '../live-chat';
import type { HookRun } from './agent';
import { delegatedPrompt } from './dialects/tools';
import { answerFor, eventsOf, parseInput } from './translate';

/** What a hook has not done by then is left for the next one. */
export const TOOL_HOOK_MS = 10_000;

/** As `runHook`. `undefined` where that is needed, as at a chat's first call, and nothing was done. */
export async function runToolHook({
  type,
  json,
  installedFor,
}: HookRun): Promise<object[] | undefined> {
  const fired = parseInput(json, installedFor);
  const { agent, input } = fired;
  if (!input || isStartedByExecutor()) return [];
  if (agent !== installedFor || delegatedPrompt(input.tool_name ?? '', input.tool_input))
    return undefined;
  const [event] = await eventsOf(type, fired);
  if (!event) return answerFor({}, type, fired);
  if (event.type !== 'tool' && event.type !== 'before-tool') return undefined;

  learnEnvironment();
  const repository = await openRepository(event.folder);
  const joined = joinedChat(repository, event.session);
  return joined && answerFor(await recordCall(repository, event, async () => joined), type, fired);
}
