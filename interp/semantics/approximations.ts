import type { Attachment, Instruction } from '../ir/instructions.ts';
import { attachedNode, type Module, type Program, withBodies } from '../ir/module.ts';
import { reachedBy, reachedInstructions } from '../ir/reach.ts';
import { mapInstructions } from '../ir/rewrite.ts';

/** How far a result may be from the true value: the sum of these. */
export interface Tolerance {
  readonly ulps?: number;
  readonly relative?: number;
  readonly absolute?: number;
}

/** An instruction of a GPU that only approximates its function. Zeros, infinities and NaNs give exact results. */
export interface Approximation {
  /** For a last operand of this magnitude. Undefined where nothing is promised. */
  readonly tolerance: (magnitude: number) => Tolerance | undefined;
  /** So many low bits of the result are zero. */
  readonly zeroBits?: number;
}

const within = (tolerance: Tolerance): Approximation => ({ tolerance: () => tolerance });

const periodic: Approximation = {
  tolerance: (angle) => (angle > 100 * Math.PI ? undefined : { absolute: 2 ** (angle <= 2 * Math.PI ? -20.5 : -14.7) }),
};

/** It works on the upper words of doubles. */
const upperWord: Approximation = { ...within({ relative: 2 ** -19 }), zeroBits: 32 };

const belowHalf = 0.5 - 2 ** -30;

/**
 * The reciprocal of a number just below a power of two is so near a tie that Newton's method cannot mend it. AMD's manuals
 * promise that their division converges, so within `gap` of such a power it must be rounded correctly.
 */
const reciprocal = (ulps: number, gap: number): Approximation => ({
  tolerance: (magnitude) => {
    const fraction = magnitude / 2 ** (Math.round(Math.log2(magnitude)) - 1) / 2;
    return { ulps: fraction < 1 && fraction >= 1 - gap ? belowHalf : ulps };
  },
});

/** The manuals' "1 ULP" is read as either neighbour of the true value. */
const [ofHalf, ofFloat, ofDouble] = [0.51, 1 - 2 ** -20, 2 ** 29];

/** The bounds of AMD's manuals, on half those of RDNA. `v_sqrt_f16` is taken to round correctly. */
const ofAmdgpu: Readonly<Record<string, Approximation>> = {
  ...Object.fromEntries(['rcp', 'rsq', 'exp', 'log'].map((name) => [`v_${name}_f16`, within({ ulps: ofHalf })])),
  ...Object.fromEntries(['sqrt', 'rsq', 'exp', 'log'].map((name) => [`v_${name}_f32`, within({ ulps: ofFloat })])),
  v_rcp_f32: reciprocal(ofFloat, 2 ** -24),
  v_rcp_f64: reciprocal(ofDouble, 2 ** -40),
  v_sqrt_f64: within({ ulps: ofDouble }),
  v_rsq_f64: within({ ulps: ofDouble }),
};

/** For PTX the bounds are those of its ISA. It gives none for f64, where they are about twice what an H200 shows. */
export const approximations: Readonly<Record<string, Approximation>> = {
  ...ofAmdgpu,
  'div.approx.f32': { tolerance: (divisor) => (divisor < 2 ** -126 ? undefined : { ulps: 2 }) },
  'div.full.f32': within({ ulps: 2 }),
  'rcp.approx.f32': within({ ulps: 1 }),
  'rcp.approx.ftz.f64': upperWord,
  'sqrt.approx.f32': within({ relative: 2 ** -23 }),
  'rsqrt.approx.f32': within({ relative: 2 ** -22.9 }),
  'rsqrt.approx.f64': within({ ulps: 3 }),
  'rsqrt.approx.ftz.f64': upperWord,
  'sin.approx.f32': periodic,
  'cos.approx.f32': periodic,
  'lg2.approx.f32': { tolerance: (x) => (x > 0.5 && x < 2 ? { absolute: 2 ** -22 } : { relative: 2 ** -22 }) },
  // It is 2 from the correctly rounded result.
  'ex2.approx.f32': within({ ulps: 2.5 }),
  'ex2.approx.f16': within({ relative: 2 ** -9.9 }),
  'ex2.approx.bf16': within({ relative: 2 ** -7 }),
  'tanh.approx.f32': within({ relative: 2 ** -11 }),
  'tanh.approx.f16': within({ absolute: 2 ** -10.987 }),
  'tanh.approx.bf16': within({ absolute: 2 ** -8 }),
};

/**
 * Makes an operation stand for one of those instructions. It is a kind of `!fpmath`, so whatever does not know the
 * instruction still takes the operation for inexact, and for different from one that is marked otherwise.
 */
export const approximatedBy = (name: string): Attachment => ({ kind: 'fpmath', node: `!{float 4.0, !"${name}"}` });

export function approximationNamedBy(module: Module, instruction: Instruction): string | undefined {
  const name = /!"([\w.]+)"/.exec(attachedNode(module, instruction, 'fpmath') ?? '')?.[1];
  return name !== undefined && Object.hasOwn(approximations, name) ? name : undefined;
}

export const hasApproximateInstruction = (program: Program): boolean =>
  reachedInstructions(program).some((each) => each.metadata && approximationNamedBy(program.module, each));

/** The program as it runs on a device whose approximate instructions make no error. */
export function withoutApproximationErrors(program: Program): Program {
  const exact = (each: Instruction): Instruction =>
    each.metadata && approximationNamedBy(program.module, each) ? { ...each, metadata: undefined } : each;
  return withBodies(
    program,
    reachedBy(program).functions.map((fn) => mapInstructions(fn, exact)),
  );
}
