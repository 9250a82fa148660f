import { forbidsBuiltin } from '../../interp/ir/builtin-calls.ts';
import { type Implementation, link, signatureFits } from '../../interp/ir/link.ts';
import { type IrFunction, isVisible, type Module, type Program, programOf } from '../../interp/ir/module.ts';
import { parseModule } from '../../interp/ir/parse/parser.ts';
import { type Reflection, withReflection } from '../../interp/nvvm/reflect.ts';
import { withTargetBodies } from '../../interp/target-calls/link.ts';
import { compilerRt } from './compiler-rt.ts';
import { withoutDispatchLoads } from './dispatch-loads.ts';
import { fenv } from './fenv.ts';
import { libatomic } from './libatomic.ts';
import { libm } from './libm.ts';
import { opencl } from './opencl/opencl.ts';
import { spirv } from './spirv.ts';
import { definitionText } from './template.ts';

const parsed = new Map<string, Program | undefined>();

function shipped(declaration: IrFunction, program: Program, maxUlp?: number): Implementation | undefined {
  const known =
    libm(declaration, maxUlp) ??
    opencl(declaration) ??
    spirv(declaration) ??
    compilerRt(declaration) ??
    fenv(declaration, program);
  // LLVM calls the atomic functions whatever the program says of builtins.
  const template = known && !forbidsBuiltin(program, declaration) ? known : libatomic(declaration);
  if (!template) return undefined;
  const text = definitionText(declaration.name, template);
  const found = parsed.get(text) ?? programOf(parseModule(text), declaration.name);
  parsed.set(text, found);
  // With other types it is the program's own function of that name, or its arguments are packed for some ABI.
  return found && signatureFits(declaration, found.fn) ? { ...found, isBuiltin: true } : undefined;
}

function exported(library: Module, name: string): Program | undefined {
  const alias = library.aliases.get(name)?.target;
  const found = programOf(library, alias ?? name);
  return found && (alias !== undefined || isVisible(found.fn)) ? found : undefined;
}

export type Linker = (program: Program, reflection?: Reflection) => Program;

/**
 * Gives declared functions their bodies: from the first of the user's libraries that has one, else a shipped one.
 * Inline PTX and the intrinsics of GPUs get theirs too.
 */
export function linker(userLibraries: readonly Module[], maxUlp?: number): Linker {
  return (program, reflection) => {
    const resolve = (declaration: IrFunction): Implementation | undefined =>
      userLibraries.map((library) => exported(library, declaration.name)).find(Boolean) ??
      shipped(declaration, program, maxUlp);
    const linked = withTargetBodies(withReflection(withoutDispatchLoads(link(program, resolve)), reflection));
    return maxUlp === undefined ? linked : { ...linked, module: { ...linked.module, maxUlp } };
  };
}
