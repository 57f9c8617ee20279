// Installing a hook is planned first, so that the user can see the change and refuse it.
import { chmod, readFile, realpath, rm, stat, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { ifMissing, UserError } from '../../../support/errors';
import { gitLine, withTempFolder } from '../../../git/git';
import type { Repository } from '../../../git/repository';
import { readTextFile, writeTextFile } from '../../../files/text-file';
import { readJson, writeAtomically } from '../../shared-files';
import { commandLine } from './command-line';
import { DIALECTS } from './dialects';
import { HOOK_AGENTS, type HookAgent } from './event';
import { agentSettings, pushScript } from './files';
import { isTracked, setExcluded } from './git-exclude';

export const HOOK_TARGETS = [...HOOK_AGENTS, 'git'] as const;
export type HookTarget = (typeof HOOK_TARGETS)[number];

interface HookProgram {
  /** What starts Unprimed. Hooks run with another PATH, which may have neither it nor Node. */
  program: string[];
  /** For each review. */
  flags: string[];
}

export interface HookChange {
  path: string;
  /** Unified, without file names. Empty when there is nothing to do. */
  diff: string;
  /** What the user should know once the hooks are in. */
  notes: string[];
  apply(): Promise<void>;
}

/** The file on either side of the last install. Until it is edited, an uninstall is byte-exact. */
const Receipt = z.object({ without: z.string().optional(), installed: z.string() });

/** With no `hook`, this plans the uninstall. */
export async function planHook(
  repository: Repository,
  target: HookTarget,
  hook?: HookProgram,
): Promise<HookChange> {
  const dialect = target === 'git' ? undefined : DIALECTS[target];
  const format = dialect ? agentSettings(dialect) : pushScript;
  const command = hook && ((event: string) => commandFor(hook, target, event));
  const path = await hookPath(repository, target);
  const place = { absolute: (await realpath(path).catch(ifMissing)) ?? path, relative: path };
  const file = await readTextFile(place);
  const before = file?.text;
  if (command && file && target === 'git') await requireExecutable(path);

  const receiptPath = join(repository.gitDir, 'unprimed', `hook-${target}.json`);
  const receipt = readJson(receiptPath, Receipt);
  const without =
    receipt && receipt.installed === before
      ? receipt.without
      : before && format.remove(before, path);
  const after = command ? format.add(without || format.blank, command, path) : without;

  const tracked = dialect && command && (await isTracked(repository, dialect.file));
  const notes = [
    dialect?.nextStep ?? 'To skip it once, push with --no-verify.',
    tracked &&
      'Git tracks that file. Keep this change out of your commits, as it names your paths.',
  ].filter((note) => typeof note === 'string');

  const apply = async (): Promise<void> => {
    if ((await readTextFile(place))?.text !== before)
      throw new UserError('bad-file', `${path} has changed meanwhile. Run the command again.`);
    if (after === undefined) await rm(place.absolute, { force: true });
    else await writeTextFile(place, { text: after, encoding: file?.encoding ?? 'utf8' });
    if (dialect) await setExcluded(repository, dialect.file, Boolean(command) && !tracked);
    if (!command) return rm(receiptPath, { force: true });
    if (!file && target === 'git') await chmod(path, 0o755);
    writeAtomically(receiptPath, JSON.stringify({ without, installed: after }));
  };
  return { path, diff: await diffTexts(before ?? '', after ?? ''), notes, apply };
}

/** From the repository's root. */
export function hookFile(agent: HookAgent): string {
  return DIALECTS[agent].file;
}

/** A file that is not valid counts as having none, and installing then says what is wrong. */
export async function isHookInstalled(
  repository: Repository,
  target: HookTarget,
): Promise<boolean> {
  const change = await planHook(repository, target).catch(() => undefined);
  return Boolean(change?.diff);
}

/** Whether the agent's own settings hold hooks that were installed for it by name. */
export async function hasOwnHooks({ root }: Repository, agent: HookAgent): Promise<boolean> {
  const text = await readFile(join(root, hookFile(agent)), 'utf8').catch(ifMissing);
  return text?.includes(` hook stop --for ${agent}`) ?? false;
}

function commandFor({ program, flags }: HookProgram, target: HookTarget, event: string): string {
  if (target === 'git') return commandLine(program, ['hook', event, ...flags]);
  const args = ['hook', event, '--for', target, ...(event === 'stop' ? flags : [])];
  // Copilot refuses a tool whose hook fails, as this one would once Node or Unprimed has moved.
  return commandLine(program, args) + (event === 'before-tool' ? ' ; exit 0' : '');
}

async function hookPath({ root }: Repository, target: HookTarget): Promise<string> {
  if (target !== 'git') return join(root, hookFile(target));
  const args = ['rev-parse', '--git-path', 'hooks'];
  const folder = await gitLine({ root }, args, { keepHooksPath: true });
  return resolve(root, folder, 'pre-push');
}

async function requireExecutable(path: string): Promise<void> {
  if (process.platform === 'win32' || (await stat(path)).mode & 0o100) return;
  throw new UserError(
    'bad-file',
    `${path} is not executable, so git ignores it. Make it executable or move it away, then install.`,
  );
}

function diffTexts(before: string, after: string): Promise<string> {
  return withTempFolder(async (root) => {
    await writeFile(join(root, 'a'), before);
    await writeFile(join(root, 'b'), after);
    const args = ['diff', '--no-index', '--no-color', '--no-ext-diff', 'a', 'b'];
    return (await gitLine({ root }, args, { okCodes: [1] })).replace(/^[\s\S]*?^(?=@@)/m, '');
  });
}
