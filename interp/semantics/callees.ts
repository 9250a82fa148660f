import { type Attribute, findAttribute, hasAttribute } from '../ir/attributes.ts';

// What is known about functions without a body, from their names and attributes.

/** The numbers that place a work-item in its grid. Its global id and the global size follow from them. */
export const gridChoices = {
  local_id: [0n, 1n, 2n, 3n],
  group_id: [0n, 1n, 2n],
  local_size: [4n, 8n],
  num_groups: [4n, 3n],
} as const;
type GridQuantity = keyof typeof gridChoices;

/** The others are counts. */
export const gridIndices: ReadonlySet<GridQuantity> = new Set(['local_id', 'group_id']);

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
  ntid: just('local_size'),
  num_groups: just('num_groups'),
  nctaid: just('num_groups'),
  global_id: { needs: ['group_id', 'local_size', 'local_id'], answer: (group, size, local) => group * size + local },
  global_size: { needs: ['num_groups', 'local_size'], answer: (groups, size) => groups * size },
  global_offset: { needs: [], answer: () => 0n },
};

export function workItemQuery(callee: string): WorkItemQuery | undefined {
  const match =
    /^(?:_Z\d+get_(\w+)j|get_(\w+)|__ockl_get_(\w+))$/.exec(callee) ??
    /^llvm\.(?:nvvm\.read\.ptx\.sreg|amdgcn)\.([\w.]+)\.[xyz]$/.exec(callee);
  const name = match?.slice(1).find(Boolean);
  if (name === undefined || !Object.hasOwn(formulas, name)) return undefined;
  return { ...formulas[name], dimension: callee.startsWith('llvm.') ? 'xyz'.indexOf(callee.slice(-1)) : undefined };
}

export const gridSlotName = (quantity: GridQuantity, dimension: number): string => `${quantity}.${'xyz'[dimension]}`;

const cooperative = new RegExp(
  [
    /^_Z\d+(?:barrier|(?:\w+_)?(?:work|sub)_group_|atom(?:ic)?_|async_work|wait_group|(?:read_|write_)?mem_fence)/,
    /^_Z\d+__spirv_(?:\w*Barrier|Group|Subgroup|Atomic)/,
    /^(?:barrier|__syncthreads)$/,
    /^llvm\.nvvm\.(?:bar|shfl|vote|match|redux|atomic|membar|wmma|mma|ldmatrix|cp\.async|mbarrier)/,
    /^llvm\.amdgcn\.(?:s\.barrier|wave\.|ds\.|ballot|read(?:first)?lane|writelane|permlane|update\.dpp|mov\.dpp|mfma|wmma)/,
    /^llvm\.genx\.GenISA\.(?:Wave|simd|Quad|threadgroupbarrier)/,
  ]
    .map((pattern) => pattern.source)
    .join('|'),
);

/** Whether threads use this function to talk to each other, so that one work-item cannot be run alone. */
export const isCooperative = (callee: string): boolean => cooperative.test(callee);

const mathStems =
  'a?(?:sin|cos|tan)h?|atan2|sincos|(?:sin|cos)pi|exp(?:2|10|m1)?|log(?:2|10|1p|b)?|ilogb|pow|cbrt|sqrt|hypot|erfc?|' +
  '[lt]gamma|fabs|cabs|fmod|remainder|remquo|fdim|fma|fm(?:in|ax)(?:imum(?:_num)?)?|floor|ceil|trunc|l{0,2}round|' +
  'roundeven|l{0,2}rint|nearbyint|copysign|ldexp|scalbl?n|frexp|modf|nan|next(?:after|toward)';
const otherStems =
  'mem[a-z]+|st[rp][a-z]+|wcs[a-z]+|b(?:cmp|copy|zero)|[a-z]*printf|f?put(?:s|c|char)(?:_unlocked)?|fwrite(?:_unlocked)?|' +
  '(?:m|c|re|v|aligned_)alloc|free|l{0,2}abs|f(?:fs|ls)l{0,2}|is(?:digit|ascii)|toascii|ato(?:i|l|ll|f)|[hn]to[hn][ls]';
const knownToLlvm = new RegExp(
  `^(?:(?:__)?(?:${mathStems})[fl]?(?:_finite)?|(?:__)?(?:${otherStems})(?:_chk)?|_Z[nd][walv]\\w+|__nv_\\w+|llvm\\..*)$`,
);

/** Whether LLVM may know what this function computes and fold it, which a made-up result would contradict. */
export function hasKnownMeaning(callee: string, attributes: readonly Attribute[]): boolean {
  return knownToLlvm.test(callee) || hasAttribute(attributes, 'allockind');
}

const mathsFunction = new RegExp(
  `^(?:(?:__)?(?:${mathStems})[fl]?(?:_finite)?|__nv_\\w+|llvm\\.(?:${mathStems})\\..*)$`,
);

export const isMathsFunction = (callee: string): boolean => mathsFunction.test(callee);

/** What a call may write. A pass can drop a call that writes only `arguments`, if those are dead. */
export function memoryWritten(attributes: readonly Attribute[]): 'nothing' | 'arguments' | 'anything' {
  if (hasAttribute(attributes, 'readnone') || hasAttribute(attributes, 'readonly')) return 'nothing';
  const effects = attributes.filter(({ name }) => name === 'memory').map(({ argument = '' }) => argument.split(','));
  const writes = effects.map((parts) => parts.filter((part) => part.includes('write')));
  if (writes.some((parts) => parts.length === 0)) return 'nothing';
  const onlyArguments = writes.some((parts) => parts.every((part) => /argmem|errnomem/.test(part)));
  return onlyArguments || findAttribute(attributes, 'argmemonly') ? 'arguments' : 'anything';
}
