// Bundles the command line, the extension and its webview into dist/.
import { rmSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { installIfNeeded, root } from './setup.js';

installIfNeeded();
const { build } = await import('esbuild');

const debug = process.argv.includes('--debug');
const shared = {
  absWorkingDir: root,
  bundle: true,
  minify: !debug,
  sourcemap: debug,
  logLevel: 'warning',
};
// jsonc-parser's CommonJS entry hides its imports from bundlers.
const node = { ...shared, platform: 'node', target: 'node20', mainFields: ['module', 'main'] };

// CommonJS bundles cannot be split, so the extension requires these SDKs from bundles of their own.
const sdksApart = {
  name: 'sdks-apart',
  setup({ onResolve }) {
    onResolve({ filter: /^\..*\/sdk$/ }, ({ path, resolveDir }) => ({
      path: `./${basename(resolve(resolveDir, path, '..'))}-sdk.cjs`,
      external: true,
    }));
  },
};

const bundles = {
  cli: {
    ...node,
    entryPoints: { cli: 'src/cli/main.ts' },
    outdir: 'dist',
    format: 'esm',
    // The model SDK is a chunk of its own, read only when a model is called.
    splitting: true,
    chunkNames: 'chunks/[name]-[hash]',
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
    },
  },
  extension: {
    ...node,
    entryPoints: ['src/vscode/extension.ts', 'src/vscode/why-worker.ts'],
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
    external: ['vscode'],
    supported: { 'dynamic-import': false },
    plugins: [sdksApart],
  },
  sdks: {
    ...node,
    entryPoints: { 'acp-sdk': 'src/executor/acp/sdk.ts', 'mcp-sdk': 'src/executor/mcp/sdk.ts' },
    outdir: 'dist',
    outExtension: { '.js': '.cjs' },
    format: 'cjs',
  },
  webview: {
    ...shared,
    entryPoints: { webview: 'src/webview/main.tsx' },
    outdir: 'dist',
    format: 'iife',
    target: 'es2023',
    loader: { '.ttf': 'file' },
    assetNames: '[name]',
  },
};

const wanted = process.argv.slice(2).filter((name) => name !== '--debug');
if (wanted.length === 0) rmSync(`${root}/dist`, { recursive: true, force: true });
await Promise.all(
  Object.entries(bundles)
    .filter(([name]) => wanted.length === 0 || wanted.includes(name))
    .map(([, options]) => build(options)),
);
