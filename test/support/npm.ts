// Vitest's global set-up: what npm needs to find the developer's registry and cache. The tests' own
// environment has none of it, and installing from git would fetch every package again.
import type { TestProject } from 'vitest/node';

declare module 'vitest' {
  interface ProvidedContext {
    npm: Record<string, string>;
  }
}

const NEEDED =
  /^(HOME|USERPROFILE|(LOCAL)?APPDATA|NODE_EXTRA_CA_CERTS|(HTTPS?|NO)_PROXY|NPM_CONFIG_(CACHE|REGISTRY|CAFILE|(USER|GLOBAL)CONFIG))$/i;

export default function provideNpm(project: TestProject) {
  const needed = Object.entries(process.env).filter(([name]) => NEEDED.test(name));
  project.provide('npm', Object.fromEntries(needed));
}
