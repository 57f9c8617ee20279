// Keeps a pull request's comments in step with the latest verdict.
import { readBlobs } from '../../../git/objects';
import { isSetAside } from '../../../ledger/review';
import {
  failureComment,
  findingMark,
  lineComment,
  parseFindingMark,
  SUMMARY_MARK,
  summaryComment,
  withdrawnComment,
} from '../../../provenance/export/github-comments';
import { inReadingOrder } from '../../../provenance/answer';
import type { TaskResult } from '../../../provenance/result';
import { decode } from '../../../support/encoding';
import { followLines } from '../../history/changes';
import type { Task } from '../../task';
import { PullRequest, type Comment } from './api';

/** Each one notifies people, and GitHub limits how fast comments are made. */
const MOST_LINE_COMMENTS = 20;

interface Target {
  pullRequest: number;
  /** The pull request's head when the review began. By default, its head now. */
  commit?: string;
  env: NodeJS.ProcessEnv;
}

interface Commented {
  /** Of the comment with the verdict. `null` where a newer push made this verdict outdated. */
  url: string | null;
  lineComments: number;
}

/** Without a task, the comment says that the review could not run. */
export async function commentOnPullRequest(
  task: Task | undefined,
  { pullRequest, commit, env }: Target,
): Promise<Commented> {
  const pull = new PullRequest(pullRequest, env);
  const result = await task?.result();
  const head = await pull.head();
  if (commit && !head.startsWith(commit)) return { url: null, lineComments: 0 };

  const login = await pull.login();
  // Anyone can type our marks, so a comment is ours only if its author is, too.
  const isOurs = ({ user }: Comment): boolean =>
    login ? user?.login === login : user?.type === 'Bot';
  const body = result ? summaryComment(result, head) : failureComment(head);
  const earlier = (await pull.comments('issues')).find(
    (comment) => isOurs(comment) && comment.body.startsWith(SUMMARY_MARK),
  );
  const { html_url: url } = await (earlier
    ? pull.rewrite('issues', earlier, body)
    : pull.add(body));
  if (!task || !result) return { url, lineComments: 0 };

  const wanted = await wantedComments(task, result, head);
  const kept = await updateLineComments(pull, isOurs, wanted, result.reviewed);
  let lineComments = kept.size;
  for (const [mark, { text, path, line }] of wanted) {
    if (kept.has(mark) || line === undefined || lineComments >= MOST_LINE_COMMENTS) continue;
    if (await pull.addOnLine(text, { commit: head, path, line })) lineComments++;
  }
  return { url, lineComments };
}

/** By mark. The line is in the head commit, and is missing where that has no such line. */
type Wanted = Map<string, { text: string; path: string; line?: number }>;

async function wantedComments(task: Task, result: TaskResult, head: string): Promise<Wanted> {
  const open = inReadingOrder(result.findings).filter((finding) => !isSetAside(finding));
  const wanted: Wanted = new Map();
  for (const finding of open) {
    const { path, line } = finding;
    const mark = findingMark(finding);
    if (!path || !line || wanted.has(mark)) continue;
    const text = lineComment(
      mark,
      open.filter((each) => findingMark(each) === mark),
    );
    wanted.set(mark, { text, path, line: await lineInCommit(task, head, path, line) });
  }
  return wanted;
}

/** A job reviews the merge with the base branch, whose lines are not numbered as the head's are. */
async function lineInCommit(
  task: Task,
  commit: string,
  path: string,
  line: number,
): Promise<number | undefined> {
  const { repository } = task;
  const { snapshot = task.base } = task.state().verdict ?? {};
  const files = [
    await task.fileAt(snapshot, path),
    ...(await readBlobs(repository, [`${commit}:${path}`])),
  ];
  const [reviewed, committed] = files.map((bytes) => bytes && decode(bytes)?.text.split(/\r?\n/));
  if (!reviewed || !committed) return undefined;
  const [index] = followLines(reviewed, committed, [line - 1]);
  return index === undefined ? undefined : index + 1;
}

/** Rewrites the comments whose findings stand, and takes the others back. Returns the marks kept. */
async function updateLineComments(
  pull: PullRequest,
  isOurs: (comment: Comment) => boolean,
  wanted: Wanted,
  reviewed: boolean,
): Promise<Set<string>> {
  const comments = await pull.comments('pulls');
  const kept = new Set<string>();
  for (const comment of comments.filter(isOurs)) {
    const { mark, source } = parseFindingMark(comment.body) ?? {};
    // Only another reviewer can say that a reviewer's finding is gone.
    if (!mark || (source === 'reviewer' && !reviewed)) continue;
    const current = comment.line && !kept.has(mark) ? wanted.get(mark) : undefined;
    if (current) {
      kept.add(mark);
      await pull.rewrite('pulls', comment, current.text);
    } else if (comments.some(({ in_reply_to_id }) => in_reply_to_id === comment.id)) {
      await pull.rewrite('pulls', comment, withdrawnComment(comment.body));
    } else {
      await pull.remove('pulls', comment);
    }
  }
  return kept;
}
