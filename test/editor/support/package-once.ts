// Vitest's global set-up: one .vsix, for every test file that installs it.
import { execFileSync } from 'node:child_process';
import { mkdtempSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestProject } from 'vitest/node';
import { findWebEditor, projectRoot } from './installed';

declare module 'vitest' {
  interface ProvidedContext {
    vsix: string;
  }
}

export default function packageOnce(project: TestProject) {
  if ('missing' in findWebEditor()) return undefined;
  const folder = mkdtempSync(join(tmpdir(), 'unprimed-vsix-'));
  const vsix = join(folder, 'unprimed.vsix');
  execFileSync(process.execPath, ['scripts/package.js', vsix], { cwd: projectRoot });
  project.provide('vsix', vsix);
  // The last editor's processes write their compiled code here as they end.
  return () => rm(folder, { recursive: true, force: true, maxRetries: 10 });
}
