// Release 0.2.0, as a baseline.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withTemporaryFolder } from '../../dist/src/system/temporary-folder.js';

const commit = 'ffc0661';
const repository = fileURLToPath(new URL('../..', import.meta.url));
const cliIn = (checkout) => join(checkout, 'dist/src/cli/main.js');

/** Gives `work` the path of that release's command: of the checkout that BASELINE names, or of one that is built now. */
export function withRelease(work) {
  if (process.env.BASELINE) return work(cliIn(process.env.BASELINE));
  return withTemporaryFolder((folder) => {
    const input = execFileSync('git', ['archive', commit], { cwd: repository, maxBuffer: 2 ** 28 });
    execFileSync('tar', ['-x', '-C', folder], { input });
    execFileSync(process.execPath, [join(folder, 'scripts/build.js')], { stdio: ['ignore', 2, 2] });
    return work(cliIn(folder));
  });
}
