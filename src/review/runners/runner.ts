import * as z from 'zod';
import type { LanguageName } from '../../syntax';
import type { Step } from './scripts';

export const TestResult = z.object({
  /** Readable, and the same in every snapshot and folder: `test/a.test.js > sums > adds`. */
  id: z.string(),
  name: z.string(),
  path: z.string().optional(),
  line: z.number().optional(),
  status: z.enum(['passed', 'failed', 'skipped']),
  message: z.string().optional(),
  /** It stands for a whole file or package, such as one that did not load. */
  whole: z.boolean().optional(),
  /** It stands for a step of the test command that gives only an exit code. */
  step: z.boolean().optional(),
  /** Go did not run it in the order of its file, since it is parallel or the tests were shuffled. */
  outOfOrder: z.boolean().optional(),
});
export type TestResult = z.infer<typeof TestResult>;

/** A test to run alone, or with `whole`, all the tests of its file. */
export type Target = Pick<TestResult, 'id' | 'name' | 'path' | 'whole' | 'step'>;

/** A test file that is known only by its path. */
export function fileTarget(path: string): Target {
  return { id: '', name: '', path, whole: true };
}

export interface Report {
  results: TestResult[];
  /** The runner stopped before it had accounted for all its tests. */
  cutShort: boolean;
  /** How often the runner was started, where it leaves a report each time. */
  starts?: number;
}

export interface RunContext {
  /** The folder that holds the project: the working folder or a scratch copy. */
  root: string;
  /** An empty temporary folder for this runner alone. */
  reports: string;
  /** The steps that start this runner. Empty when it may be hidden behind an unknown command. */
  steps: readonly Step[];
  /** The XML files that this run wrote in the project. */
  freshXml(): Promise<string[]>;
}

/** How to get one run's report out of a runner. */
export interface Listener {
  env?: NodeJS.ProcessEnv;
  nodeOptions?: string[];
  /** A folder to put first on Python's search path. */
  pythonPath?: string;
  /** The runner was told to go on after a failing test, and then exits with 0. */
  hidesFailure?: boolean;
  /**
   * Arguments for a runner that is a Node script, known by the script's path. `noBail` replaces its
   * own `--bail`, so that one red test does not keep the rest from running. `replaces` names the
   * options that it takes only once, which are dropped from its own arguments with their values.
   */
  script?: { path: RegExp; args: string[]; noBail: string; replaces?: string[] };
  onLine?: (line: string) => void;
  /** `undefined` when the runner left no report. */
  report(): Promise<Report | undefined>;
  /** Removes what the run left among the project's files. */
  cleanUp?(): Promise<void>;
}

export interface Runner {
  language: LanguageName;
  /** Whether a step starts it. */
  starts(step: Step): boolean;
  /** Listening changes nothing for other programs, so it is tried behind unknown commands too. */
  unobtrusive: boolean;
  /** The paths that it can be asked to run one by one. */
  testFiles?: RegExp;
  /** Whether a step with these arguments may run the file. The path is relative to its folder. */
  mayRun?(args: readonly string[], path: string): boolean;
  /** Its test files run in one process, where each can tamper with the others. */
  sharesProcess?: boolean;
  /** Every start writes the same report file, so each needs a run of its own. */
  overwritesReport?: boolean;
  /** Its own ways to ask for watch mode, besides the usual `--watch`. */
  watchArgument?: RegExp;
  listen(context: RunContext): Listener | Promise<Listener>;
  /** Edits a command that names the runner itself, so that it runs and reports every test. */
  amend?(command: string): string;
  /** The step's arguments, changed to run only the targets. Paths are relative to its folder. */
  narrow(args: readonly string[], targets: readonly Target[]): string[];
  /**
   * Like `narrow`, but the targets are only compiled. It is for a compiler that caches by content,
   * so that a later run on the same files finds the work done.
   */
  compile?(args: readonly string[], targets: readonly Target[]): string[];
}

export const ID_SEPARATOR = ' > ';
