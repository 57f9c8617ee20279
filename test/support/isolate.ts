// Runs before every test file: a throwaway home, and none of the developer's keys or git settings.
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { afterAll, vi } from 'vitest';

// Files take turns in one worker, so each starts with new copies of our modules and nothing mocked.
vi.resetModules();
vi.unstubAllEnvs();
vi.unstubAllGlobals();
vi.useRealTimers();
// Vitest has no public way to forget every `vi.mock`.
Reflect.get(globalThis, '__vitest_mocker__').reset();
// Each copy listens for the exit, and Node would take so many listeners for a leak.
process.setMaxListeners(0);

const KEPT =
  /^(PATH|PATHEXT|SYSTEMROOT|COMSPEC|TMPDIR|TEMP|TMP|LANG|CI|DISPLAY|JAVA_HOME|GOROOT|(PYENV|RUSTUP|VITEST|UNPRIMED_TEST)(_.*)?)$/i;

// Version managers find their toolchains through the home folder, which is about to change.
process.env.RUSTUP_HOME ??= join(homedir(), '.rustup');
process.env.PYENV_ROOT ??= join(homedir(), '.pyenv');
for (const name of Object.keys(process.env)) if (!KEPT.test(name)) delete process.env[name];

const home = realpathSync(mkdtempSync(join(tmpdir(), 'unprimed-home-')));
Object.assign(process.env, {
  HOME: home,
  USERPROFILE: home,
  XDG_CACHE_HOME: join(home, '.cache'),
  XDG_CONFIG_HOME: join(home, '.config'),
  GIT_CONFIG_NOSYSTEM: '1',
  // No test may find a model server that it did not start.
  UNPRIMED_LOCAL_SERVERS: '',
  // Nor an agent that it did not install.
  UNPRIMED_AGENT_PATH: '',
  npm_config_update_notifier: 'false',
  // Writing and pruning its logs is a tenth of npm's start.
  npm_config_logs_max: '0',
  // With a heap for each thread, glibc gives every fork more pages to copy.
  MALLOC_ARENA_MAX: '1',
});

// As in the command: optimising the parsers costs a short process more than it saves.
setFlagsFromString('--wasm-tiering-budget=200000000');

afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
