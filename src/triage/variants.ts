import { retyped } from '../../fuzz/reduce/retyping.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { isOperation } from '../../interp/ir/instructions.ts';
import { type Program, withFunctions } from '../../interp/ir/module.ts';
import { operations } from '../../interp/ir/operations.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import {
  bfloatType,
  doubleType,
  elementOf,
  floatType,
  halfType,
  isNumber,
  laneCount,
  type NumberType,
  type Type,
  vectorType,
} from '../../interp/ir/types.ts';
import { aggregate, constant, constantLanes, type Value } from '../../interp/ir/values.ts';
import { isValid } from '../../interp/ir/verify/verifier.ts';
import { allInstructions } from './signature.ts';

const formats: readonly Type[] = [halfType, bfloatType, floatType, doubleType];
/** A scalar, and the lengths of the generator's vectors. */
const lengths = [undefined, 1, 2, 3, 4, 6, 8] as const;

/** Each way to give so many places a format of their own. */
const assignments = (places: number): Type[][] =>
  places === 0
    ? [[]]
    : assignments(places - 1).flatMap((taken) =>
        formats.filter((format) => !taken.includes(format)).map((format) => [...taken, format]),
      );

/** In other formats, a conversion may go the other way. */
function withFittingConversions({ module, fn }: Program): Program {
  const widthOf = (type: Type): number => (elementOf(type) as NumberType).widthBits;
  const changed = mapInstructions(fn, (one) =>
    one.op === 'fpext' || one.op === 'fptrunc'
      ? { ...one, op: widthOf(one.type) > widthOf(one.operands[0].type) ? 'fpext' : 'fptrunc' }
      : one,
  );
  return { module: withFunctions(module, [changed]), fn: changed };
}

/** A shuffle's mask for vectors of another length. Each lane keeps its source, and stays in its place if it did. */
function resizedMask(mask: Value, from: number, length: number): Value[] {
  const lanes = constantLanes(mask);
  return Array.from({ length }, (_, at) => {
    const lane = lanes[at % lanes.length];
    if (lane.kind !== 'bits') return lane;
    const [source, index] = [Math.floor(Number(lane.bits) / from), Number(lane.bits) % from];
    return constant(lane.type, BigInt(source * length + (index === at % lanes.length ? at : index % length)));
  });
}

function inOtherFormats(program: Program): Program[] {
  const types = allInstructions(program).flatMap((one) => [one, ...one.operands].map(({ type }) => elementOf(type)));
  const present = formats.filter((format) => types.includes(format));
  return assignments(present.length).map((chosen) =>
    withFittingConversions(retyped(program, { scalar: (type) => chosen[present.indexOf(type)] ?? type })),
  );
}

/** Gives the function's vectors this length, and its scalars too unless they are to stay, as beside a reduction. */
function withLength({ module, fn }: Program, length: number | undefined, scalarsStay: boolean): Program {
  const reshape = (type: Type): Type => {
    const element = elementOf(type);
    if (!isNumber(element) || (scalarsStay && element === type)) return type;
    return length === undefined ? element : vectorType(length, element);
  };
  const reshaped = (value: Value): Value => {
    const type = reshape(value.type);
    if (type === value.type) return value;
    if (value.kind === 'local') return { ...value, type };
    const lanes = constantLanes(value);
    const members = Array.from({ length: length ?? 1 }, (_, at) => lanes[at % lanes.length]);
    return length === undefined ? members[0] : aggregate(type, members);
  };
  const body = mapInstructions(fn, (instruction) => {
    const slots: readonly string[] = isOperation(instruction) ? operations[instruction.op].operands : [];
    const operands = instruction.operands.map((operand, at) => (/^#i/.test(slots[at]) ? operand : reshaped(operand)));
    if (instruction.op === 'shufflevector' && length !== undefined) {
      const [first, , mask] = instruction.operands;
      operands[2] = aggregate(operands[2].type, resizedMask(mask, laneCount(first.type), length));
    }
    return { ...instruction, type: reshape(instruction.type), operands };
  });
  const parameters = fn.parameters.map((parameter) => ({ ...parameter, type: reshape(parameter.type) }));
  const changed = { ...body, parameters, resultType: reshape(fn.resultType) };
  return { module: withFunctions(module, [changed]), fn: changed };
}

/** The program itself, then each valid one that differs from it only in its float formats and its vectors' length. */
export function typeVariants(program: Program): Program[] {
  const variants = [program, ...inOtherFormats(program)]
    .flatMap((one) => [
      one,
      ...lengths.flatMap((length) => [withLength(one, length, false), withLength(one, length, true)]),
    ])
    .filter(({ module }) => isValid(module));
  return [...new Map(variants.map((variant) => [fingerprint(variant), variant])).values()];
}
