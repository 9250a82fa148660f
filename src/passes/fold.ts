import { half } from '../../interp/float/format.ts';
import { Half, type IntegerRounding } from '../../interp/float/half.ts';
import { floatPredicateHolds } from '../../interp/ir/flags.ts';
import { denormalModes } from '../../interp/ir/float-environment.ts';
import { type Instruction, isOperation, mapUses, type Operation } from '../../interp/ir/instructions.ts';
import { type IrFunction, mapBodies } from '../../interp/ir/module.ts';
import type { OperationName } from '../../interp/ir/operations.ts';
import { rewriteInstructions } from '../../interp/ir/rewrite.ts';
import { elementBits, elementOf, halfType, laneCount, memberOf, type Type } from '../../interp/ir/types.ts';
import { aggregate, constant, constantLanes, membersOf, poison, type Value } from '../../interp/ir/values.ts';
import { holdsHalf } from './half-types.ts';
import type { Pass } from './pass.ts';

/** Folds one lane. Undefined stands for poison. */
type LaneFolder = (instruction: Operation, ...bits: bigint[]) => bigint | undefined;

const toHalf = (bits: bigint): Half => Half.fromBits(Number(bits));
const onHalves =
  (compute: (...operands: Half[]) => Half): LaneFolder =>
  (_, ...bits) =>
    BigInt(compute(...bits.map(toHalf)).bits);

const formatName = (type: Type): 'float' | 'double' => (elementBits(type) === 32 ? 'float' : 'double');

const toWhole =
  (read: typeof BigInt.asIntN, rounding: IntegerRounding): LaneFolder =>
  ({ type }, a) => {
    const whole = toHalf(a).toInteger(rounding);
    return whole !== undefined && read(elementBits(type), whole) === whole ? whole : undefined;
  };

function laneFolders(option: string | undefined): Partial<Record<OperationName, LaneFolder>> {
  const rounding = option === 'round-to-int' ? 'tonearest' : 'towardzero';
  return {
    fadd: onHalves((a, b) => a.add(b)),
    fsub: onHalves((a, b) => a.subtract(b)),
    fmul: onHalves((a, b) => a.multiply(b)),
    fdiv: onHalves((a, b) => a.divide(b)),
    frem: onHalves((a, b) => (option === 'ieee-remainder' ? a.ieeeRemainder(b) : a.remainder(b))),
    fma: onHalves((a, b, c) => a.fma(b, c)),
    fmuladd: onHalves((a, b, c) => a.fma(b, c)),
    sqrt: onHalves((a) => a.sqrt()),
    fneg: onHalves((a) => a.negate()),
    fabs: onHalves((a) => a.abs()),
    copysign: onHalves((a, b) => a.copySign(b)),
    fcmp: ({ predicate = 'false' }, a, b) => BigInt(floatPredicateHolds(predicate, toHalf(a).compare(toHalf(b)))),
    fpext: ({ type }, a) => toHalf(a).convertTo(formatName(type)),
    fptrunc: ({ operands }, a) => BigInt(Half.convert(formatName(operands[0].type), a).bits),
    fptosi: toWhole(BigInt.asIntN, rounding),
    fptoui: toWhole(BigInt.asUintN, rounding),
    sitofp: ({ operands }, a) => BigInt(Half.fromInteger(BigInt.asIntN(elementBits(operands[0].type), a)).bits),
    uitofp: (_, a) => BigInt(Half.fromInteger(a).bits),
    bitcast: (_, a) => a,
  };
}

/** An undef may be given any value. A NaN is LLVM's pick, since it decides most operations. */
function laneBits(lane: Value): bigint | 'poison' | undefined {
  if (lane.kind === 'undef') return lane.type.kind === 'float' ? lane.type.format.preferredNan : 0n;
  return lane.kind === 'bits' ? lane.bits : lane.kind === 'poison' ? 'poison' : undefined;
}

function foldLanes(instruction: Operation, folder: LaneFolder): Value | undefined {
  const { type, operands } = instruction;
  const count = laneCount(type);
  const shaped = ({ type }: { readonly type: Type }): boolean => elementBits(type) > 0 && laneCount(type) === count;
  if (![instruction, ...operands].every(shaped)) return undefined;
  const columns = operands.map((operand) => constantLanes(operand).map(laneBits));
  if (columns.some((column) => column.includes(undefined))) return undefined;
  const lanes = Array.from({ length: count }, (_, lane) => {
    const bits = columns.map((column) => column[lane]);
    const result = bits.includes('poison') ? undefined : folder(instruction, ...(bits as bigint[]));
    return result === undefined ? poison(elementOf(type)) : constant(elementOf(type), result);
  });
  return type.kind === 'vector' ? aggregate(type, lanes) : lanes[0];
}

const isConstant = ({ kind }: Value): boolean => kind !== 'local';

function withMember(whole: Value, [index, ...rest]: readonly number[], member: Value): Value | undefined {
  const members = membersOf(whole);
  const inner = members && (rest.length === 0 ? member : withMember(members[index], rest, member));
  return inner && members && aggregate(whole.type, members.with(index, inner));
}

/** Folds an instruction that only picks or places lanes and fields. */
function foldMove(instruction: Instruction): Value | undefined {
  const [first, second] = instruction.operands;
  const last = instruction.operands[instruction.operands.length - 1];
  const lane = last.kind === 'bits' && memberOf(first.type, Number(last.bits)) ? Number(last.bits) : undefined;
  switch (instruction.op) {
    case 'select':
      return first.kind === 'bits' ? instruction.operands[first.bits === 1n ? 1 : 2] : undefined;
    case 'extractvalue':
      return instruction.indices.reduce((whole: Value | undefined, index) => whole && membersOf(whole)?.[index], first);
    case 'insertvalue':
      return withMember(first, instruction.indices, second);
    case 'extractelement':
      return lane === undefined ? undefined : membersOf(first)?.[lane];
    case 'insertelement':
      return lane === undefined ? undefined : withMember(first, [lane], second);
    case 'shufflevector': {
      const lanes = [first, second].flatMap((vector) => membersOf(vector) ?? []);
      const picks = membersOf(last)?.map((pick) =>
        pick.kind === 'bits' ? lanes[Number(pick.bits)] : ({ ...pick, type: halfType } as Value),
      );
      return picks && lanes.length === 2 * laneCount(first.type) ? aggregate(instruction.type, picks) : undefined;
    }
    default:
      return undefined;
  }
}

/** A fold builds the whole constant, which for a large array is no saving. */
const foldedLanes = 4096;

function isFoldable({ type, operands }: Instruction): boolean {
  const types = [type, ...operands.map((operand) => operand.type)];
  const small = (part: Type): boolean => laneCount(part) <= foldedLanes && !(part.kind === 'vector' && part.scalable);
  return operands.length > 0 && operands.every(isConstant) && types.some(holdsHalf) && types.every(small);
}

function foldFunction(fn: IrFunction, folders: ReturnType<typeof laneFolders>): IrFunction {
  // A function that flushes subnormals does not compute what `Half` does.
  const computes = denormalModes(fn, half) === undefined;
  const known = new Map<string | undefined, Value>();
  const folded = rewriteInstructions(fn, (written) => {
    const instruction = mapUses(written, (value) => (value.kind === 'local' && known.get(value.name)) || value);
    const folder = isOperation(instruction) && computes ? folders[instruction.op] : undefined;
    if (!isFoldable(instruction)) return undefined;
    const value = folder ? foldLanes(instruction as Operation, folder) : foldMove(instruction);
    if (value) known.set(instruction.name, value);
    return value;
  });
  return folded === fn ? fn : foldFunction(folded, folders);
}

export const fold: Pass = {
  description: 'Folds constant half scalars, vectors and struct fields',
  options: {
    'ieee-remainder': 'Fault: folds frem with the IEEE remainder',
    'round-to-int': 'Fault: folds fptosi and fptoui to nearest, not toward zero',
  },
  run: (module, option) => mapBodies(module, (fn) => foldFunction(fn, laneFolders(option))),
};
