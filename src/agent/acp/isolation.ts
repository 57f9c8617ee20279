// Starts an agent where it can see nothing of the task, and says how far that holds.
import type { ToolSpec } from '../../ledger/messages';
import { childEnvironment, EXECUTOR_MARK } from '../../process/environment';
import { createTempFolder } from '../../process/temporary';
import { isRecord, parseJson } from '../../support/json';
import type { AcpAgent } from './agent';
import { AgentLink } from './link';

/** The process starts in an empty folder, which is removed when the link is closed. */
export async function startIsolated(
  agent: AcpAgent,
  tools: readonly ToolSpec[],
): Promise<AgentLink> {
  const { args, sessionMeta } = agent.preset?.isolation ?? {};
  const { path: cwd, dispose: cleanUp } = await createTempFolder('unprimed-acp-');
  const env = isolatedEnvironment(agent);
  return AgentLink.start({ cwd, env, args, sessionMeta, cleanUp }, agent, tools);
}

export function isolatedEnvironment({ preset }: AcpAgent): NodeJS.ProcessEnv {
  const ownKeys = (preset?.keys ?? []).map((name) => [name, process.env[name]] as const);
  const switches = Object.entries(preset?.isolation?.env ?? {}).map(
    ([name, value]) =>
      [name, typeof value === 'string' ? value : mergedInto(process.env[name], value)] as const,
  );
  return childEnvironment({
    ...Object.fromEntries([...ownKeys, ...switches]),
    // These would tell it where the repository is.
    PWD: undefined,
    OLDPWD: undefined,
    INIT_CWD: undefined,
    // Keeps our own hooks from reviewing the reviewer, and the reviewer from acting as the user.
    [EXECUTOR_MARK]: 'reviewer',
  });
}

function mergedInto(json: string | undefined, ours: object): string {
  const theirs = parseJson(json);
  return JSON.stringify({ ...(isRecord(theirs) && theirs), ...ours });
}

/** What may have reached the agent besides its role's material, as a sentence for the verdict. */
export function isolationCaveats({ name, preset }: AcpAgent): string[] {
  const { leftOn } = preset?.isolation ?? {
    leftOn: 'its own instructions, any memory that it keeps, and tools that it uses without asking',
  };
  return leftOn
    ? [`${name} reviewed in a new conversation, but Unprimed cannot turn off ${leftOn}.`]
    : [];
}
