import { remembering } from '../base/remembering.ts';
import { conventionOf } from '../ir/attributes.ts';
import { type Call, calleeName } from '../ir/instructions.ts';
import type { IrFunction, Program } from '../ir/module.ts';
import { spellName } from '../ir/names.ts';
import { reachedBy, reachedInstructions } from '../ir/reach.ts';
import { atomicFunction } from './atomic-functions.ts';
import { collectiveNamed } from './collectives.ts';
import { laneQuery, workItemQuery } from './work-items.ts';

/** NVPTX, AMDGPU and SPIR agree on it. */
export const sharedSpace = 3;

const betweenThreads = new RegExp(
  [
    /^_Z\d+(?:barrier|(?:\w+_)?(?:work|sub)_group_|atom(?:ic)?_|async_work|wait_group|(?:read_|write_)?mem_fence)/,
    /^_Z\d+__spirv_(?:\w*Barrier|Group|Subgroup|Atomic)/,
    /^llvm\.nvvm\.(?:bar|shfl|vote|match|redux|atomic|membar|fence|elect|w?g?mma|(?:ld|st|mov)matrix|tcgen05|cp\.async|mbarrier)/,
    /^llvm\.amdgcn\.(?:s\.barrier|wave\.|ds\.|[if]cmp|permlane|mov\.dpp|inverse\.ballot|set\.inactive|(?:strict\.)?w[qw]m|s?w?mfma|s?wmma)/,
    /^llvm\.genx\.GenISA\.(?:Wave|simd|Quad|threadgroupbarrier)/,
    /^__ockl_(?:wf|wg|activelane|grid_sync)/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
);

/** Whether the reference gives this function without a body a meaning that involves the thread or its neighbours. */
export const isThreadFunction = (callee: string): boolean =>
  (workItemQuery(callee) ?? laneQuery(callee) ?? collectiveNamed(callee) ?? atomicFunction(callee)) !== undefined;

/** Whether threads use it to work together, in a way that is not modelled. A made-up result would be no behaviour. */
export const isUnmodelledCollective = (callee: string): boolean =>
  betweenThreads.test(callee) && !isThreadFunction(callee);

/** What `!nvvm.annotations` says of the function, as LLVM did before it had attributes for that. */
export function annotationsOf({ module: { metadata }, fn }: Program): Map<string, number> {
  const nodes = (metadata.get('!nvvm.annotations')?.match(/!\d+/g) ?? []).map((name) => metadata.get(name) ?? '');
  const own = nodes.filter((node) => node.includes(`@${spellName(fn.name)},`));
  const pairs = own.flatMap((node) => [...node.matchAll(/!"(\w+)",\s*i32 (\d+)/g)]);
  return new Map(pairs.map(([, key, value]) => [key, Number(value)]));
}

export const isKernel = (program: Program): boolean =>
  /_kernel$|^cc71$/.test(conventionOf(program.fn.resultAttributes)) || annotationsOf(program).get('kernel') === 1;

/** The calls of functions without a body, with their names. */
export const externalCalls: (program: Program) => readonly (readonly [string, Call])[] = remembering(
  (program: Program) =>
    reachedInstructions(program).flatMap((call) => {
      const name = call.op === 'call' ? calleeName(call) : undefined;
      const callee: IrFunction | undefined = program.module.functions.get(name ?? '');
      return call.op !== 'call' || name === undefined || callee?.blocks.length ? [] : [[name, call] as const];
    }),
);

/** What makes the threads of a block depend on each other, so that none can be run alone. Undefined if nothing does. */
export function whyThreadsTalk(program: Program): string | undefined {
  const callees = [...new Set(externalCalls(program).map(([name]) => name))];
  const collective = callees.find((name) => collectiveNamed(name) ?? laneQuery(name));
  if (collective || (callees.length === 0 && program.module.globals.size === 0)) return collective;
  const tellsThreadsApart = callees.some((name) => workItemQuery(name)?.needs.includes('local_id'));
  const shared =
    tellsThreadsApart && reachedBy(program).globals.find(({ addressSpace }) => addressSpace === sharedSpace);
  if (shared) return `the shared variable @${shared.name}`;
  const hasAtomics = callees.some((name) => (atomicFunction(name)?.op ?? 'fence') !== 'fence');
  return hasAtomics && (tellsThreadsApart || isKernel(program)) ? 'atomics' : undefined;
}

/** Whether it has threads add up floats, in an order that is not promised. */
export const sumsAcrossThreads = (program: Program): boolean =>
  externalCalls(program).some(([name]) => {
    const exchange = collectiveNamed(name)?.exchange;
    return exchange?.kind === 'reduction' && exchange.op === 'fadd';
  });
