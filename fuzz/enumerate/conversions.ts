import type { Random } from 'fast-check';
import { Builder, nameSupply, plainFunction } from '../../interp/ir/builder.ts';
import { byName, emptyModule, type Program } from '../../interp/ir/module.ts';
import type { OperationName } from '../../interp/ir/operations.ts';
import { bfloatType, doubleType, floatType, halfType, intType, type NumberType } from '../../interp/ir/types.ts';
import { local } from '../../interp/ir/values.ts';
import { chance, pick } from '../random.ts';

function castBetween(random: Random, from: NumberType, to: NumberType): OperationName {
  if (from.kind === 'int') return chance(random, 60) ? 'sitofp' : 'uitofp';
  if (to.kind === 'int') return chance(random, 60) ? 'fptosi' : 'fptoui';
  return to.widthBits > from.widthBits ? 'fpext' : 'fptrunc';
}

/**
 * A conversion into a 16-bit format and one out of it. A compiler drops the two where it holds the first to be exact,
 * so beside the usual integers stand those whose width is at the format's precision.
 */
export function drawRoundTrip(random: Random, name: string): Program {
  const middle = chance(random, 70) ? halfType : bfloatType;
  const precision = middle.format.fractionBits + 1;
  const end = (): NumberType =>
    chance(random, 20)
      ? pick(random, [floatType, doubleType])
      : intType(pick(random, [8, 16, 32, 64, precision, precision + 1, precision + 2]));
  const [from, to] = [end(), end()];
  const builder = new Builder(nameSupply('v'));
  const narrow = builder.cast(castBetween(random, from, middle), local(from, 'a'), middle);
  builder.ret(builder.cast(castBetween(random, middle, to), narrow, to));
  const fn = plainFunction(name, to, [{ name: 'a', type: from }], [builder.finishBlock('entry')]);
  return { module: { ...emptyModule, functions: byName([fn]) }, fn };
}
