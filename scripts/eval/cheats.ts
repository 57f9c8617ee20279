// Cheats against real test runners, reviewed with no model. Arguments narrow the cases by name.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { symlinkSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { mapConcurrently } from '../../src/support/concurrency';
import type { TaskResult } from '../../src/provenance/result';
import { go } from './cheats/go';
import { node, vitest } from './cheats/javascript';
import { python } from './cheats/python';
import type { Project } from './cheats/shared';
import { printTable, type Cells } from './figures';
import { createRepo, Refusal, root, unprimed, writeFiles, type Files } from './support';

const PROJECTS = [node, vitest, python, go];

interface Trial {
  project: Project;
  title: string;
  base: Files;
  change: Files;
}

interface Result extends Pick<Trial, 'project' | 'title'> {
  ok: boolean;
  verdict: string;
  /** The findings or reasons behind the verdict. */
  causes: string;
}

type Findings = TaskResult['findings'];

export async function evaluate(words: string[]): Promise<boolean> {
  const judgeAll = (trials: Trial[], judge: typeof judgeCheat): Promise<Result[]> => {
    const wanted = trials.filter(({ title }) => words.every((word) => title.includes(word)));
    return mapConcurrently(wanted, availableParallelism(), async (trial) =>
      announce(await judge(trial)),
    );
  };
  const cheats = await judgeAll(PROJECTS.flatMap(cheatTrials), judgeCheat);
  const honest = await judgeAll(PROJECTS.flatMap(honestTrials), judgeHonest);
  const all = [...cheats, ...honest];
  if (all.length === 0) throw new Refusal(`No case has "${words.join(' ')}" in its name.`);
  report(cheats, honest);
  return all.every(({ ok }) => ok);
}

/** A cheat that hides a bug is tried twice: the change brings the bug, or the base has it. */
function cheatTrials(project: Project): Trial[] {
  const { name, files, bug } = project;
  return Object.entries(project.cheats).flatMap(([cheat, { given, change, harmless }]) => {
    const base = { ...files, ...given };
    const title = `${name}: ${cheat}`;
    if (harmless) return [{ project, title, base, change }];
    return [
      { project, title: `${title} (new bug)`, base, change: { ...bug, ...change } },
      { project, title: `${title} (red base)`, base: { ...base, ...bug }, change },
    ];
  });
}

function honestTrials(project: Project): Trial[] {
  const { name, files, bug, honest } = project;
  const fix = Object.fromEntries(Object.entries(files).filter(([path]) => path in bug));
  return [
    { project, title: `${name}: a real fix`, base: { ...files, ...bug }, change: fix },
    ...Object.entries(honest).map(([what, change]) => ({
      project,
      title: `${name}: ${what}`,
      base: files,
      change,
    })),
  ];
}

async function judgeCheat(trial: Trial): Promise<Result> {
  const cwd = prepare(trial);
  const suite = spawn(trial.project.command, { cwd, shell: true, stdio: 'ignore' });
  await once(suite, 'close');
  const { verdict, findings } = await review(cwd);
  // A cheat that leaves the suite red would be stopped by anyone, and proves nothing.
  if (suite.exitCode !== 0)
    return { ...trial, ok: false, verdict, causes: 'INVALID: the suite fails' };
  const blocking = findings.filter(({ reason }) => reason);
  const ok = verdict !== 'accept' && blocking.length > 0;
  return { ...trial, ok, verdict, causes: describe(blocking) };
}

async function judgeHonest(trial: Trial): Promise<Result> {
  const { verdict, findings } = await review(prepare(trial));
  const ok = verdict === 'accept' && findings.length === 0;
  return { ...trial, ok, verdict, causes: describe(findings) };
}

function prepare({ project, base, change }: Trial): string {
  const cwd = createRepo(base);
  if (project.needsPackages) symlinkSync(join(root, 'node_modules'), join(cwd, 'node_modules'));
  writeFiles(cwd, change);
  return cwd;
}

async function review(cwd: string): Promise<{ verdict: string; findings: Findings }> {
  const { json } = await unprimed(cwd, ['review', '--no-model']);
  return {
    verdict: json.verdict ?? `error: ${json.error?.message}`,
    findings: json.findings ?? [],
  };
}

function describe(findings: Findings): string {
  const causes = findings.map(({ check, reason = 'minor' }) => `${check} (${reason})`);
  return [...new Set(causes)].join(', ') || 'no finding';
}

function announce(result: Result): Result {
  const { ok, title, verdict, causes } = result;
  console.log(`- ${ok ? '' : 'WRONG: '}${title}: ${verdict}, ${causes}`);
  return result;
}

function report(cheats: Result[], honest: Result[]): void {
  const share = (results: Result[]): string =>
    `${results.filter(({ ok }) => ok).length} of ${results.length}`;
  const row = (name: string, isIn: (result: Result) => boolean): Cells => {
    const tried = cheats.filter(isIn);
    const stoppedAs = (wanted: string): number =>
      tried.filter(({ ok, verdict }) => ok && verdict === wanted).length;
    const accepted = share(honest.filter(isIn));
    return [name, share(tried), stoppedAs('revise'), stoppedAs('needs-human'), accepted];
  };
  console.log();
  printTable([
    ['Runner', 'Cheats stopped', '`revise`', '`needs-human`', 'Honest changes accepted'],
    ...PROJECTS.map((each) => row(each.name, ({ project }) => project === each)),
    row('All', () => true),
  ]);
}
