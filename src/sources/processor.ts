import { type Attribute, findAttribute } from '../../interp/ir/attributes.ts';
import { type IrFunction, isDefined, type Module } from '../../interp/ir/module.ts';

// Code that is run on a back end is compiled for the processor that the subject's flags name, and not for a function's.

const namesProcessor = ({ name }: Attribute): boolean => /^"(?:target-cpu|target-features|tune-cpu)"$/.test(name);

function llcFlagsOf({ attributes }: IrFunction): string[] {
  const flag = (name: string, attribute: string): string[] => {
    // Without a CUDA installation clang names PTX 4.2, which no processor of today has.
    const value = findAttribute(attributes, `"${attribute}"`)?.argument?.replace(/\+ptx42,?/, '');
    return value ? [`-${name}=${value}`] : [];
  };
  return [...flag('mcpu', 'target-cpu'), ...flag('mattr', 'target-features')];
}

export function ptxVersionIn(llcFlags: readonly string[]): string | undefined {
  const feature = /\+ptx\d+/.exec(llcFlags.join())?.[0];
  return feature && `-mattr=${feature}`;
}

/** Whether a front end's flags choose the processor. */
export const choosesProcessor = (cflags: readonly string[]): boolean =>
  cflags.some((flag) => /^-m(?!llvm)|^--(?:offload|cuda-gpu)-arch=|\btarget-(?:cpu|feature)\b/.test(flag));

/** Takes the file's processor out of its functions, and gives it as llc's flags. One with a `target` attribute keeps its own. */
export function takeProcessor(module: Module): { readonly module: Module; readonly llcFlags: readonly string[] } {
  const all = [...module.functions.values()];
  const [llcFlags = []] = all
    .filter(isDefined)
    .map(llcFlagsOf)
    .sort((a, b) => a.join().length - b.join().length);
  const plain = (fn: IrFunction): IrFunction =>
    llcFlagsOf(fn).join() === llcFlags.join()
      ? { ...fn, attributes: fn.attributes.filter((attribute) => !namesProcessor(attribute)) }
      : fn;
  return { module: { ...module, functions: new Map(all.map((fn) => [fn.name, plain(fn)])) }, llcFlags };
}
