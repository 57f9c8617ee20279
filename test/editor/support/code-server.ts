// code-server is VS Code's own workbench and extension host, shown in a browser.
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { inject } from 'vitest';
import { HOST, SHORT_LIVED, startBrowser } from './browser';
import type { WebEditor } from './installed';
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

/** Compressing for a loopback address only costs time, and code-server has no option against it. */
const UNCOMPRESSED = `
  const { prototype } = require('node:http').Server;
  const { emit } = prototype;
  prototype.emit = function (event, ...args) {
    if (event === 'request') delete args[0].headers['accept-encoding'];
    if (event === 'upgrade') delete args[0].headers['sec-websocket-extensions'];
    return emit.call(this, event, ...args);
  };`;

/** Git, the themes, and the languages of the tests' files. */
const BUILT_INS = [
  'git',
  'git-base',
  'theme-defaults',
  'theme-seti',
  'ini',
  'javascript',
  'json',
  'markdown-basics',
  'typescript-basics',
];

interface Options {
  /** Install the packaged extension first. */
  packaged?: boolean;
  env?: Record<string, string>;
  /** The built-in extensions that the test needs, besides the usual ones. */
  builtIns?: string[];
}

export async function startCodeServer(editor: WebEditor, profile: Profile, options: Options = {}) {
  const [program, entry] = editor.codeServer;
  const preload = join(profile.root, 'uncompressed.cjs');
  writeFileSync(preload, UNCOMPRESSED);
  const args = [
    ...(entry ? [...SHORT_LIVED, `--require=${preload}`, entry] : []),
    ...profile.args,
    `--config=${join(profile.root, 'config.yaml')}`,
    '--disable-telemetry',
    '--disable-update-check',
    ...chooseBuiltIns(editor, profile, options.builtIns),
  ];
  // The package's folder lasts for the whole run, so later editors find what earlier ones compiled.
  const caches = dirname(inject('vsix'));
  const env = {
    ...process.env,
    EXTENSIONS_GALLERY: '{}',
    NODE_COMPILE_CACHE: join(caches, 'node'),
    ...options.env,
  };
  if (options.packaged)
    await run(program, [...args, '--install-extension', inject('vsix')], { env });

  const server = spawn(program, [...args, ...SERVE], { env });
  const exited = once(server, 'exit');
  const stopServer = async () => {
    server.kill();
    await exited;
  };

  let log = '';
  const browser = await new Promise<string>((resolve, reject) => {
    const read = (chunk: Buffer) => {
      log += chunk.toString();
      const match = /listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(log);
      if (match) resolve(match[1]);
    };
    server.stdout.on('data', read);
    server.stderr.on('data', read);
    exited.then(() => reject(new Error(`code-server ended early:\n${log}`)), reject);
  })
    .then((address) => startBrowser(editor.chromium, address, profile, caches))
    .catch(async (error: unknown) => {
      await stopServer();
      throw error;
    });

  const { page } = browser;
  const open = (query: Record<string, string>) =>
    page.goto(`http://${HOST}/?${new URLSearchParams(query).toString()}`);
  return { page, open, close: () => browser.close().finally(stopServer) };
}

/**
 * Each window would otherwise start language servers and load dozens of grammars that no test uses.
 * The others are replaced by empty ones, since the workbench has its own copy of any that is missing.
 */
function chooseBuiltIns({ builtIns }: WebEditor, profile: Profile, wanted: string[] = []) {
  if (!builtIns) return [];
  const chosen = profile.folder('built-in');
  for (const folder of readdirSync(builtIns)) {
    const manifest = join(builtIns, folder, 'package.json');
    if ([...BUILT_INS, ...wanted].includes(folder) || !existsSync(manifest)) {
      symlinkSync(join(builtIns, folder), join(chosen, folder));
    } else {
      const { name, publisher, version, engines } = JSON.parse(readFileSync(manifest, 'utf8'));
      writeFileSync(
        join(profile.folder(`built-in/${folder}`), 'package.json'),
        JSON.stringify({ name, publisher, version, engines }),
      );
    }
  }
  return [`--builtin-extensions-dir=${chosen}`];
}
