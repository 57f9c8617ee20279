// Activates the built extension in this process, against a stand-in that answers every call at once.
const Module = require('node:module');
const path = require('node:path');

const anything = new Proxy(function () {}, { get: () => anything, apply: () => undefined });
const load = Module._load;
const parts = ['commands', 'Disposable', 'languages', 'lm', 'window', 'workspace'];
const vscode = Object.fromEntries(parts.map((part) => [part, anything]));
Module._load = (name, ...rest) => (name === 'vscode' ? vscode : load(name, ...rest));

const context = {
  extension: { packageJSON: require('../../package.json') },
  subscriptions: [],
  workspaceState: new Map(),
};
const start = performance.now();
require('../../dist/extension.cjs').activate(context);
const ms = performance.now() - start;

setImmediate(() => {
  const bundles = Object.keys(require.cache).filter((file) => /[\\/]dist[\\/]/.test(file));
  console.log(JSON.stringify({ ms, loaded: bundles.map((file) => path.basename(file)) }));
});
