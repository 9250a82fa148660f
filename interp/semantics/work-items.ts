// The functions that tell a thread where it is, in the spellings of CUDA, OpenCL and AMDGPU.

/** The numbers that place a work-item in its grid, along each axis. Its global id and the global size follow from them. */
export type GridQuantity = 'local_id' | 'group_id' | 'local_size' | 'num_groups';

export interface WorkItemQuery {
  readonly needs: readonly GridQuantity[];
  /** From the values of `needs`, in order. */
  readonly answer: (...values: bigint[]) => bigint;
  /** 0 to 2; undefined if the first argument gives it. */
  readonly dimension: number | undefined;
}

type QueryFormula = Omit<WorkItemQuery, 'dimension'>;
const just = (quantity: GridQuantity): QueryFormula => ({ needs: [quantity], answer: (value) => value });

const formulas: Readonly<Record<string, QueryFormula>> = {
  local_id: just('local_id'),
  tid: just('local_id'),
  'workitem.id': just('local_id'),
  group_id: just('group_id'),
  ctaid: just('group_id'),
  'workgroup.id': just('group_id'),
  local_size: just('local_size'),
  enqueued_local_size: just('local_size'),
  ntid: just('local_size'),
  num_groups: just('num_groups'),
  nctaid: just('num_groups'),
  global_id: { needs: ['group_id', 'local_size', 'local_id'], answer: (group, size, local) => group * size + local },
  global_size: { needs: ['num_groups', 'local_size'], answer: (groups, size) => groups * size },
  global_offset: { needs: [], answer: () => 0n },
};

export function workItemQuery(callee: string): WorkItemQuery | undefined {
  if (callee === 'llvm.nvvm.read.ptx.sreg.warpsize') return { needs: [], answer: () => 32n, dimension: 0 };
  const match =
    /^(?:_Z\d+get_(\w+)j|get_(\w+)|__ockl_get_(\w+))$/.exec(callee) ??
    /^llvm\.(?:nvvm\.read\.ptx\.sreg|amdgcn|halfcheck)\.([\w.]+)\.[xyz]$/.exec(callee);
  const name = match?.slice(1).find(Boolean);
  if (name === undefined || !Object.hasOwn(formulas, name)) return undefined;
  return { ...formulas[name], dimension: callee.startsWith('llvm.') ? 'xyz'.indexOf(callee.slice(-1)) : undefined };
}

export const gridSlotName = (quantity: GridQuantity, dimension: number): string => `${quantity}.${'xyz'[dimension]}`;

/** Where a thread is in its block. Warps are cut from the threads in the order of x, then y, then z. */
export interface BlockPlace {
  readonly index: number;
  readonly lane: number;
  readonly warpSize: number;
  readonly threads: number;
}

/** From the thread's place and the arguments. */
export type LaneQuery = (place: BlockPlace, ...operands: bigint[]) => bigint | number;

const countOnes = (bits: bigint): bigint => BigInt(bits.toString(2).replaceAll('0', '').length);

const below = (lane: number): bigint => (1n << BigInt(lane)) - 1n;
const warpOf: LaneQuery = ({ index, warpSize }) => Math.floor(index / warpSize);

const laneQueries: Readonly<Record<string, LaneQuery>> = {
  laneid: ({ lane }) => lane,
  'lanemask.eq': ({ lane }) => below(lane) + 1n,
  'lanemask.lt': ({ lane }) => below(lane),
  'lanemask.le': ({ lane }) => below(lane + 1),
  'lanemask.gt': ({ lane }) => ~below(lane + 1),
  'lanemask.ge': ({ lane }) => ~below(lane),
  'mbcnt.lo': ({ lane }, mask, base) => base + countOnes(mask & below(lane)),
  'mbcnt.hi': ({ lane }, mask, base) => base + countOnes(mask & (below(lane) >> 32n)),
  wavefrontsize: ({ warpSize }) => warpSize,
  lane_u32: ({ lane }) => lane,
  get_local_linear_id: ({ index }) => index,
  get_sub_group_local_id: ({ lane }) => lane,
  get_sub_group_id: warpOf,
  get_max_sub_group_size: ({ warpSize }) => warpSize,
  get_sub_group_size: ({ index, lane, warpSize, threads }) => Math.min(warpSize, threads - index + lane),
  get_num_sub_groups: ({ warpSize, threads }) => Math.ceil(threads / warpSize),
};

export function laneQuery(callee: string): LaneQuery | undefined {
  const name = /^(?:llvm\.nvvm\.read\.ptx\.sreg\.|llvm\.amdgcn\.|__ockl_)(.+)$|^_Z\d+(get_\w+)v$/
    .exec(callee)
    ?.slice(1)
    .find(Boolean);
  return name !== undefined && Object.hasOwn(laneQueries, name) ? laneQueries[name] : undefined;
}
