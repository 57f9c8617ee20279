import { UserError } from '../../support/errors';
import { plural } from '../../support/text';
import { commentOnPullRequest, refuseExecutor } from '../../task';
import { findTask } from '../find-tasks';
import type { JsonFlag } from '../flags';
import { print, printJson } from '../output';

interface CommentFlags extends JsonFlag {
  pullRequest: string;
  commit?: string;
  failed?: boolean;
}

export async function comment(id: string | undefined, flags: CommentFlags): Promise<void> {
  refuseExecutor('comment on a pull request');
  const { pullRequest, commit, failed, json } = flags;
  if (!/^[1-9]\d*$/.test(pullRequest))
    throw new UserError('usage', "--pull-request takes the pull request's number, such as 12.");
  if (commit !== undefined && !/^[\da-f]{7,64}$/.test(commit))
    throw new UserError('usage', "--commit takes a commit's hash, as git rev-parse prints it.");

  const task = failed ? undefined : await findTask(id);
  const target = { pullRequest: Number(pullRequest), commit, env: process.env };
  const { url, lineComments } = await commentOnPullRequest(task, target);
  if (json) printJson({ task: task?.id ?? null, url, lineComments });
  else if (url)
    print(`The verdict is at ${url}, with ${plural(lineComments, 'comment')} on lines.`);
  else print('The pull request has a newer commit, so nothing was posted.');
}
