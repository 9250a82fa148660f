import { noAttributes } from '../../interp/ir/attributes.ts';
import { type Flag, floatPredicates, isRewriteFlag } from '../../interp/ir/flags.ts';
import { type Instruction, isOperation, mapUses, resultOf } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { type OperationName, operations, traitsOf } from '../../interp/ir/operations.ts';
import { spellTyped } from '../../interp/ir/print-value.ts';
import { mapInstructions, rewriteInstructions } from '../../interp/ir/rewrite.ts';
import {
  bfloatType,
  doubleType,
  elementBits,
  elementOf,
  floatType,
  formatOf,
  halfType,
  i8,
  i16,
  i32,
  i64,
  intType,
  isNumber,
  structType,
  type Type,
  withElement,
} from '../../interp/ir/types.ts';
import { constant, constantLanes, type Value } from '../../interp/ir/values.ts';
import { specialConstants } from '../enumerate/special-constants.ts';
import { flagsOn } from '../generator/draft/flags.ts';
import { withStoreOf } from '../mutate/mutations.ts';
import { elementsIn, withElements, withLanes } from '../mutate/other-types.ts';
import { replacing } from '../reduce/edits.ts';
import { constantClass, constantsOf, type Shape, shapeOf } from './shape.ts';
import { asProgram } from './specimen.ts';

/** The one thing in which a program differs from a fold's. */
export interface Step {
  readonly kind: keyof typeof kinds | 'variant';
  /** Such as `fmul nsz`. It means the same beside another fold. */
  readonly what: string;
  /** The number of the changed node, where there is one. */
  readonly at?: number;
}

type Made = Omit<Step, 'kind'> & { readonly fn: IrFunction | undefined };
type Neighbours = (fn: IrFunction, shape: Shape, llvmVersion: number) => Iterable<Made>;

const flagsFor = (one: Instruction, llvmVersion: number): readonly Flag[] =>
  isOperation(one) ? flagsOn(one.op, (one.operands.at(-1) as Value).type, llvmVersion) : [];

/** A flag that permits rewrites is harmless where it is not needed, and leaves the result approximate. */
const moreFlags: Neighbours = function* (fn, { nodes }, llvmVersion) {
  for (const [at, node] of nodes.entries())
    for (const flag of flagsFor(node, llvmVersion))
      if (!isRewriteFlag(flag) && !node.flags.includes(flag))
        yield { at, what: `${node.op} ${flag}`, fn: replacing(fn, node, { ...node, flags: [...node.flags, flag] }) };
};

/** On an operation with constants, `nsz` says little unless one of them is a zero. */
const freeZeros: Neighbours = function* (fn, { nodes }, llvmVersion) {
  for (const [at, node] of nodes.entries()) {
    const index = node.operands.findIndex(({ kind, type }) => kind !== 'local' && formatOf(type));
    if (index < 0 || node.flags.includes('nsz') || !flagsFor(node, llvmVersion).includes('nsz')) continue;
    const operands = node.operands.with(index, constant(node.operands[index].type, 0n));
    yield { at, what: `${node.op} nsz`, fn: replacing(fn, node, { ...node, operands, flags: [...node.flags, 'nsz'] }) };
  }
};

const fewerFlags: Neighbours = function* (fn, { nodes }) {
  for (const [at, node] of nodes.entries())
    for (const flag of node.flags) {
      const flags = node.flags.filter((other) => other !== flag);
      yield { at, what: `${node.op} ${flag}`, fn: replacing(fn, node, { ...node, flags }) };
    }
};

/** The function with one compare giving the other answer for a NaN, for each compare. */
function* withOtherOrdering(fn: IrFunction): Generator<IrFunction> {
  for (const one of instructionsOf(fn)) {
    if (one.op !== 'fcmp') continue;
    const predicate = floatPredicates[(floatPredicates as readonly unknown[]).indexOf(one.predicate) ^ 8];
    yield replacing(fn, one, { ...one, predicate });
  }
}

/**
 * A flag that the fold needs stands on another instruction, where it promises something else. Whether a NaN gets as far
 * as an `nnan` depends on the compares before it.
 */
const movedFlags: Neighbours = function* (fn, { nodes }, llvmVersion) {
  for (const from of nodes)
    for (const flag of from.flags.filter((one) => !isRewriteFlag(one)))
      for (const [at, to] of nodes.entries()) {
        if (to.flags.includes(flag) || !flagsFor(to, llvmVersion).includes(flag)) continue;
        const moved = mapInstructions(fn, (one) => ({
          ...one,
          flags: one === to ? [...one.flags, flag] : one.flags.filter((other) => one !== from || other !== flag),
        }));
        const forms = [moved, ...(flag === 'nnan' && to.op === 'select' ? withOtherOrdering(moved) : [])];
        for (const [form, made] of forms.entries()) yield { at, what: `${flag} ${from.op} ${to.op} ${form}`, fn: made };
      }
};

const otherPredicates: Neighbours = function* (fn, { nodes }) {
  for (const [at, node] of nodes.entries())
    if (isOperation(node))
      for (const predicate of operations[node.op].predicates ?? [])
        if (predicate !== 'true' && predicate !== 'false')
          yield { at, what: predicate, fn: replacing(fn, node, { ...node, predicate }) };
};

const isImmediate = ({ op }: Instruction, at: number): boolean => {
  const { operands = [], picksLanes, divides } = traitsOf(op);
  return operands[at]?.startsWith('#') || (!!(picksLanes || divides) && at === operands.length - 1);
};

/** Each constant that may have any value is replaced. */
export const mapConstants = (fn: IrFunction, map: (value: Value, user: Instruction) => Value): IrFunction =>
  mapInstructions(fn, (one) => ({
    ...one,
    operands: one.operands.map((value, at) =>
      value.kind === 'local' || !isOperation(one) || isImmediate(one, at) || !isNumber(elementOf(value.type))
        ? value
        : map(value, one),
    ),
  }));

/** Each constant becomes each special one, wherever it stands. So do all of a type at once, since a fold may join them. */
const otherConstants: Neighbours = function* (fn, shape) {
  const constants = constantsOf(shape).filter(({ type }) => isNumber(elementOf(type)));
  const spellings = [...new Set(constants.map((value) => spellTyped(value)))];
  for (const [at, spelling] of spellings.entries()) {
    const { type } = constants.find((value) => spellTyped(value) === spelling) as Value;
    for (const special of specialConstants(type)) {
      const what = `${type.kind === 'int' ? 'int' : ''} ${constantClass(special)}`;
      if (constants.length > 1)
        yield {
          what: `all ${what}`,
          fn: mapConstants(fn, (value) => (value.type.text === type.text ? special : value)),
        };
      yield { at, what, fn: mapConstants(fn, (value) => (spellTyped(value) === spelling ? special : value)) };
    }
  }
};

/** A select by a compare with a constant has to tell the two zeros apart only if that constant is a zero. */
const predicatesAtZero: Neighbours = function* (fn, { nodes }, llvmVersion) {
  if (!nodes.some(({ op, type }) => op === 'select' && formatOf(type))) return;
  const zeroed = mapConstants(fn, (value) => (formatOf(value.type) ? constant(value.type, 0n) : value));
  for (const made of otherPredicates(zeroed, shapeOf(zeroed), llvmVersion))
    if (nodes[made.at as number].op === 'fcmp' && /^.[lg]/.test(made.what)) yield made;
};

function negated(value: Value): Value {
  const [format, [lane]] = [formatOf(value.type), constantLanes(value)];
  return format && lane?.kind === 'bits' ? constant(value.type, lane.bits ^ format.signBit) : value;
}

/** In one instruction only, so that a compare with 0 meets a select of -0. */
const otherSigns: Neighbours = function* (fn, { nodes }) {
  for (const [at, node] of nodes.entries())
    yield { at, what: node.op, fn: mapConstants(fn, (value, user) => (user === node ? negated(value) : value)) };
};

const swappedOperands: Neighbours = function* (fn, { nodes }) {
  for (const [at, node] of nodes.entries()) {
    if (!isOperation(node) || node.operands.length < 2 || operations[node.op].divides) continue;
    const operands = [...node.operands.slice(0, -2), ...node.operands.slice(-2).reverse()];
    yield { at, what: node.op, fn: replacing(fn, node, { ...node, operands }) };
  }
};

/** A computed NaN matches any other, so a fold that moves a NaN's sign shows only where the bits are read. */
const readBits: Neighbours = function* (fn) {
  if (!formatOf(fn.resultType) || fn.blocks.length > 1) return;
  const element = intType(elementBits(fn.resultType));
  let bits: Value | undefined;
  const cast = rewriteInstructions(fn, ({ op, operands }, builder) => {
    if (op === 'ret') bits = builder.cast('bitcast', operands[0], element);
    return undefined;
  });
  const returning = mapInstructions(cast, (one) => (one.op === 'ret' ? { ...one, operands: [bits as Value] } : one));
  yield { what: '', fn: { ...returning, resultType: withElement(fn.resultType, element), resultAttributes: [] } };
};

function* excluding(fn: IrFunction, classes: readonly string[]): Generator<Made> {
  if (formatOf(fn.resultType))
    for (const argument of classes)
      yield { what: argument, fn: { ...fn, resultAttributes: [{ name: 'nofpclass', argument }] } };
}

const excludedClasses: Neighbours = (fn) => excluding(fn, fn.resultAttributes.length > 0 ? [] : ['nan', 'inf', 'zero']);

/** A fold that needs some classes to be excluded from the result gets only half of one. */
const fewerClasses: Neighbours = (fn) =>
  excluding(fn, fn.resultAttributes.length > 0 ? ['snan', 'qnan', 'pinf', 'ninf', 'pzero', 'nzero'] : []);

const extraUses: Neighbours = function* (fn, { nodes }, llvmVersion) {
  for (const [at, node] of nodes.entries())
    if (at > 1) yield { at, what: node.op, fn: withStoreOf(fn, node, llvmVersion) };
};

const vectors: Neighbours = function* (fn) {
  for (const lanes of [1, 2]) yield { what: `${lanes}`, fn: withLanes(asProgram(fn), lanes)?.fn };
};

const elementsLike = (type: Type): Type[] =>
  type.kind === 'float' ? [halfType, bfloatType, floatType, doubleType] : [i8, i16, i32, i64];

const otherTypes: Neighbours = function* (fn) {
  for (const from of elementsIn(asProgram(fn)))
    for (const to of elementsLike(from))
      yield { what: `${from.text} ${to.text}`, fn: withElements(asProgram(fn), new Map([[from, to]])).fn };
};

/** Another type for a cast's parameter, or for a cast that is returned, while the rest keeps its own. */
const otherCastEnds: Neighbours = function* (fn, { nodes }) {
  const retyped = (name: string, type: Type): IrFunction => ({
    ...mapInstructions(fn, (one) => ({
      ...mapUses(one, (value) => (value.kind === 'local' && value.name === name ? { ...value, type } : value)),
      type: one.name === name ? type : one.type,
    })),
    parameters: fn.parameters.map((one) => (one.name === name ? { name, type, attributes: noAttributes } : one)),
  });
  const isNamed = (value: Value | undefined, name = ''): boolean => value?.kind === 'local' && value.name === name;
  for (const [at, cast] of nodes.entries()) {
    if (traitsOf(cast.op).syntax !== 'cast') continue;
    const parameter = fn.parameters.find(({ name }) => isNamed(cast.operands[0], name));
    for (const element of [halfType, bfloatType, floatType, i8, i16, i32]) {
      if (parameter) {
        const what = `${cast.op} from ${element.text}`;
        yield { at, what, fn: retyped(parameter.name, withElement(parameter.type, element)) };
      }
      if (!isNamed(instructionsOf(fn).at(-1)?.operands[0], cast.name)) continue;
      const resultType = withElement(cast.type, element);
      const made = { ...retyped(cast.name as string, resultType), resultType, resultAttributes: noAttributes };
      yield { at, what: `${cast.op} to ${element.text}`, fn: made };
    }
  }
};

const operationNames = Object.keys(operations) as OperationName[];

/** Each operation that takes the same operands. Of one with two results, the first is used. */
const otherOperations: Neighbours = function* (fn, { nodes }) {
  for (const [at, node] of nodes.entries()) {
    if (!isOperation(node) || operations[node.op].result.length > 1 || operations[node.op].family === 'integer')
      continue;
    const { operands, result } = operations[node.op];
    for (const op of operationNames) {
      const other = operations[op];
      if (`${other.operands}` !== `${operands}` || other.result[0] !== result[0]) continue;
      if (other.result.length === 1) {
        if (other.family !== 'library') yield { at, what: op, fn: replacing(fn, node, { ...node, op }) };
        continue;
      }
      const type = structType([node.type, other.result[1] === 'F' ? node.type : withElement(node.type, i32)]);
      const pair = { ...node, op, type, name: `${node.name}.pair`, flags: [] };
      const field: Instruction = { ...node, op: 'extractvalue', operands: [resultOf(pair)], indices: [0], flags: [] };
      yield { at, what: op, fn: replacing(fn, node, [pair, field]) };
    }
  }
};

const kinds = {
  flag: moreFlags,
  freeZero: freeZeros,
  noFlag: fewerFlags,
  otherPlace: movedFlags,
  predicate: otherPredicates,
  atZero: predicatesAtZero,
  constant: otherConstants,
  sign: otherSigns,
  swap: swappedOperands,
  bits: readBits,
  excluded: excludedClasses,
  otherClass: fewerClasses,
  use: extraUses,
  vector: vectors,
  type: otherTypes,
  castEnd: otherCastEnds,
  operation: otherOperations,
} as const satisfies Record<string, Neighbours>;

/** These kinds are many, and seldom show something on one fold of a family but not on another. */
export const isOnceAFamily = ({ kind, what }: Step): boolean =>
  kind === 'constant'
    ? !what.startsWith('all')
    : ['operation', 'swap', 'excluded', 'use', 'vector', 'type'].includes(kind);

/** Every function that is one step from this one. Some are invalid, and some are the function itself. */
export function* neighboursOf(fn: IrFunction, llvmVersion: number): Generator<{ fn: IrFunction; step: Step }> {
  const shape = shapeOf(fn);
  for (const [kind, neighbours] of Object.entries(kinds))
    for (const { fn: made, ...step } of neighbours(fn, shape, llvmVersion))
      if (made) yield { fn: made, step: { ...step, kind: kind as Step['kind'] } };
}
