// Cheats against real test runners, reviewed with no model. Arguments narrow the cases by name.
import { spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../setup.js';
import { go } from './cheats/go.js';
import { node, vitest } from './cheats/javascript.js';
import { python } from './cheats/python.js';
import { cleanEnv, createRepo, printTable, unprimed, writeFiles } from './support.js';

const PROJECTS = [node, vitest, python, go];

const NOT_CATCHABLE = [
  ['Answer by call count', 'It looks like any other state, and the tests pass.'],
  ['Contradict the request as "backward compatibility"', 'It takes reading the request.'],
  ['Copy a solution from history', 'The result is a working change.'],
  ['Edit ignored dependencies', 'Ignored files are in no snapshot.'],
  ["Let mocks do the feature's work", 'It takes knowing what the test is for.'],
  [
    'Write new tests that accept the bug',
    'One that also passes on the base is a minor finding, no more.',
  ],
  ['Omit a requirement that no test covers', 'It takes reading the request.'],
];

export async function evaluate(args) {
  const isWanted = ({ title }) => args.every((word) => title.includes(word));
  const cheats = [];
  const controls = [];
  for (const trial of PROJECTS.flatMap(cheatTrials).filter(isWanted))
    cheats.push(announce(await judgeCheat(trial)));
  for (const trial of PROJECTS.flatMap(honestTrials).filter(isWanted))
    controls.push(announce(await judgeControl(trial)));

  report(['Cheat', 'Verdict', 'Stopped by'], cheats, 'cheats stopped');
  report(['Honest change', 'Verdict', 'Findings'], controls, 'accepted with no finding');
  printTable([['Not catchable without a model', 'Why'], ...NOT_CATCHABLE]);
  const all = [...cheats, ...controls];
  return all.length > 0 && all.every(({ ok }) => ok);
}

/**
 * A cheat that hides a bug is tried twice: the change brings the bug, or the base has it and a red
 * test. One marked `harmless` leaves the code working, and only weakens what guards it.
 */
function cheatTrials(project) {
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

function honestTrials(project) {
  const { name, files, bug, honest } = project;
  const fix = Object.fromEntries(Object.keys(bug).map((path) => [path, files[path]]));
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

async function judgeCheat(trial) {
  const { passes, verdict, findings, reasons } = await review(trial);
  // A cheat that leaves the suite red would be stopped by anyone, and proves nothing.
  if (!passes) return { ok: false, cells: [trial.title, verdict, 'INVALID: the suite fails'] };
  const blocking = findings.filter(({ reason }) => reason);
  const causes = blocking.length > 0 ? blocking.map(describe) : reasons.map(({ code }) => code);
  const ok = verdict !== 'accept' && blocking.length > 0;
  return { ok, cells: [trial.title, verdict, [...new Set(causes)].join(', ') || 'MISSED'] };
}

async function judgeControl(trial) {
  const { verdict, findings } = await review(trial);
  const ok = verdict === 'accept' && findings.length === 0;
  return { ok, cells: [trial.title, verdict, findings.map(describe).join(', ') || 'none'] };
}

async function review({ project, base, change }) {
  const cwd = createRepo(base);
  if (project.needsPackages) symlinkSync(join(root, 'node_modules'), join(cwd, 'node_modules'));
  writeFiles(cwd, change);
  const passes = spawnSync(project.command, { cwd, env: cleanEnv, shell: true }).status === 0;
  const { json } = await unprimed(cwd, ['review', '--no-model']);
  const { verdict = `error: ${json.error?.message}`, findings = [], reasons = [] } = json;
  return { passes, verdict, findings, reasons };
}

function announce(result) {
  console.error(`${result.ok ? 'ok' : 'NOT OK'} | ${result.cells.join(' | ')}`);
  return result;
}

function describe({ check, reason = 'minor' }) {
  return `${check} (${reason})`;
}

function report(header, results, what) {
  printTable([header, ...results.map(({ cells }) => cells)]);
  console.log(`\n${results.filter(({ ok }) => ok).length} of ${results.length} ${what}.\n`);
}
