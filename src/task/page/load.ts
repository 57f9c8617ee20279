// Gathers what the review page is made from.
import { learnSecrets, maskChanges } from '../../files/secret-files';
import { diffFiles, type FileDiff } from '../../git/diff';
import type { ReviewPage } from '../../page/model';
import type { Circumstances } from '../actions';
import { keysOfPart } from '../history/changes';
import { startOf } from '../history/commit';
import { movesIn } from '../history/moves';
import type { Task } from '../task';
import { pageOf, type PageInput, type PageWithPlaces } from './page';

/** For the editor: the files as they are now, since those are what Keep and Revert act on. */
export async function livePage(
  task: Task,
  circumstances: Circumstances & Pick<PageInput, 'state'>,
): Promise<PageWithPlaces> {
  const { repository, base } = task;
  const { state, stale } = circumstances;
  const snapshot = state.verdict?.snapshot;
  const isCurrent = snapshot !== undefined && !stale && state.status !== 'running';
  const after = isCurrent ? snapshot : (await task.change()).after;
  const files = await diffFiles(repository, base, after);
  const judged =
    after === snapshot ? files : snapshot && (await diffFiles(repository, base, snapshot));
  return pageOf({
    ...(await evidenceOf(task)),
    ...circumstances,
    files,
    judged: judged || [],
    kept: task.kept(),
    inCommit: await committedParts(task),
  });
}

/** For an export: the files that were judged, with their secrets masked. */
export async function exportedPage(task: Task): Promise<ReviewPage> {
  const state = task.state();
  const files = await judgedDiff(task, state.verdict?.snapshot ?? (await task.change()).after);
  const { page } = pageOf({
    ...(await evidenceOf(task)),
    state,
    stale: await task.isStale(),
    committed: false,
    files,
    judged: files,
    kept: new Set(),
  });
  return { ...page, next: undefined };
}

export async function judgedDiff(task: Task, snapshot: string): Promise<FileDiff[]> {
  await learnSecrets(task.repository);
  return maskChanges(await diffFiles(task.repository, task.base, snapshot));
}

export function modelsOf({ events }: Task): PageInput['models'] {
  const opened = events.filter((event) => event.type === 'context-opened');
  return [
    ...new Map(opened.map(({ role, model }) => [`${role} ${model}`, { role, model }])).values(),
  ];
}

async function committedParts(task: Task): Promise<Set<string>> {
  const start = await startOf(task);
  const files = start === task.base ? [] : await diffFiles(task.repository, task.base, start);
  return new Set(files.flatMap((file) => keysOfPart({ file })));
}

async function evidenceOf(task: Task): Promise<Pick<PageInput, 'traces' | 'moved' | 'models'>> {
  const moved = (await movesIn(task)).flatMap(keysOfPart);
  return { traces: task.trace(), moved: new Set(moved), models: modelsOf(task) };
}
