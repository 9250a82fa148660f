import { type Attribute, hasAttribute } from '../ir/attributes.ts';
import { libraryFunctionNamed } from './c-library.ts';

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

/** Shipped bodies call the reference's own functions by names that begin so. Like intrinsics, they need no declaration. */
export const primitivePrefix = 'llvm.halfcheck.';
export const isPrimitive = (callee: string): boolean => callee.startsWith(primitivePrefix);

const mathStems =
  'a?(?:sin|cos|tan)(?:h|pi)?|atan2(?:pi)?|sincos(?:pi)?|exp(?:2|10)?(?:m1)?|log(?:2|10)?(?:p1)?|log1p|i?logb|pow[nr]?|' +
  'cbrt|r?sqrt|rootn|hypot|erfc?|[lt]?gamma|[jy][01n]|fabs|fmod|drem|remainder|remquo|fdim|fma|' +
  'fm(?:in|ax)(?:imum(?:_mag)?(?:_num)?|mag)?|floor|ceil|trunc|l{0,2}round|roundeven|l{0,2}rint|nearbyint|copysign|' +
  'ldexp|scalb(?:l?n)?|significand|frexp|modf|nan|next(?:after|toward|up|down)|is(?:nan|inf)|finite|' +
  'c(?:abs|arg|real|imag|onj|proj|sqrt|exp|log|pow|a?(?:sin|cos|tan)h?)';
const cMaths = `(?:__)?(?:${mathStems})(?:[fl]|f(?:16|32|64|128))?(?:_finite|_r)?`;
const cLibrary =
  'mem[a-z]+|st[rp][a-z]+|w(?:cs|mem)[a-z]+|b(?:cmp|copy|zero)|[a-z]*(?:printf|scanf)|' +
  '(?:f?(?:put|get)(?:s|c|char)|fwrite|fread)(?:_unlocked)?|f(?:open|close|flush|seek|tell|eof|error)|perror|getenv|' +
  '(?:m|c|re|v|pv|aligned_)alloc|reallocf|reallocarray|posix_memalign|free|qsort|(?:l{0,2}|imax)(?:abs|div)|' +
  'f(?:fs|ls)l{0,2}|is(?:digit|ascii|alpha|alnum|space|upper|lower)|to(?:ascii|upper|lower)|ato(?:i|l|ll|f)|' +
  '[hn]to[hn][ls]|fe(?:[gs]et|clear|raise|test|hold|update)[a-z]+';
const openClMaths =
  `(?:native_|half_)?(?:${mathStems}|divide|recip)|fract|lgamma_r|mad|m(?:in|ax)(?:mag)?|clamp|degrees|radians|mix|` +
  '(?:smooth)?step|sign|dot\\w*|cross|(?:fast_)?(?:length|distance|normalize)|convert_\\w+';
const openClOthers =
  'abs(?:_diff)?|(?:add|sub|mad)_sat|r?hadd|c[lt]z|m(?:ad|ul)(?:_hi|24)|rotate|upsample|popcount|bit(?:field_\\w+|_reverse)|' +
  'is(?:(?:not)?equal|greater(?:equal)?|less(?:equal|greater)?|finite|normal|(?:un)?ordered)|signbit|any|all|' +
  '(?:bit)?select|shuffle2?|v(?:load|store)\\w*|prefetch|printf|(?:read|write)_(?:image|pipe)\\w*|to_(?:global|local|private)|' +
  'get_(?:work_dim|fence|(?:global|local|enqueued|image|pipe|num|max|sub_group)_\\w+)|(?:intel|amd|arm)_\\w+';

const whole = (pattern: string): RegExp => new RegExp(`^(?:${pattern})$`);
// Names that begin with two underscores are the implementation's: compiler-rt, libdevice, ocml, SPIR-V and the rest.
const knownSymbol = whole(
  `${cMaths}|${cLibrary}|__.+|_Z[nd][walv]\\w+|_ZGV\\w+|(?:Sleef|armpl|amd_vr[sd]\\d*)_\\w+|llvm\\..*`,
);
const knownOverload = whole(`${openClMaths}|${openClOthers}|__.+`);
const mathsSymbol = whole(`${cMaths}|__(?:nv|ocml)_\\w+|llvm\\.(?:${mathStems})\\..*`);
const mathsOverload = whole(`${openClMaths}|__spirv_ocl_\\w+`);

/** The name in a mangled symbol of no namespace. */
function overloadedName(symbol: string): string {
  const [, length, rest = ''] = /^_Z(\d+)(.*)$/.exec(symbol) ?? [];
  return rest.slice(0, Number(length));
}

/** Whether a compiler may know what this function computes and fold it, which a made-up result would contradict. */
export function hasKnownMeaning(callee: string, attributes: readonly Attribute[]): boolean {
  return (
    knownSymbol.test(callee) ||
    knownOverload.test(overloadedName(callee)) ||
    hasAttribute(attributes, 'allockind') ||
    libraryFunctionNamed(callee) !== undefined
  );
}

export const isMathsFunction = (callee: string): boolean =>
  mathsSymbol.test(callee) || mathsOverload.test(overloadedName(callee));

const cMathsSymbol = whole(cMaths);
const neverFails = /^(?:fabs|copysign|floor|ceil|trunc|round|rint|nearbyint|fm(?:in|ax)|frexp|modf|cbrt)/;

/** Whether this is a function of C's that reports errors in `errno`, if it may write at all. */
export const setsErrno = (callee: string): boolean => cMathsSymbol.test(callee) && !neverFails.test(callee);
