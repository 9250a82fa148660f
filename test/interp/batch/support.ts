import { compileBatch } from '../../../interp/batch/engine.ts';
import { judgedFunctions, type Program } from '../../../interp/ir/module.ts';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { isNumber, laneTypes, type NumberType } from '../../../interp/ir/types.ts';
import { InputBatch, type InputSlot } from '../../../interp/signature/inputs.ts';

export function programFrom(text: string): Program {
  const module = parseModule(text);
  return { module, fn: judgedFunctions(module)[0] };
}

export function argumentSlots({ fn }: Program): InputSlot[] {
  return fn.parameters.flatMap((parameter, owner) =>
    laneTypes(parameter.type)
      .filter(isNumber)
      .map((type, index) => ({ role: 'argument' as const, type, owner, index })),
  );
}

export function runBatch(program: Program, rows: (bigint | 'poison')[][], slots = argumentSlots(program)) {
  const compiled = compileBatch(program, { slots, objects: [] });
  if (!compiled) throw new Error(`the batch engine refused ${program.fn.name}`);
  return compiled.run(InputBatch.of(slots, rows));
}

/** Bit patterns that lean towards edges: small and extreme integers, and floats with short or full fractions. */
export function edgyBits(random: { nextInt(min: number, max: number): number }, type: NumberType): bigint {
  const below = (limit: number) => random.nextInt(0, limit - 1);
  const anyBits = (width: number) => BigInt.asUintN(width, (BigInt(below(2 ** 32)) << 32n) | BigInt(below(2 ** 32)));
  const near = (bits: bigint) => BigInt.asUintN(type.widthBits, bits + BigInt(below(3) - 1));
  const style = below(6);
  if (style === 0) return anyBits(type.widthBits);
  if (type.kind === 'int') {
    const size = [BigInt(below(70)), 1n << BigInt(below(type.widthBits)), anyBits(1 + below(type.widthBits))][
      style % 3
    ];
    return near(below(3) === 0 ? -size : size);
  }
  const { signBit, infinity, preferredNan, one, fractionBits, maxExponent } = type.format;
  const sign = below(2) === 0 ? signBit : 0n;
  if (style === 1) return near(sign | [0n, infinity, preferredNan, one, 1n << BigInt(fractionBits)][below(5)]);
  const spread = Math.min(maxExponent, style === 2 ? 70 : style === 3 ? 26 : 3);
  const kept = 1 + below(fractionBits);
  const exponent = BigInt(maxExponent + random.nextInt(-spread, spread));
  return near(sign | (exponent << BigInt(fractionBits)) | (anyBits(kept) << BigInt(fractionBits - kept)));
}
