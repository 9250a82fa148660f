import { checkModules } from '../../src/api/check.ts';
import { readModules } from '../../src/api/user-files.ts';

/** What `check` does, without the cost of starting the program. */
export async function checkFiles(paths, { tool, passes, flags = [] }, effort) {
  const subject = { opt: tool, passes, optFlags: flags, timeoutMs: 120_000 };
  const results = [];
  for await (const result of checkModules(await readModules(paths), subject, { effort }, { onWarning() {} }))
    results.push(result);
  return results;
}
