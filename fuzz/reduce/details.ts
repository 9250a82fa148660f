import { type Attribute, isConvention, noAttributes } from '../../interp/ir/attributes.ts';
import { constrained, constraintOf, strictfp } from '../../interp/ir/constrained.ts';
import { type Instruction, isOperation, plainCallSite, siteOf } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { localNames } from '../../interp/ir/printer.ts';
import { freeName } from '../../interp/ir/rename.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import { constant, local, numberConstant, type Value, zero } from '../../interp/ir/values.ts';
import { accessesRounding, isStrict } from '../../interp/semantics/rounding-mode.ts';
import { plainerAtomics } from './atomics.ts';
import { isData, sample } from './cuts.ts';
import { replacing } from './edits.ts';
import { plainerAlternatives } from './related-operations.ts';

// Edits that keep every instruction, and make one plainer.

/** A program with one flag or attribute less, and what that was, for people. */
export interface Loosened {
  readonly make: () => IrFunction;
  readonly dropped: string;
  readonly from?: Instruction;
}

/** LLVM's rules want it wherever an operation is constrained, so it goes only with the constraints. */
const isStrictfp = ({ name }: Attribute): boolean => name === strictfp.name;

function withoutConstraints(fn: IrFunction): IrFunction {
  const plain = mapInstructions(fn, (each) => {
    const site = siteOf(each);
    const attributes = site?.attributes.filter((one) => !isStrictfp(one));
    return {
      ...each,
      ...(isOperation(each) && { constraint: undefined }),
      ...(site && { site: { ...site, attributes } }),
    } as Instruction;
  });
  return { ...plain, attributes: fn.attributes.filter((each) => !isStrictfp(each)) };
}

function bare(instruction: Instruction): Instruction {
  // A call keeps its convention, without which it is UB. Without `convergent`, a pass may move a barrier.
  const strictness = siteOf(instruction)?.attributes.filter(isStrictfp) ?? [];
  const site =
    instruction.op === 'call'
      ? {
          ...plainCallSite,
          resultAttributes: instruction.site.resultAttributes.filter(isConvention),
          attributes: instruction.site.attributes.filter(({ name }) => name === 'convergent').concat(strictness),
        }
      : strictness.length > 0
        ? { ...plainCallSite, attributes: strictness }
        : undefined;
  return { ...instruction, metadata: undefined, ...(siteOf(instruction) && { site }) } as Instruction;
}

function withoutAttributes(fn: IrFunction): IrFunction {
  return {
    ...mapInstructions(fn, bare),
    linkage: fn.linkage.filter((word) => word === 'internal' || word === 'private'),
    attributes: fn.attributes.some(isStrictfp) ? [strictfp] : noAttributes,
    resultAttributes: fn.resultAttributes.filter(isConvention),
    parameters: fn.parameters.map((parameter) => ({
      ...parameter,
      attributes: parameter.attributes.filter(({ type }) => type),
    })),
    metadata: undefined,
    placement: undefined,
  };
}

const without = <T>(items: readonly T[], item: T): T[] => items.filter((other) => other !== item);

export function* withoutOneAnnotation(fn: IrFunction): Generator<Loosened> {
  for (const from of instructionsOf(fn)) {
    for (const flag of from.flags)
      yield {
        make: () => replacing(fn, from, { ...from, flags: without(from.flags, flag) }),
        dropped: `the flag ${flag}`,
        from,
      };
    if (from.flags.length > 1)
      yield {
        make: () => replacing(fn, from, { ...from, flags: [] }),
        dropped: `the flags ${from.flags.join(' ')}`,
        from,
      };
    if (siteOf(from) || from.metadata)
      yield { make: () => replacing(fn, from, bare(from)), dropped: 'the attributes or metadata', from };
  }
  for (const attribute of fn.resultAttributes) {
    yield {
      make: () => ({ ...fn, resultAttributes: without(fn.resultAttributes, attribute) }),
      dropped: `the attribute ${attribute.name} of the result`,
    };
  }
  for (const [index, parameter] of fn.parameters.entries()) {
    for (const attribute of parameter.attributes) {
      const parameters = fn.parameters.with(index, {
        ...parameter,
        attributes: without(parameter.attributes, attribute),
      });
      yield { make: () => ({ ...fn, parameters }), dropped: `the attribute ${attribute.name} of %${parameter.name}` };
    }
  }
  for (const attribute of fn.attributes.filter((each) => !isStrictfp(each)))
    yield {
      make: () => ({ ...fn, attributes: without(fn.attributes, attribute) }),
      dropped: `the attribute ${attribute.name}`,
    };
}

export function* fewerAnnotations(fn: IrFunction): Generator<IrFunction> {
  const unflagged = mapInstructions(fn, (instruction) => ({ ...instruction, flags: [] }));
  if (isStrict(fn)) {
    if (!instructionsOf(fn).some(accessesRounding)) yield withoutConstraints(fn);
    for (const change of [{ rounding: 'dynamic' }, { exceptions: 'ignore' }, { signals: false }] as const)
      yield mapInstructions(fn, (each) =>
        constraintOf(each) ? constrained(each, { exceptions: 'ignore', ...constraintOf(each), ...change }) : each,
      );
  }
  yield withoutAttributes(unflagged);
  yield withoutAttributes(fn);
  yield unflagged;
  for (const flag of new Set(instructionsOf(fn).flatMap(({ flags }) => flags))) {
    yield mapInstructions(fn, (instruction) => ({ ...instruction, flags: without(instruction.flags, flag) }));
  }
  for (const { make } of sample([...withoutOneAnnotation(fn)])) yield make();
}

export function* plainerOperations(fn: IrFunction): Generator<IrFunction> {
  for (const instruction of instructionsOf(fn))
    for (const plainer of plainerAtomics(instruction)) yield replacing(fn, instruction, plainer);
  for (const instruction of sample(instructionsOf(fn).filter(isOperation))) {
    for (const op of plainerAlternatives(instruction))
      yield replacing(fn, instruction, { ...instruction, op, site: instruction.constraint && instruction.site });
    // These are other spellings of the sign operations, which passes turn them into first.
    const [first, second] = instruction.operands;
    if (instruction.op === 'fsub' && first.kind !== 'local')
      yield replacing(fn, instruction, { ...instruction, op: 'fneg', operands: [second] });
    if (instruction.op === 'copysign' && second.kind !== 'local')
      yield replacing(fn, instruction, { ...instruction, op: 'fabs', operands: [first], site: undefined });
  }
}

function* operandPlaces(
  fn: IrFunction,
): Generator<{ readonly operand: Value; readonly put: (value: Value) => IrFunction }> {
  for (const instruction of sample(instructionsOf(fn))) {
    for (const [index, operand] of instruction.operands.entries()) {
      if (!isData(operand.type) || (instruction.op === 'switch' && index > 0)) continue;
      yield {
        operand,
        put: (value) =>
          replacing(fn, instruction, { ...instruction, operands: instruction.operands.with(index, value) }),
      };
    }
  }
}

/** A constant, or one use of a shared parameter, becomes a parameter of its own. */
export function* freedOperands(fn: IrFunction): Generator<IrFunction> {
  const taken = new Set(localNames(fn));
  const name = freeName('free', (wanted) => taken.has(wanted));
  for (const { operand, put } of operandPlaces(fn)) {
    if (operand.kind === 'local' && !fn.parameters.some((parameter) => parameter.name === operand.name)) continue;
    yield {
      ...put(local(operand.type, name)),
      parameters: [...fn.parameters, { name, type: operand.type, attributes: noAttributes }],
    };
  }
}

function simplerConstants(value: Value): Value[] {
  if (value.kind === 'aggregate') {
    const [first] = value.members;
    return [
      zero(value.type),
      ...(value.type.kind === 'vector' ? [{ ...value, members: value.members.map(() => first) }] : []),
    ];
  }
  if (value.kind !== 'bits') return [];
  const { type, bits } = value;
  const fractionBits = type.kind === 'float' ? type.format.fractionBits : type.widthBits;
  const shortened = [fractionBits, fractionBits - 1, fractionBits >> 1].map(
    (low) => (bits >> BigInt(low)) << BigInt(low),
  );
  const unsigned = BigInt.asUintN(type.widthBits - 1, bits);
  return [
    zero(type),
    numberConstant(type, 1),
    numberConstant(type, 2),
    ...[...shortened, unsigned].map((other) => constant(type, other)),
  ];
}

export function* plainerConstants(fn: IrFunction): Generator<IrFunction> {
  for (const { operand, put } of operandPlaces(fn)) for (const value of simplerConstants(operand)) yield put(value);
}
