// Runs in-host/suite.ts inside a real extension host, and reports each of its cases as a test.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { createRepo } from '../support/repo';
import type { Outcome } from './in-host/suite';
import { projectRoot } from './support/installed';
import { createProfile } from './support/profile';
import { PROJECT } from './support/project';
import { findHost, type Runner } from './support/run-in-host';

/** Only an extension may offer models to the editor, so the suite is installed as one. */
const MANIFEST = {
  name: 'suite',
  publisher: 'test',
  version: '1.0.0',
  engines: { vscode: '^1.105.0' },
  main: 'suite.cjs',
  contributes: { languageModelChatProviders: [{ vendor: 'scripted', displayName: 'Scripted' }] },
};

const host = await findHost();

if ('missing' in host) {
  test('the in-host suite', ({ skip }) => skip(host.missing));
} else {
  for (const { name, failure } of await runSuite(host.run)) {
    test(name, () => expect(failure).toBeUndefined());
  }
}

async function runSuite(run: Runner): Promise<Outcome[]> {
  const profile = createProfile();
  try {
    const extension = profile.folder('extensions/test.suite-1.0.0');
    const suite = join(extension, MANIFEST.main);
    writeFileSync(join(extension, 'package.json'), JSON.stringify(MANIFEST));
    const report = join(profile.root, 'report.json');
    const { root: folder } = createRepo(
      { ...PROJECT, '.vscode/settings.json': '{ "unprimed.model": "the-repository-wants-this" }' },
      profile.folder('project'),
    );
    await build({
      entryPoints: [join(projectRoot, 'test/editor/in-host/suite.ts')],
      outfile: suite,
      bundle: true,
      platform: 'node',
      external: ['vscode'],
    });
    await run({
      profile,
      suite,
      folder,
      env: { UNPRIMED_TEST_REPORT: report },
    });
    return JSON.parse(readFileSync(report, 'utf8'));
  } finally {
    profile.remove();
  }
}
