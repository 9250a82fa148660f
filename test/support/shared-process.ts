// Test files share a process and the compiled sources. Each still gets its own helper modules and environment.
import { afterAll, vi } from 'vitest';
import { openStarter } from '../../src/system/starter-link.ts';
import { useStarter } from '../../src/system/tool.ts';

// The process grows to hundreds of megabytes, which makes it slow to fork.
if (!globalThis.halfcheckStarter) {
  globalThis.halfcheckStarter = openStarter();
  useStarter(globalThis.halfcheckStarter);
}

const environment = { ...process.env };

afterAll(() => {
  vi.resetModules();
  vi.unstubAllEnvs();
  for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
  Object.assign(process.env, environment);
});
