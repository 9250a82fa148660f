import { Unsupported } from '../../base/errors.ts';
import { remembering } from '../../base/remembering.ts';
import { nameSupply } from '../builder.ts';
import { type Call, calleeName, type Instruction, mapUses } from '../instructions.ts';
import { type DataLayout, layoutOf } from '../layout.ts';
import { memoryIntrinsic } from '../memory-intrinsics.ts';
import { byName, type IrFunction, instructionsOf, type Module, type Program, type VectorUnit } from '../module.ts';
import { localNames } from '../printer.ts';
import { reachedBy } from '../reach.ts';
import { Retyper } from '../retype.ts';
import { mapInstructions, substitute } from '../rewrite.ts';
import { findType, holdsScalable, type Type, vectorType, voidType } from '../types.ts';
import { aggregate, constant, type Value } from '../values.ts';
import { vectorIntrinsicNamed, vectorIntrinsicOf } from '../vector-intrinsics.ts';
import { expand, requireOnlySums } from './expansion.ts';
import { LaneBuilder } from './lane-builder.ts';
import { isScalable, isScalableFunction, statedRange } from './lengths.ts';

/** Each operation is written out for each lane, and some for each pair of lanes. */
const mostLanes = 2048;

/** Up to LLVM 19 a splat is printed as a shuffle of an `insertelement`. */
function spelledSplat(value: Value): Value | undefined {
  if (value.kind !== 'expression' || value.instruction.op !== 'shufflevector') return undefined;
  const [source, , mask] = value.instruction.operands;
  if (mask.kind !== 'zero' || source.kind !== 'expression' || source.instruction.op !== 'insertelement')
    return undefined;
  const [, lane, index] = source.instruction.operands;
  return index.kind === 'bits' && index.bits === 0n ? lane : undefined;
}

/** Gives each scalable vector its length at one vscale. */
export class LengthFixer extends Retyper {
  private readonly vscale: number;

  constructor(vscale: number) {
    super({ scalar: (type) => type });
    this.vscale = vscale;
  }

  override type(type: Type): Type {
    if (type.kind !== 'vector' || !type.scalable) return holdsScalable(type) ? super.type(type) : type;
    if (type.length * this.vscale > mostLanes) throw new Unsupported(`${type.text} at vscale ${this.vscale}`);
    return vectorType(type.length * this.vscale, type.element);
  }

  override value(value: Value): Value {
    const type = this.type(value.type);
    const isScaled = type !== value.type && type.kind === 'vector';
    const lane = isScaled && (value.kind === 'aggregate' ? value.members[0] : spelledSplat(value));
    return lane ? aggregate(type, new Array<Value>(type.length).fill(this.value(lane))) : super.value(value);
  }
}

/** In memory, a scalable vector has the alignment of its shortest form, and vscale times that form's size. */
function withLayoutKept(instruction: Instruction, layout: DataLayout): Instruction {
  const { op, type, operands } = instruction;
  const isAccess = instruction.op === 'load' || instruction.op === 'store';
  const own = instruction.op === 'alloca' ? instruction.allocated : op === 'load' ? type : operands[0]?.type;
  const laidOut = instruction.op === 'getelementptr' ? instruction.indexed : (isAccess || op === 'alloca') && own;
  if (!laidOut || !holdsScalable(laidOut)) return instruction;
  const padded = findType(
    laidOut,
    (part) => part.kind === 'vector' && part.scalable && (part.length * layout.laneBits(part)) % 8 !== 0,
  );
  if (padded) throw new Unsupported(`${padded.text} in memory`);
  return 'align' in instruction
    ? { ...instruction, align: instruction.align ?? layout.alignment(laidOut) }
    : instruction;
}

const exactResults: Partial<Record<Instruction['op'], (a: bigint, b: bigint) => bigint>> = {
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  shl: (a, b) => (b < 32n ? a << b : -1n),
  zext: (a) => a,
  trunc: (a) => a,
};

/** A multiple of vscale is made a constant, from which the input search learns the lengths that a loop needs. */
function folded({ op, type, operands }: Instruction): Value | undefined {
  const [a, b = a] = operands;
  if (type.kind !== 'int' || a?.kind !== 'bits' || b.kind !== 'bits') return undefined;
  const exact = exactResults[op]?.(a.bits, b.bits) ?? -1n;
  // No flag objects to a small positive number.
  const isSmall = (bits: bigint): boolean =>
    bits >= 0n && bits < 1n << BigInt(Math.min(type.widthBits, a.type.widthBits) - 1);
  return [exact, a.bits, b.bits].every(isSmall) && (op !== 'shl' || b.bits < type.widthBits)
    ? constant(type, exact)
    : undefined;
}

function requireKnownCallee(call: Call): void {
  const callee = calleeName(call) ?? '';
  const types = [call, ...call.operands].map(({ type }) => type);
  const isModelled = memoryIntrinsic(callee) || /^llvm\.(?:ssa\.copy|fake\.use)/.test(callee);
  if (callee.startsWith('llvm.') && !isModelled && types.some(holdsScalable))
    throw new Unsupported(`@${callee} on scalable vectors`);
}

const callsVectorIntrinsic = remembering((fn: IrFunction) => instructionsOf(fn).some(vectorIntrinsicOf));

function fixedFunction(fn: IrFunction, module: Module, unit: VectorUnit, fixer: LengthFixer): IrFunction {
  const header = fixer.fn({ ...fn, blocks: [] });
  const [least, most] = statedRange(fn);
  if (fn.blocks.length > 0 && isScalableFunction(fn) && (unit.vscale < least || unit.vscale > most)) {
    const never = { op: 'unreachable', name: undefined, type: voidType, operands: [], flags: [] } as const;
    return { ...header, blocks: [{ label: fn.blocks[0].label, instructions: [never] }] };
  }
  requireOnlySums(fn);
  const [layout, taken] = [layoutOf(module), new Set(localNames(fn))];
  const constants = new Map<string, Value>();
  const replaced = new Map<string, Value>();
  const expanded = mapInstructions(fn, (written) => {
    const retyped = fixer.instruction(withLayoutKept(written, layout));
    const fixed = mapUses(retyped, (value) => (value.kind === 'local' && constants.get(value.name)) || value);
    const intrinsic = vectorIntrinsicOf(written);
    const { name, offset } = written;
    if (!intrinsic) {
      if (written.op === 'call') requireKnownCallee(written);
      const value = fixed.operands.some((each, at) => each !== retyped.operands[at]) && folded(fixed);
      if (value && name !== undefined) constants.set(name, value);
      return fixed;
    }
    const names = nameSupply(`${name ?? taken.size}.${intrinsic.stem}.`, taken);
    const builder = new LaneBuilder(names, [written, fixed] as [Call, Call], unit, layout);
    const value = expand(builder, intrinsic, module);
    const made = builder.instructions.map((each): Instruction => ({ ...each, offset }));
    for (const each of made) taken.add(each.name ?? '');
    if (!value || name === undefined) return made;
    const last = made.at(-1);
    if (value.kind === 'local' && value.name === last?.name) return made.with(-1, { ...last, name });
    // Every named value stays, so that a trace shows it.
    (value.kind === 'bits' ? constants : replaced).set(name, value);
    return [...made, { op: 'bitcast', name, type: value.type, operands: [value], flags: [], offset }];
  });
  return substitute({ ...header, blocks: expanded.blocks }, replaced);
}

/**
 * The program as both engines can run it: with vectors of the lengths that they have on this unit, and plain operations
 * in place of the vector intrinsics. Without either, it is the same object.
 */
export function withFixedLengths(program: Program, unit: VectorUnit): Program {
  const { functions } = reachedBy(program);
  const needsWork = (fn: IrFunction): boolean => isScalableFunction(fn) || callsVectorIntrinsic(fn);
  if (!functions.some(needsWork)) return program;
  const { module } = program;
  const fixer = new LengthFixer(unit.vscale);
  const fixed = functions.map((fn) => (needsWork(fn) ? fixedFunction(fn, module, unit, fixer) : fn));
  const kept = [...new Map([...module.functions, ...byName(fixed)]).values()];
  return {
    fn: fixed[0],
    module: {
      ...module,
      types: new Map([...module.types].map(([name, type]) => [name, holdsScalable(type) ? fixer.struct(type) : type])),
      functions: byName(kept.filter(({ name }) => !vectorIntrinsicNamed(name))),
      fixedFrom: { program, ...(isScalable(program) && unit) },
    },
  };
}
