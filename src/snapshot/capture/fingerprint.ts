// A new process would need several git calls for a snapshot. One is enough to tell that none is due.
import { createHash } from 'node:crypto';
import { git } from '../../git/git';
import { MODE } from '../../git/objects';
import type { Repository } from '../../git/repository';
import { listFiles, readStats, scanListed } from './scan';

/** A record of `ls-files -v` for a file that is untracked, modified or not watched by the index. */
const UNVOUCHED = /(?<=^|\0)(?:\? |[^H?] [^\t]*\t)([^\0]+)/g;
/** Git does not look into a nested repository or a submodule. */
const NESTED = new RegExp(String.raw`/\0|(?:^|\0). ${MODE.submodule} `);

/** Stays the same for as long as the working files do. It may also change when they do not. */
export async function fingerprint(repository: Repository): Promise<string> {
  const { root } = repository;
  const flags = ['--modified', '--stage', '--others', '--exclude-standard', '-zv'];
  const listing = (await git(repository, ['ls-files', ...flags])).toString();
  const paths = NESTED.test(listing)
    ? (await scanListed(root, await listFiles(repository))).found.map(({ path }) => path)
    : Array.from(listing.matchAll(UNVOUCHED), ([, path = '']) => path);
  const hash = createHash('sha256').update(listing);
  for (const [path, stats] of await readStats(root, paths)) {
    const stamp = typeof stats === 'object' && [
      stats.ctimeMs,
      stats.mtimeMs,
      stats.size,
      stats.ino,
      stats.mode,
    ];
    hash.update(JSON.stringify([path, stamp]));
  }
  return hash.digest('hex');
}
