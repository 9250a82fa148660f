import { classOf } from '../../interp/float/format.ts';
import type { Attribute } from '../../interp/ir/attributes.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { elementOf, formatOf } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';

/** What a fold may ask of a function, or get wrong in it, in words that do not depend on names or order. */
export interface Traits {
  /** Each instruction with its flags and the kinds of its operands: `fma nsz (x,same,C)`. Also each attribute. */
  readonly forms: readonly string[];
  /** `fmul ninf`, and `fmul ninf again` on a second `fmul`. */
  readonly flags: readonly string[];
  /** The float formats, together: `bfloat float half`. */
  readonly formats: string;
  /** Predicates, the classes of constants, integer widths and vectors: `fcmp ogt`, `fdiv 1=zero`. */
  readonly details: readonly string[];
}

function constantClass(value: Value): string {
  if (value.kind === 'aggregate') {
    const lanes = new Set(value.members.map(constantClass));
    return lanes.size === 1 ? [...lanes][0] : lanes.has('poison') || lanes.has('undef') ? 'holes' : 'lanes';
  }
  if (value.kind !== 'bits') return value.kind;
  const { type, bits } = value;
  if (bits === 0n) return 'zero';
  const signBit = 1n << BigInt(type.widthBits - 1);
  const [sign, magnitude] = [bits >= signBit ? '-' : '', bits % signBit];
  if (type.kind === 'int')
    return sign + (magnitude === 0n ? 'least' : magnitude === signBit - 1n ? 'ones' : bits === 1n ? 'one' : 'other');
  if (magnitude === type.format.infinity - 1n) return `${sign}largest`;
  return magnitude === type.format.one ? `${sign}one` : `class ${classOf(type.format, bits)}`;
}

const spelt = (place: string, attributes: readonly Attribute[]): string[] =>
  attributes.map(({ name, argument = '' }) => `${place} ${name} ${name === 'nofpclass' ? argument : ''}`);

const distinct = (words: readonly string[]): string[] => [...new Set(words)].sort();

export function traitsOfFunction(fn: IrFunction): Traits {
  const forms = [
    ...spelt('result', fn.resultAttributes),
    ...spelt('function', fn.attributes),
    ...fn.parameters.flatMap(({ attributes }) => spelt('parameter', attributes)),
  ];
  const [flags, formats, details]: string[][] = [[], [], []];
  const [used, ops] = [new Set<string>(), new Set<string>()];
  const note = (instruction: Instruction): void => {
    const { op, operands } = instruction;
    const kinds = operands.map((operand, at) => {
      if (operand.kind !== 'local') {
        details.push(`${op} ${at}=${constantClass(operand)}`);
        return 'C';
      }
      const kind = used.has(operand.name) ? 'same' : 'x';
      used.add(operand.name);
      return kind;
    });
    for (const { type } of [instruction, ...operands]) {
      const element = elementOf(type);
      if (formatOf(type)) formats.push(element.text);
      else if (element.kind === 'int' && element.widthBits > 1) details.push(element.text);
      if (type.kind === 'vector') details.push(type.length === 1 ? 'one lane' : 'vector');
    }
    if ('predicate' in instruction && instruction.predicate) details.push(`${op} ${instruction.predicate}`);
    for (const flag of instruction.flags) flags.push(`${op} ${flag}${ops.has(op) ? ' again' : ''}`);
    ops.add(op);
    if (op !== 'ret') forms.push(`${[op, ...instruction.flags.toSorted()].join(' ')} (${kinds})`);
  };
  instructionsOf(fn).forEach(note);
  return {
    forms: distinct(forms),
    flags: distinct(flags),
    formats: distinct(formats).join(' '),
    details: distinct(details),
  };
}
