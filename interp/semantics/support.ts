import { Unsupported } from '../base/errors.ts';
import { hasAttribute } from '../ir/attributes.ts';
import { calleeName, type Instruction, usesOf } from '../ir/instructions.ts';
import type { IrFunction, Program } from '../ir/module.ts';
import { reachedBy } from '../ir/reach.ts';
import { findType, laneCount, type Type } from '../ir/types.ts';
import { withFixedLengths } from '../ir/vectors/fixed-length.ts';
import { statedRange } from '../ir/vectors/lengths.ts';
import { isStrict, missingRounding, usesWholeEnvironment } from './rounding-mode.ts';
import { externalCalls, isUnmodelledCollective } from './threads.ts';

/** A value with more scalars than this is not held in registers. */
const laneLimit = 65_536;

export function typeProblem(type: Type): string | undefined {
  if (type.kind === 'int' || type.kind === 'float' || type.kind === 'void') return undefined;
  const found = findType(
    type,
    (part) =>
      (part.kind === 'other' && part.text !== 'metadata') ||
      (part.kind === 'vector' && part.scalable) ||
      (part.kind === 'struct' && part.opaque),
  );
  if (!found) return undefined;
  return found.kind === 'vector' ? `scalable vectors (${found.text})` : `the type ${found.text}`;
}

function valueTypeProblem(type: Type): string | undefined {
  return typeProblem(type) ?? (laneCount(type) > laneLimit ? `a value of more than ${laneLimit} scalars` : undefined);
}

function instructionProblem(fn: IrFunction, instruction: Instruction): string | undefined {
  if (instruction.op === 'call') {
    if (instruction.callee.kind === 'verbatim') return 'inline assembly';
    const callee = calleeName(instruction) ?? '';
    if (callee.startsWith('llvm.experimental.constrained.')) return `the intrinsic ${callee}`;
    if (usesWholeEnvironment(callee) && isStrict(fn)) return `the floating-point exception flags (${callee})`;
    if (hasAttribute(instruction.site.attributes, 'returns_twice')) return `a call that returns twice (${callee})`;
  }
  let problem = valueTypeProblem(instruction.type);
  for (const value of usesOf(instruction)) {
    if (value.kind !== 'global') problem ??= valueTypeProblem(value.type);
  }
  return problem;
}

function functionProblem(fn: IrFunction): string | undefined {
  if (fn.unreadBody) return fn.unreadBody.reason;
  if (fn.blocks.length === 0) return undefined;
  let problem = valueTypeProblem(fn.resultType);
  for (const { type } of fn.parameters) problem ??= valueTypeProblem(type);
  for (const { instructions } of fn.blocks) {
    for (const instruction of instructions) problem ??= instructionProblem(fn, instruction);
  }
  return problem;
}

/** Names what the program uses that is not modelled. Rarer cases show only when it runs, as `Unsupported`. */
export function unsupportedReason(program: Program): string | undefined {
  for (const fn of reachedBy(program).functions) {
    const problem = functionProblem(fn);
    if (problem) return fn === program.fn ? problem : `${problem}, in @${fn.name}`;
  }
  const [collective] = externalCalls(program).find(([name]) => isUnmodelledCollective(name)) ?? [];
  return collective ? `the cooperative function @${collective}` : missingRounding(program);
}

export function requireSupport(program: Program): void {
  const reason = unsupportedReason(program);
  if (reason) throw new Unsupported(reason);
}

/** As `unsupportedReason`, for a program whose vectors have yet to be given their lengths. */
export function unsupportedAsWritten(program: Program): string | undefined {
  try {
    return unsupportedReason(withFixedLengths(program, { vscale: statedRange(program.fn)[0] }));
  } catch (error) {
    if (error instanceof Unsupported) return error.message;
    throw error;
  }
}
