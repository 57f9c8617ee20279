import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:net';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { runCommand, shellQuote } from '../../src/process/command';
import { sandboxPrefix, sandboxStatus } from '../../src/process/sandbox';
import { scratchFolder } from '../../src/support/folders';
import { project } from '../support/git-fixture';
import { outsideFolder } from '../support/outside-folder';
import { tempFolder } from '../support/repo';

const { available } = await sandboxStatus();
const node = (script: string) => `node -e ${shellQuote(script)}`;

async function confinedProject(files = { a: 'a' }) {
  const p = await project(files);
  const sandbox = { repository: p.repository, writes: [] };
  const run = (command: string, { strict = true, ...options } = {}) =>
    runCommand(command, {
      cwd: p.root,
      sandbox: { ...sandbox, strict },
      timeoutMs: 60_000,
      ...options,
    });
  return { ...p, sandbox, run };
}

async function listenAt(path: string) {
  fs.mkdirSync(dirname(path), { recursive: true });
  const server = createServer((socket) => socket.end()).listen(path);
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return path;
}

describe.runIf(available && process.platform === 'linux')('under bubblewrap', () => {
  test("a strict command reaches none of the machine's sockets, wherever they lie", async () => {
    const p = await confinedProject();
    const renamed = join(outsideFolder(), 'renamed');
    fs.renameSync(await listenAt(`${renamed}.new`), renamed);
    const cwd = outsideFolder();
    const script = "net.createServer((s) => s.end()).listen('relative', () => console.log('up'))";
    const other = spawn(process.execPath, ['-e', script], { cwd });
    onTestFinished(() => void other.kill());
    await once(other.stdout, 'data');
    const sockets = [
      await listenAt(join(tempFolder(), 'temporary')),
      await listenAt(join(outsideFolder(), 'read only')),
      await listenAt(join(homedir(), '.cache', 'daemon', 'in-cache')),
      await listenAt(p.path('tmp/in-project')),
      await listenAt(p.path('.git/in-git')),
      renamed,
      join(cwd, 'relative'),
    ];

    const connect = node(`for (const path of ${JSON.stringify(sockets)})
      net.connect(path).on('connect', () => console.log(path)).on('error', () => {}).resume()`);
    expect(await p.run(connect)).toMatchObject({ exitCode: 0, output: '' });
    const approved = await p.run(connect, { strict: false });
    expect(approved.output.trim().split('\n').sort()).toEqual(sockets.sort());
  });

  test("a strict command in a scratch copy cannot read the tasks' ledgers", async () => {
    const p = await confinedProject();
    const ledger = join(p.repository.commonDir, 'unprimed', 'tasks', 'one.jsonl');
    const cwd = join(scratchFolder(), 'reads-ledger', 'copy');
    for (const folder of [dirname(ledger), cwd]) fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(ledger, 'A private story');
    const read = async (options) => (await p.run(`cat ${shellQuote(ledger)}`, options)).output;
    expect(await read({ cwd, strict: false })).toBe('A private story');
    expect(await read({ cwd })).toContain('No such file');
  });

  test('a strict command can talk to itself, on loopback and on a socket of its own', async () => {
    const p = await confinedProject();
    const { output } = await p.run(
      node(`for (const at of [{ host: '127.0.0.1', port: 0 }, { path: os.tmpdir() + '/own' }]) {
        const server = net.createServer((s) => s.end('heard\\n')).listen(at, () =>
          net.connect({ ...at, port: server.address().port }).on('end', () => server.close()).pipe(process.stdout));
      }`),
    );
    expect(output).toBe('heard\nheard\n');
  });

  test("the temporary folder lasts between a project's commands, and nobody else sees it", async () => {
    const [p, other] = [await confinedProject(), await confinedProject()];
    const theirs = join(tempFolder(), 'file');
    fs.writeFileSync(theirs, '');
    const ours = (await p.run('file=$(mktemp) && echo kept > $file && echo $file')).output.trim();
    expect(await p.run(`cat ${ours}; test ! -e ${theirs}`)).toMatchObject({
      exitCode: 0,
      output: 'kept\n',
    });
    expect([fs.existsSync(ours), (await other.run(`test -e ${ours}`)).exitCode]).toEqual([
      false,
      1,
    ]);
  });

  test('a toolchain in the temporary folder still runs', async () => {
    const tools = tempFolder();
    fs.mkdirSync(join(tools, 'bin'));
    fs.writeFileSync(join(tools, 'library'), 'loaded');
    fs.writeFileSync(join(tools, 'bin/tool'), `#!/bin/sh\ncat ${tools}/library`, { mode: 0o755 });
    vi.stubEnv('PATH', `${tools}/bin:${process.env.PATH}`);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await (await confinedProject()).run('tool')).output).toBe('loaded');
  });

  test("pnpm's store takes writes before the first install, wherever it is set to be", async () => {
    const store = join(outsideFolder(), 'pnpm/store');
    vi.stubEnv('PNPM_HOME', dirname(store));
    onTestFinished(() => void vi.unstubAllEnvs());
    await (await confinedProject({ 'pnpm-workspace.yaml': '' })).run(`touch ${store}/package`);
    expect(fs.readdirSync(store)).toEqual(['package']);
  });

  test('a command cannot open another folder by leaving a link in place of a cache', async () => {
    const [p, closed] = [await confinedProject(), outsideFolder()];
    vi.stubEnv('CARGO_TARGET_DIR', p.path('target'));
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await p.run(`ln -s ${closed} target`)).exitCode).toBe(0);
    await p.run('touch target/file');
    expect(fs.readdirSync(closed)).toEqual([]);
  });

  test("a program of the project's named bwrap is not taken for the sandbox", async () => {
    const p = await confinedProject();
    fs.writeFileSync(p.path('bwrap'), '#!/bin/sh\necho stand-in', { mode: 0o755 });
    const env = { PATH: `${p.root}:${process.env.PATH}` };
    expect((await p.run('echo confined', { env, strict: false })).output).toBe('confined\n');
  });
});

test('the macOS profile opens the pnpm store, ps, loopback and only its own sockets', async () => {
  const { root, sandbox } = await confinedProject({ 'pnpm-lock.yaml': '' });
  const profileOf = async (strict: boolean) =>
    (await sandboxPrefix({ ...sandbox, strict }, { cwd: root }, 'darwin')).slice(2);
  const [approved] = await profileOf(false);
  expect(approved).toContain(`(allow file-write* (subpath "${homedir()}/Library/pnpm/store"))`);
  expect(approved).toContain('(with no-sandbox) (literal "/bin/ps")');
  expect(approved).not.toContain('network');

  const [strict, , variable] = await profileOf(true);
  const own = `(subpath "${variable.replace('TMPDIR=', '')}")`;
  expect(strict).toContain(`(allow file-write* ${own})`);
  expect(strict.split('\n').slice(-3)).toEqual([
    '(deny network*)',
    `(allow network-bind network-inbound (local ip "localhost:*") (local unix-socket ${own}))`,
    `(allow network-outbound (remote ip "localhost:*") (remote unix-socket ${own}))`,
  ]);
});

test('a policy is never dropped where it cannot be enforced', async () => {
  const { root, sandbox } = await confinedProject();
  const command = { cwd: root };
  await expect(sandboxPrefix(sandbox, command, 'win32')).rejects.toThrow('has no sandbox');
  expect(await sandboxPrefix('unconfined', command, 'win32')).toEqual([]);
});
