import { posix } from 'node:path';

/** What a file and its tests have in common: `cart` for cart.js, cart.test.js and test_cart.py. */
export function stemOf(path: string): string {
  const name = posix.basename(path).replace(/(?<!^)\..*/, '');
  const stem = name.replace(/^test_|[_-](test|spec)s?$|Tests?$/g, '');
  // An index file is known by its folder.
  return /^(index|__init__|mod|lib|main)$/.test(stem) && path.includes('/')
    ? posix.basename(posix.dirname(path))
    : stem;
}

/** Sorts files of one folder together, and a test beside the file that it tests. */
export function relatedOrder<File extends { path: string }>(files: readonly File[]): File[] {
  const keyOf = (path: string): string => {
    const folders = posix.dirname(path).split('/');
    const place = folders.filter((name) => !/^(\.|src|lib|main|tests?|__tests__|spec)$/.test(name));
    return `${place.join('/')}\0${stemOf(path)}\0${path}`;
  };
  const keyed = files.map((file) => ({ file, key: keyOf(file.path) }));
  return keyed.sort((a, b) => (a.key < b.key ? -1 : 1)).map(({ file }) => file);
}
