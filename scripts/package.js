// Builds the extension and writes the .vsix in the root, or at the path given as the argument.
import { installIfNeeded, root, run } from './setup.js';

installIfNeeded();
run(process.execPath, ['scripts/build.js', 'extension', 'sdks', 'webview']);

const { createVSIX } = await import('@vscode/vsce');
await createVSIX({
  cwd: root,
  packagePath: process.argv[2],
  // Everything is bundled.
  dependencies: false,
  // With no public repository, the README's links to docs/ stay relative.
  allowMissingRepository: true,
  rewriteRelativeLinks: false,
});
