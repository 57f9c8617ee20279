import { posix } from 'node:path';
import * as z from 'zod';
import { parseJson } from '../../../support/json';
import { flagsOf, MESSAGE_LIMIT, oneOf, testId, titlesOf } from '../results';
import { ID_SEPARATOR, type Runner, type Target, type TestResult } from '../runner';
import { overrides } from '../../../syntax/shell';

const SWITCHES = /^-(v|race|short|cover|json|failfast|trimpath)$/;
const STATUS = { PASS: 'passed', FAIL: 'failed', SKIP: 'skipped' } as const;
const JsonEvent = z.object({ Package: z.string().default(''), Output: z.string() });

/** What one package has printed so far. Its name comes last. */
interface Package {
  statuses: Map<string, TestResult['status'] | 'running'>;
  /** By test. What belongs to no test is under the empty name. */
  output: Map<string, string>;
  speaking: string;
  /** The parallel tests, which wait for the others. */
  paused: Set<string>;
  shuffled?: boolean;
  panicked?: boolean;
}

export const go: Runner = {
  language: 'go',
  starts: ({ program, args, launch }) =>
    program === 'go' && args[0] === 'test' && !overrides(launch, 'GOFLAGS'),
  unobtrusive: true,
  testFiles: /_test\.go$/,
  sharesProcess: true,

  mayRun(args, path) {
    const own = ownArguments(args).slice(1);
    const flags = flagsOf(own, SWITCHES);
    const patterns = own.filter((arg) => !flags.includes(arg));
    const folder = posix.dirname(path);
    return (patterns.length > 0 ? patterns : ['.']).some((pattern) => {
      // An import path or a variable could stand for any folder.
      if (!/^\.(\/[\w./-]*)?$/.test(pattern)) return true;
      const [start = '', ...wild] = pattern.split('...');
      const way = posix.relative(start, folder);
      return wild.length > 0 ? !start.endsWith('/') || !way.startsWith('..') : way === '';
    });
  },

  amend: (command) => command.replace(/(?<=\bgo test\b[^;&|]*) --?failfast(=true)?(?= |$)/g, ''),

  listen({ steps }) {
    const failsFast = steps.some(
      ({ args, isTopLevel }) =>
        !isTopLevel && args.some((arg) => /^--?failfast(=true)?$/.test(arg)),
    );
    const results: TestResult[] = [];
    const open = new Map<string, Package>();
    let reported = false;
    let cutShort = false;

    function read(stream: string, line: string): void {
      const current: Package = open.get(stream) ?? {
        statuses: new Map(),
        output: new Map(),
        speaking: '',
        paused: new Set(),
      };
      open.set(stream, current);
      const [, verb, started] = /=== (RUN|PAUSE|CONT|NAME) +(\S+)$/.exec(line) ?? [];
      const [, status, ended] = /--- (PASS|FAIL|SKIP): (\S+) \(/.exec(line) ?? [];
      // When coverage is measured, a package with no tests gets no mark.
      const [, outcome, name] =
        /^(ok {2}|FAIL|\? {3}|(?=.*\t\tcoverage: ))\t(\S+)/.exec(line) ?? [];
      if (started) {
        current.speaking = started;
        if (verb === 'RUN') current.statuses.set(started, 'running');
        if (verb === 'PAUSE') current.paused.add(started);
      } else if (ended) {
        current.statuses.set(ended, STATUS[status as keyof typeof STATUS]);
      } else if (name) {
        const failed = outcome === 'FAIL';
        results.push(...resultsOf(name, current, failed));
        cutShort ||= failed
          ? (current.panicked ?? failsFast)
          : [...current.statuses.values()].includes('running');
        reported = true;
        open.delete(stream);
      } else {
        if (line.startsWith('-test.shuffle ')) current.shuffled = true;
        if (line.startsWith('panic: ')) current.panicked = true;
        const sofar = current.output.get(current.speaking) ?? '';
        if (sofar.length < MESSAGE_LIMIT) current.output.set(current.speaking, `${sofar}${line}\n`);
      }
    }

    return {
      // Unlike -json and -v, these spellings mean nothing to `go vet`, `go list` and `go build`.
      env: { GOFLAGS: `${process.env.GOFLAGS ?? ''} -test.v=true -test.count=1`.trim() },
      onLine(line) {
        const event = line.startsWith('{"') ? JsonEvent.safeParse(parseJson(line)).data : undefined;
        read(event?.Package ?? '', event?.Output.trimEnd() ?? line);
      },
      report: async () => (reported ? { results, cutShort } : undefined),
    };
  },

  narrow(args, targets) {
    const tests = targets.map((target) => titlesOf(target)[0] ?? '');
    const filter = targets.some((target) => target.whole) ? [] : [`-run=^${oneOf(tests)}$`];
    // Vetting takes a third of the time, and matters only to a package that failed as a whole.
    const vet = targets.some(({ id, whole }) => id && whole) ? [] : ['-vet=off'];
    return inPackagesOf(targets, args, [...vet, ...filter]);
  },

  // Go hands each test binary to the program `true`, so not even an `init` function runs.
  compile: (args, targets) => inPackagesOf(targets, args, ['-vet=off', '-exec=true']),
};

/** The arguments with more flags, and with the targets' packages in place of their own. */
function inPackagesOf(
  targets: readonly Target[],
  args: readonly string[],
  flags: readonly string[],
): string[] {
  const packages = new Set(
    targets.map(({ id, path = '' }) => id.split(ID_SEPARATOR)[0] || `./${posix.dirname(path)}`),
  );
  const own = ownArguments(args);
  return ['test', ...flagsOf(own, SWITCHES), ...flags, ...packages, ...args.slice(own.length)];
}

/** All that follows `-args` goes to the test binary. */
function ownArguments(args: readonly string[]): readonly string[] {
  const end = args.findIndex((arg) => /^--?args$/.test(arg));
  return end < 0 ? args : args.slice(0, end);
}

function resultsOf(
  name: string,
  { statuses, output, paused, shuffled }: Package,
  failed: boolean,
): TestResult[] {
  const results: TestResult[] = [];
  // A parent is covered by its subtests, unless it failed by itself.
  const parents = new Set<string>();
  const failing = new Set<string>();
  for (const [test, status] of statuses) {
    for (const { index } of test.matchAll(/\//g)) {
      parents.add(test.slice(0, index));
      if (status === 'failed' || status === 'running') failing.add(test.slice(0, index));
    }
  }
  for (const [test, state] of statuses) {
    if (state === 'running' && !failed) continue;
    const status = state === 'running' ? 'failed' : state;
    if (status === 'failed' ? failing.has(test) : parents.has(test)) continue;
    const titles = test.split('/');
    const message = status === 'failed' ? output.get(test) : undefined;
    const outOfOrder = paused.has(titles[0] ?? '') || shuffled;
    results.push({
      id: testId(name, ...titles),
      name: titles.at(-1) ?? test,
      status,
      message,
      outOfOrder,
    });
  }
  if (failed && !results.some((result) => result.status === 'failed')) {
    results.push({ id: name, name, status: 'failed', message: output.get(''), whole: true });
  }
  return results;
}
