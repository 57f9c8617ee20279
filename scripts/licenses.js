// A bundle is a copy of other people's code, whose licences ask that their text goes with it.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './setup.js';

const PACKAGE = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENSE_FILE = /^(licen[cs]e|notice|copying)/i;
const RULE = `\n\n${'-'.repeat(80)}\n\n`;

/** The licences of the packages that esbuild's metafile lists, as one file's contents. */
export function licensesOf({ inputs }) {
  const folders = new Set(Object.keys(inputs).flatMap((path) => PACKAGE.exec(path)?.[0] ?? []));
  const notices = [...folders].sort().map((folder) => noticeOf(join(root, folder)));
  const text = ['Unprimed includes code from these packages.', ...notices].join(RULE);
  return Buffer.from(`${text}\n`);
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder)
    .filter((file) => LICENSE_FILE.test(file))
    .map(read);
  const credit = `By ${author?.name ?? author ?? 'its authors'}. The package has no licence file.`;
  return [`${name} ${version} (${license})`, ...(texts.length > 0 ? texts : [credit])].join('\n\n');
}
