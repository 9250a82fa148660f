import { atomicOf } from '../../interp/ir/atomics.ts';
import { byName, instructionsOf, type Program } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { Retyper, type TypeChange } from '../../interp/ir/retype.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import {
  bfloatType,
  doubleType,
  elementOf,
  floatType,
  halfType,
  i8,
  i16,
  i32,
  isNumber,
  type Type,
} from '../../interp/ir/types.ts';
import { aggregate, constant, membersOf } from '../../interp/ir/values.ts';

export function retyped(program: Program, change: TypeChange): Program {
  const retyper = new Retyper(change);
  const { functions, globals } = reachedBy(program);
  const changed = functions.filter(({ blocks }) => blocks.length > 0).map((fn) => retyper.fn(fn));
  const module = {
    ...program.module,
    types: new Map(),
    functions: byName(changed),
    globals: byName(globals.map((global) => retyper.global(global))),
  };
  return { module, fn: changed[0] };
}

/** Keeps `count` lanes, from `first` on, of every vector of this length. */
function narrowed(program: Program, length: number, first: number, count: number): Program {
  const { module, fn } = retyped(program, {
    scalar: (type) => type,
    lanes: (old) => (old === length ? { first, count } : undefined),
  });
  const moved = (lane: bigint): bigint =>
    (((lane % BigInt(length)) + BigInt(count - first)) % BigInt(count)) + (lane >= length ? BigInt(count) : 0n);
  const originals = instructionsOf(program.fn);
  let position = 0;
  const mended = mapInstructions(fn, (instruction) => {
    const { op, operands } = instruction;
    const source = originals[position++].operands[0]?.type;
    const last = operands[operands.length - 1];
    if (!traitsOf(op).picksLanes || source.kind !== 'vector' || source.length !== length) return instruction;
    const picks = (membersOf(last) ?? [last]).map((pick) =>
      pick.kind === 'bits' ? constant(pick.type, moved(pick.bits)) : pick,
    );
    return {
      ...instruction,
      operands: operands.with(-1, op === 'shufflevector' ? aggregate(last.type, picks) : picks[0]),
    };
  });
  return { module, fn: mended };
}

/** The program on shorter vectors, on plainer number types, or without names for its structs. */
export function* plainerTypes(program: Program): Generator<Program> {
  const { functions } = reachedBy(program);
  const values = functions.flatMap((fn) => [
    ...fn.parameters,
    ...instructionsOf(fn).flatMap((one) => [one, ...one.operands]),
  ]);
  // A declaration's types are not ours to change, and a typed pointer may lead round in a circle.
  const isFixed = ({ type }: { readonly type: Type }): boolean => type.kind === 'pointer' && type.pointee !== undefined;
  if (instructionsOf(program.fn).some((one) => one.op === 'call' && !atomicOf(one)) || values.some(isFixed)) return;
  if (program.module.types.size > 0) {
    yield retyped(program, { scalar: (type) => type, structName: () => undefined });
    return;
  }
  for (const length of new Set(values.map(({ type }) => (type.kind === 'vector' ? type.length : 0)))) {
    for (const count of new Set([2, Math.ceil(length / 2)])) {
      for (let first = 0; count < length && first + count <= length && first < 16; first += count)
        yield narrowed(program, length, first, count);
    }
  }
  const present = new Set(values.map(({ type }) => elementOf(type)).filter(isNumber));
  const swapping = (...pairs: [Type, Type][]): Program =>
    retyped(program, { scalar: (type) => new Map(pairs).get(type) ?? type });
  if (present.has(bfloatType)) yield swapping([bfloatType, halfType], [halfType, bfloatType]);
  if (present.has(floatType) && present.has(doubleType)) yield swapping([floatType, halfType], [doubleType, floatType]);
  for (const from of present) {
    const others =
      from.kind === 'float'
        ? [halfType, bfloatType, floatType, ...(from.format.exceedsDouble ? [doubleType] : [])]
        : from.widthBits > 1
          ? [i32, i16, i8]
          : [];
    for (const to of others) yield swapping([from, to]);
  }
}
