// Every recorded state of one file, in order and under whichever name it had.
import type { ChangedFile } from '../../ledger/events';
import type { Commit, GitHistory } from './git-history';
import { fileRecords, type AgentStep, type TaskRecord, type Touch } from './records';
import { linesOf } from './version';

export interface Sighting {
  at: number;
  /** What `tree + path` reads the file from. Missing for the working files. */
  tree?: string;
  /** Missing where there was no such file. */
  text?: string;
  /** How it came from the sighting before. Without a cause, nothing recorded the change. */
  cause?: { task: TaskRecord; touch: Touch; branch?: FileStep[] };
  commit?: Commit;
}

export interface FileStep {
  step: AgentStep;
  file: ChangedFile;
  before?: string;
  after?: string;
}

export interface Sources {
  tasks: readonly TaskRecord[];
  history: GitHistory;
  root: string;
}

export function treeOf(snapshot: string): string {
  return `${snapshot}:files/`;
}

/** The sightings under one name, from before `until`. */
export async function sightingsOf(
  { tasks, history }: Sources,
  path: string,
  until: Pick<Sighting, 'at' | 'commit'>,
): Promise<Sighting[]> {
  const recorded = tasks
    .flatMap((task) => recordedIn(task, path))
    .filter(({ at }) => at < until.at);
  const committed = (await history.commitsOf(path, until.commit?.id))
    .filter(({ id }) => id !== until.commit?.id)
    .map((commit): Sighting => ({ at: commit.written, tree: `${commit.id}:`, commit }));
  const all = [...recorded.sort(byTime), ...committed];
  const texts = await history.texts(all.map(({ tree }) => `${tree}${path}`));
  for (const [index, sighting] of all.entries()) {
    sighting.text = texts[index];
    const { cause } = sighting;
    if (cause?.touch.fork) cause.branch = await branchSteps(history, cause.task, cause.touch, path);
  }
  placeCommits(committed, recorded);
  return all.filter(({ at }) => at <= until.at).sort(byTime);
}

function byTime(a: Sighting, b: Sighting): number {
  return a.at - b.at;
}

function recordedIn(task: TaskRecord, path: string): Sighting[] {
  const { snapshots, touches } = task.ledger.derive(fileRecords);
  return [
    ...snapshots.map(({ at, snapshot }) => ({ at: Date.parse(at), tree: treeOf(snapshot) })),
    ...(touches.get(path) ?? []).flatMap((touch) => {
      const at = Date.parse(touch.event.at);
      const { before, after } = touch.change;
      return [
        { at, tree: treeOf(before) },
        { at, tree: treeOf(after), cause: { task, touch } },
      ];
    }),
  ];
}

/**
 * Git dates a commit to the second. Within that, it follows the last sighting of the same text, or
 * else precedes the first step whose lines it lacks.
 */
function placeCommits(committed: readonly Sighting[], recorded: readonly Sighting[]): void {
  let parent: Sighting | undefined;
  for (const sighting of committed) {
    const end = sighting.at + 999.5;
    const start = parent && parent.at <= end ? Math.max(sighting.at, parent.at) : sighting.at;
    const isNear = (at: number): boolean => at >= start && at <= end;
    // A step's two sightings share a time, and nothing goes between them.
    const same = recorded.findLast(
      ({ at, text }, index) =>
        isNear(at) && text && text === sighting.text && !recorded[index + 1]?.cause,
    );
    const lacked = recorded.find(
      ({ at, cause, text }, index) =>
        cause && isNear(at) && lacksStep(sighting.text, recorded[index - 1]?.text, text),
    );
    sighting.at = same ? same.at + 0.5 : lacked ? lacked.at - 0.5 : end;
    parent = sighting;
  }
}

/** Whether a text has none of the lines that a step added, or else one that it removed. */
function lacksStep(text = '', before = '', after = ''): boolean {
  const [mine, old, next] = [countLines(text), countLines(before), countLines(after)];
  const growth = (side: Map<string, number>, line: string): number =>
    (side.get(line) ?? 0) - (old.get(line) ?? 0);
  const added = [...next.keys()].filter((line) => growth(next, line) > 0);
  const removed = [...old.keys()].filter((line) => growth(next, line) < 0);
  return added.length > 0
    ? added.every((line) => growth(mine, line) <= 0)
    : removed.some((line) => growth(mine, line) >= 0);
}

function countLines(text: string): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of linesOf(text)) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

async function branchSteps(
  history: GitHistory,
  task: TaskRecord,
  { fork }: Touch,
  lastName: string,
): Promise<FileStep[]> {
  const steps: { step: AgentStep; file: ChangedFile; names: string[] }[] = [];
  let path = lastName;
  for (const event of fork?.steps.toReversed() ?? []) {
    const change = event.facts?.changed;
    const file = change?.files.find((each) => each.path === path);
    if (!change || !file) continue;
    const after = treeOf(change.after) + path;
    path = file.from ?? path;
    steps.unshift({ step: { task, event }, file, names: [treeOf(change.before) + path, after] });
  }
  const texts = await history.texts(steps.flatMap(({ names }) => names));
  return steps.map(({ step, file }, at) => ({
    step,
    file,
    before: texts[2 * at],
    after: texts[2 * at + 1],
  }));
}
