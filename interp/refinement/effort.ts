import { runLimits } from '../../interp/base/limits.ts';
import type { Program } from '../../interp/ir/module.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';

/** How hard one function is tested. */
export interface Effort {
  /** How many inputs are sampled if the batch engine can run the function, and if only the reference can. */
  readonly inputs: number;
  readonly referenceInputs: number;
  /** How many times all values of one 16-bit input are tried with the others fixed. */
  readonly sweeps: number;
  /** Every input is tried up to this many bits; up to the second if each input costs far more than a few kernels. */
  readonly exhaustiveBits: number;
  readonly costlyExhaustiveBits: number;
  /** How many inputs are judged on which the programs differ only where the old one had a choice. */
  readonly excusableInputs: number;
  /** The same for those of each batch that differ only in approximate values: by more than a few ulps, and by less. */
  readonly approximateInputs: number;
  readonly nearInputs: number;
  /** How many of the reference's inputs may have pointers that overlap. */
  readonly overlappingInputs: number;
  /** How many agreeing inputs on which both programs have choices are searched for a wrong behaviour. */
  readonly chosenInputs: number;
  /** The limit of one run, and the reference's budget over all of a function's inputs. */
  readonly maxSteps: number;
  readonly budgetSteps: number;
  /** The runs that a pass needs go on past the budget, up to this many steps. With 0, only a mismatch is sought. */
  readonly limitSteps: number;
  /** Whether no budget applies. */
  readonly judgesAll: boolean;
  /** How many inputs of one pair the reference judges in all. */
  readonly referenceRuns: number;
  /** How many inputs, besides those of the paths, may be run to find what a pass changed, and for how many steps each. */
  readonly tracedInputs: number;
  readonly tracedSteps: number;
  /** How many inputs are steered to values on which a region is wrong. */
  readonly steeredInputs: number;
  /** How many operations may be run on random inputs, in search of those that give a wrong region such values. */
  readonly wayOperations: number;
  /** One more input to try after the search, such as one on which a like program failed. */
  readonly suggest?: (program: Program, shape: InputShape) => Input;
}

/** For a user's own functions, of which there are few. */
export const thorough: Effort = {
  inputs: 16_384,
  referenceInputs: 2048,
  sweeps: 2,
  exhaustiveBits: 16,
  costlyExhaustiveBits: 32,
  excusableInputs: Number.POSITIVE_INFINITY,
  approximateInputs: Number.POSITIVE_INFINITY,
  nearInputs: 1024,
  overlappingInputs: Number.POSITIVE_INFINITY,
  chosenInputs: 256,
  maxSteps: runLimits.steps,
  budgetSteps: 2_000_000,
  limitSteps: 64_000_000,
  judgesAll: false,
  referenceRuns: Number.POSITIVE_INFINITY,
  tracedInputs: 6,
  tracedSteps: 10_000,
  steeredInputs: 8192,
  wayOperations: 2 ** 29,
};

export const exhaustive: Effort = {
  ...thorough,
  exhaustiveBits: 32,
  judgesAll: true,
  steeredInputs: 2 ** 16,
  wayOperations: 2 ** 33,
};

/** For generated programs, where another program finds more than another thousand inputs would. */
export const quick: Effort = {
  inputs: 1024,
  referenceInputs: 64,
  sweeps: 0,
  exhaustiveBits: 16,
  costlyExhaustiveBits: 11,
  excusableInputs: 24,
  approximateInputs: 32,
  nearInputs: 8,
  overlappingInputs: 24,
  chosenInputs: 4,
  maxSteps: 200_000,
  budgetSteps: 40_000,
  limitSteps: 2_000_000,
  judgesAll: false,
  referenceRuns: 160,
  tracedInputs: 1,
  tracedSteps: 500,
  steeredInputs: 512,
  wayOperations: 2 ** 17,
};

/** Enough to judge each input of a sample in the reference, but not each of 2^16. */
export const briefly = (effort: Effort): Effort => ({ ...effort, limitSteps: Math.min(effort.limitSteps, 100_000) });

/** For a reduction, to which `passed` and `undecided` are the same. */
export const reducing: Effort = { ...quick, limitSteps: 0 };

/** For a test that can only add a mismatch to the verdict of others. */
export const glancing = ({ inputs, budgetSteps, suggest }: Effort): Effort => ({
  ...reducing,
  inputs: inputs / 16,
  budgetSteps: budgetSteps / 4,
  steeredInputs: 0,
  suggest,
});

/** For a function that is proved already. The same inputs are run, but the reference owes it no pass. */
export const besideProof = (effort: Effort): Effort => ({
  ...effort,
  budgetSteps: quick.budgetSteps,
  chosenInputs: 0,
  limitSteps: 0,
  judgesAll: false,
});
