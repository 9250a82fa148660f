import { ControlFlow } from '../cfg.ts';
import { calleeName, type Instruction } from '../instructions.ts';
import { indexSteps, layoutOf } from '../layout.ts';
import { memoryIntrinsic } from '../memory-intrinsics.ts';
import { type IrFunction, instructionsOf, type Module } from '../module.ts';
import type { Value } from '../values.ts';
import { calleeOf, definitionPromises } from './calls.ts';
import { access, type ByteRange } from './declared.ts';
import { callUsage, rootFinder, usageOf } from './usage.ts';

/** Ranges are followed as the bits of a number, up to this offset. */
const farthestBytes = 4096;

const maskOf = ([start, end]: ByteRange): bigint =>
  end <= 0
    ? 0n
    : (1n << BigInt(Math.min(end, farthestBytes))) - (1n << BigInt(Math.min(Math.max(start, 0), end, farthestBytes)));

/** Whether every path stores these bytes of a parameter before it reads them or returns, as `initializes` promises. */
export function alwaysInitialises(
  module: Module,
  fn: IrFunction,
  position: number,
  ranges: readonly ByteRange[],
): boolean {
  if (ranges.some(([start, end]) => start < 0 || end > farthestBytes)) return false;
  if (usageOf(module, fn).parameters[position].escapes) return false;
  const layout = layoutOf(module);
  const rootsOf = rootFinder(module, fn);
  const definitions = new Map(instructionsOf(fn).map((instruction) => [instruction.name, instruction]));
  const offsetOf = (pointer: Value): number | undefined => {
    let offset = 0;
    for (let [value, hops] = [pointer, 0]; value.kind === 'local' && hops < 64; hops++) {
      if (value.name === fn.parameters[position].name) return offset;
      const from = definitions.get(value.name);
      if (from?.op !== 'getelementptr') break;
      const indices = from.operands
        .slice(1)
        .map((index) => (index.kind === 'bits' ? Number(BigInt.asIntN(index.type.widthBits, index.bits)) : Number.NaN));
      if (indices.some((index) => !(Math.abs(index) < 2 ** 24))) break;
      for (const [at, step] of indexSteps(layout, from.indexed, indices).entries())
        offset += 'fixedBytes' in step ? step.fixedBytes : step.scaleBytes * indices[at];
      [value] = from.operands;
    }
    return undefined;
  };
  /** The bytes of an access, or `otherwise` if it may be through the parameter at an unknown place. */
  const bytesAt = (pointer: Value, sizeBytes: number | undefined, otherwise: bigint): bigint => {
    if (!rootsOf(pointer).has(position)) return 0n;
    const offset = offsetOf(pointer);
    return offset === undefined || sizeBytes === undefined ? otherwise : maskOf([offset, offset + sizeBytes]);
  };
  /** The bytes that it may read, and those that it must write. */
  const touchedBy = (instruction: Instruction): [read: bigint, written: bigint] => {
    const { op, type, operands, flags } = instruction;
    if (op === 'ret') return [-1n, 0n];
    if (op === 'load') return [bytesAt(operands[0], layout.storeSize(type), -1n), 0n];
    if (op === 'store' && flags.includes('volatile')) return [bytesAt(operands[1], undefined, -1n), 0n];
    if (op === 'store') return [0n, bytesAt(operands[1], layout.storeSize(operands[0].type), 0n)];
    if (instruction.op !== 'call') return [0n, 0n];
    if (memoryIntrinsic(calleeName(instruction))?.startsWith('mem')) {
      const [to, from, length, isVolatile] = operands;
      const sizeBytes = length.kind === 'bits' ? Number(length.bits) : undefined;
      const isPlain = isVolatile?.kind === 'bits' && isVolatile.bits === 0n;
      return isPlain ? [bytesAt(from, sizeBytes, -1n), bytesAt(to, sizeBytes, 0n)] : [-1n, 0n];
    }
    const { parameters } = callUsage(module, instruction);
    const callee = calleeOf(module, instruction);
    const promised = callee?.blocks.length ? definitionPromises(callee).pointers : [];
    let [read, written] = [0n, 0n];
    for (const [at, operand] of operands.entries()) {
      const isCopied = instruction.site.argumentAttributes[at]?.some(({ name }) => name === 'byval');
      if (isCopied || (parameters.at(at)?.accesses ?? access.both) & access.read)
        read |= bytesAt(operand, undefined, -1n);
      const offset = offsetOf(operand);
      if (offset === undefined) continue;
      for (const [start, end] of promised[at]?.initializes ?? []) written |= maskOf([offset + start, offset + end]);
    }
    return [read, written];
  };
  const { order, predecessors } = new ControlFlow(fn);
  // At the end of each block, on some path.
  const unwritten = fn.blocks.map(() => 0n);
  const wanted = ranges.reduce((all, range) => all | maskOf(range), 0n);
  for (let changed = true; changed; ) {
    changed = false;
    for (const block of order) {
      let left = predecessors[block].reduce((all, from) => all | unwritten[from], block === 0 ? wanted : 0n);
      for (const instruction of fn.blocks[block].instructions) {
        const [read, written] = left === 0n ? [0n, 0n] : touchedBy(instruction);
        if ((read & left) !== 0n) return false;
        left &= ~written;
      }
      changed ||= left !== unwritten[block];
      unwritten[block] = left;
    }
  }
  return true;
}
