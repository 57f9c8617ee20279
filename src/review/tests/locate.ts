import { posix } from 'node:path';
import type { Repository } from '../../workspace/repository';
import type { Snapshot } from '../../workspace/snapshots';
import { listFilesAt, readFilesAt } from '../../workspace/trees';
import { titlesOf } from '../runners/results';
import { ID_SEPARATOR, type TestResult } from '../runners/runner';
import { declaredName, declaringLines } from './source';

/** Fills in the path and the line of the tests whose runner gave none. */
export async function locateTests(
  repository: Repository,
  snapshot: Snapshot,
  results: readonly TestResult[],
): Promise<TestResult[]> {
  const lacking = results.filter((result) => result.line === undefined && !result.whole);
  if (lacking.length === 0) return [...results];

  const files = await listFilesAt(repository, snapshot);
  const places = new Map<string, string[]>();
  const placesOf = ({ id, path }: TestResult): string[] => {
    if (path) return [path];
    const [group = id] = id.split(ID_SEPARATOR);
    if (!places.has(group)) places.set(group, filesOfGroup(group, files));
    return places.get(group) ?? [];
  };
  const contents = await readFilesAt(repository, snapshot, [...new Set(lacking.flatMap(placesOf))]);
  const texts = new Map([...contents].map(([path, content]) => [path, content.toString()]));

  return results.map((result) => {
    if (result.line !== undefined || result.whole) return result;
    for (const path of placesOf(result)) {
      const text = texts.get(path) ?? '';
      // Go declares only the outermost test by its name.
      const name = path.endsWith('.go') ? (titlesOf(result)[0] ?? '') : declaredName(result);
      const [line] = text.includes(name) ? declaringLines(text, name) : [];
      if (line) return { ...result, path, line };
    }
    return result;
  });
}

/** The files that can hold the tests of a Rust target, a class or a Go package, likeliest first. */
function filesOfGroup(group: string, files: readonly string[]): string[] {
  if (group.endsWith('.rs')) {
    const folder = /(^|\/)src\//.test(group) ? 'src/' : group;
    return files.filter((path) => path.endsWith('.rs') && `/${path}`.includes(`/${folder}`));
  }
  const className = `/${group.replace(/\$.*/, '').replaceAll('.', '/')}`;
  const classes = files.filter((path) => `/${path}`.replace(/\.\w+$/, '').endsWith(className));
  if (classes.length > 0) return classes;
  const inPackage = (path: string): boolean =>
    !path.includes('/') || group.endsWith(`/${posix.dirname(path)}`);
  return files
    .filter((path) => path.endsWith('_test.go') && inPackage(path))
    .sort((a, b) => b.length - a.length);
}
