// The two scratch copies in which scripts run: one of the base, and one of the change.
import { lutimes, mkdtemp, stat } from 'node:fs/promises';
import { delimiter, dirname, join, posix } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import type { TaskContext } from '../../agent/task-context';
import { dropRoot, moveRoot } from '../../files/root-in-text';
import { listFilesAt, withFile, textAt } from '../../git/trees';
import { runCommand } from '../../process/command';
import type { Snapshot } from '../../snapshot';
import { createScratchCopy, type ScratchCopy } from '../../snapshot/scratch/copy';
import { ifMissing, UserError } from '../../support/errors';
import { foldersUpFrom } from '../../support/git-paths';
import { clipMiddle } from '../../support/text';
import { proveOwnCode } from '../comparison/own-code';
import type { Suite } from '../comparison/suites';
import type { WatchedFile } from '../coverage/changed-code';
import { FAILED_BY_MEASURING, startRecording, type Recording } from '../coverage/recording';
import { followScripts } from '../runners/scripts';
import type { ScriptFile } from './script';

export interface ScriptRun {
  ending: 'finished' | 'crashed' | 'hung';
  stdout: string;
  /** Both streams. */
  output: string;
  recording?: Recording;
}

interface RunOptions {
  /** The cases that the script is asked to leave out. */
  skip?: readonly string[];
  /** Asks for a recording. */
  watched?: readonly WatchedFile[];
}

/** Where scripts run on one side. */
export interface Side {
  run(script: ScriptFile, options?: RunOptions): Promise<ScriptRun>;
}

export interface Project {
  /** The test suites that the change concerns. */
  suites: readonly Suite[];
  environmentIn(root: string): NodeJS.ProcessEnv;
  /** The changed files, under their old names too. */
  changed: readonly string[];
}

/** No script can run, whatever it holds. The message says why. */
export class CannotCompare extends Error {}

export const SKIP_VARIABLE = 'UNPRIMED_SKIP';
const SCRIPT_SECONDS = 120;
/** A script that has begun to print, and then prints nothing for this long, hangs. */
export const CASE_SECONDS = 10;
const MOST_STDOUT = 2_000_000;

interface Prepared {
  scratch: ScratchCopy;
  env: NodeJS.ProcessEnv;
  files: string[];
  madeAt: Date;
}

const BUILD_OUTPUT = /^(?!.*node_modules\/)(.*\/)?(dist|build|lib|out|cjs|esm)\//;

/** The copy is made when the first script needs it, and serves the whole review. */
export class Copy implements Side {
  private scratch?: ScratchCopy;
  private prepared?: Promise<Prepared>;
  /** The script that the copy holds now. */
  private written?: ScriptFile;

  constructor(
    private readonly ctx: TaskContext,
    private readonly snapshot: Snapshot,
    private readonly project: Project,
  ) {}

  async run(script: ScriptFile, { skip = [], watched }: RunOptions = {}): Promise<ScriptRun> {
    const { repository } = this.ctx;
    const { scratch, env, files, madeAt } = await (this.prepared ??= this.prepare());
    const { root } = scratch;
    if (this.written?.path !== script.path || this.written.content !== script.content) {
      // Git writes the script, since an earlier one may have left links that lead out of the copy.
      await scratch.switchTo(
        await withFile(repository, this.snapshot, script.path, script.content),
      );
      this.written = script;
    }

    const plain = { command: script.command, env: { ...env, [SKIP_VARIABLE]: skip.join('\n') } };
    if (!watched) return this.execute(root, plain);
    // The sandbox opens the folder around the copy, and gives the command a /tmp of its own.
    const folder = await mkdtemp(join(dirname(root), 'recording-'));
    const recorder = await startRecording({
      root,
      folder,
      watched,
      files: [...files, script.path],
      commands: [script.command],
    });
    const run = await this.execute(root, recorder.instrument(plain));
    if (FAILED_BY_MEASURING.test(run.output)) return this.execute(root, plain);
    const recording = await recorder.read();
    for (const path of recording.javascript?.loaded ?? []) {
      const isBuilt = BUILD_OUTPUT.test(path) && !files.includes(path) && path !== script.path;
      const built = isBuilt && (await stat(join(root, path)).catch(ifMissing));
      if (built && built.mtime < madeAt) {
        throw new UserError(
          'bad-call',
          `The script loads ${path}, which was built in the user's folder and is the same in both copies. Import the sources, or start the command with the build.`,
        );
      }
    }
    return { ...run, recording };
  }

  async dispose(): Promise<void> {
    await this.scratch?.dispose();
  }

  private async prepare(): Promise<Prepared> {
    const { repository, sandbox, settings, signal } = this.ctx;
    const { suites, changed } = this.project;
    const scratch = (this.scratch = await createScratchCopy(repository, this.snapshot, { signal }));
    const { root } = scratch;
    const files = await listFilesAt(repository, this.snapshot);
    const inCopy = (command: string): string => moveRoot(command, repository.root, root);

    // The proof starts Python outside the strict sandbox, so it goes by the project's own commands.
    const commands = suites.map(({ command }) => inCopy(command)).join('\n');
    const { steps } = await followScripts(commands, textAt(repository, this.snapshot), files);
    const proof = await proveOwnCode({
      original: repository.root,
      root,
      files: [...files, ...changed],
      steps,
      sandbox,
      signal,
    });
    if ('leak' in proof) throw new CannotCompare(`In a scratch copy, ${proof.leak}.`);
    const env: NodeJS.ProcessEnv = { ...this.project.environmentIn(root), ...proof.env };
    // pytest puts the root on the search path, and `python folder/script.py` does not.
    const own = new Set(
      ['.', ...packageFolders(changed, files)].map((folder) => join(root, folder)),
    );
    env.PYTHONPATH = [...own, env.PYTHONPATH ?? process.env.PYTHONPATH]
      .filter(Boolean)
      .join(delimiter);
    env.PYTHONUNBUFFERED = '1';
    // Otherwise a set of strings prints in another order on each run, and its case is discarded.
    env.PYTHONHASHSEED = '0';

    // Build output came along with the copy, and build tools trust it while it is the newer.
    const now = new Date();
    await Promise.all(changed.map((path) => lutimes(join(root, path), now, now).catch(ifMissing)));
    for (const setup of new Set(suites.flatMap((suite) => suite.setup ?? []))) {
      const timeoutMs = settings.commandTimeout * 1000;
      const ran = await runCommand(inCopy(setup), { cwd: root, sandbox, timeoutMs, signal, env });
      if (ran.exitCode !== 0) throw new CannotCompare(`The set-up \`${setup}\` did not succeed.`);
    }
    return { scratch, env, files, madeAt: now };
  }

  private async execute(
    root: string,
    { command, env }: { command: string; env: NodeJS.ProcessEnv },
  ): Promise<ScriptRun> {
    const { sandbox, settings, signal } = this.ctx;
    const stop = new AbortController();
    let silence: NodeJS.Timeout | undefined;
    let stdout = '';
    const { ending, exitCode, output } = await runCommand(command, {
      cwd: root,
      sandbox: sandbox === 'unconfined' ? sandbox : { ...sandbox, strict: true },
      env,
      timeoutMs: Math.min(SCRIPT_SECONDS, settings.commandTimeout) * 1000,
      signal: AbortSignal.any([signal, stop.signal]),
      onOutput(text, stream) {
        if (stream !== 'stdout' || stdout.length > MOST_STDOUT) return;
        stdout += text;
        if (silence) silence.refresh();
        // A build that comes first may print a heading and then work in silence.
        else if (text.includes(': ')) silence = setTimeout(() => stop.abort(), CASE_SECONDS * 1000);
      },
    }).finally(() => clearTimeout(silence));
    signal.throwIfAborted();
    if (stdout.length > MOST_STDOUT)
      throw new UserError('bad-call', 'The script prints too much. Print one short line a case.');
    return {
      ending: ending !== 'exited' ? 'hung' : exitCode === 0 ? 'finished' : 'crashed',
      stdout: withoutRoot(stripVTControlCharacters(stdout), root),
      output: withoutRoot(clipMiddle(output, 20_000), root),
    };
  }
}

function withoutRoot(text: string, root: string): string {
  return dropRoot(text, root).replaceAll(root, '.').replaceAll(dirname(root), '..');
}

/** The folders that hold the changed Python packages. They must come before any installed release. */
function packageFolders(changed: readonly string[], files: readonly string[]): string[] {
  const present = new Set(files);
  const isPackage = (folder: string): boolean => present.has(`${folder}/__init__.py`);
  return changed
    .filter((path) => path.endsWith('.py'))
    .flatMap((path) => foldersUpFrom(posix.dirname(path)).findLast(isPackage) ?? [])
    .map((outermost) => posix.dirname(outermost));
}
