// Runs a suite inside the extension host, of code-server or of a desktop VS Code.
import { join } from 'node:path';
import { downloadAndUnzipVSCode, runTests } from '@vscode/test-electron';
import { HOST } from './browser';
import { startCodeServer } from './code-server';
import { findWebEditor, projectRoot, type WebEditor } from './installed';
import { PATIENCE } from './patience';
import type { Profile } from './profile';

export interface HostRun {
  profile: Profile;
  /** A CommonJS module that exports `run`. */
  suite: string;
  /** The folder to open. */
  folder: string;
  env: Record<string, string>;
}

export type Runner = (run: HostRun) => Promise<unknown>;

/** Prefers an editor that is installed to one that must be downloaded. */
export async function findHost(): Promise<{ run: Runner } | { missing: string }> {
  const web = findWebEditor();
  if (!('missing' in web)) return { run: (run) => inCodeServer(web, run) };
  if (process.platform === 'linux' && !process.env.DISPLAY) {
    return { missing: `a desktop VS Code needs a display, and ${web.missing}` };
  }
  try {
    const program = await downloadAndUnzipVSCode({ cachePath: join(projectRoot, '.vscode-test') });
    return { run: (run) => onDesktop(program, run) };
  } catch (error) {
    return { missing: `VS Code could not be downloaded (${String(error)}), and ${web.missing}` };
  }
}

function onDesktop(program: string, { profile, suite, folder, env }: HostRun) {
  return runTests({
    vscodeExecutablePath: program,
    extensionDevelopmentPath: projectRoot,
    extensionTestsPath: suite,
    extensionTestsEnv: env,
    launchArgs: [folder, ...profile.args],
  });
}

async function inCodeServer(editor: WebEditor, { profile, suite, folder, env }: HostRun) {
  const { page, open, close } = await startCodeServer(editor, profile, { env });
  try {
    const log: string[] = [];
    await page.exposeFunction('codeAutomationLog', (_level: string, parts: unknown[]) => {
      log.push(parts.join(' '));
    });
    await page.addInitScript(
      'window.codeAutomationExit = (code) => (window.suiteEnded = { code })',
    );
    const payload = [
      ['extensionDevelopmentPath', `vscode-remote://${HOST}${projectRoot}`],
      ['extensionTestsPath', `vscode-remote://${HOST}${suite}`],
    ];
    await open({ folder, payload: JSON.stringify(payload) });
    const ended = await page.waitForFunction('window.suiteEnded', null, {
      // By default it would ask for sixty frames a second.
      polling: 250,
      timeout: 2 * PATIENCE,
    });
    const { code } = await ended.jsonValue();
    if (code !== 0) throw new Error(`The extension host ended with ${code}:\n${log.join('\n')}`);
  } finally {
    await close();
  }
}
