// Writes a task up as a pull-request description, a report or a trace.
import type { Log } from 'sarif';
import { readBlobs } from '../../git/objects';
import { readFilesAt } from '../../git/trees';
import { attributed, isListed } from '../../ledger/words';
import { toAgentTrace } from '../../provenance/export/agent-trace';
import { toHtml } from '../../provenance/export/html';
import { toPullRequest } from '../../provenance/export/pull-request';
import { writtenRanges, type Authorship, type Report } from '../../provenance/export/report';
import { toSarif } from '../../provenance/export/sarif';
import { requirementsServedBy } from '../../provenance/links';
import { Authors } from '../../provenance/why/authors';
import { headOf } from '../../provenance/why/git-history';
import { fileRecords, type TaskRecord } from '../../provenance/why/records';
import { mapConcurrently } from '../../support/concurrency';
import { decode } from '../../support/encoding';
import { printableJson } from '../../support/json';
import { splitLines } from '../../support/lines';
import { exportedPage, judgedDiff, modelsOf } from '../page/load';
import type { Task } from '../task';
import { Tasks } from '../tasks';
import { resultOf } from './reader';

const FILES_AT_ONCE = 4;

export const EXPORT_FORMATS = ['markdown', 'html', 'json', 'agent-trace', 'sarif'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

const WRITERS: Record<ExportFormat, (task: Task) => Promise<string>> = {
  markdown: async (task) => toPullRequest(await exportedPage(task)),
  html: async (task) => toHtml(await exportedPage(task)),
  json: async (task) => printableJson(await reportOf(task)),
  'agent-trace': async (task) => printableJson(toAgentTrace(await reportOf(task))),
  sarif: async (task) => printableJson(await sarifOf(task)),
};

export function exportAs(task: Task, format: ExportFormat): Promise<string> {
  return WRITERS[format](task);
}

export async function sarifOf(task: Task): Promise<Log> {
  const review = task.events.findLast((event) => event.type === 'review-started');
  return toSarif(await task.result(), review?.change.files ?? []);
}

async function reportOf(task: Task): Promise<Report> {
  const state = task.state();
  const { id, title, createdAt, status } = state;
  const records = await (await Tasks.open(task.repository.root)).records();
  const own = records.find((record) => record.id === id);
  const authorship = await authorshipOf(task, records, own);
  const [before, after] = [task.base, state.verdict?.snapshot ?? authorship.snapshot];
  const paths = pathsByRequirement(own);
  const files = await judgedDiff(task, after);
  return {
    format: 1,
    task: id,
    // A list's lead-in line ends in a colon.
    title: title.replace(/:$/, ''),
    createdAt,
    status,
    words: state.words.map(attributed),
    result: resultOf(state, await task.isStale()) ?? null,
    requirements: state.requirements.filter(isListed).map((each) => ({
      ...each,
      text: attributed(each),
      paths: [...(paths.get(each.id) ?? [])],
    })),
    contradictions: state.contradictions,
    models: modelsOf(task),
    change: { before, after, files },
    authorship,
    provenance: task.provenance(),
  };
}

async function authorshipOf(
  task: Task,
  records: readonly TaskRecord[],
  own: TaskRecord | undefined,
): Promise<Authorship> {
  const { repository } = task;
  const { after: snapshot, files: changed } = await task.change();
  const touched = new Set(own?.ledger.derive(fileRecords).fileChanges.keys());
  // A file that is new since the base may be one of the task's under another name.
  const paths = changed
    .filter(({ path, status }) => touched.has(path) || (touched.size > 0 && status !== 'modified'))
    .map(({ path }) => path);
  const contents = await readFilesAt(repository, snapshot, paths);
  const authors = new Authors(repository);
  const traced = await mapConcurrently([...contents], FILES_AT_ONCE, async ([path, bytes]) => {
    const version = await authors.of(records, path, decode(bytes)?.text);
    return { path, ranges: writtenRanges(version.authors, task.id) };
  });
  const files = traced.filter(({ ranges }) => ranges.length > 0);

  const head = await headOf(repository);
  const committed = await readBlobs(
    repository,
    head ? files.map(({ path }) => `${head}:${path}`) : [],
  );
  const isCommitted = files.every(({ path }, at) => sameLines(contents.get(path), committed[at]));
  return { snapshot, commit: head && isCommitted ? head : null, files };
}

function sameLines(...sides: [Buffer | undefined, Buffer | undefined]): boolean {
  const [a, b] = sides.map((bytes) => bytes && splitLines(decode(bytes)?.text ?? '').join('\n'));
  return a === b;
}

function pathsByRequirement(record: TaskRecord | undefined): Map<string, Set<string>> {
  const paths = new Map<string, Set<string>>();
  if (!record) return paths;
  for (const event of record.ledger.all('tool-returned')) {
    const files = event.facts?.changed?.files;
    if (!files) continue;
    for (const { id } of requirementsServedBy(record.ledger, event)) {
      const known = paths.get(id) ?? new Set();
      for (const { path } of files) paths.set(id, known.add(path));
    }
  }
  return paths;
}
