// The commands that only read.
import { listSome } from '../../support/text';
import {
  evidenceRef,
  lineCounts,
  overviewOf,
  resultOf,
  withLink,
  type ProvenanceNode,
  type Task,
  type TaskState,
} from '../../task';
import { findTask, listTasks, NO_TASKS } from '../find-tasks';
import type { JsonFlag } from '../flags';
import { print, printJson, type Line } from '../output';
import { fitted, nextSteps, pauseLines, report, verdictLines, type FormatFlags } from '../report';

const MOST_UNOPENED = 10;
const MOST_FILES = 4;

interface ShowFlags extends FormatFlags {
  open?: string;
  packet?: boolean;
  diff?: boolean;
  all?: boolean;
}

export async function show(id: string | undefined, flags: ShowFlags): Promise<void> {
  const task = await findTask(id);
  if (flags.format) return report(task, flags);
  const text = await evidenceText(task, flags);
  if (text !== undefined) return flags.json ? printJson({ task: task.id, text }) : print(text);

  const state = task.state();
  const { words, standing, spend } = overviewOf(state);
  const stale = await task.isStale();
  const log = state.flushes > 0 ? task.logPath : null;
  if (flags.json) {
    return printJson({
      ...resultOf(state, stale),
      ...summaryOf(state),
      summary: state.summary,
      words,
      log,
      claims: task.audit(),
      provenance: task.provenance(),
    });
  }
  const view = { extent: flags.all ? 'all' : 'screen', stale, named: id !== undefined } as const;
  const status =
    state.status === 'judged' ? spend : [standing, state.error].filter(Boolean).join(': ');
  const ending = state.pause ? pauseLines(state) : ['', ...nextSteps(state, view)];
  const said = words.length > 0 ? words.join('\n\n').split('\n') : [state.title];
  print(
    [['bold', `Task ${state.id}`], status && `  ${status}`],
    ...fitted(said, view.extent),
    '',
    ...(flags.all
      ? task.provenance().flatMap((node) => treeLines(node, '', ''))
      : [changeLine(task)]),
    ...(log && flags.all ? ['', `Decision log: ${log}`] : []),
    ...(state.verdict ? verdictLines(state, view) : ending),
  );
}

/** The files as the latest review had them, since the verdict is about those. */
function changeLine({ events }: Task): string {
  const { files } = events.findLast((event) => event.type === 'review-started')?.change ?? {};
  if (!files) return 'Nothing has been reviewed yet.';
  const paths = files.map(({ path }) => path);
  return `Files: ${listSome(paths, MOST_FILES)}  ${lineCounts(files)}`;
}

export async function list({ json }: JsonFlag): Promise<void> {
  const tasks = await listTasks();
  const states = tasks.map((task) => task.state());
  if (json) return printJson({ tasks: states.map(summaryOf) });
  if (states.length === 0) return print(NO_TASKS);
  print(
    ...states.map((state): Line => {
      const { id, kind, status, title } = state;
      const { standing, verdictTone } = overviewOf(state);
      return [
        `${id}  ${kind.padEnd(6)}  `,
        [status === 'judged' ? verdictTone : undefined, standing.padEnd(14)],
        `  ${title}`,
      ];
    }),
  );
}

function summaryOf({ id, kind, title, createdAt, status, verdict }: TaskState): object {
  return { task: id, kind, title, createdAt, status, verdict: verdict?.verdict ?? null };
}

async function evidenceText(
  task: Task,
  { open, packet, diff }: ShowFlags,
): Promise<string | undefined> {
  if (diff) return task.patch(await task.change());
  const ref = packet ? ({ kind: 'packet' } as const) : open && evidenceRef(open);
  if (!ref) return undefined;
  const exhibit = task.evidence(ref);
  const patch = exhibit.kind === 'diff' && (await task.patch(exhibit.change));
  return [exhibit.text, patch].filter(Boolean).join('\n\n');
}

function treeLines(node: ProvenanceNode, branch: string, trunk: string): Line[] {
  const { label, detail, tone, evidence, kind, link } = node;
  // One listing can name thousands of files. The JSON has them all.
  const children = kind === 'unopened' ? node.children.slice(0, MOST_UNOPENED) : node.children;
  const entry = evidence.kind === 'entry' && evidence.entry;
  const aside = [detail, entry && `[${entry}]`].filter(Boolean).join(' ');
  return [
    [
      ['dim', branch],
      [tone, withLink(label, link)],
      ['dim', aside && `  ${aside}`],
    ],
    ...children.flatMap((child, index) => {
      const last = index === children.length - 1;
      return treeLines(child, trunk + (last ? '└─ ' : '├─ '), trunk + (last ? '   ' : '│  '));
    }),
  ];
}
