import { describe, expect, test } from 'vitest';
import { randomFor } from '../../../fuzz/random.ts';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { mark } from '../../../interp/batch/marks.ts';
import type { BatchResult } from '../../../interp/batch/result.ts';
import { multiply } from '../../../interp/float/arithmetic.ts';
import { half, isNan } from '../../../interp/float/format.ts';
import type { Flag, Predicate } from '../../../interp/ir/flags.ts';
import type { Operation } from '../../../interp/ir/instructions.ts';
import { emptyModule, type Program } from '../../../interp/ir/module.ts';
import {
  floatOperations,
  integerOperations,
  type LaneOperationName,
  operations,
} from '../../../interp/ir/operations.ts';
import { floatTypes, i1, i16, i32, intType, type NumberType, structType, voidType } from '../../../interp/ir/types.ts';
import { local, roundingMetadata } from '../../../interp/ir/values.ts';
import { ARBITRARY, POISON, UB } from '../../../interp/semantics/lane-semantics.ts';
import { laneContext, laneSemantics } from '../../../interp/semantics/semantics.ts';
import { InputBatch } from '../../../interp/signature/inputs.ts';
import { argumentSlots, edgyBits, runBatch } from './support.ts';

const floats = Object.values(floatTypes).filter(({ format }) => !format.exceedsDouble);
const integers = [1, 7, 16, 32, 48, 64].map(intType);
const integerFlags: Flag[] = ['nuw', 'nsw', 'exact', 'disjoint', 'nneg', 'samesign'];

/** The operation at every combination of the types above, with each predicate and each flag. */
function instancesOf(op: LaneOperationName): Operation[] {
  const { operands, result, flags, predicates = [undefined], width } = operations[op];
  const fixed = { bool: [i1], '#i1': [i1], '#i32': [i32], i16: [i16], N: [i32], F: floats, G: floats };
  let bindings: Record<string, NumberType>[] = [{}];
  for (const slot of new Set([...operands, ...result])) {
    if (slot === '#rounding') continue;
    const types = fixed[slot as keyof typeof fixed] ?? integers;
    bindings = bindings.flatMap((binding) => types.map((type) => ({ ...binding, [slot]: type })));
  }
  const flagLists = [[], ...flags.filter((flag) => integerFlags.includes(flag)).map((flag) => [flag])];
  return bindings.flatMap((types) => {
    const growth = types[result[0]].widthBits - types[operands[0]].widthBits;
    if ((width === 'wider' && growth <= 0) || (width === 'narrower' && growth >= 0)) return [];
    if (op === 'bswap' && types.I.widthBits % 16 !== 0) return [];
    if (op.startsWith('convert') && types.F.widthBits === 16) return [];
    const instruction = {
      op,
      name: 'r',
      type: result.length === 1 ? types[result[0]] : structType(result.map((slot) => types[slot])),
      operands: operands.map((slot, at) =>
        slot === '#rounding' ? roundingMetadata('upward') : local(types[slot], `p${at}`),
      ),
    };
    return flagLists.flatMap((list) =>
      predicates.map((predicate: Predicate | undefined) => ({ ...instruction, flags: list, predicate })),
    );
  });
}

function programOf(instruction: Operation): Program {
  const ret = {
    op: 'ret' as const,
    name: undefined,
    type: voidType,
    operands: [local(instruction.type, 'r')],
    flags: [],
  };
  const fn = {
    name: instruction.op,
    linkage: [],
    resultAttributes: [],
    resultType: instruction.type,
    parameters: instruction.operands.flatMap((operand) =>
      operand.kind === 'local' ? [{ ...operand, attributes: [] }] : [],
    ),
    variadic: false,
    attributes: [],
    blocks: [{ label: 'entry', instructions: [instruction, ret] }],
  };
  return { module: emptyModule, fn };
}

/** The first input on which the result is not what the reference's formula gives. */
function firstDisagreement(instruction: Operation, result: BatchResult, rowAt: (input: number) => bigint[]) {
  const op = instruction.op as LaneOperationName;
  const { evaluate, second = evaluate, alternative } = laneSemantics[op];
  for (const [field, { type, low, high, marks }] of result.lanes.entries()) {
    const context = laneContext(instruction, field);
    const format = op === 'convert.to.fp16' ? half : type.kind === 'float' ? type.format : undefined;
    const computes = operations[op].family !== 'sign';
    const named = (bits: bigint | symbol) =>
      typeof bits === 'bigint' && format && computes && isNan(format, bits) ? 'NaN' : bits;
    for (let input = 0; input < result.count; input++) {
      const [a, b = 0n, c = 0n] = rowAt(input);
      const expected = named((field === 0 ? evaluate : second)(context, a, b, c));
      let actual: bigint | symbol | string = high
        ? (BigInt(high[input]) << 32n) | BigInt(low[input])
        : BigInt(low[input]);
      if (marks[input] & mark.computed) actual = named(actual) === 'NaN' ? 'NaN' : 'a number marked as a NaN';
      if (marks[input] & mark.arbitrary) actual = ARBITRARY;
      if (marks[input] & mark.poison) actual = POISON;
      if (result.status[input] & mark.ub) actual = UB;
      const hasChoice = alternative !== undefined && named(alternative(context, a, b, c)) !== expected;
      const marked = (marks[input] & mark.chosen) !== 0;
      if (actual === expected && marked === hasChoice) continue;
      const types = [instruction.type, ...instruction.operands.map((operand) => operand.type)].map(({ text }) => text);
      const { flags, predicate } = instruction;
      return { types, flags, predicate, field, row: rowAt(input).map((x) => x.toString(16)), expected, actual, marked };
    }
  }
  return undefined;
}

const names = Object.keys({ ...floatOperations, ...integerOperations }) as LaneOperationName[];

describe('each operation agrees with the reference, at every type', () => {
  test.each(names)('%s', (op) => {
    const random = randomFor(1, names.indexOf(op));
    const instances = instancesOf(op);
    expect(instances).not.toHaveLength(0);
    for (const instruction of instances) {
      const program = programOf(instruction);
      const slots = argumentSlots(program);
      const count = instances.length > 8 ? 203 : 2051;
      const rows = Array.from({ length: count }, () => slots.map(({ type }) => edgyBits(random, type)));
      const { type } = instruction;
      if (op.startsWith('fm') && slots.length === 3 && type.kind === 'float') {
        // An addend that cancels the rounded product leaves only the bits that fusing keeps.
        for (const row of rows.slice(0, count / 4))
          row[2] = multiply(type.format, row[0], row[1]) ^ type.format.signBit;
      }
      expect(firstDisagreement(instruction, runBatch(program, rows), (input) => rows[input])).toBeUndefined();
    }
  });
});

describe('each one-operand half and bfloat operation agrees with the reference on all inputs', () => {
  const isShort = ({ operands: [first, ...rest], type }: Operation) =>
    rest.length === 0 &&
    ['half', 'bfloat', 'i16'].includes(first.type.text) &&
    (type.kind === 'int'
      ? type.widthBits === 16
      : first.type.kind === 'float' || ['half', 'bfloat'].includes(type.text));
  const cases = names.filter((op) => op in floatOperations && instancesOf(op).some(isShort));
  test.each(cases)('%s', (op) => {
    for (const instruction of instancesOf(op).filter((instance) => isShort(instance) && instance.flags.length === 0)) {
      const program = programOf(instruction);
      const slots = argumentSlots(program);
      const inputs = new InputBatch(slots, 65_536);
      for (let bits = 0; bits < inputs.count; bits++) inputs.columns[0][bits] = bits;
      const result = compileBatch(program, { slots, objects: [] })?.run(inputs) as BatchResult;
      expect(firstDisagreement(instruction, result, (input) => [BigInt(input)])).toBeUndefined();
    }
  });
});
