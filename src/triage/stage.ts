import type { Standing } from '../repro/run-script.ts';
import { stackIn } from '../system/tool-failure.ts';
import { BackEndTrials, runOwnCommand } from './back-end-trials.ts';
import type { Example } from './group.ts';

const words: Readonly<Record<Standing, string>> = { wrong: 'still wrong', right: 'right', unknown: 'cannot tell' };
const selection = /Instruction Selection|-isel$/;

async function stackOf(example: Example): Promise<string[]> {
  const plain = stackIn(await runOwnCommand(example, []));
  // A symbolizer takes seconds, so it is only for a build whose frames have no names without it.
  const isBare = plain.passes.length > 0 && plain.frames.length === 0;
  const { passes, frames } = isBare
    ? stackIn(await runOwnCommand(example, [], 'unset LLVM_DISABLE_SYMBOLIZATION; '))
    : plain;
  return [...passes, ...frames.map((name) => `  in ${name}`)];
}

/** Which instruction selector llc uses, and the flags for the other one. */
async function selectorsOf(example: Example): Promise<{ own: string; other: string; flags: string[] }> {
  const passes = (await runOwnCommand(example, ['-debug-pass=Structure'])).stderr.toString();
  const dag = { other: 'SelectionDAG', flags: ['-global-isel=false', '-fast-isel=false'] };
  if (passes.includes('IRTranslator')) return { own: 'GlobalISel', ...dag };
  if (/ -O=?0\b| -fast-isel\b(?!=[f0])/.test(example.command ?? '')) return { own: 'FastISel', ...dag };
  return { own: 'SelectionDAG', other: 'GlobalISel', flags: ['-global-isel', '-global-isel-abort=1'] };
}

/** The optional pass with which the code turns wrong; `required` if it is wrong without any. */
async function bisect(trials: BackEndTrials): Promise<{ pass: string; limit: number } | 'required' | undefined> {
  const passes = await trials.optionalPasses();
  const upTo = (limit: number): Promise<Standing> => trials.standingWith([`-opt-bisect-limit=${limit}`]);
  const bare = await upTo(0);
  if (bare !== 'right' || passes.length === 0) return bare === 'wrong' ? 'required' : undefined;
  let [right, wrong] = [0, passes.length];
  while (wrong - right > 1) {
    const middle = (right + wrong) >> 1;
    const standing = await upTo(middle);
    if (standing === 'unknown') return undefined;
    [right, wrong] = standing === 'right' ? [middle, wrong] : [right, middle];
  }
  return { pass: passes[wrong - 1], limit: wrong };
}

async function stageIn(
  example: Example,
  trials: BackEndTrials,
  stack: readonly string[],
): Promise<Pick<Example, 'stage' | 'trials'>> {
  const notes: string[] = [];
  const attempt = async (label: string, flags: readonly string[]): Promise<Standing> => {
    const standing = await trials.standingWith(flags);
    notes.push(`${label}: ${words[standing]}`);
    return standing;
  };
  const { own, other, flags } = await selectorsOf(example);
  // llc takes only one level.
  if (!/ -O=?\d/.test(example.command ?? '')) await attempt('-O0', ['-O0']);
  const withOther = await attempt(`${other} (${flags.join(' ')})`, flags);
  const uncombined = own === 'GlobalISel' ? 'unknown' : await attempt('-combiner-disabled', ['-combiner-disabled']);
  if (example.verdict === 'crash') {
    const running = stack.flatMap((line) => /^Running pass '(.*)' on function/.exec(line)?.[1] ?? []).at(-1);
    return { stage: running, trials: notes };
  }
  const inIr = await trials.wrongIrPass();
  notes.push(`the IR before selection: ${words[typeof inIr === 'object' ? 'wrong' : inIr]}`);
  if (typeof inIr === 'object') return { stage: inIr.pass, trials: notes };
  const found = trials.isAlone ? await bisect(trials) : undefined;
  if (found === 'required') notes.push(`-opt-bisect-limit=0: ${words.wrong}`);
  else if (found) notes.push(`-opt-bisect-limit=${found.limit}: first wrong, with ${found.pass}`);
  const optional = typeof found === 'object' ? found.pass : undefined;
  if (optional !== undefined && !selection.test(optional)) return { stage: optional, trials: notes };
  if (uncombined === 'right') return { stage: 'DAG combiner', trials: notes };
  const required = found === 'required' ? 'instruction selection, or a later pass that always runs' : undefined;
  return { stage: optional ?? (withOther === 'right' ? own : required), trials: notes };
}

/** Adds whose bug it is: a crash's stack, and a back end's stage. It takes some twenty runs, so do it once a group. */
export async function withStage(example: Example): Promise<Example> {
  const { subject, verdict, reason, command, trials } = example;
  const isCrash = verdict === 'crash';
  const isWorthIt = subject.kind === 'llc' || (subject.kind === 'opt' && isCrash);
  if (!isWorthIt || trials || command === undefined || reason?.startsWith('timed out')) return example;
  const stack = isCrash ? await stackOf(example) : [];
  const found =
    subject.kind === 'llc' ? await stageIn(example, new BackEndTrials(example, subject), stack) : { trials: [] };
  return { ...example, ...found, ...(stack.length > 0 && { stack }) };
}
