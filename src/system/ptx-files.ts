import { InputError } from '../../interp/base/errors.ts';
import type { Module } from '../../interp/ir/module.ts';
import { looksLikePtx, parsePtx } from '../../interp/ptx/parser.ts';
import type { PtxModule } from '../../interp/ptx/syntax.ts';
import { moduleOf, readIrText } from './ir-files.ts';
import { displayName } from './text.ts';

export const isPtx = (code: Module | PtxModule): code is PtxModule => 'addressBits' in code;

/** A file is PTX if its name or its first word says so. All of it is read at once, so that a fault is refused early. */
export async function readIrOrPtx(path: string): Promise<Module | PtxModule> {
  const text = await readIrText(path);
  if (!/\.ptx$/i.test(path) && !looksLikePtx(text)) return moduleOf(text, path);
  const ptx = parsePtx(text, displayName(path));
  for (const { body } of ptx.functions.values()) body?.();
  if (![...ptx.functions.values()].some(({ body }) => body))
    throw new InputError(`${ptx.source.file} defines no function`);
  return ptx;
}
