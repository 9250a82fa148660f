import { looksLikeAmdgcn, parseAmdgcn } from '../../interp/amdgcn/parser.ts';
import type { AssemblyModule } from '../../interp/amdgcn/syntax.ts';
import { InputError } from '../../interp/base/errors.ts';
import type { Module } from '../../interp/ir/module.ts';
import { looksLikePtx, parsePtx } from '../../interp/ptx/parser.ts';
import type { PtxModule } from '../../interp/ptx/syntax.ts';
import { moduleOf, readIrText } from './ir-files.ts';
import { displayName } from './text.ts';

type Code = Module | PtxModule | AssemblyModule;

export const isPtx = (code: Code): code is PtxModule => 'addressBits' in code;
export const isAmdgcn = (code: Code): code is AssemblyModule => 'kernels' in code;

/** All of it is read at once, so that a fault is refused early. */
function withBodiesRead<T extends PtxModule | AssemblyModule>(code: T): T {
  const bodies = [...code.functions.values()].flatMap(({ body }) => body?.() ?? []);
  if (bodies.length === 0) throw new InputError(`${code.source.file} defines no function`);
  return code;
}

/** A file is PTX if its name or its first word says so. */
function irOrPtxOf(text: string, path: string): Module | PtxModule {
  if (!/\.ptx$/i.test(path) && !looksLikePtx(text)) return moduleOf(text, path);
  return withBodiesRead(parsePtx(text, displayName(path)));
}

export const readIrOrPtx = async (path: string): Promise<Module | PtxModule> => irOrPtxOf(await readIrText(path), path);

/** The same, or AMDGPU assembly, which has no types and so can only be compared with its IR. */
export async function readNewCode(path: string): Promise<Code> {
  const text = await readIrText(path);
  return looksLikeAmdgcn(text, path) ? withBodiesRead(parseAmdgcn(text, displayName(path))) : irOrPtxOf(text, path);
}
