import { Unsupported } from '../../base/errors.ts';
import type { Attribute } from '../attributes.ts';
import { type Instruction, plainCallSite, usesOf } from '../instructions.ts';
import { type IrFunction, instructionsOf, type Module } from '../module.ts';
import { elementOf, i1, pointerType, sameType } from '../types.ts';
import { metadataAttributes, valueRules } from '../value-rules.ts';
import { globalAddress, type Value } from '../values.ts';
import { type NamedVectorIntrinsic, type VectorIntrinsic, vectorIntrinsicOf } from '../vector-intrinsics.ts';
import { instructionProblem } from '../verify/instruction-problems.ts';
import { accesses, histogram } from './accesses.ts';
import { type Expansion, type LaneBuilder, lengthOf } from './lane-builder.ts';
import { predicatedMoves, predicatedOperation, predicatedReduction } from './predication.ts';
import { deinterleave, interleave, rearrangements } from './rearrangements.ts';

const named: Readonly<Record<NamedVectorIntrinsic, Expansion>> = { ...rearrangements, ...predicatedMoves, ...accesses };

function fitsSignature(letters: string, operands: readonly Value[]): boolean {
  const first = operands.find(({ type }) => type.kind === 'vector');
  const data = operands[letters.indexOf('v')];
  const fits = (letter: string, { kind, type }: Value): boolean => {
    if (letter === 'x') return true;
    if (letter === '#' || letter === 'n') return type.kind === 'int' && (letter === 'n' || kind === 'bits');
    if (letter === 'p' || type.kind !== 'vector') return letter === 'p' && type.kind === 'pointer';
    if (letter === 'm') return type.element === i1 && type.length === lengthOf(first as Value);
    return letter === 'w' ? sameType(type, data.type) : letter === 'v' || type.element.kind === 'pointer';
  };
  return operands.length === letters.length && operands.every((operand, at) => fits(letters[at], operand));
}

/** The value, once it has passed what these attributes demand of it. */
function checked(builder: LaneBuilder, value: Value, attributes: readonly Attribute[]): Value {
  const { type } = value;
  const { kind } = elementOf(type);
  // An alignment is the access's own, which demands it only of the lanes that are on.
  const resultAttributes = attributes.filter((each) => each.name !== 'align' && valueRules([each]));
  if (resultAttributes.length === 0) return value;
  const site = { ...plainCallSite, resultAttributes };
  if (kind === 'int') return builder.emit({ op: 'expect', type, operands: [value, value], site });
  if (kind === 'float') return builder.emit({ op: 'arithmetic.fence', type, operands: [value], site });
  const callee = globalAddress(pointerType(), 'llvm.ssa.copy');
  return builder.emit({ op: 'call', type, operands: [value], callee, site });
}

function meaningOf(builder: LaneBuilder, intrinsic: VectorIntrinsic, operands: readonly Value[]): Value | undefined {
  switch (intrinsic.kind) {
    case 'named':
      return named[intrinsic.stem](builder, operands);
    case 'interleave':
      return interleave(builder, operands);
    case 'deinterleave':
      return deinterleave(builder, operands[0], intrinsic.factor);
    case 'predicated':
      return predicatedOperation(builder, intrinsic.op, operands);
    case 'predicated-reduction':
      return predicatedReduction(builder, intrinsic.op, operands);
    case 'reduction':
      return builder.operation(intrinsic.op, operands, { flags: builder.given.flags });
    case 'histogram':
      return histogram(builder, intrinsic.op, operands);
  }
}

/** Writes what the builder's call does, and gives its result. */
export function expand(builder: LaneBuilder, intrinsic: VectorIntrinsic, module: Module): Value | undefined {
  const { given } = builder;
  if (!fitsSignature(intrinsic.operands, given.operands) || given.site.bundles) builder.malformed();
  const operands = given.operands.map((each, at) => checked(builder, each, given.site.argumentAttributes[at] ?? []));
  const result = meaningOf(builder, intrinsic, operands);
  const fits = result ? sameType(result.type, given.type) : given.type.kind === 'void';
  if (!fits || builder.instructions.some(instructionProblem)) builder.malformed();
  return result && checked(builder, result, [...given.site.resultAttributes, ...metadataAttributes(module, given)]);
}

const isPartialSum = (instruction: Instruction): boolean =>
  vectorIntrinsicOf(instruction)?.stem.startsWith('vector.partial.') === true;

/** Whether the sum of the result's lanes is the same however the sum of an operand's is spread over them. */
function keepsSum(instruction: Instruction): boolean {
  const { op, flags, operands } = instruction;
  if (op === 'select') return operands[0].type === i1;
  if (op === 'fadd' || op === 'fsub') return flags.includes('reassoc');
  return op === 'phi' || ((op === 'add' || op === 'sub') && flags.length === 0) || isPartialSum(instruction);
}

/** A partial reduction promises only the sum of its lanes, so a function that looks at one has no single meaning here. */
export function requireOnlySums(fn: IrFunction): void {
  const instructions = instructionsOf(fn);
  const sources = instructions.filter(isPartialSum);
  const spread = new Set(sources.map(({ name }) => name));
  for (const name of spread) {
    for (const user of instructions) {
      if (!usesOf(user).some((value) => value.kind === 'local' && value.name === name)) continue;
      const { op, flags } = user;
      if (keepsSum(user)) spread.add(user.name);
      else if (op !== 'vector.reduce.add' && !(op === 'vector.reduce.fadd' && flags.includes('reassoc')))
        throw new Unsupported('the single lanes of a partial reduction, which LLVM leaves open');
    }
  }
}
