// The built command against real TLS, since only a new process reads NODE_EXTRA_CA_CERTS.
import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer as createHttpServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer as createTlsServer } from 'node:tls';
import { describe, expect, onTestFinished, test } from 'vitest';
import { tempFolder } from '../support/repo';
import { reviewer, startCli, story } from '../support/story';

async function listen(server) {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  server.on('connection', (socket) => socket.on('error', () => {}).unref());
  onTestFinished(() => void server.close());
  return server.address().port;
}

function pipeTo(port, socket) {
  const onward = connect(port, '127.0.0.1');
  for (const each of [socket, onward]) each.on('error', () => {}).unref();
  socket.pipe(onward).pipe(socket);
}

/** Reviews a change with a scripted model that is behind a certificate for `name`. */
async function behindTls(name, onTunnel?) {
  const { repo, server } = await story(
    { reviewer: reviewer() },
    { '.unprimed/config.json': '{ "test": "true" }' },
  );
  repo.write({ 'one.txt': 'One\n' });
  const [key, cert] = ['key', 'cert'].map((file) => join(tempFolder(), file));
  const request =
    'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext'.split(
      ' ',
    );
  execFileSync('openssl', [...request, `subjectAltName=${name}`, '-keyout', key, '-out', cert], {
    stdio: 'ignore',
  });
  const identity = { key: readFileSync(key), cert: readFileSync(cert) };
  const plainPort = Number(new URL(server.url).port);
  const port = await listen(createTlsServer(identity, (socket) => pipeTo(plainPort, socket)));
  const proxy = createHttpServer().on('connect', (_, socket) => onTunnel(socket, port));
  const env = {
    NODE_EXTRA_CA_CERTS: cert,
    ...(onTunnel && {
      HTTPS_PROXY: `http://127.0.0.1:${await listen(proxy)}`,
      NO_PROXY: '<-loopback>',
    }),
  };
  const model = ['--base-url', `https://127.0.0.1:${port}/v1`, '--model', 'scripted', '--json'];
  return { server, proxy, ...startCli(repo.root, ['review', 'Add one', ...model], env) };
}

function openTunnel(socket, port) {
  socket.write('HTTP/1.1 200 OK\r\n\r\n');
  pipeTo(port, socket);
}

describe.skipIf(spawnSync('openssl', ['version']).status !== 0)('over TLS', () => {
  describe.each([
    ['directly', undefined],
    ['through a tunnel', openTunnel],
  ])('%s', (_, onTunnel) => {
    test("a trusted certificate for the server's address is accepted", async () => {
      const { done } = await behindTls('IP:127.0.0.1', onTunnel);
      expect((await done).json.verdict).toBe('accept');
    });

    test('one for another name is refused before anything is sent', async () => {
      const { done, server } = await behindTls('DNS:localhost', onTunnel);
      expect((await done).stdout).toContain('ERR_TLS_CERT_ALTNAME_INVALID');
      expect(server.requests).toEqual([]);
    });
  });

  test('the command can be stopped, and ends, while a proxy keeps silent', async () => {
    const { done, proxy, child } = await behindTls('IP:127.0.0.1', () => {});
    await once(proxy, 'connect');
    child.kill('SIGINT');
    const { status, stdout } = await done;
    expect(status).toBe(130);
    expect(stdout).not.toContain('ETIMEDOUT');
  });
});
