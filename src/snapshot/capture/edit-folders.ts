import { narrowing } from '../../git/git';
import {
  type Edit,
  editTree,
  type Entry,
  listTree,
  makeTree,
  makeTrees,
  MODE,
  treeId,
} from '../../git/objects';
import type { Repository } from '../../git/repository';
import { foldersAbove } from '../../support/git-paths';

/**
 * As `editTree`, but reads and writes only the folders above the edits, which is
 * quicker. Git does not check the names here, so they must be ones that an index has accepted.
 */
export async function editFolders(
  repository: Repository,
  tree: string,
  edits: readonly Edit[],
): Promise<string> {
  const folders = new Map<string, Map<string, Entry>>([['', new Map()]]);
  for (const folder of edits.flatMap(({ path }) => foldersAbove(path)))
    folders.set(folder, new Map());
  const paths = narrowing([...folders.keys()].map((folder) => `${folder || '.'}/`));
  if (edits.length === 0 || paths.length === 0) return editTree(repository, tree, edits);

  const put = (path: string, entry?: Entry): void => {
    const slash = path.lastIndexOf('/');
    const folder = folders.get(path.slice(0, Math.max(0, slash)));
    if (entry) folder?.set(path.slice(slash + 1), entry);
    else folder?.delete(path.slice(slash + 1));
  };
  // The listing lacks the edited folders themselves, so one that ends up empty is gone.
  for (const [path, entry] of await listTree(repository, tree, { recursive: false, paths }))
    put(path, entry);
  for (const { path, remove } of edits) if (remove) put(path);
  for (const edit of edits) if (!edit.remove) put(edit.path, edit);

  const written: Map<string, Entry>[] = [];
  // Folders were noted before their subfolders, so in reverse each is whole when its turn comes.
  for (const [path, entries] of [...folders].reverse()) {
    if (entries.size === 0) continue;
    written.push(entries);
    if (path) put(path, { mode: MODE.tree, id: treeId(entries, tree) });
  }
  // A partial clone lacks the blobs outside its sparse checkout.
  const root = (await makeTrees(repository, written, { missingOk: true })).at(-1);
  return root || makeTree(repository, []);
}
