import { ControlFlow } from '../../interp/ir/cfg.ts';
import { calleeName, type Instruction } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import type { NumberType } from '../../interp/ir/types.ts';
import { type Bits, membersOf, type Value } from '../../interp/ir/values.ts';
import { wordsPerValue } from '../../interp/signature/inputs.ts';
import type { FastRandom } from './fast-random.ts';
import { numberOfBits, roundTo, topMask, writeBits, writeNumber } from './numbers.ts';
import type { Pool } from './pools.ts';

/** What the text of some programs, and of all that they reach, says about good inputs. */
export interface ProgramFacts {
  readonly constants: readonly Bits[];
  /** Whether an integer may be a trip count or an index. */
  readonly usesLengths: boolean;
}

function indexes({ op, operands }: Instruction): boolean {
  if (op === 'extractelement' || op === 'insertelement') return operands[operands.length - 1].kind === 'local';
  return op === 'getelementptr' || (op === 'alloca' && operands[0]?.kind === 'local');
}

/** The operands that are data: a lane number or a shuffle mask says nothing about inputs. */
function dataOf({ op, operands }: Instruction): readonly Value[] {
  return traitsOf(op).picksLanes ? operands.slice(0, -1) : operands;
}

export function factsOf(programs: readonly Program[]): ProgramFacts {
  const constants: Bits[] = [];
  const known = new Map<NumberType, Set<bigint>>();
  let usesLengths = false;
  const visit = (value: Value): void => {
    if (value.kind === 'bits') {
      const seen = known.get(value.type) ?? new Set<bigint>();
      if (seen.has(value.bits)) return;
      known.set(value.type, seen.add(value.bits));
      constants.push(value);
    } else if (value.kind === 'aggregate' || value.kind === 'string') {
      membersOf(value)?.forEach(visit);
    }
  };
  for (const program of programs) {
    const { functions, globals } = reachedBy(program);
    for (const fn of functions) {
      usesLengths ||= fn.blocks.length > 1 && new ControlFlow(fn).hasLoop;
      for (const instruction of instructionsOf(fn)) {
        const recurses = instruction.op === 'call' && calleeName(instruction) === fn.name;
        usesLengths ||= recurses || indexes(instruction);
        for (const value of dataOf(instruction)) visit(value);
      }
    }
    for (const { initializer } of globals) if (initializer) visit(initializer);
  }
  return { constants, usesLengths };
}

/** A pool holds each constant as it is, then each one above, below, negated, and inverted or complemented. */
export const formsPerConstant = 5;

/** Up to `limit` of the constants in the given type, by value and, where the widths agree, by bits. */
export function constantPool(type: NumberType, constants: readonly Bits[], limit: number, rng: FastRandom): Pool {
  const stride = wordsPerValue(type);
  const readings: { constant: Bits; byBits: boolean }[] = [];
  for (const constant of constants) {
    if (constant.type.widthBits === type.widthBits) readings.push({ constant, byBits: true });
    if (constant.type.text !== type.text) readings.push({ constant, byBits: false });
  }
  const count = Math.min(limit, readings.length);
  const words = new Uint32Array(count * formsPerConstant * stride);
  const top = stride - 1;
  const mask = topMask(type.widthBits);
  for (let index = 0; index < count; index++) {
    const chosen = count < readings.length ? rng.between(index, readings.length - 1) : index;
    const { constant, byBits } = readings[chosen];
    readings[chosen] = readings[index];
    const at = (form: number): number => (form * count + index) * stride;
    const value = numberOfBits(byBits ? type : constant.type, constant.bits);
    if (byBits) writeBits(words, at(0), stride, constant.bits);
    else writeNumber(words, at(0), type, value);
    for (let word = 0, up = 1, down = -1; word < stride; word++) {
      const bits = words[at(0) + word];
      words[at(1) + word] = (bits + up) & (word === top ? mask : -1);
      words[at(2) + word] = (bits + down) & (word === top ? mask : -1);
      if (bits !== 0xffffffff) up = 0;
      if (bits !== 0) down = 0;
    }
    writeNumber(words, at(3), type, -value);
    writeNumber(words, at(4), type, type.kind === 'float' ? 1 / roundTo(type.format, value) : -value - 1);
  }
  return { size: count * formsPerConstant, stride, words };
}
