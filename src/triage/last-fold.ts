import { alone } from '../../fuzz/reduce/candidates.ts';
import { noAttributes } from '../../interp/ir/attributes.ts';
import { type Instruction, mapUses, resultOf } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf, type Program, withFunctions } from '../../interp/ir/module.ts';
import { withoutDeadCode } from '../../interp/ir/rewrite.ts';
import type { Value } from '../../interp/ir/values.ts';
import { isValid } from '../../interp/ir/verify/verifier.ts';
import { reducing } from '../../interp/refinement/effort.ts';
import { symptomOf } from '../../interp/refinement/symptom.ts';
import type { Finding } from '../check/finding.ts';
import { judgeOptionsOf } from '../check/options.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { unlessRefused } from '../system/errors.ts';
import { outputsOf } from './constants.ts';
import { isSameValue } from './edits.ts';
import { failuresOf } from './failure.ts';
import { isCast } from './signature.ts';
import { isExpression, NumberedValues, regionBetween } from './value-numbering.ts';

// A pass reaches its wrong fold by way of right ones: `x * -1` first becomes `fneg x`. Which of those survive a
// reduction is chance, so they are no part of a bug's identity.

/** The program with this body in place of its own, as far as `result` needs it. */
function returning({ module, fn }: Program, body: readonly Instruction[], result: Value): Program {
  const [{ label, instructions }] = fn.blocks;
  const exit = { ...instructions[instructions.length - 1], operands: [result] };
  const blocks = [{ label, instructions: [...body, exit] }];
  const made = withoutDeadCode({ ...fn, resultType: result.type, resultAttributes: [], blocks });
  return alone({ module: withFunctions(module, [made]), fn: made });
}

/** The operands of the last instruction that the program computes. */
function computedOperands({ fn }: Program): Value[] {
  const body = instructionsOf(fn).slice(0, -1);
  const operands = body.at(-1)?.operands ?? [];
  return body.map(resultOf).filter((value) => operands.some((operand) => isSameValue(operand, value)));
}

/** One way to do a pass's right folds for it: parts to compile, and the program that their outputs make. */
interface Preparation {
  readonly parts: readonly Program[];
  readonly join: (outputs: readonly IrFunction[], values: NumberedValues) => Value;
}

/** The last instruction by itself, with parameters for its computed operands. */
function ofLastInstruction(program: Program): Preparation {
  const { fn } = program;
  const body = instructionsOf(fn).slice(0, -1);
  const [root, computed] = [body[body.length - 1], computedOperands(program)];
  const added = body.filter((one) => computed.some((value) => isSameValue(value, resultOf(one))));
  const parameters = [
    ...fn.parameters,
    ...added.map(({ name = '', type }) => ({ name, type, attributes: noAttributes })),
  ];
  return {
    parts: [returning({ ...program, fn: { ...fn, parameters } }, [root], resultOf(root))],
    join: ([output], values) =>
      values.add(
        output,
        computed.map((operand) => values.add(returning(program, body, operand).fn)),
      ),
  };
}

/** The conversions at the program's end, if there are several in a row, with a parameter for what they convert. */
function ofLastConversions(program: Program): Preparation | undefined {
  const { fn } = program;
  const body = instructionsOf(fn).slice(0, -1);
  const chain: Instruction[] = [];
  let source = body.at(-1);
  for (; source && isCast(source); source = body.find((one) => isSameValue(resultOf(one), chain[0].operands[0])))
    chain.unshift(source);
  if (!source || chain.length < 2) return undefined;
  const converted = resultOf(source);
  const parameters = [...fn.parameters, { name: source.name ?? '', type: source.type, attributes: noAttributes }];
  return {
    parts: [returning({ ...program, fn: { ...fn, parameters } }, chain, resultOf(chain[chain.length - 1]))],
    join: ([output], values) => values.add(output, [values.add(returning(program, body, converted).fn)]),
  };
}

/** Each computed operand of the last instruction. */
function ofOperands(program: Program): Preparation {
  const body = instructionsOf(program.fn).slice(0, -1);
  const computed = computedOperands(program);
  return {
    parts: computed.map((operand) => returning(program, body, operand)),
    join(outputs, values) {
      const folded = outputs.map((output) => values.add(output));
      const foldedFor = (operand: Value): Value =>
        folded[computed.findIndex((one) => isSameValue(one, operand))] ?? operand;
      return values.emit(mapUses(body[body.length - 1], foldedFor));
    },
  };
}

/** Undefined if the subject leaves the parts alone, or if the program that they make does not fail in the same way. */
async function prepared(
  subject: Subject,
  finding: Finding,
  prepare: (program: Program) => Preparation | undefined,
): Promise<Finding | undefined> {
  const { before: program } = finding.unlinked ?? finding;
  if (!isExpression(program.fn) || computedOperands(program).length === 0) return undefined;
  const preparation = prepare(program);
  if (!preparation) return undefined;
  const { parts, join } = preparation;
  const outputs = (await outputsOf(subject, finding.pass, parts)).flatMap((output) => output?.fn ?? []);
  if (outputs.length < parts.length || !outputs.every(isExpression)) return undefined;
  const values = new NumberedValues(program.fn.parameters);
  const result = join(outputs, values);
  const simpler = returning(program, values.instructions, result);
  if (!regionBetween(program.fn, simpler.fn) || !isValid(simpler.module)) return undefined;
  const effort = { ...reducing, suggest: (): Finding['input'] => finding.input };
  const options = {
    ...judgeOptionsOf({ maxUlp: finding.before.module.maxUlp, launch: finding.before.module.launch }),
    effort,
  };
  const failures = (await failuresOf(subject, simpler, options).catch(unlessRefused)) ?? [];
  return failures
    .flatMap((failure) => (failure.verdict === 'mismatch' ? failure.finding : []))
    .find(({ pass, mismatch }) => pass === finding.pass && symptomOf(mismatch) === symptomOf(finding.mismatch));
}

/** Whether the subject makes one program of both. */
function endAlike(first: Finding, second: Finding): boolean {
  const [a, b] = [first, second].map((one) => (one.unlinked ?? one).after?.fn);
  return !!a && !!b && [a, b].every(isExpression) && !regionBetween(a, b);
}

/**
 * The same failure in a program in which the last conversions, the last instruction, and then its operands, are as the
 * subject makes each of them alone. A step after which the program is compiled rightly is not taken, since it held the
 * fault.
 */
export async function atLastFold(subject: Subject, finding: Finding): Promise<Finding> {
  const joined = await prepared(subject, finding, ofLastConversions);
  const start = joined && endAlike(finding, joined) ? joined : finding;
  const first = (await prepared(subject, start, ofLastInstruction)) ?? start;
  return (await prepared(subject, first, ofOperands)) ?? first;
}
