import { Command, Option } from 'commander';
import { version } from '../../package.json';
import { serveMcp } from '../mcp/server';
import { analyze } from './commands/analyze';
import { clean } from './commands/clean';
import { comment } from './commands/comment';
import { addProbe, say, stop, waive } from './commands/control';
import { doctor } from './commands/doctor';
import { addHookCommands } from './commands/hook';
import { list, show } from './commands/inspect';
import { branch, bundle, collect } from './commands/jobs';
import { sample } from './commands/sample';
import { stats } from './commands/stats';
import { takeOver } from './commands/take-over';
import { redo, undo } from './commands/undo';
import { adopt, flush, fork } from './commands/unstick';
import { exportFormatOption, exportTask } from './commands/export';
import { why } from './commands/why';
import { ask, resume, review, run } from './commands/work';
import { withWorkFlags, type WorkFlags } from './flags';
import { withHelp } from './help';
import { terminalHost } from './host';
import { formatOption } from './report';

export function createProgram(listsAllInHelp = false): Command {
  const program = new Command('unprimed')
    .description('Run a coding agent, and have its work judged in a fresh context.')
    .version(version, undefined, 'Print the version.')
    .helpOption('-h, --help', 'Show what is common. --help-all shows all.')
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  const command = (usage: string, description: string): Command =>
    program.command(usage).description(description).option('--json', 'Print one JSON document.');

  withWorkFlags(
    command('run [text]', 'Have the agent do a task, then test, review and revise it.')
      .option('--plan', 'Only read, propose a plan, and wait for your approval.')
      .addOption(imageOption())
      .option(
        '--task-file <file>',
        'Read the task from a file, or from the standard input with -.',
      ),
  )
    .addOption(formatOption())
    .action(run);
  withWorkFlags(
    command('ask <question>', 'Answer a question about the code, and change nothing.').addOption(
      imageOption(),
    ),
  ).action(ask);
  withWorkFlags(
    command('review [requirements]', 'Test and review a change, by default the working files.')
      .option('--task [id]', "Review a task's files against its own base and requirements.")
      .option('--staged', 'Review the index.')
      .option('--commit <rev>', 'Review one commit against its parent.')
      .option('--range <a..b>', 'Review b against a, or with a...b against their merge base.')
      .option('--base <rev>', 'Review all that changed since HEAD branched from this revision.')
      .option(
        '--path <glob>',
        'Judge only the changed files that match, or that lie in this folder. Repeatable.',
        repeatable,
      )
      .option(
        '--requirements <file>',
        'What the change should do: a file, or - for the standard input.',
      ),
  )
    .addOption(formatOption())
    .action(review);
  withWorkFlags(
    command('flush [task]', 'Restart the agent with an empty chat, from a decision log.')
      .option('--prompt', 'Print a prompt that starts a chat in another agent from the log.')
      .option('--edit', 'Open the log in $EDITOR before the task goes on.')
      .option(
        '--roll-back <to>',
        "Take back the agent's changes since best, base or an entry such as E12.",
      )
      .option('--switch-to <model>', 'Go on with another model.'),
  ).action(flush);
  withWorkFlags(
    command('resume [task]', 'Continue a task, with the budget counters reset.')
      .option('--say <text>', 'Answer the agent, or add to the requirements.')
      .addOption(imageOption())
      .option('--approve-plan', 'Adopt the plan that waits as requirements. --say may amend it.')
      .addOption(
        new Option('--mode <mode>', 'How the agent takes --say, from now on.')
          .choices(['code', 'plan', 'ask'])
          .conflicts('approvePlan'),
      ),
  )
    .addOption(formatOption())
    .action(resume);

  withWorkFlags(
    command('fork [task]', 'Try several fresh attempts side by side, and keep the best.'),
  ).action(fork);
  command('adopt <branch> [task]', 'Go on from another branch of the latest fork.').action(adopt);
  withWorkFlags(command('bundle [task]', 'Flush a task, and bundle it for branches to start from.'))
    .requiredOption('--output <file>', 'The git bundle to write.')
    .action(bundle);
  withWorkFlags(command('branch [text]', 'Run one branch of a fork, as a CI job does.'))
    .option('--task-file <file>', 'Read the task from a file.')
    .option('--from <bundle>', 'Start from a bundled task.')
    .option('--id <id>', 'What its commands see as UNPRIMED_BRANCH.', '1')
    .requiredOption('--output <file>', 'The git bundle to write.')
    .action(branch);
  withWorkFlags(
    command('collect <bundles...>', 'Judge branches that ran elsewhere, and keep the best.'),
  ).action(collect);
  command('say <text> [task]', "Add to a task's requirements, also while it runs.")
    .addOption(imageOption())
    .action(say);
  command('stop [task]', 'Stop a task that is running elsewhere.').action(stop);
  command('undo [task]', "Take back the agent's changes, and keep your own.")
    .option('--step <entry>', 'Take back only what one step did, such as E12.')
    .option('--file <path>', 'Take back only the changes in this file or folder.')
    .action(undo);
  command('redo [task]', 'Take back the last undo.').action(redo);
  command('waive <id> [task]', 'Set a finding aside, or mark a test a known failure.')
    .option('--reason <text>', 'Your reason, which goes on the record.')
    .option('--again', 'Give the reason of the earlier waiver that is shown beside the finding.')
    .action(waive);
  withWorkFlags(
    command('add-probe <id> [task]', 'Add a test for a reproduced finding or a difference.'),
  ).action(addProbe);
  command('show [task]', "Show a task's words and its verdict, on one screen.")
    .option('--all', 'Add every step and finding, and why each change is there.')
    .option('--open <id>', 'Print the evidence behind an id that is shown in brackets, such as F1.')
    .option('--packet', 'Print what the reviewer saw.')
    .option('--diff', "Print the diff from the task's base to the working files.")
    .addOption(formatOption())
    .action(show);
  command('why <file:line>', 'Show why a line is there, and who wrote it.').action(why);
  command('export [task]', 'Write a task up as a pull-request description, a report or a trace.')
    .addOption(exportFormatOption())
    .option('-o, --output <file>', 'Write to this file, not to the standard output.')
    .action(exportTask);
  command('comment [task]', 'Post the verdict on a GitHub pull request, or bring it up to date.')
    .requiredOption(
      '--pull-request <number>',
      'Its number. Needs GITHUB_REPOSITORY and GITHUB_TOKEN.',
    )
    .option('--commit <hash>', 'The head that was reviewed. If there is a newer one, post nothing.')
    .option('--failed', 'Say that the review could not run, in place of the last verdict.')
    .action(comment);
  command('list', "List this working tree's tasks.").action(list);
  command('clean [tasks...]', 'Delete the named tasks, or else old tasks and caches.')
    .option('--older-than <days>', 'Delete what was idle this long, in place of retentionDays.')
    .option('--all', 'Delete every task that is not running, and the caches.')
    .option('--dry-run', 'Say what would go, and delete nothing.')
    .action(clean);
  command('stats [task]', 'Print audit figures for one task, or over all of them.').action(stats);
  command(
    'analyze <file>',
    'Find loops in recorded runs, or in a Claude Code or Codex transcript.',
  ).action(analyze);
  withWorkFlags(
    command('doctor', 'Check git, the test command, the models and the sandbox.'),
  ).action(doctor);
  command('take-over [transcript]', 'Make a task of a chat in Claude Code or Codex.')
    .option('--list', "Look in those agents' folders for this repository's chats.")
    .option('--base <rev>', 'The revision that the chat started from, if no hook recorded it.')
    .action(takeOver);
  withWorkFlags(
    command('mcp [folder]', 'Serve review, note, flush and why to other agents, on stdio.'),
  ).action((folder: string | undefined, flags: WorkFlags) =>
    serveMcp(folder ?? '.', () => terminalHost(flags)),
  );
  addHookCommands(
    program.command('hook').description('Review when another agent stops, or before a push.'),
  );
  withWorkFlags(command('sample', 'See it work on a small project, in a temporary folder.'))
    .option(
      '--editor <command>',
      'Open it in this VS Code command, such as code, and run it there.',
    )
    .action(sample);
  return withHelp(program, listsAllInHelp);
}

function imageOption(): Option {
  const description = 'Show the agent an image with your words. Repeatable.';
  return new Option('--image <file>', description).argParser(repeatable);
}

function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
