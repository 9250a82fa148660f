import { randomUUID } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defineConfig } from 'vitest/config';
import { engineFlags } from './src/system/engine-flags.ts';
import { compiledSources, mainIn } from './test/support/build.js';

const folder = join(realpathSync(tmpdir()), `halfcheck-tests-${randomUUID()}`);

export default defineConfig({
  plugins: [compiledSources(folder)],
  test: {
    include: ['test/**/*.test.ts'],
    maxWorkers: '100%',
    testTimeout: 300_000,
    hookTimeout: 300_000,
    execArgv: [...engineFlags],
    globalSetup: 'test/support/build.js',
    setupFiles: 'test/support/long-tests.ts',
    server: { deps: { external: [/\/halfcheck-tests-/] } },
    env: {
      HALFCHECK_TEST_BUILD: folder,
      HALFCHECK_MAIN: process.env.HALFCHECK_MAIN ?? mainIn(folder),
      XDG_CACHE_HOME: join(folder, 'cache'),
    },
  },
});
