import { architectureNumber, architectureQuery, type Reflection } from '../../../interp/nvvm/reflect.ts';
import { optionValues } from './llvm-options.ts';

/** What LLVM's tools answer to `__nvvm_reflect` with these flags. They do not look at a function's `target-cpu`. */
export function reflectionOf(flags: readonly string[], llvmVersion: number | undefined, passes = ''): Reflection {
  const added = optionValues(flags, 'nvvm-reflect-add').flatMap((list) =>
    list.split(',').map((pair) => pair.split('=')),
  );
  // From LLVM 22 on, a pipeline without a processor leaves the calls as they are.
  const usual = llvmVersion === undefined || llvmVersion >= 22 ? undefined : llvmVersion >= 16 ? 'sm_30' : 'sm_20';
  // The pass knows no processor when it is named by itself.
  const architecture = /\bnvvm-reflect\b/.test(passes.split(/\b(?:default|lto|thinlto)\b/)[0])
    ? 0
    : architectureNumber(optionValues(flags, 'mcpu').at(-1) ?? usual);
  return new Map([
    ...(architecture === undefined ? [] : [[architectureQuery, architecture] as const]),
    ...added.map(([query, value]) => [query, Number(value)] as const).filter(([, value]) => Number.isInteger(value)),
  ]);
}

/** For a tool whose flags cannot be seen. */
export const unknownArchitecture: Reflection = new Map([[architectureQuery, undefined]]);
