import type { IrFunction } from '../../interp/ir/module.ts';
import { entryOf, scalar, type Template, template, widthOf } from './template.ts';

const formats: Readonly<Record<string, string>> = {
  hf: 'half',
  bf: 'bfloat',
  sf: 'float',
  df: 'double',
  xf: 'x86_fp80',
  tf: 'fp128',
};

const otherNames: Readonly<Record<string, string>> = {
  __gnu_f2h_ieee: '__truncsfhf2',
  __gnu_h2f_ieee: '__extendhfsf2',
  __aeabi_f2h: '__truncsfhf2',
  __aeabi_d2h: '__truncdfhf2',
  __aeabi_h2f: '__extendhfsf2',
};

/** The conversions between formats. Some targets pass a 16-bit float as an `i16`. */
export function compilerRt({ name, parameters, resultType }: IrFunction): Template | undefined {
  const match = /^__(trunc|extend)([hbsdxt]f)([hbsdxt]f)2$/.exec(entryOf(otherNames, name) ?? name);
  if (!match) return undefined;
  const [from, to] = [formats[match[2]], formats[match[3]]];
  const growth = widthOf(scalar(to)) - widthOf(scalar(from));
  if (Math.sign(growth) !== (match[1] === 'trunc' ? -1 : 1)) return undefined;
  const passed = (format: string, declared: string | undefined): string =>
    declared === 'i16' && widthOf(scalar(format)) === 16 ? declared : format;
  return template([scalar(passed(from, parameters[0]?.type.text))], (body, x) => {
    const converted = body.cast(growth < 0 ? 'fptrunc' : 'fpext', body.cast('bitcast', x, from), to);
    return body.cast('bitcast', converted, passed(to, resultType.text));
  });
}
