// Builds the extension and writes the .vsix in the root, or at the path given as the argument.
import { readFileSync, writeFileSync } from 'node:fs';
import { packagedReadme } from './packaged-readme.js';
import { installIfNeeded, root, run } from './setup.js';

installIfNeeded();
// `npm test` has just built everything.
if (!process.env.UNPRIMED_TEST_BUILT)
  run(process.execPath, ['scripts/build.js', 'cli', 'extension', 'webview']);

const readmePath = 'dist/extension-readme.md';
const readme = packagedReadme(readFileSync(`${root}/README.md`, 'utf8'), process.env);
writeFileSync(`${root}/${readmePath}`, readme);

// vsce refuses a README that still has a relative link.
const { createVSIX } = await import('@vscode/vsce');
await createVSIX({
  cwd: root,
  packagePath: process.argv[2],
  readmePath,
  // Everything is bundled.
  dependencies: false,
  allowMissingRepository: true,
});
