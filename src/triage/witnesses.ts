import { Unsupported } from '../../interp/base/errors.ts';
import { remembering } from '../../interp/base/remembering.ts';
import { compileBatch } from '../../interp/batch/engine.ts';
import type { Program } from '../../interp/ir/module.ts';
import { interpreterFor } from '../../interp/reference/interpreter.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { type FailingInput, type Witnesses, witnessesIn } from '../../interp/refinement/failing-inputs.ts';
import { Judge, type Judgement, type Mismatch } from '../../interp/refinement/judge.ts';
import { screen } from '../../interp/refinement/screen.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import type { Finding } from '../check/finding.ts';
import { searchedInputs } from '../check/input-source.ts';

export const stepsLike = ({ before, after }: Mismatch): number => 1000 + 8 * Math.max(before.steps, after.steps);

/** Judges a program against a finding's old one, on any input. */
export function judgeOf(
  { before, shape, mismatch }: Finding,
  other: Program,
  isModel = false,
): (input: Input) => Judgement {
  const judge = new Judge(before, shape, isModel);
  return (input) => {
    try {
      return judge[isModel ? 'judgeModel' : 'judge'](input, interpreterFor(other, shape), stepsLike(mismatch));
    } catch (error) {
      if (error instanceof Unsupported) return { kind: 'undecided', reason: error.message };
      throw error;
    }
  };
}

const sought = remembering((_: Program) => new WeakMap<InputShape, Witnesses>());

function search(finding: Finding, made: Program): Witnesses {
  const { before, after, shape, mismatch } = finding;
  const filters = [before, made].map((program) => compileBatch(program, shape));
  const effort = { ...quick, exhaustiveBits: 0 };
  const [batch] = searchedInputs([before, made], shape, effort, { filters, poison: false }).batches;
  if (!batch) return { wrong: [], right: [] };
  const [old, actual] = filters.map((filter) => filter?.run(batch, stepsLike(mismatch)));
  return witnessesIn(
    batch,
    old && actual && screen(old, actual),
    judgeOf(finding, made, !after),
    mismatch.before.steps,
  );
}

/** Where the input was given and not searched for, a short search finds some. Machine code cannot be run again here. */
export function witnessesOf(finding: Finding): Witnesses {
  const { witnesses = { wrong: [], right: [] }, after, model, shape } = finding;
  const made = after ?? model;
  if (witnesses.right.length > 0 || witnesses.wrong.length > 3 || !made) return witnesses;
  const found = sought(made).get(shape) ?? search(finding, made);
  sought(made).set(shape, found);
  return found;
}

const findings = new WeakMap<FailingInput, Finding>();

/** The same two programs, on each other input that is known to give a wrong number. */
export const otherFindings = (finding: Finding): Finding[] =>
  witnessesOf(finding)
    .wrong.filter(({ input }) => input.some((value, slot) => value !== finding.input[slot]))
    .map((failing) => {
      const known = findings.get(failing);
      const other = known?.before === finding.before ? known : { ...finding, ...failing };
      findings.set(failing, other);
      return other;
    });
