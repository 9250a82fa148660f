import { atomicOf } from '../atomics.ts';
import { constraintProblem } from '../constrained.ts';
import { type Flag, fastMathFlags, noFlags } from '../flags.ts';
import { type Call, type Instruction, isOperation, type Labelled, type Operation } from '../instructions.ts';
import { elementPointerType, selectedMember } from '../member-types.ts';
import { llvmName, operations } from '../operations.ts';
import { argumentsFit, holdsFloats, impliedResult, signatureProblem } from '../signatures.ts';
import { elementBits, elementOf, findType, i1, isScalableVector, memberCount, sameType, type Type } from '../types.ts';
import { constantLanes, roundingModeOf, smallFormatOf, type Value } from '../values.ts';
import { immediateProblem } from '../vector-intrinsics.ts';
import { atomicProblem } from './atomic-problems.ts';

// What can be wrong with an instruction taken alone. Each function gives the problem, or undefined.

/** Whether a `phi`, `select` or `call` of this type may have fast-math flags. */
function takesFastMath(type: Type): boolean {
  if (type.kind === 'array') return takesFastMath(type.element);
  if (type.kind !== 'struct') return holdsFloats(type);
  const [first] = type.fields;
  return first !== undefined && type.fields.every((field) => sameType(field, first)) && takesFastMath(first);
}

function permittedFlags(instruction: Instruction): readonly Flag[] {
  const { op, type } = instruction;
  if (atomicOf(instruction)) return noFlags;
  if (op === 'phi' || op === 'select' || op === 'call') return takesFastMath(type) ? fastMathFlags : noFlags;
  if (op === 'load' || op === 'store') return ['volatile'];
  if (op === 'getelementptr') return ['inbounds', 'nusw', 'nuw'];
  return isOperation(instruction) ? operations[instruction.op].flags : noFlags;
}

function flagProblem(instruction: Instruction): string | undefined {
  if (instruction.flags.length === 0) return undefined;
  const permitted = permittedFlags(instruction);
  const stray = instruction.flags.find((flag) => !permitted.includes(flag));
  return stray && `this ${instruction.op} cannot have the flag ${stray}`;
}

function shuffleProblem({ type, operands }: Operation, operandTypes: readonly Type[]): string | undefined {
  const implied = impliedResult('shufflevector', operandTypes);
  if (implied && !sameType(implied, type)) return `this shufflevector gives ${implied.text}, not ${type.text}`;
  if (isScalableVector(type) !== isScalableVector(operands[0].type))
    return `shufflevector cannot make ${type.text} of ${operands[0].type.text}`;
  const available = isScalableVector(type) ? 1n : BigInt(2 * memberCount(operands[0].type));
  for (const lane of constantLanes(operands[2])) {
    if (lane.kind === 'local') return 'the mask of shufflevector must be a constant';
    if (lane.kind === 'bits' && lane.bits >= available) return `shufflevector has no lane ${lane.bits} to choose`;
  }
  return undefined;
}

function smallFormatProblem({ op, type, operands: [value, named, rounding] }: Operation): string | undefined {
  const format = smallFormatOf(named);
  if (!format) return `llvm.${op} needs the name of a format`;
  if (rounding && !roundingModeOf(rounding)) return `llvm.${op} needs a rounding mode that is not dynamic`;
  const holder = elementOf(rounding ? type : value.type);
  return elementBits(holder) === format.widthBits
    ? undefined
    : `llvm.${op} needs i${format.widthBits} for ${format.name}, not ${holder.text}`;
}

function operationProblem(instruction: Operation): string | undefined {
  const { op, type, operands, predicate } = instruction;
  const operandTypes = operands.map((operand) => operand.type);
  const problem = signatureProblem(op, type, operandTypes) ?? constraintProblem(instruction);
  if (problem) return problem;
  const { predicates, operands: slots } = operations[op];
  if (predicate ? !predicates?.includes(predicate) : predicates) return `${op} lacks a predicate that fits it`;
  if (op === 'shufflevector') return shuffleProblem(instruction, operandTypes);
  const formatProblem = slots.includes('#format') && smallFormatProblem(instruction);
  if (formatProblem) return formatProblem;
  const last = slots.at(-1);
  const needsConstant = last === '#i1' || last === '#i32';
  return needsConstant && operands.at(-1)?.kind !== 'bits'
    ? `the last operand of ${llvmName(op)} must be a constant`
    : undefined;
}

function branchProblem({ operands, labels }: Labelled): string | undefined {
  if (operands.length > 1 || labels.length !== operands.length + 1) return 'br needs one label, or a condition and two';
  const condition = operands[0]?.type ?? i1;
  return condition === i1 ? undefined : `br needs a condition of type i1, not ${condition.text}`;
}

function switchProblem({ operands, labels }: Labelled): string | undefined {
  if (operands.length === 0 || labels.length !== operands.length) return 'switch needs one label for each case';
  const { type } = operands[0];
  if (type.kind !== 'int') return `switch needs an integer, not ${type.text}`;
  const seen = new Set<bigint>();
  for (const value of operands.slice(1)) {
    if (value.kind !== 'bits' || value.type !== type) return `each case must be a constant of type ${type.text}`;
    if (seen.has(value.bits)) return `switch has the case ${value.bits} twice`;
    seen.add(value.bits);
  }
  return undefined;
}

function phiProblem({ type, operands, labels }: Labelled): string | undefined {
  if (operands.length !== labels.length) return 'phi needs one value for each block';
  const misfit = operands.find((operand) => !sameType(operand.type, type));
  return misfit && `phi mixes ${type.text} and ${misfit.type.text}`;
}

function callProblem({ callee, signature, type, operands }: Call): string | undefined {
  if (callee.type.kind !== 'pointer') return `a value of type ${callee.type.text} cannot be called`;
  if (!signature) return undefined;
  const fits = sameType(signature.result, type) && argumentsFit(signature, operands);
  return fits ? undefined : `the call does not fit the type ${signature.text}`;
}

const sizelessWords: ReadonlySet<string> = new Set(['void', 'label', 'token', 'metadata']);
const isSizeless = (type: Type): boolean =>
  type.kind === 'struct' ? type.opaque : type.kind === 'function' || sizelessWords.has(type.text);
const sizedTypes = new WeakSet<Type>();

function sizeProblem(op: string, type: Type): string | undefined {
  if (type.kind === 'array') return sizeProblem(op, type.element);
  if (sizedTypes.has(type)) return undefined;
  if (findType(type, isSizeless)) return `${op} needs a type that has a size, not ${type.text}`;
  if (type.kind === 'struct') sizedTypes.add(type);
  return undefined;
}

function accessProblem(op: string, accessed: Type, address: Value): string | undefined {
  if (address.type.kind !== 'pointer') return `${op} needs a pointer, not ${address.type.text}`;
  return sizeProblem(op, accessed);
}

function resultProblem({ op, type }: Instruction, implied: Type): string | undefined {
  return sameType(type, implied) ? undefined : `this ${op} gives ${implied.text}, not ${type.text}`;
}

const operandCounts: Readonly<Partial<Record<Instruction['op'], readonly number[]>>> = {
  ret: [0, 1],
  unreachable: [0],
  extractvalue: [1],
  insertvalue: [2],
  alloca: [0, 1],
  load: [1],
  store: [2],
};

function typeProblem(instruction: Instruction): string | undefined {
  const { op, type, operands } = instruction;
  if (operandCounts[op]?.includes(operands.length) === false) return `${op} cannot have ${operands.length} operands`;
  switch (instruction.op) {
    case 'ret':
    case 'unreachable':
      return undefined;
    case 'br':
      return branchProblem(instruction);
    case 'switch':
      return switchProblem(instruction);
    case 'phi':
      return phiProblem(instruction);
    case 'extractvalue':
    case 'insertvalue': {
      const member = selectedMember(operands[0].type, instruction.indices);
      if (!member) return `the indices of ${op} select nothing in ${operands[0].type.text}`;
      if (op === 'extractvalue') return resultProblem(instruction, member);
      if (!sameType(member, operands[1].type)) return `${op} puts ${operands[1].type.text} in place of ${member.text}`;
      return resultProblem(instruction, operands[0].type);
    }
    case 'alloca':
      if (type.kind !== 'pointer') return `alloca gives a pointer, not ${type.text}`;
      if (operands.some((count) => count.type.kind !== 'int')) return 'the count of alloca must be an integer';
      return sizeProblem(op, instruction.allocated);
    case 'load':
      return accessProblem(op, type, operands[0]);
    case 'store':
      return accessProblem(op, operands[0].type, operands[1]);
    case 'getelementptr': {
      const implied = elementPointerType(instruction.indexed, operands);
      if (typeof implied === 'string') return implied;
      return (
        resultProblem(instruction, implied) ?? (operands.length > 1 ? sizeProblem(op, instruction.indexed) : undefined)
      );
    }
    case 'call': {
      const atomic = atomicOf(instruction);
      return atomic ? atomicProblem(atomic, instruction) : (immediateProblem(instruction) ?? callProblem(instruction));
    }
    default:
      return operationProblem(instruction);
  }
}

export const instructionProblem = (instruction: Instruction): string | undefined =>
  typeProblem(instruction) ?? flagProblem(instruction);
