import { double } from '../../float/format.ts';
import { impliedFlags } from '../../ir/float-environment.ts';
import type { Operation } from '../../ir/instructions.ts';
import { attachedNode, type IrFunction, instructionsOf, type Module } from '../../ir/module.ts';
import { operations, traitsOf } from '../../ir/operations.ts';
import { algebra } from './algebra.ts';
import { defaultMaxUlp, licence, numberOf } from './bounds.ts';

/** How far one instruction may stray from its exact result. */
export interface Accuracy {
  readonly licences: number;
  /** 0 if it rounds correctly. */
  readonly ulps: number;
}

/** What a compiler may replace by an estimate under `afn`, besides the library's functions. */
const estimated: ReadonlySet<string> = new Set(['sqrt', 'fdiv', 'frem']);

function statedUlps(module: Module, instruction: Operation): number | undefined {
  const literal = /float\s+([^\s,}]+)/.exec(attachedNode(module, instruction, 'fpmath') ?? '')?.[1];
  if (literal === undefined) return undefined;
  return /^0x[\da-f]+$/i.test(literal) ? numberOf(double, BigInt(literal)) : Number(literal) || defaultMaxUlp;
}

/** `instruction` has the flags that its function implies. */
export function accuracyOf(module: Module, instruction: Operation): Accuracy {
  const { op, flags } = instruction;
  const { family } = operations[op];
  const isLibrary = family === 'library';
  const stated = family === 'arithmetic' || isLibrary ? statedUlps(module, instruction) : undefined;
  const isEstimate = flags.includes('afn') && (isLibrary || estimated.has(op));
  // No estimate is quicker than a product with a constant's reciprocal.
  const isBounded = module.maxUlp !== undefined || (op === 'fdiv' && instruction.operands[1].kind !== 'local');
  const regroups = flags.includes('reassoc') && (op in algebra || isLibrary || op === 'sqrt');
  const licences =
    (regroups ? licence.reassoc : 0) |
    ((flags.includes('arcp') && (op === 'fdiv' || op === 'fmul')) || (isEstimate && op === 'fdiv') ? licence.arcp : 0) |
    // Under `afn`, an `fma` may be a product and a sum.
    (isEstimate || (flags.includes('afn') && op === 'fma') ? licence.afn : 0) |
    (stated === undefined ? 0 : licence.fpmath) |
    (isEstimate && !isBounded ? licence.estimate : 0);
  const usual = isLibrary || isEstimate ? (module.maxUlp ?? defaultMaxUlp) : 0;
  return { licences, ulps: isEstimate ? Math.max(usual, stated ?? 0) : (stated ?? usual) };
}

/** Whether a program has approximate values, and whether some of those may be regrouped. */
export type Approximation = 'none' | 'bounded' | 'regrouped';

export function approximationOf(functions: readonly IrFunction[]): Approximation {
  const instructions = functions.flatMap(instructionsOf);
  const flags = new Set([...functions.flatMap(impliedFlags), ...instructions.flatMap((each) => each.flags)]);
  if (flags.has('reassoc') || flags.has('arcp')) return 'regrouped';
  const isInexact = instructions.some(
    ({ op, metadata }) => traitsOf(op).family === 'library' || metadata?.some(({ kind }) => kind === 'fpmath'),
  );
  return isInexact || flags.has('afn') ? 'bounded' : 'none';
}
