import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/editor/*.test.ts'],
    globalSetup: ['test/editor/support/package-once.ts'],
    setupFiles: ['test/support/isolate.ts'],
    // One editor at a time: each is a server, a browser and an extension host.
    fileParallelism: false,
    // A story's tests build on each other, so after a failure the rest would only time out.
    bail: 1,
    // These limits only end a hang; they measure nothing.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    expect: { poll: { timeout: 90_000, interval: 100 } },
  },
});
