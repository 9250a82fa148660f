import { alone } from '../../fuzz/reduce/candidates.ts';
import { type Instruction, mapUses } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program, withFunctions } from '../../interp/ir/module.ts';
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
import { failuresOf } from './failure.ts';
import { isExpression, NumberedValues } from './value-numbering.ts';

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

/**
 * The same failure in a program whose last instruction is given its operands as the subject makes them. The finding
 * itself if no such program can be made, or if that one is compiled rightly.
 */
export async function atLastFold(subject: Subject, program: Program, finding: Finding): Promise<Finding> {
  const body = instructionsOf(program.fn).slice(0, -1);
  const root = body.at(-1);
  if (!root || !isExpression(program.fn)) return finding;
  const computed = root.operands.filter((one) => one.kind === 'local' && body.some(({ name }) => name === one.name));
  if (computed.length === 0) return finding;
  const parts = computed.map((operand) => returning(program, body, operand));
  const outputs = (await outputsOf(subject, finding.pass, parts)).flatMap((output) => output?.fn ?? []);
  if (outputs.length < parts.length || !outputs.every(isExpression)) return finding;
  const joined = new NumberedValues(program.fn.parameters);
  const folded = new Map(outputs.map((output, at) => [computed[at], joined.add(output)]));
  const result = joined.emit(mapUses(root, (operand) => folded.get(operand) ?? operand));
  const simpler = returning(program, joined.instructions, result);
  if (!isValid(simpler.module)) return finding;
  const effort = { ...reducing, suggest: (): Finding['input'] => finding.input };
  const options = { ...judgeOptionsOf({ maxUlp: finding.before.module.maxUlp }), effort };
  const failures = (await failuresOf(subject, simpler, options).catch(unlessRefused)) ?? [];
  const findings = failures.flatMap((failure) => (failure.verdict === 'mismatch' ? failure.finding : []));
  const isAlike = ({ pass, mismatch }: Finding): boolean =>
    pass === finding.pass && symptomOf(mismatch) === symptomOf(finding.mismatch);
  return findings.find(isAlike) ?? finding;
}
