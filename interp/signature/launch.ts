import { type Dim3, hardware, launchProblem, spellDim3, volumeOf } from '../base/dimensions.ts';
import { Unsupported } from '../base/errors.ts';
import { findAttribute } from '../ir/attributes.ts';
import type { Program } from '../ir/module.ts';
import { intType, type NumberType } from '../ir/types.ts';
import { annotationsOf, externalCalls } from '../semantics/threads.ts';

/** Which launches of a function are legal. Passes may assume that there are no others. */
export interface LaunchLimits {
  /** Set where the user or the kernel fixes them. */
  readonly block: Dim3 | undefined;
  readonly grid: Dim3 | undefined;
  /** Of a block. */
  readonly minThreads: number;
  readonly maxThreads: number;
  readonly maxGrid: Dim3;
  /** The first is the usual one. OpenCL leaves the size of a sub-group to the device. */
  readonly warpSizes: readonly number[];
}

const dim3Of = ([x, y = 1, z = 1]: readonly number[]): Dim3 => [x, y, z];

function numbersIn({ module, fn }: Program, attribute: string, metadata?: string): number[] | undefined {
  const node = fn.metadata?.find(({ kind }) => kind === metadata)?.node;
  const text = node
    ? (module.metadata.get(node) ?? node).replaceAll(/\bi\d+/g, '')
    : findAttribute(fn.attributes, `"${attribute}"`)?.argument;
  return text?.match(/\d+/g)?.map(Number);
}

function nvvmSizes(program: Program, name: string): Dim3 | undefined {
  const annotations = annotationsOf(program);
  const annotated = ['x', 'y', 'z'].map((axis) => annotations.get(name + axis));
  const sizes =
    numbersIn(program, `nvvm.${name}`) ?? (annotated.some(Boolean) ? annotated.map((size) => size ?? 1) : undefined);
  return sizes && dim3Of(sizes);
}

/** `opt` writes the processor that it was given into its output, so a later form may know what the first does not. */
function statedWaveSize({ fn }: Program): number | undefined {
  const [features, cpu] = ['"target-features"', '"target-cpu"'].map(
    (name) => findAttribute(fn.attributes, name)?.argument ?? '',
  );
  const stated = /\+wavefrontsize(\d+)/.exec(features)?.[1];
  return stated ? Number(stated) : cpu.startsWith('gfx') ? (/^gfx1\d(?:\d\d|-)/.test(cpu) ? 32 : 64) : undefined;
}

function warpSizesOf(forms: readonly Program[]): readonly number[] {
  const [first] = forms;
  const calls = (pattern: RegExp): boolean =>
    forms.some((form) => externalCalls(form).some(([name]) => pattern.test(name)));
  const { triple = '' } = first.module;
  if (triple.startsWith('nvptx') || calls(/^llvm\.nvvm\./)) return [32];
  if (triple.startsWith('amdgcn') || calls(/^llvm\.amdgcn\./))
    return [forms.map(statedWaveSize).find(Boolean) ?? (calls(/^llvm\.amdgcn\.ballot\.i32/) ? 32 : 64)];
  return numbersIn(first, '', 'intel_reqd_sub_group_size') ?? [16, 8, 32];
}

/** What the function itself promises. `later` are its other forms. */
export function promisedLimits(program: Program, later: readonly Program[] = []): LaunchLimits {
  const required = numbersIn(program, '', 'reqd_work_group_size');
  const bound = nvvmSizes(program, 'maxntid');
  const [minThreads = 1, flat = hardware.threads] = numbersIn(program, 'amdgpu-flat-work-group-size') ?? [];
  const groups = numbersIn(program, 'amdgpu-max-num-workgroups') ?? [];
  const block = nvvmSizes(program, 'reqntid') ?? (required && dim3Of(required));
  return {
    block,
    grid: undefined,
    minThreads: block ? volumeOf(block) : minThreads,
    maxThreads: block ? volumeOf(block) : Math.min(flat, hardware.threads, bound ? volumeOf(bound) : flat),
    maxGrid: dim3Of(hardware.grid.map((most, axis) => Math.min(most, groups[axis] || most))),
    warpSizes: warpSizesOf([program, ...later]),
  };
}

/** The most threads along one axis of a block. */
export const widestAlong = ({ block, maxThreads }: LaunchLimits, axis: number): number =>
  block?.[axis] ?? Math.min(maxThreads, hardware.block[axis]);

export const mostGroupsAlong = ({ grid, maxGrid }: LaunchLimits, axis: number): number => (grid ?? maxGrid)[axis];

export const allowsBlock = (limits: LaunchLimits, block: Dim3): boolean =>
  volumeOf(block) >= limits.minThreads &&
  volumeOf(block) <= limits.maxThreads &&
  block.every((size, axis) => size <= widestAlong(limits, axis));

export function spellLimits({ block, minThreads, maxThreads }: LaunchLimits): string {
  return block ? `a block of ${spellDim3(block)}` : `a block of ${minThreads} to ${maxThreads} threads`;
}

/** The function's promises, narrowed to the launch that the user gave. */
export function launchLimits(program: Program, later: readonly Program[] = []): LaunchLimits {
  const promised = promisedLimits(program, later);
  const { block = promised.block, grid } = program.module.launch ?? {};
  if (block && launchProblem('block', block)) throw new Unsupported(`a block of ${spellDim3(block)} threads`);
  if (block && !allowsBlock(promised, block))
    throw new Unsupported(`--block ${spellDim3(block)}, as @${program.fn.name} needs ${spellLimits(promised)}`);
  if (grid?.some((size, axis) => size > promised.maxGrid[axis]))
    throw new Unsupported(
      `--grid ${spellDim3(grid)}, as @${program.fn.name} allows at most ${promised.maxGrid.join(',')}`,
    );
  const threads = block && volumeOf(block);
  return {
    ...promised,
    block,
    grid,
    minThreads: threads ?? promised.minThreads,
    maxThreads: threads ?? promised.maxThreads,
  };
}

/** The threads of one run. */
export interface Launch {
  readonly block: Dim3;
  readonly grid: Dim3;
  readonly warpSize: number;
  /** The blocks that run, counted along x first. Blocks do not wait for each other, so any few are a part of a real run. */
  readonly firstBlock: number;
  readonly blocks: number;
  /** For a function that is no kernel: whether its integer arguments differ between threads, as its floats do. */
  readonly variesIntegers: boolean;
}

/** A launch is one input, since its parts cannot be chosen apart. */
export const launchSlot: { readonly owner: string; readonly type: NumberType } = {
  owner: 'launch',
  type: intType(320),
};

export function packLaunch({ block, grid, warpSize, firstBlock, blocks, variesIntegers }: Launch): bigint {
  const fields = [...block, ...grid, warpSize, firstBlock, blocks, Number(variesIntegers)];
  return fields.reduceRight((high, field) => (high << 32n) | BigInt(Math.min(field, 2 ** 32 - 1)), 0n);
}

export function unpackLaunch(packed: bigint): Launch {
  const fields = Array.from({ length: 10 }, (_, at) => Number(BigInt.asUintN(32, packed >> BigInt(32 * at))));
  const [warpSize, firstBlock, blocks, varies] = fields.slice(6);
  return {
    block: dim3Of(fields),
    grid: dim3Of(fields.slice(3)),
    warpSize,
    firstBlock,
    blocks,
    variesIntegers: varies === 1,
  };
}

/** The place of the thread or block of this number. */
export const placeIn = ([x, y]: Dim3, index: number): Dim3 => [
  index % x,
  Math.floor(index / x) % y,
  Math.floor(index / (x * y)),
];
