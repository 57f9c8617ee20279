import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';

/** The project's own virtual environment, which an editor's processes have not activated. */
function virtualEnvironment(root: string): string | undefined {
  return ['.venv', 'venv']
    .map((name) => join(root, name))
    .find((folder) => existsSync(join(folder, 'pyvenv.cfg')));
}

export function pythonPrograms(root: string): string[] {
  const folder = virtualEnvironment(root);
  return folder ? [join(folder, process.platform === 'win32' ? 'Scripts' : 'bin')] : [];
}

export async function sitePackages(root: string): Promise<string[]> {
  const folder = virtualEnvironment(root);
  if (!folder) return [];
  const versions = await readdir(join(folder, 'lib')).catch(() => []);
  return versions.map((name) =>
    join(folder, 'lib', name, name === 'site-packages' ? '' : 'site-packages'),
  );
}
