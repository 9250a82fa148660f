import type { FloatFormat } from '../float/format.ts';
import type { Instruction } from '../ir/instructions.ts';
import type { Program } from '../ir/module.ts';
import { reachedBy, reachedInstructions } from '../ir/reach.ts';
import { formatOf } from '../ir/types.ts';
import { BitUses } from './bit-uses.ts';
import type { Footprint, FootprintAnalysis, Offsets } from './footprint.ts';

/** The format of the floats that the integer at this offset of an object holds, if any. */
export type FloatBits = (object: Footprint, offsetBytes: number) => FloatFormat | undefined;

const readsBitsAsFloat = ({ op, type, operands }: Instruction): boolean =>
  op === 'convert.from.fp16' || (op === 'bitcast' && formatOf(type) !== undefined && !formatOf(operands[0].type));

/** CUDA's `__half`, and many a library's, lies in memory as an integer. Small integers would all be subnormal. */
export function floatBitsIn(program: Program, analysis: FootprintAnalysis): FloatBits {
  if (!reachedInstructions(program).some(readsBitsAsFloat)) return () => undefined;
  const places = new Map<Footprint, Map<string, Offsets & { readonly format: FloatFormat }>>();
  new BitUses(program, reachedBy(program).functions, analysis, {
    place: (object, { offsetBytes, strideBytes }, start, type) => {
      if (type.kind !== 'float') return;
      const place = { offsetBytes: offsetBytes + start / 8, strideBytes, format: type.format };
      const known = places.get(object) ?? new Map();
      places.set(object, known.set(`${place.offsetBytes} ${strideBytes} ${type.text}`, place));
    },
  }).learn();
  return (object, at) =>
    [...(places.get(object)?.values() ?? [])].find(({ offsetBytes, strideBytes }) =>
      strideBytes === 0 ? at === offsetBytes : (at - offsetBytes) % strideBytes === 0,
    )?.format;
}
