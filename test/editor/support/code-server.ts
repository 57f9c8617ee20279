// code-server is VS Code's own workbench and extension host, shown in a browser.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { chromium } from 'playwright-core';
import { inject } from 'vitest';
import type { WebEditor } from './installed';
import { PATIENCE } from './patience';
import type { Profile } from './profile';

const run = promisify(execFile);

const SERVE = [
  '--auth=none',
  '--bind-addr=127.0.0.1:0',
  '--disable-getting-started-override',
  '--disable-proxy',
  '--disable-workspace-trust',
  '--ignore-last-opened',
];

/** A window closes before optimised code has paid for itself, and has memory to spare. */
const SHORT_LIVED = ['--no-maglev', '--no-turbofan', '--min-semi-space-size=32'];

/** These ignore the setting for reduced motion, and with no GPU each frame costs processor time. */
const STILL_SPINNERS = `
  const still = new CSSStyleSheet();
  still.replaceSync('.progress-bit, .codicon { animation: none !important }');
  document.adoptedStyleSheets.push(still);`;

interface Options {
  /** Install the packaged extension first. */
  packaged?: boolean;
  env?: Record<string, string>;
  /** The built-in extensions that the test needs, besides Git and those that run no code. */
  builtIns?: string[];
}

export async function startCodeServer(editor: WebEditor, profile: Profile, options: Options = {}) {
  const [program, ...entry] = editor.codeServer;
  const args = [
    ...entry,
    ...profile.args,
    `--config=${join(profile.root, 'config.yaml')}`,
    '--disable-telemetry',
    '--disable-update-check',
    ...chooseBuiltIns(editor, profile, options.builtIns),
  ];
  const env = { ...process.env, EXTENSIONS_GALLERY: '{}', ...options.env };
  if (options.packaged)
    await run(program, [...args, '--install-extension', inject('vsix')], { env });

  const browser = await chromium.launch({
    executablePath: editor.chromium,
    args: ['--disable-gpu', '--disable-quic', `--js-flags=${SHORT_LIVED.join(' ')}`],
  });
  const server = spawn(program, [...args, ...SERVE], { env });
  const exited = once(server, 'exit');
  const close = async () => {
    await browser.close();
    server.kill();
    await exited;
  };

  let log = '';
  const address = await new Promise<string>((resolve, reject) => {
    const read = (chunk: Buffer) => {
      log += chunk.toString();
      const match = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(log);
      if (match) resolve(match[1]);
    };
    server.stdout.on('data', read);
    server.stderr.on('data', read);
    exited.then(() => reject(new Error(`code-server ended early:\n${log}`)), reject);
  }).catch(async (error: unknown) => {
    await close();
    throw error;
  });

  const page = await browser.newPage({
    viewport: { width: 1366, height: 768 },
    reducedMotion: 'reduce',
    // Compressing the workbench for a loopback address only costs time.
    extraHTTPHeaders: { 'Accept-Encoding': 'identity' },
  });
  page.setDefaultTimeout(PATIENCE);
  await page.addInitScript(`if (window === top) {${STILL_SPINNERS}}`);
  const open = (query: Record<string, string>) =>
    page.goto(`http://${address}/?${new URLSearchParams(query).toString()}`);
  return { address, page, open, close };
}

/** Each window would otherwise start language servers and a dozen extensions that no test uses. */
function chooseBuiltIns({ builtIns }: WebEditor, profile: Profile, wanted: string[] = []) {
  if (!builtIns) return [];
  const chosen = profile.folder('built-in');
  for (const name of readdirSync(builtIns)) {
    const manifest = join(builtIns, name, 'package.json');
    const runsCode = existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).main;
    if (!runsCode || ['git', 'git-base', ...wanted].includes(name))
      symlinkSync(join(builtIns, name), join(chosen, name));
  }
  return [`--builtin-extensions-dir=${chosen}`];
}
