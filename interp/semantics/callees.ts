import { type Attribute, hasAttribute } from '../ir/attributes.ts';
import { libraryFunctionNamed } from './c-library.ts';

// What is known about functions without a body, from their names and attributes.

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

/** The name and the parameters in a mangled symbol of no namespace, with a space between them. */
export function unmangled(symbol: string): string | undefined {
  const [, length, rest] = /^_Z(\d+)(.*)$/.exec(symbol) ?? [];
  return rest && `${rest.slice(0, Number(length))} ${rest.slice(Number(length))}`;
}

const overloadedName = (symbol: string): string => unmangled(symbol)?.split(' ')[0] ?? '';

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
