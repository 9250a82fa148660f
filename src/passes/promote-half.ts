import { atomicOf } from '../../interp/ir/atomics.ts';
import type { Builder } from '../../interp/ir/builder.ts';
import { type Call, calleeName, type Instruction, isOperation, usesOf } from '../../interp/ir/instructions.ts';
import { byName, type IrFunction, instructionsOf, type Module, type Program } from '../../interp/ir/module.ts';
import { spellName } from '../../interp/ir/names.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { Retyper } from '../../interp/ir/retype.ts';
import { mapInstructions, rewriteInstructions } from '../../interp/ir/rewrite.ts';
import { floatType, halfType, i16, memberCount, memberOf, type Type } from '../../interp/ir/types.ts';
import { poison, roundingModeOf, type Value } from '../../interp/ir/values.ts';
import { exactWidth, isNarrowing } from './exact-width.ts';
import { lowerOnBits } from './half-bits.ts';
import { holdsHalf } from './half-types.ts';
import type { Pass } from './pass.ts';
import { promote } from './promote.ts';

const signatureHoldsHalf = ({ resultType, parameters }: IrFunction): boolean =>
  holdsHalf(resultType) || parameters.some(({ type }) => holdsHalf(type));
const touchesHalf = (instruction: Instruction): boolean =>
  holdsHalf(instruction.type) || usesOf(instruction).some(({ type }) => holdsHalf(type));

/** These only move data, so they exist for `i16` too. */
const movingIntrinsic =
  /^llvm\.(?:masked\.|mem|lifetime\.|ssa\.copy|vector\.(?:reverse|splice|insert|extract|(?:de)?interleave))/;
const renamed = (name: string): string => (movingIntrinsic.test(name) ? name.replace(/(?<!b)f16\b/g, 'i16') : name);

/** Whether it calls something whose signature is not ours to change. */
function isForeign(instruction: Instruction, kept: ReadonlySet<string>): instruction is Call {
  if (instruction.op !== 'call' || !touchesHalf(instruction)) return false;
  const atomic = atomicOf(instruction);
  if (atomic) return atomic.update !== undefined && atomic.update !== 'xchg';
  const name = calleeName(instruction) ?? '';
  return (
    instruction.callee.kind === 'verbatim' ||
    kept.has(name) ||
    (name.startsWith('llvm.') && !movingIntrinsic.test(name))
  );
}

/** The functions that keep their halves: those that cannot be rewritten, and all that an unread body mentions. */
function keptFunctions(module: Module): Set<string> {
  const functions = [...module.functions.values()];
  const unread = functions.map(({ unreadBody }) => unreadBody?.text ?? '').join('');
  const mentioned = new Set(unread.match(/@(?:"[^"]*"|[-\w$.]+)/g));
  const unlowerable = (instruction: Instruction): boolean =>
    touchesHalf(instruction) &&
    ([instruction, ...instruction.operands].some(({ type }) => type.kind === 'vector' && type.scalable) ||
      (instruction.op === 'fptrunc.round' && !roundingModeOf(instruction.operands[1])));
  const isKept = (fn: IrFunction): boolean =>
    fn.unreadBody !== undefined ||
    (mentioned.has(`@${spellName(fn.name)}`) && signatureHoldsHalf(fn)) ||
    instructionsOf(fn).some(unlowerable);
  const kept = new Set(functions.filter(isKept).map(({ name }) => name));
  for (const name of kept) {
    for (const callee of reachedBy({ module, fn: module.functions.get(name) as IrFunction }).functions) {
      if (signatureHoldsHalf(callee)) kept.add(callee.name);
    }
  }
  return kept;
}

function reinterpret(builder: Builder, value: Value, type: Type): Value {
  if (value.type.text === type.text) return value;
  if (type.kind !== 'struct' && type.kind !== 'array') return builder.operation('bitcast', [value], { type });
  let whole = poison(type);
  for (let index = 0; index < memberCount(type); index++) {
    const member = reinterpret(builder, builder.extractValue(value, [index]), memberOf(type, index) ?? type);
    whole = builder.insertValue(whole, member, [index]);
  }
  return whole;
}

function lowerFunction(fn: IrFunction, retyper: Retyper, kept: ReadonlySet<string>, viaFloat: boolean): IrFunction {
  const promoted = promote(fn, {
    wideType: (instruction, narrow) => {
      if (narrow !== halfType) return undefined;
      return viaFloat && isNarrowing(instruction) ? floatType : exactWidth(instruction);
    },
  });
  const originals = instructionsOf(promoted);
  let position = 0;
  const lowered = rewriteInstructions(retyper.fn(promoted), (instruction, builder) => {
    const original = originals[position++];
    if (!isForeign(original, kept)) return isOperation(instruction) ? lowerOnBits(builder, instruction) : undefined;
    const operands = instruction.operands.map((operand, index) =>
      reinterpret(builder, operand, original.operands[index].type),
    );
    return reinterpret(builder, builder.emit({ ...original, operands }), instruction.type);
  });
  return mapInstructions(lowered, (instruction) => {
    if (instruction.op !== 'call' || instruction.callee.kind !== 'global' || kept.has(instruction.callee.name))
      return instruction;
    return { ...instruction, callee: { ...instruction.callee, name: renamed(instruction.callee.name) } };
  });
}

function firstHalfOnly(old: readonly Type[], changed: readonly Type[]): Type[] {
  const first = old.indexOf(halfType);
  return changed.map((field, index) => (old[index] === halfType && index > first ? halfType : field));
}

/** With typed pointers, the text of an alias or a metadata node spells out the types of the globals in it. */
const retypeText = (text: string): string =>
  text.includes('@')
    ? text.replace(/"[^"]*"|[%@][-\w$.]+|\bhalf\b/g, (word) => (word === 'half' ? 'i16' : word))
    : text;

function run(module: Module, option?: string): Module {
  const kept = keptFunctions(module);
  const foreign = [...module.functions.values()]
    .flatMap(instructionsOf)
    .filter((instruction) => isForeign(instruction, kept));
  const stays = new Set([...kept, ...foreign.map((call) => calleeName(call))]);
  const retyper = new Retyper({
    scalar: (type) => (type === halfType ? i16 : type),
    fields: option === 'first-field-only' ? firstHalfOnly : undefined,
    // What is kept may still use the old struct.
    structName: (name) => (stays.size > 0 && holdsHalf(module.types.get(name) ?? i16) ? `${name}.i16` : name),
  });
  const functions = [...module.functions.values()].flatMap((fn): IrFunction[] => {
    if (stays.has(fn.name)) return [fn];
    if (fn.name.startsWith('llvm.') && !movingIntrinsic.test(fn.name) && signatureHoldsHalf(fn)) return [];
    return [{ ...lowerFunction(fn, retyper, kept, option === 'double-via-float'), name: renamed(fn.name) }];
  });
  const types = [...module.types.values()].flatMap((type) => [...(stays.size > 0 ? [type] : []), retyper.struct(type)]);
  return {
    ...module,
    types: new Map(types.map((type) => [type.name ?? '', type])),
    globals: byName([...module.globals.values()].map((global) => retyper.global(global))),
    aliases: byName([...module.aliases.values()].map((alias) => ({ ...alias, text: retypeText(alias.text) }))),
    metadata: new Map([...module.metadata].map(([name, node]) => [name, retypeText(node)])),
    functions: byName(functions),
  };
}

function declines(program: Program): string | undefined {
  const call = reachedBy(program)
    .functions.flatMap(instructionsOf)
    .find((instruction) => isForeign(instruction, new Set()));
  if (call && atomicOf(call)) return 'promote-half does not expand atomic arithmetic on half';
  return call && `promote-half cannot change the signature of @${calleeName(call)}`;
}

export const promoteHalf: Pass = {
  description: 'Stores every half in an i16, and computes through llvm.convert.from.fp16 and llvm.convert.to.fp16',
  options: {
    'double-via-float': 'Fault: narrows a double to float first, and so rounds twice',
    'first-field-only': "Fault: converts only a struct's first half field, which gives invalid IR",
  },
  run,
  declines,
};
