import { shellQuote } from '../system/shell.ts';
import { withTemporaryFolder } from '../system/temporary-folder.ts';
import { runTool } from '../system/tool.ts';

export type Standing = 'wrong' | 'right' | 'unknown';

const variables = ['OPT', 'FOLD', 'PASSES', 'LLC', 'LLC_FLAGS', 'CMD', 'PTXAS'];
/** For all but the compiler's own runs, which the script limits. */
const spareMs = 120_000;

/** What a repro.sh says, with only these of its variables set. */
export function standingBy(
  script: string,
  environment: Readonly<Record<string, string>>,
  timeoutMs: number,
): Promise<Standing> {
  return withTemporaryFolder(async (folder) => {
    const all = { ...Object.fromEntries(variables.map((name) => [name, ''])), TMPDIR: folder, ...environment };
    const settings = Object.entries(all).map(([name, value]) => `export ${name}=${shellQuote(value)}\n`);
    // In braces, the shell reads all of it before a tool can read from standard input.
    const input = `{\n${settings.join('')}${script}\n}\n`;
    const { status } = await runTool('/bin/sh', [], { input, timeoutMs: 2 * timeoutMs + spareMs });
    return status === 1 ? 'wrong' : status === 0 ? 'right' : 'unknown';
  });
}
