// Shipped library functions are IR text, written when a program first names them.

/** A function's types, and the lines that compute its result from `%0`, `%1` and so on into `%result`. */
export interface Template {
  readonly result: string;
  readonly parameters: readonly string[];
  readonly lines: readonly string[];
}

export function definitionText(name: string, { result, parameters, lines }: Template): string {
  const list = parameters.map((type, index) => `${type} %${index}`).join(', ');
  const exit = result === 'void' ? 'ret void' : `ret ${result} %result`;
  return [`define ${result} @${name}(${list}) {`, ...lines, exit, '}'].join('\n');
}

export const shaped = (lanes: number, element: string): string => (lanes === 1 ? element : `<${lanes} x ${element}>`);

type Meaning = readonly [operation: string, arity: number];

/** The functions that C and OpenCL both have, each with the operation of LLVM that it is. */
export const mathFunctions: ReadonlyMap<string, Meaning> = new Map<string, Meaning>([
  ...'fabs sqrt floor ceil trunc round roundeven rint nearbyint sin cos tan asin acos atan sinh cosh tanh exp exp2 exp10 log log2 log10'
    .split(' ')
    .map((name) => [name, [name, 1]] as const),
  ...['copysign', 'pow', 'atan2', 'ldexp'].map((name) => [name, [name, 2]] as const),
  ['fmod', ['frem', 2]],
  ['fmin', ['minnum', 2]],
  ['fmax', ['maxnum', 2]],
  ['fma', ['fma', 3]],
]);

/** The right-hand side of `frem` or of a call of an intrinsic. Each operand is a type and a value. */
export function applying(operation: string, result: string, operands: readonly string[], flags = ''): string {
  if (operation === 'frem') return `frem ${operands[0]}, ${operands[1].slice(result.length)}`;
  return `call ${flags} ${result} @llvm.${operation}(${operands.join(', ')})`;
}

/** A function that is one operation on its parameters. */
export function oneOperation(operation: string, result: string, parameters: readonly string[], flags = ''): Template {
  const operands = parameters.map((type, index) => `${type} %${index}`);
  return { result, parameters, lines: [`%result = ${applying(operation, result, operands, flags)}`] };
}
