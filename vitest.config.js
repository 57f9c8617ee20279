import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: ['test/editor/**', 'test/fixtures/**'],
    globalSetup: ['test/support/build.ts', 'test/support/npm.ts'],
    setupFiles: ['test/support/isolate.ts'],
    // Vitest would leave a core idle, though its workers mostly wait for the processes they start.
    maxWorkers: availableParallelism(),
    // Tests drive real processes. The limit only ends a hang; it measures nothing.
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
