import type { Formula } from '../template.ts';

/** A parameter of an OpenCL builtin: a scalar or vector, or a pointer to one. */
export interface MangledType {
  /** As IR spells it. */
  readonly element: string;
  readonly lanes: number;
  readonly unsigned: boolean;
  readonly pointer: boolean;
}

const elements: Readonly<Record<string, string>> = {
  Dh: 'half',
  DF16_: 'half',
  f: 'float',
  d: 'double',
  a: 'i8',
  c: 'i8',
  h: 'i8',
  s: 'i16',
  t: 'i16',
  i: 'i32',
  j: 'i32',
  l: 'i64',
  m: 'i64',
  x: 'i64',
  y: 'i64',
};

/** `S_` repeats the first vector type; no builtin here repeats anything else. */
const parameter =
  /(P(?:U(?:3AS\d|4AS\d\d|7CLlocal|8CLglobal|9CLprivate|9CLgeneric|10CLconstant))?K?)?(?:S_|(?:Dv(2|3|4|8|16)_)?(Dh|DF16_|[fdachstijlmxy]))/gy;

/** Reads the part of the Itanium mangling that OpenCL's numeric builtins use. */
export function demangle(symbol: string): { name: string; types: MangledType[] } | undefined {
  const [, length, rest] = /^_Z(\d+)(\w+)$/.exec(symbol) ?? [];
  if (rest === undefined) return undefined;
  const encoded = rest.slice(Number(length));
  const matches = [...encoded.matchAll(parameter)];
  if (encoded === '' || matches.map(([whole]) => whole).join('') !== encoded) return undefined;
  const types: MangledType[] = [];
  for (const [, pointer, lanes = 1, code] of matches) {
    const type =
      code === undefined
        ? types.find((earlier) => earlier.lanes > 1)
        : { element: elements[code], lanes: Number(lanes), unsigned: /^[htjmy]$/.test(code) };
    if (!type) return undefined;
    types.push({ ...type, pointer: pointer !== undefined });
  }
  return { name: rest.slice(0, Number(length)), types };
}

/** A builtin by its name and its parameters, of which there is at least one. */
export type Overload = (name: string, types: readonly MangledType[]) => Formula | undefined;
