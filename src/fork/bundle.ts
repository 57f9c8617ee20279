// A ledger and its snapshots as one git bundle, which is how a fork crosses machines.
import { randomUUID } from 'node:crypto';
import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import * as z from 'zod';
import { git, GitError, gitLine, withTempFolder } from '../git/git';
import {
  editTree,
  listTree,
  makeCommit,
  makeTree,
  MODE,
  readBlobs,
  storeFiles,
} from '../git/objects';
import type { Repository } from '../git/repository';
import { Id } from '../ledger/events';
import { Ledger } from '../ledger/ledger';
import { holdSnapshots, taskRef, type Snapshot } from '../snapshot';
import { findCommit } from '../snapshot/commits';
import { ifMissing, UserError } from '../support/errors';
import { parseJson } from '../support/json';

const Label = z.object({
  format: z.literal(1),
  task: z.string().regex(/^\w[\w-]*$/),
  /** The files that branches start from. */
  trunk: Id,
  /** The files that this branch ended with. Missing in a task's own bundle. */
  grown: Id.optional(),
});
type Label = z.infer<typeof Label>;

export interface Bundle extends Label {
  file: string;
  /** In a temporary folder, and only for reading. */
  ledger: Ledger;
  snapshots: Snapshot[];
}

const LABEL = 'bundle.json';
const RECORD = /^(bundle\.json|ledger\.jsonl|blobs\/\w+)$/;

/** What HEAD holds is left out, so the other side needs that commit. */
export async function writeBundle(
  repository: Repository,
  file: string,
  ledger: Ledger,
  label: Omit<Label, 'format'>,
): Promise<void> {
  const blobs = (await readdir(join(ledger.folder, 'blobs')).catch(ifMissing)) ?? [];
  const records = ['ledger.jsonl', ...blobs.map((name) => `blobs/${name}`)];
  const input = JSON.stringify({ format: 1, ...label });
  const ids = [
    ...(await storeFiles(
      repository,
      records.map((name) => join(ledger.folder, name)),
    )),
    await gitLine(repository, ['hash-object', '-w', '--stdin'], { input }),
  ];
  const edits = [...records, LABEL].map((path, at) => ({
    path,
    mode: MODE.file,
    id: ids[at] ?? '',
  }));
  await holdSnapshots(repository, label.task, [label.trunk]);
  const recordsTree = await editTree(repository, await makeTree(repository, []), edits);
  const heldTree = await gitLine(repository, ['rev-parse', `${taskRef(label.task)}^{tree}`]);
  const tree = await makeTree(repository, [
    ['records', { mode: MODE.tree, id: recordsTree }],
    ['held', { mode: MODE.tree, id: heldTree }],
  ]);

  const head = await findCommit(repository, 'HEAD');
  const commit = await makeCommit(repository, tree, `Unprimed bundle of task ${label.task}`, head);
  const ref = `refs/unprimed-bundle/${randomUUID()}`;
  await mkdir(dirname(resolve(file)), { recursive: true });
  await git(repository, ['update-ref', ref, commit]);
  try {
    const revisions = head ? [ref, `^${head}`] : [ref];
    await git(repository, ['bundle', 'create', '--quiet', resolve(file), ...revisions]);
  } finally {
    await git(repository, ['update-ref', '-d', ref]);
  }
}

/** Lends bundles whose objects are now in the repository. */
export function withBundles<Result>(
  repository: Repository,
  files: readonly string[],
  use: (bundles: Bundle[]) => Promise<Result>,
): Promise<Result> {
  return withTempFolder(async (folder) => {
    const bundles: Bundle[] = [];
    for (const file of files)
      bundles.push(await readBundle(repository, file, join(folder, String(bundles.length))));
    return use(bundles);
  });
}

async function readBundle(repository: Repository, file: string, folder: string): Promise<Bundle> {
  const refusal = (why: string): UserError => new UserError('bad-bundle', `${file} ${why}`);
  const foreign = refusal(
    'is not a bundle of this release. Make it with unprimed bundle or branch.',
  );
  const heads = await gitLine(repository, ['bundle', 'unbundle', resolve(file)]).catch((error) => {
    if (!(error instanceof GitError)) throw error;
    const missing = /prerequisite commits:\s*(?:error: )?(\w{12})/.exec(error.stderr)?.[1];
    if (missing) throw refusal(`needs commit ${missing}. Push it there, and fetch it here.`);
    throw /could not open/.test(error.stderr)
      ? refusal('cannot be read. Check the path.')
      : foreign;
  });
  const commit = /^(\w+) refs\/unprimed-bundle\//.exec(heads)?.[1];
  if (!commit) throw foreign;

  const records = [...(await listTree(repository, `${commit}:records`))].filter(([name]) =>
    RECORD.test(name),
  );
  const contents = await readBlobs(
    repository,
    records.map(([, { id }]) => id),
  );
  await mkdir(join(folder, 'blobs'), { recursive: true });
  for (const [at, [name]] of records.entries())
    await writeFile(join(folder, name), contents[at] ?? '');
  const json = contents[records.findIndex(([name]) => name === LABEL)]?.toString();
  const label = Label.safeParse(parseJson(json)).data;
  if (!label) throw foreign;

  // A branch ran a model's commands, so its bundle is not trusted. Git refuses paths such as `.git/…`.
  for (const snapshot of [label.trunk, label.grown ?? label.trunk])
    await git(repository, ['read-tree', '--dry-run', snapshot], {
      env: { GIT_INDEX_FILE: join(folder, 'index') },
    });
  const held = await gitLine(repository, ['ls-tree', '--object-only', `${commit}:held`]);
  const shards = await Promise.all(
    held.split('\n').map((id) => listTree(repository, id, { recursive: false })),
  );
  const snapshots = shards.flatMap((shard) => [...shard.values()].map(({ id }) => id));
  return { ...label, file, ledger: new Ledger(folder), snapshots };
}
