import type { Random } from 'fast-check';
import { plainFunction } from '../../interp/ir/builder.ts';
import { constrained, exceptionBehaviours, hasConstrainedForm, strictfp } from '../../interp/ir/constrained.ts';
import {
  type Constraint,
  calleeName,
  type Instruction,
  isOperation,
  plainCallSite,
} from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf, type Program, withFunctions } from '../../interp/ir/module.ts';
import { permits } from '../../interp/ir/needs.ts';
import { type OperationName, operations } from '../../interp/ir/operations.ts';
import { calledIntrinsic } from '../../interp/ir/print-instruction.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import { elementOf, floatType, i32, pointerType, vectorType, voidType } from '../../interp/ir/types.ts';
import { constant, globalAddress, type Value } from '../../interp/ir/values.ts';
import { approximationOf } from '../../interp/reference/bounds/accuracy.ts';
import { assumedRounding, numberOfMode, usualModes } from '../../interp/semantics/rounding-mode.ts';
import { chance, pick } from '../random.ts';
import type { Draft } from './draft/draft.ts';
import { convert } from './draft/emit.ts';
import { relatedBits } from './draft/numbers.ts';
import type { GeneratorOptions } from './draft/options.ts';
import { weighted } from './draft/weights.ts';
import type { Outline } from './outlines.ts';

/** In percent. It is low because only the reference can run most of these programs. */
const rate = 4;

export const drawsStrict = (random: Random, options: GeneratorOptions): boolean =>
  !!options.strictfp && permits(options, 'attributes') && chance(random, rate);

const heedingMode = weighted<OperationName>([
  ['fadd', 5],
  ['fsub', 5],
  ['fmul', 3],
  ['fdiv', 3],
  ['fma', 3],
  ['fmuladd', 1],
  ['frem', 1],
  ['sqrt', 1],
  ['rint', 1],
  ['nearbyint', 1],
]);

/** One operation that heeds the mode, on constants as often as on inputs. LLVM folds little else under `strictfp`. */
function roundingOperation(draft: Draft, lacked: readonly string[]): Value {
  const { narrow, integers, lanes } = draft.profile;
  const floats = [floatType, ...draft.profile.floats.filter(({ text }) => !lacked.includes(text))];
  const element = floats.includes(narrow) && draft.chance(60) ? narrow : draft.pick(floats);
  const type = draft.has('vectors') && draft.chance(30) ? vectorType(lanes, element) : element;
  const isFolded = draft.chance(40);
  const operand = (of = type as Value['type']): Value =>
    isFolded || draft.chance(30) ? draft.constant(of) : draft.source(of);
  if (draft.chance(20)) {
    const from = draft.pick([...floats, ...integers].filter((each) => each !== element));
    return convert(draft, operand(type.kind === 'vector' ? vectorType(lanes, from) : from), type);
  }
  const op = draft.pick(heedingMode);
  const first = operand();
  // Results that are exact, which a compiler may fold in any mode, mostly come from operands that are related.
  const next = (): Value =>
    first.kind === 'bits' && isFolded && draft.chance(60)
      ? constant(first.type, relatedBits(draft.unit.random, first, first.type))
      : operand();
  const operands = [first, ...operations[op].operands.slice(1).map(next)];
  const result = draft.op(op, operands);
  // The same again, for a pass to merge although the mode may have changed.
  return draft.chance(15) ? draft.op('fsub', [result, draft.op(op, operands)]) : result;
}

export const strictOutline = ({ withoutConstrained = [] }: GeneratorOptions): Outline => ({
  weight: 1,
  budget: [0, 0],
  write: (draft) => roundingOperation(draft, withoutConstrained),
});

function isLacked({ op, type, operands }: Instruction, { withoutConstrained = [] }: GeneratorOptions): boolean {
  const words = [
    op === 'maximum' ? 'minimum' : op,
    ...[{ type }, ...operands].map((each) => elementOf(each.type).text),
  ];
  return hasConstrainedForm(op) && words.some((word) => withoutConstrained.includes(word));
}

const setRounding = plainFunction('llvm.set.rounding', voidType, [{ name: '', type: i32 }]);

const settingMode = (mode: (typeof usualModes)[number]): Instruction => ({
  op: 'call',
  name: undefined,
  type: voidType,
  operands: [constant(i32, numberOfMode(mode))],
  flags: [],
  callee: globalAddress(pointerType(), setRounding.name),
  site: plainCallSite,
});

/** In a `strictfp` function, each call must say so too. */
function marked(instruction: Instruction): Instruction {
  const isCall = instruction.op === 'call' || (isOperation(instruction) && calledIntrinsic(instruction) !== undefined);
  if (!isCall) return instruction;
  const { site = plainCallSite } = instruction;
  return { ...instruction, site: { ...site, attributes: [...site.attributes, strictfp] } };
}

/** The program with constrained operations. Undefined if it has some that cannot be. */
export function madeStrict(random: Random, { module, fn }: Program, options: GeneratorOptions): Program | undefined {
  const defined = [...module.functions.values()].filter(({ blocks }) => blocks.length > 0);
  const all = defined.flatMap(instructionsOf);
  const strictForm = { ...fn, attributes: [strictfp] };
  const isPlain = (each: Instruction): boolean =>
    (each.op === 'call' && !!calleeName(each)?.startsWith('llvm.vp.')) ||
    (constrained(each, { exceptions: 'ignore' }) === each && assumedRounding(strictForm, each) !== undefined);
  if (all.some((each) => isLacked(each, options))) return undefined;
  if (all.some(isPlain) || !all.some(({ op }) => hasConstrainedForm(op))) return undefined;
  // Bounds are known only for rounding to nearest, which a dynamic mode includes.
  const isExact = approximationOf(defined) === 'none';
  const isDynamic = !isExact || options.strictfp === 'dynamic' || chance(random, 60);
  let mode = pick(random, usualModes);
  const exceptions = pick(random, exceptionBehaviours);
  const setsMode =
    options.strictfp === 'with-set-rounding' && isExact && defined.length === 1 && fn.blocks.length === 1;
  const heeding = all.filter(({ op }) => hasConstrainedForm(op));
  const changeAt = setsMode && chance(random, heeding.length > 1 ? 40 : 10) ? pick(random, heeding) : undefined;
  const strict = (one: IrFunction): IrFunction => ({
    ...mapInstructions(one, (each) => {
      if (each === changeAt) mode = pick(random, usualModes);
      const signals = each.op === 'fcmp' && chance(random, 50);
      const constraint: Constraint = { rounding: isDynamic ? 'dynamic' : mode, exceptions, signals };
      return [...(each === changeAt ? [settingMode(mode)] : []), constrained(each, constraint)].map(marked);
    }),
    attributes: [...one.attributes, strictfp],
  });
  const made = withFunctions(module, [...(changeAt ? [setRounding] : []), ...defined.map(strict)]);
  return { module: made, fn: made.functions.get(fn.name) as IrFunction };
}
