import * as exact from '../../interp/float/exact.ts';
import { decode } from '../../interp/float/round.ts';
import type { Operation } from '../../interp/ir/instructions.ts';
import { laneContext } from '../../interp/semantics/semantics.ts';

/** The unrounded result of one lane of a sum, a product or a conversion. */
export function exactResult(instruction: Operation, [a, b, c]: readonly bigint[]): exact.Exact | undefined {
  const { from, widthBits, secondBits } = laneContext(instruction);
  const { op } = instruction;
  if (op === 'sitofp' || op === 'uitofp') return exact.fromInteger(op === 'sitofp' ? BigInt.asIntN(widthBits, a) : a);
  if (op === 'fma' || op === 'fmuladd')
    return exact.sum(exact.product(decode(from, a), decode(from, b)), decode(from, c));
  if (op === 'fadd' || op === 'fsub' || op === 'fmul')
    return { fadd: exact.sum, fsub: exact.difference, fmul: exact.product }[op](decode(from, a), decode(from, b));
  if (op === 'ldexp')
    return exact.scale(decode(from, a), Math.max(-40_000, Math.min(40_000, Number(BigInt.asIntN(secondBits, b)))));
  return op === 'fptrunc' || op === 'convert.to.fp16' ? decode(from, a) : undefined;
}
