import { readUserFiles } from '../../src/api/user-files.ts';
import { linker } from '../../src/builtins/linker.ts';
import { checkFunctions } from '../../src/check/check.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { resultOf } from '../../src/triage/evidence.ts';

/** What `check` does, without the cost of starting the program. */
export async function checkFiles(paths, { tool, passes, flags = [] }, effort) {
  const subject = await openSubject({ kind: 'opt', tool, passes, flags, timeoutMs: 120_000 });
  const results = [];
  for (const { file, module, names } of await readUserFiles(paths, undefined)) {
    const rulings = await checkFunctions(subject, module, names, { effort, detail: 'each-pass', link: linker([]) });
    results.push(...rulings.map((ruling, index) => resultOf(file, names[index], ruling, [])));
  }
  return results;
}
