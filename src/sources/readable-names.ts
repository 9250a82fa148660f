import { spawnSync } from 'node:child_process';
import { remembering } from '../../interp/base/remembering.ts';
import { definitionLocation } from '../../interp/ir/debug-locations.ts';
import { judgedFunctions, type Module } from '../../interp/ir/module.ts';
import { installedVersions } from '../system/executables.ts';

/** The C++ and Rust functions of a module by their symbols: demangled, or else as the debug information names them. */
export const readableNames = remembering((module: Module): ReadonlyMap<string, string> => {
  const mangled = judgedFunctions(module).filter(({ name }) => /^_[ZR][\w$.]+$/.test(name));
  const [tool] = mangled.length > 0 ? installedVersions('llvm-cxxfilt') : [];
  const input = mangled.map(({ name }) => `${name}\n`).join('');
  const lines = (tool && spawnSync(tool, { input, encoding: 'utf8', timeout: 60_000 }).stdout?.split('\n')) || [];
  return new Map(
    mangled.flatMap((fn, at) => {
      // Rust's older mangling ends in a hash.
      const demangled = lines[at] === fn.name ? undefined : lines[at]?.replace(/::h[0-9a-f]{16}$/, '');
      const name = demangled || definitionLocation(module, fn)?.function;
      return name ? [[fn.name, name] as const] : [];
    }),
  );
});

/** `nn::scale<half>(half)` is also called `nn::scale<half>`, `nn::scale` and `scale`. */
function isCalled(readable: string, wanted: string): boolean {
  const bare = readable.replace(/(?<=[^:\s])\(.*$/, '');
  return [readable, bare, bare.replace(/(?:::)?<[^<]*(?:<.*)?>$/, '')].some(
    (name) => name === wanted || name.endsWith(`::${wanted}`) || name.endsWith(` ${wanted}`),
  );
}

/** What `--function` names, with each C++ or Rust name replaced by the symbols of its functions. */
export function symbolsFor(modules: readonly Module[], wanted: readonly string[] | undefined): string[] | undefined {
  return wanted?.flatMap((name) => {
    const symbols = modules.flatMap((module) => [
      ...(module.functions.has(name) ? [name] : []),
      ...[...readableNames(module)].filter(([, readable]) => isCalled(readable, name)).map(([symbol]) => symbol),
    ]);
    return symbols.length > 0 ? symbols : [name];
  });
}
