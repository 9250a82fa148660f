import { remembering } from '../base/remembering.ts';
import { fromPtx, hasAttribute } from '../ir/attributes.ts';
import type { Program } from '../ir/module.ts';
import { reachedInstructions } from '../ir/reach.ts';
import type { Fusion } from '../reference/machine.ts';
import type { Judgement } from './judge.ts';

// Where both programs are PTX, the assembler may fuse in the new one or not, and the old one must allow both.

export const isFromPtx = ({ fn }: Program): boolean => hasAttribute(fn.attributes, fromPtx.name);

export type Fusions = Readonly<Partial<Record<'old' | 'new', Fusion>>>;

const mayFuse = remembering((program: Program): boolean => {
  const open = reachedInstructions(program).filter(({ flags }) => flags.includes('contract'));
  return open.some(({ op }) => op === 'fmul') && open.some(({ op }) => op !== 'fmul');
});

/** The old program's choices may be too many to list, so its likeliest are tried first. */
function judgeWith(fusion: Fusion, trial: (fusions: Fusions) => Judgement): Judgement {
  for (const old of fusion === 'never' ? (['never', 'always'] as const) : (['always'] as const)) {
    const judgement = trial({ old, new: fusion });
    if (judgement.kind === 'agree' || judgement.kind === 'vacuous' || judgement.kind === 'gave-up') return judgement;
  }
  return trial({ old: 'open', new: fusion });
}

export function judgeWithFusions(after: Program, trial: (fusions: Fusions) => Judgement): Judgement {
  const unfused = judgeWith('never', trial);
  if (unfused.kind !== 'agree' || !mayFuse(after)) return unfused;
  const fused = judgeWith('always', trial);
  if (fused.kind === 'mismatch') return { ...fused, needs: 'other-choice' };
  return fused.kind === 'agree' ? { ...fused, complete: false } : fused;
}
