import { randomUUID } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { engineFlags } from './src/system/engine-flags.ts';
import { compiledSources, mainIn } from './test/support/build.js';

const folder = join(realpathSync(tmpdir()), `halfcheck-tests-${randomUUID()}`);

export default defineConfig({
  plugins: [compiledSources(folder)],
  test: {
    include: ['test/**/*.test.ts'],
    // One more than the cores, since some tests wait for a time-out.
    maxWorkers: availableParallelism() + 1,
    // A process that goes on to the next file keeps its optimised code and its WebAssembly kernels.
    isolate: false,
    testTimeout: 300_000,
    hookTimeout: 300_000,
    execArgv: [...engineFlags],
    globalSetup: 'test/support/build.js',
    setupFiles: ['test/support/shared-process.ts', 'test/support/long-tests.ts'],
    server: { deps: { external: [/\/halfcheck-tests-/] } },
    env: {
      HALFCHECK_TEST_BUILD: folder,
      HALFCHECK_MAIN: process.env.HALFCHECK_MAIN ?? mainIn(folder),
      // No test uses the network, and each start of Node 20 would take 80 ms to read these.
      NODE_EXTRA_CA_CERTS: '',
      XDG_CACHE_HOME: join(folder, 'cache'),
    },
  },
});
