import { type Atomic, atomicOf } from './atomics.ts';
import { type Attribute, spellAttribute } from './attributes.ts';
import { constrainedCall, strictfp } from './constrained.ts';
import { type Attachment, type CallSite, type Instruction, type Operation, plainCallSite } from './instructions.ts';
import { spellName } from './names.ts';
import { operations } from './operations.ts';
import { type LocalNamer, spellFlags, spellTyped, spellValue } from './print-value.ts';
import { intrinsicName } from './signatures.ts';
import type { Value } from './values.ts';

export interface Spelling {
  readonly nameLocal: LocalNamer;
  /** Spells a function's or call's attributes after a space: in full, or as a group such as `#0`. */
  readonly functionAttributes: (attributes: readonly Attribute[]) => string;
}

/** The attributes, each after a space. */
export function spellAttributes(attributes: readonly Attribute[] = []): string {
  return attributes.length === 0 ? '' : ` ${attributes.map(spellAttribute).join(' ')}`;
}

export function spellAttachments(attachments: readonly Attachment[] | undefined, separator: string): string {
  return attachments?.map(({ kind, node }) => `${separator}!${kind} ${node}`).join('') ?? '';
}

/** The name and the arguments of the intrinsic that an operation is written as. Undefined for an instruction. */
export function calledIntrinsic(operation: Operation): { callee: string; operands: readonly Value[] } | undefined {
  const { op, type, operands, constraint } = operation;
  if (constraint) return constrainedCall(operation, constraint);
  if (operations[op].syntax !== 'intrinsic') return undefined;
  const types = operands.map((operand) => operand.type);
  return { callee: intrinsicName(op, type, types), operands };
}

function spellCall(instruction: Instruction, site: CallSite, target: string, spelling: Spelling): string {
  const { nameLocal } = spelling;
  const argumentList = instruction.operands.map(
    (operand, index) =>
      `${operand.type.text}${spellAttributes(site.argumentAttributes[index])} ${spellValue(operand, nameLocal)}`,
  );
  const bundles = site.bundles?.map(
    ({ tag, operands }) => `"${tag}"(${operands.map((operand) => spellTyped(operand, nameLocal)).join(', ')})`,
  );
  const head = `${site.tail ? `${site.tail} ` : ''}call${spellFlags(instruction.flags)}${spellAttributes(site.resultAttributes)}`;
  const tail = spelling.functionAttributes(site.attributes) + (bundles ? ` [ ${bundles.join(', ')} ]` : '');
  return `${head} ${target}(${argumentList.join(', ')})${tail}`;
}

function spellAtomic(atomic: Atomic, { type, operands }: Instruction, typed: (value: Value) => string): string {
  const { op, update, orderings, modifiers = [], align, scope } = atomic;
  const isPlain = op === 'load' || op === 'store';
  const values = [
    ...(op === 'load' ? [type.text] : []),
    ...(op === 'store' ? operands.toReversed() : operands).map(typed),
  ];
  const words = [
    op,
    isPlain && 'atomic',
    ...modifiers,
    update,
    values.join(', '),
    scope && `syncscope("${scope}")`,
    ...orderings,
  ];
  return words.filter(Boolean).join(' ') + (align ? `, align ${align}` : '');
}

function spellBody(instruction: Instruction, spelling: Spelling): string {
  const { op, type, operands } = instruction;
  const { nameLocal } = spelling;
  const typed = (value: Value): string => spellTyped(value, nameLocal);
  const label = (name: string): string => `label %${nameLocal(name)}`;
  const list = (...extra: string[]): string => [...operands.map(typed), ...extra].join(', ');
  const aligned = (align: number | undefined): string => (align === undefined ? '' : `, align ${align}`);
  const head = op + spellFlags(instruction.flags);
  switch (instruction.op) {
    case 'ret':
      return operands.length === 0 ? 'ret void' : `ret ${list()}`;
    case 'unreachable':
      return op;
    case 'br':
      return `br ${list(...instruction.labels.map(label))}`;
    case 'switch': {
      const cases = operands.map((value, index) => `${typed(value)}, ${label(instruction.labels[index])}`);
      return `switch ${cases[0]} [${cases
        .slice(1)
        .map((line) => `\n    ${line}`)
        .join('')}\n  ]`;
    }
    case 'phi': {
      const edges = operands.map(
        (value, index) => `[ ${spellValue(value, nameLocal)}, %${nameLocal(instruction.labels[index])} ]`,
      );
      return `${head} ${type.text} ${edges.join(', ')}`;
    }
    case 'extractvalue':
    case 'insertvalue':
      return `${op} ${list(...instruction.indices.map(String))}`;
    case 'alloca': {
      const space = type.kind === 'pointer' && type.addressSpace !== 0 ? `, addrspace(${type.addressSpace})` : '';
      return `alloca ${[instruction.allocated.text, ...operands.map(typed)].join(', ')}${aligned(instruction.align)}${space}`;
    }
    case 'load':
      return `${head} ${type.text}, ${list()}${aligned(instruction.align)}`;
    case 'store':
      return `${head} ${list()}${aligned(instruction.align)}`;
    case 'getelementptr':
      return `${head} ${instruction.indexed.text}, ${list()}`;
    case 'call': {
      const atomic = atomicOf(instruction);
      if (atomic) return spellAtomic(atomic, instruction, typed);
      const target = `${(instruction.signature ?? type).text} ${spellValue(instruction.callee, nameLocal)}`;
      return spellCall(instruction, instruction.site, target, spelling);
    }
  }
  const called = calledIntrinsic(instruction);
  if (called) {
    const { site = plainCallSite, constraint } = instruction;
    const isMarked = !constraint || site.attributes.some(({ name }) => name === strictfp.name);
    const own = isMarked ? site : { ...site, attributes: [...site.attributes, strictfp] };
    return spellCall({ ...instruction, operands: called.operands }, own, `${type.text} @${called.callee}`, spelling);
  }
  switch (operations[instruction.op].syntax) {
    case 'shared': {
      const values = operands.map((operand) => spellValue(operand, nameLocal)).join(', ');
      return `${head}${instruction.predicate ? ` ${instruction.predicate}` : ''} ${operands[0].type.text} ${values}`;
    }
    case 'typed':
      return `${head} ${list()}`;
    default:
      return `${head} ${list()} to ${type.text}`;
  }
}

const inFull: Spelling = { nameLocal: spellName, functionAttributes: spellAttributes };

export function printInstruction(instruction: Instruction, spelling: Spelling = inFull): string {
  const result = instruction.name === undefined ? '' : `%${spelling.nameLocal(instruction.name)} = `;
  return result + spellBody(instruction, spelling) + spellAttachments(instruction.metadata, ', ');
}
