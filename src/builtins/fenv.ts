import { Unsupported } from '../../interp/base/errors.ts';
import type { IrFunction, Program } from '../../interp/ir/module.ts';
import { roundingPrimitives, usesRoundingMode } from '../../interp/semantics/rounding-mode.ts';
import { constant, type Operand, scalar, type Template, template } from './template.ts';

/** `FE_TOWARDZERO`, `FE_TONEAREST`, `FE_UPWARD` and `FE_DOWNWARD`, which is the order of LLVM's numbers, by triple. */
const macros: readonly (readonly [RegExp, readonly number[]])[] = [
  [/windows-msvc/, [0x300, 0, 0x200, 0x100]],
  [/^(?:x86_64|i\d86|$)/, [0xc00, 0, 0x800, 0x400]],
  [/^(?:aarch64|arm|thumb)(?!.*android)/, [0xc0_0000, 0, 0x40_0000, 0x80_0000]],
  [/^riscv/, [1, 0, 3, 2]],
  [/^(?:powerpc|ppc|s390x|mips|aarch64|arm|thumb)/, [1, 0, 2, 3]],
  [/^loongarch/, [0x100, 0, 0x200, 0x300]],
];

const int = scalar('i32');

/** `fegetround` and `fesetround`. A program without `strictfp` may not count on them, so there they get no body. */
export function fenv({ name }: IrFunction, program: Program): Template | undefined {
  if ((name !== 'fegetround' && name !== 'fesetround') || !usesRoundingMode(program)) return undefined;
  const { triple = '' } = program.module;
  const [, values] = macros.find(([pattern]) => pattern.test(triple)) ?? [];
  if (!values) throw new Unsupported(`@${name} for ${triple}`);
  return template(name === 'fegetround' ? [] : [int], (body, wanted) => {
    const current = body.apply(roundingPrimitives.get, [], undefined, int);
    const lookUp = (key: Operand, from: readonly number[], to: readonly number[], otherwise: Operand): Operand =>
      from.reduce((rest, each, at) => body.select(body.binary('icmp eq', key, each), to[at], rest), otherwise);
    const numbers = [...values.keys()];
    if (!wanted) return lookUp(current, numbers, values, constant(int, -1));
    body.lines.push(`call void @${roundingPrimitives.set}(i32 ${lookUp(wanted, values, numbers, current).text})`);
    return lookUp(wanted, values, [0, 0, 0, 0], constant(int, 1));
  });
}
