import { withSymbols } from '../../fuzz/reduce/canonical.ts';
import { withoutLoaderMetadata } from '../../interp/amdgcn/parser.ts';
import { InputError } from '../../interp/base/errors.ts';
import { inModuleOrder, type Program } from '../../interp/ir/module.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { extract, mergeModules } from '../../interp/ir/reach.ts';
import { SetupError } from '../system/errors.ts';
import type { Reduction } from './reduction.ts';

export const programText = ({ module, fn }: Program, company: readonly string[] = []): string =>
  printModule(extract(module, inModuleOrder(module, [fn.name, ...company])));

/** The two programs as `@src` and `@tgt`, for Alive2. Undefined if one module cannot hold both. */
function pairText(before: Program, after: Program): string | undefined {
  const renamed = (program: Program, name: string): Program =>
    withSymbols(program, (kind, index, old) => (kind === 'global' ? old : index === 0 ? name : `${old}.of.${name}`));
  try {
    const [source, target] = [renamed(before, 'src'), renamed(after, 'tgt')].map(({ module, fn }) =>
      extract(module, [fn.name]),
    );
    // Both must name the same globals, which a linker would rename if they are internal.
    const merged = mergeModules([
      source,
      { ...target, globals: new Map([...target.globals].filter(([name]) => !source.globals.has(name))) },
    ]);
    return printModule(merged);
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

async function outputFiles({ subject, failure }: Reduction): Promise<Record<string, string>> {
  if (failure.verdict === 'crash') return {};
  if (subject.kind === 'backend') {
    try {
      return subject.outputName
        ? { [subject.outputName]: withoutLoaderMetadata(await subject.apply(failure.program.module)) }
        : {};
    } catch (error) {
      if (error instanceof SetupError) return {};
      throw error;
    }
  }
  const { before, after } = failure.finding.unlinked ?? failure.finding;
  const pair = after && pairText(before, after);
  return { ...(after && { 'after.ll': programText(after) }), ...(pair && { 'alive2.ll': pair }) };
}

/** The text of each file in a finding's folder. */
export async function filesOf(reduction: Reduction, original: Program): Promise<{ files: Record<string, string> }> {
  const { program, company } = reduction.failure;
  return {
    files: {
      'before.ll': programText(program, company),
      ...(await outputFiles(reduction)),
      'original.ll': programText(original, company),
    },
  };
}
