// What other agents' hooks and git's call, and the way to install them.
import { text as readText } from 'node:stream/consumers';
import { Argument, Command, Option } from 'commander';
import { UserError } from '../../support/errors';
import {
  HOOK_AGENTS,
  HOOK_TARGETS,
  missingReviewer,
  planHook,
  pushedChanges,
  refuseExecutor,
  runHook,
  settingsOf,
  shellQuote,
  Tasks,
  TOOL_HOOK_MS,
  type HookAgent,
  type HookChange,
  type HookRun,
  type HookTarget,
  type Task,
} from '../../task';
import { confirm } from '../keyboard';
import { stopped, watch } from '../watch';
import { EXIT } from '../exit';
import { withWorkFlags, type JsonFlag, type WorkFlags } from '../flags';
import { hasKeyboard } from '../footer';
import { terminalHost } from '../host';
import { log, logError, print, printJson, type Line } from '../output';
import { report } from '../report';

type InstallFlags = JsonFlag & { yes?: boolean };

type AgentFlag = { for?: HookAgent };

/** The hooks that run while the agent works. */
const DURING_WORK = {
  prompt: "An agent's prompt hook: notes your words.",
  'before-tool': "An agent's hook before a tool call: notes the files.",
  tool: "An agent's hook after a tool call: records it, and watches for loops.",
} as const;

export function addHookCommands(hook: Command): void {
  const setUp = (name: string, description: string): Command =>
    hook
      .command(name)
      .description(description)
      .addArgument(new Argument('<target>').choices(HOOK_TARGETS))
      .option('-y, --yes', 'Make the change without asking.')
      .option('--json', 'Print one JSON document.');
  setUp('install', 'Show the change that installs the hooks, and ask.')
    .argument('[flags...]', 'After --, flags for the reviews, such as --no-model.')
    .action(install);
  setUp('uninstall', 'Take the hooks out again.').action(uninstall);

  const agentHook = (name: string, description: string): Command =>
    hook
      .command(name)
      .description(description)
      .addOption(new Option('--for <agent>', 'Whose settings hold the hook.').choices(HOOK_AGENTS));
  agentHook('start', "An agent's session-start hook: notes the base.").action((flags: AgentFlag) =>
    answer('start', flags),
  );
  for (const [type, description] of Object.entries(DURING_WORK)) {
    agentHook(type, description)
      // cmd.exe passes on the `; exit 0` that follows a hook.
      .allowExcessArguments()
      .action((flags: AgentFlag) => duringWork(type as keyof typeof DURING_WORK, flags));
  }
  withWorkFlags(agentHook('stop', "An agent's stop hook: reviews its change.")).action(stop);
  withWorkFlags(hook.command('pre-push').description("Git's hook: reviews what is pushed.")).action(
    prePush,
  );
}

async function answer(
  type: HookRun['type'],
  flags: AgentFlag,
  reviewer?: HookRun['reviewer'],
): Promise<void> {
  const json = await readInput();
  for (const value of await runHook({ type, json, installedFor: flags.for, reviewer }))
    process.stdout.write(`${JSON.stringify(value)}\n`);
}

/** Never fails, and never keeps the agent waiting for long. */
async function duringWork(type: keyof typeof DURING_WORK, flags: AgentFlag): Promise<void> {
  setTimeout(() => process.exit(0), TOOL_HOOK_MS).unref();
  await answer(type, flags).catch(logError);
}

async function stop(flags: WorkFlags & AgentFlag): Promise<void> {
  const host = await terminalHost(flags);
  await answer('stop', flags, {
    maxRounds: settingsOf(host).maxRounds,
    review: (task) => watch(task, () => task.review({ ...host, forAgent: true })),
  });
}

/** A person who types the command sends nothing, and should not be left waiting. */
async function readInput(): Promise<string> {
  return process.stdin.isTTY ? '' : readText(process.stdin);
}

async function prePush(flags: WorkFlags): Promise<void> {
  const [host, tasks] = [await terminalHost(flags), await Tasks.open('.')];
  const review = async (task: Task): Promise<void> => {
    if ((await watch(task, () => task.review(host))) === 'stopped')
      throw stopped('Push again when ready.');
  };
  for await (const pushed of pushedChanges(tasks, await readText(process.stdin), review)) {
    if ('skipped' in pushed) {
      log(`unprimed: ${pushed.ref} is not reviewed, since ${pushed.skipped}.`);
      continue;
    }
    await report(pushed.task, {});
    if (!pushed.refused) continue;
    log(
      `unprimed: ${pushed.ref} needs revising. Fix or waive the findings, or push with --no-verify.`,
    );
    process.exitCode = EXIT.revise;
  }
}

async function install(target: HookTarget, passed: string[], flags: InstallFlags): Promise<void> {
  // A wrong flag is refused now, and not at every stop.
  const checker = withWorkFlags(new Command())
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  const host = await terminalHost(checker.parse(passed, { from: 'user' }).opts());

  const hook = { program: [process.execPath, process.argv[1] ?? ''], flags: passed };
  const change = await planHook((await Tasks.open('.')).repository, target, hook);
  const undo = `Undo with: unprimed hook uninstall ${target}`;
  await offer(change, flags, [...change.notes, undo].join(' '));

  const reviewerAgent = (id: string): string =>
    `run \`unprimed hook install ${[target, '--', ...passed, '--reviewer-agent', id].map(shellQuote).join(' ')}\``;
  const hints = {
    model: 'Install again with -- --model NAME, or set OPENAI_API_KEY.',
    reviewerAgent,
  };
  const missing = await missingReviewer({ ...host, hints });
  if (missing) log([['warning', `The hook has no reviewer, so it cannot accept. ${missing}`]]);
}

async function uninstall(target: HookTarget, flags: InstallFlags): Promise<void> {
  await offer(
    await planHook((await Tasks.open('.')).repository, target),
    flags,
    'The hooks are out.',
  );
}

async function offer(change: HookChange, { yes, json }: InstallFlags, done: string): Promise<void> {
  refuseExecutor('change hooks');
  const { path, diff } = change;
  if (diff) log([['bold', path]], ...diff.split('\n').map(diffLine));
  if (diff && !yes && !hasKeyboard())
    throw new UserError('not-confirmed', 'Nothing was changed. Pass --yes to make this change.');
  const changed = diff !== '' && (yes || (await confirm('Make this change?')));
  if (changed) await change.apply();
  if (json) printJson({ path, changed, diff });
  else print(changed ? `Changed ${path}. ${done}` : `${path} stays as it is.`);
}

function diffLine(line: string): Line {
  return [[line.startsWith('+') ? 'good' : line.startsWith('-') ? 'bad' : 'dim', line]];
}
