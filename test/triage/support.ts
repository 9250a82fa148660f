import { judgedFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { thorough } from '../../interp/refinement/effort.ts';
import { linker } from '../../src/builtins/linker.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { reduceModule } from '../../src/triage/reduce-program.ts';

/** A shorter first search than the command's. */
const shortSearch = { ...thorough, inputs: 4096, sweeps: 0, budgetSteps: 40_000 };

/** What `reduce` does, without the cost of starting the program. */
export async function reduceText(text, given, effort = shortSearch) {
  const spec = { flags: [], timeoutMs: 120_000, ...given };
  const module = readModule(text, 'input.ll');
  const names = judgedFunctions(module).map(({ name }) => name);
  return reduceModule({ spec, subject: await openSubject(spec) }, module, names, {
    effort,
    link: linker([]),
  });
}

export const loneFma = `declare half @llvm.fma.f16(half, half, half)
define half @f(half %x, half %y, half %z) {
  %r = call half @llvm.fma.f16(half %x, half %y, half %z)
  ret half %r
}
`;

/** instcombine does the multiplication in half, where it can overflow, and keeps ninf. */
export const narrowedProduct = `define half @f(half %x, half %y) {
  %wx = fpext half %x to float
  %wy = fpext half %y to float
  %p = fmul ninf float %wx, %wy
  %r = fptrunc float %p to half
  ret half %r
}
`;
