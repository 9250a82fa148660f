import { constraintOf, hasConstrainedForm } from '../../interp/ir/constrained.ts';
import { type Instruction, isOperation } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { lacking, needsOf, permits } from '../../interp/ir/needs.ts';
import { operations } from '../../interp/ir/operations.ts';
import { elementOf, holdsScalable, i32, partsOf } from '../../interp/ir/types.ts';
import { membersOf } from '../../interp/ir/values.ts';
import { vectorIntrinsicOf } from '../../interp/ir/vector-intrinsics.ts';
import { isStrict } from '../../interp/semantics/rounding-mode.ts';
import { flagsOn } from '../generator/draft/flags.ts';
import type { GeneratorOptions } from '../generator/draft/options.ts';
import { resultRules } from '../generator/pieces/table.ts';

function instructionMisfit(instruction: Instruction, llvmVersion: number, triple = ''): string | undefined {
  if (instruction.op === 'alloca' && triple.startsWith('amdgcn')) return 'alloca';
  // A mutation does not keep the name of such a call in step with its types.
  if (vectorIntrinsicOf(instruction) || holdsScalable(instruction.type)) return 'a vector intrinsic or scalable vector';
  if (!isOperation(instruction)) return undefined;
  const { op, type, flags, operands } = instruction;
  const last = operands[operands.length - 1];
  const known = flags.length > 0 ? flagsOn(op, last.type, llvmVersion) : flags;
  const results = operations[op].result.length > 1 ? partsOf(type) : [type];
  const fits =
    flags.every((flag) => known.includes(flag)) &&
    results.every((result, field) => resultRules[op]?.(result, field) ?? true) &&
    !(operations[op].scalarOnly && type.kind === 'vector') &&
    !((op === 'ldexp' || op === 'powi') && elementOf(last.type) !== i32) &&
    // Passes write one, but most back ends cannot compile it.
    !(op === 'powi' && last.type.kind === 'vector') &&
    !(op === 'convert.to.fp16' && last.type.kind === 'float' && last.type.widthBits === 16) &&
    // Before 19 a poison lane of the mask means undef.
    !(op === 'shufflevector' && llvmVersion < 19 && membersOf(last)?.some(({ kind }) => kind === 'poison'));
  return fits ? undefined : `this ${op}`;
}

const isUnconstrained = (each: Instruction): boolean => hasConstrainedForm(each.op) && !constraintOf(each);

/** Names the first thing in a program that the generator would not write with these options. */
export function misfit(program: Program, options: GeneratorOptions): string | undefined {
  const { llvmVersion = 22, denormalModes, triple } = options;
  const needs = needsOf(program);
  const lack = lacking(needs, options);
  if (lack) return lack;
  if (llvmVersion >= 15 && needs.features.has('memory') && !needs.syntax.has('opaque pointers'))
    return 'typed pointers';
  for (const fn of program.module.functions.values()) {
    if (isStrict(fn) && !(options.strictfp && permits(options, 'attributes'))) return 'strictfp';
    if (isStrict(fn) && instructionsOf(fn).some(isUnconstrained)) return 'plain arithmetic under strictfp';
    const hasMode = fn.attributes.some(({ name }) => name.startsWith('"denormal-fp-math'));
    if (hasMode && !(denormalModes && permits(options, 'attributes'))) return 'a denormal mode';
    for (const instruction of instructionsOf(fn)) {
      const problem = instructionMisfit(instruction, llvmVersion, triple);
      if (problem) return problem;
    }
  }
  return undefined;
}
