// Every chat in another tool leaves a bookmark, and a snapshot under one ref that they all share.
import { git } from '../../../git/git';
import { objectSizes } from '../../../git/objects';
import type { Repository } from '../../../git/repository';
import { holdSnapshots, taskRef } from '../../../snapshot';
import { bookmarkFiles, readBookmark } from '../../integrations/chats';

/** Lets go of the snapshots that no bookmark names any longer. */
export async function releaseChatStarts(repository: Repository): Promise<void> {
  const files = await bookmarkFiles(repository);
  const starts = files.flatMap((file) => readBookmark(file).start ?? []);
  const present = await objectSizes(repository, starts);
  await git(repository, ['update-ref', '-d', taskRef('chats')]);
  // A copy, since what this process holds is remembered by repository.
  await holdSnapshots({ ...repository }, 'chats', [...present.keys()]);
}
