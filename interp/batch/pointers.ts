import { Unsupported } from '../base/errors.ts';
import { gcd } from '../base/integers.ts';
import type { Attribute } from '../ir/attributes.ts';
import type { Flag } from '../ir/flags.ts';
import { i64 } from '../ir/types.ts';
import { valueRules } from '../ir/value-rules.ts';
import { demand, report, requireDefined } from './guards.ts';
import { isLess, signExtend, widen } from './integer-lanes.ts';
import { mark, nanMarks } from './marks.ts';
import type { MemoryObject, PointerTarget } from './objects.ts';
import type { BatchLane, Plan } from './plan.ts';
import { and, andNot, hasBits, int, intConstant, lowWords, not, or, type Quad } from './simd.ts';

/** The object is known when the program is planned. The lane holds the offset into it. */
export type BatchPointer = BatchLane & { readonly target: PointerTarget };

/** Every object of the reference, other than a buffer, is aligned to this. */
const baseAlignment = 256;
const maxScaleBytes = 2 ** 24;

export function pointerTo(plan: Plan, object: MemoryObject, offsetBytes: number): BatchPointer {
  return {
    ...plan.constant(i64, BigInt.asUintN(64, BigInt(offsetBytes))),
    target: { object, offsetBytes, strideBytes: 0 },
  };
}

const isInside = ({ object, offsetBytes }: PointerTarget, sizeBytes = 0): boolean =>
  offsetBytes >= 0 && offsetBytes + sizeBytes <= object.sizeBytes;

/** One index of a `getelementptr`. It is a number if it is constant. */
export function advance(
  plan: Plan,
  base: BatchPointer,
  index: BatchLane | number,
  scale: number,
  flags: readonly Flag[],
): BatchPointer {
  const { object, offsetBytes, strideBytes } = base.target;
  if (index === 0 || (scale === 0 && typeof index === 'number')) return base;
  if (scale === 0 || scale > maxScaleBytes) throw new Unsupported('the size of an element');
  const [inbounds, nuw] = [flags.includes('inbounds'), flags.includes('nuw')];
  if (typeof index === 'number' && strideBytes === 0) {
    const moved = pointerTo(plan, object, offsetBytes + index * scale);
    if (!isInside(moved.target) || (nuw && index < 0)) throw new Unsupported('a pointer outside its object');
    return moved;
  }
  if (flags.length > 0 && !inbounds) throw new Unsupported('a pointer that depends on where its object lies');
  const steps = typeof index === 'number' ? plan.constant(i64, BigInt.asUintN(64, BigInt(index))) : index;
  const { widthBits } = steps.type;
  const sizes = [scale, object.sizeBytes + 1].map((size) => plan.constant(i64, BigInt(size)).words);
  const operands = [base.words, steps.words, ...sizes, plan.marksOf(base), plan.marksOf(steps)];
  const key = `advance ${widthBits} ${inbounds} ${nuw}`;
  const [words, marks] = plan.compute(key, operands, (from, given, size, end, fromMarks, givenMarks) => {
    const count = widen(signExtend(widthBits, given), true);
    const to = int.add(from, int.mul(count, size));
    const inside = (offset: Quad): Quad => isLess(64, offset, end, false);
    const least = nuw ? -1 : -(2 ** 32);
    const fits = [inside(from), inside(to), int.gt(count, least), int.lt(count, 2 ** 32)].reduce(and);
    const poison = inbounds ? and(andNot(int.ne(count, 0), fits), mark.poison) : intConstant(0);
    return [to, or(andNot(or(fromMarks, givenMarks), nanMarks), poison)];
  });
  // An offset that wraps round keeps only its factors of two.
  const target =
    typeof index === 'number'
      ? { object, offsetBytes: offsetBytes + index * scale, strideBytes }
      : { object, offsetBytes, strideBytes: gcd(strideBytes, inbounds ? scale : scale & -scale) };
  return { type: i64, words, marks: { always: 0, columns: marks }, target };
}

/** Notes where an access is UB, and gives the offsets that it may otherwise have. */
export function guardAccess(
  plan: Plan,
  pointer: BatchPointer,
  sizeBytes: number,
  alignBytes: number,
  writes = false,
): number[] {
  const offsets = validOffsets(plan, pointer, sizeBytes, alignBytes);
  plan.uses.note(plan, pointer, offsets, sizeBytes, alignBytes, writes);
  return offsets;
}

function validOffsets(plan: Plan, pointer: BatchPointer, sizeBytes: number, alignBytes: number): number[] {
  const { object, offsetBytes, strideBytes } = pointer.target;
  const { originBytes = 0, stack } = object;
  const isAligned = (offset: number): boolean => (offset - originBytes) % alignBytes === 0;
  if (alignBytes > (object.alignBytes ?? baseAlignment)) throw new Unsupported('a large alignment');
  if (stack) report(plan, 'dead', [[stack.dead]], (dead) => and(dead, mark.ub));
  if (strideBytes === 0) {
    if (!isInside(pointer.target, sizeBytes) || !isAligned(offsetBytes)) throw new Unsupported('an access that is UB');
    return [offsetBytes];
  }
  const end = object.sizeBytes - sizeBytes + 1;
  if (end <= 0 || end / strideBytes > 2 ** 16) throw new Unsupported('an index into an object of this size');
  const words = [originBytes, alignBytes - 1].map((word) => [plan.constantWord(word)]);
  const operands = [pointer.words, plan.marksOf(pointer), plan.constant(i64, BigInt(end)).words, ...words];
  report(plan, 'access', operands, (offset, marks, limit, origin, lowBits) =>
    demand(marks, or(not(isLess(64, offset, limit, false)), hasBits(int.sub(lowWords(offset), origin), lowBits))),
  );
  const offsets: number[] = [];
  for (let at = ((offsetBytes % strideBytes) + strideBytes) % strideBytes; at < end; at += strideBytes) {
    if (isAligned(at)) offsets.push(at);
  }
  if (offsets.length === 0) throw new Unsupported('an access that is UB');
  return offsets;
}

/** Accepts the attributes of a parameter or an argument if they cannot make the pointer poison. */
export function checkPointerRules(plan: Plan, pointer: BatchPointer, attributes: readonly Attribute[]): void {
  const rules = valueRules(attributes);
  if (!rules) return;
  const { object, offsetBytes, strideBytes } = pointer.target;
  const aligned =
    rules.align <= (object.alignBytes ?? baseAlignment) &&
    (offsetBytes - (object.originBytes ?? 0)) % rules.align === 0;
  if (strideBytes === 0 ? !aligned : rules.nonnull || rules.align > 1)
    throw new Unsupported('a promise about a pointer');
  if (rules.align > 1) plan.uses.note(plan, pointer, [offsetBytes], 0, rules.align, false);
  if (rules.noundef) requireDefined(plan, pointer);
  if (rules.dereferenceable > 0) guardAccess(plan, pointer, rules.dereferenceable, 1);
}
