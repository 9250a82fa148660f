import { calleeName, type Instruction } from '../ir/instructions.ts';
import type { Program } from '../ir/module.ts';
import { reachedInstructions } from '../ir/reach.ts';
import type { InputSlot } from './inputs.ts';
import type { InputShape } from './shape.ts';

const elementsProbed = 4;

const instructionsIn = (program: Program): readonly Instruction[] => reachedInstructions(program);
const isCopy = (each: Instruction): boolean =>
  each.op === 'call' && /^(?:llvm\.)?mem(?:cpy|move)/.test(calleeName(each) ?? '');
const isNoundefLoad = ({ op, metadata = [] }: Instruction): boolean =>
  op === 'load' && metadata.some(({ kind }) => kind === 'noundef');

/**
 * Adds probes with poison in the first elements of each object, if a `freeze` may be dropped or `!noundef` is new.
 * Not beside a copy: LLVM turns one into an integer load and store, which spreads poison to the other bytes.
 */
export function withPoisonedBuffers(shape: InputShape, [first, ...later]: readonly Program[]): InputShape {
  if (shape.objects.length === 0) return shape;
  const old = instructionsIn(first);
  const gainsNoundef = (): boolean =>
    !old.some(isNoundefLoad) && later.some((program) => instructionsIn(program).some(isNoundefLoad));
  if (old.some(isCopy) || !(old.some(({ op }) => op === 'freeze') || gainsNoundef())) return shape;
  const counts = new Map<InputSlot['owner'], number>();
  const slots = shape.slots.map((slot): InputSlot => {
    const count = counts.get(slot.owner) ?? 0;
    if ((slot.role !== 'buffer' && slot.role !== 'global') || count === elementsProbed) return slot;
    counts.set(slot.owner, count + 1);
    return { ...slot, probes: ['poison'] };
  });
  return { ...shape, slots };
}
