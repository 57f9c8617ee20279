// Finds an editor to test in. Nothing here downloads or installs.
import { existsSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const projectRoot = fileURLToPath(new URL('../../..', import.meta.url));

export interface WebEditor {
  /** The program and arguments that start code-server. */
  codeServer: string[];
  /** The folder of its built-in extensions, where that is known. */
  builtIns?: string;
  chromium: string;
}

/** code-server and a browser to show it, or what is missing. */
export function findWebEditor(): WebEditor | { missing: string } {
  const codeServer = findCodeServer();
  // The headless shell draws the same pages without a browser's own window, for a quarter less work.
  const chromium =
    process.env.UNPRIMED_TEST_CHROMIUM ??
    onPath('chromium-headless-shell', 'chromium', 'chromium-browser', 'google-chrome');
  if (!codeServer) {
    return {
      missing: 'code-server is not installed (run .ci/run, or set UNPRIMED_TEST_CODE_SERVER)',
    };
  }
  if (!chromium) {
    return { missing: 'Chromium is not on PATH (install it, or set UNPRIMED_TEST_CHROMIUM)' };
  }
  return { ...codeServer, chromium };
}

function findCodeServer() {
  const program = onPath('code-server');
  const prefixes = [
    process.env.UNPRIMED_TEST_CODE_SERVER,
    join(projectRoot, '.vscode-test/code-server'),
    program && dirname(dirname(realpathSync(program))),
  ];
  for (const prefix of prefixes.filter((prefix) => prefix !== undefined)) {
    // conda-forge's wrapper script takes the wrong node and breaks quoting, so it is bypassed.
    const entry = join(prefix, 'share/code-server/out/node/entry.js');
    const builtIns = join(prefix, 'share/code-server/lib/vscode/extensions');
    if (existsSync(entry)) return { codeServer: [join(prefix, 'bin/node'), entry], builtIns };
  }
  return program ? { codeServer: [program] } : undefined;
}

function onPath(...names: string[]) {
  const folders = (process.env.PATH ?? '').split(delimiter);
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}
