import type { IrFunction, Program } from '../ir/module.ts';
import type { Input } from './inputs.ts';
import { type InputShape, inputShape } from './shape.ts';

export const isMain = ({ name, parameters, blocks }: IrFunction): boolean =>
  name === 'main' &&
  blocks.length > 0 &&
  /^(?:|int pointer(?: pointer)?)$/.test(parameters.map(({ type }) => type.kind).join(' '));

/** As a program starts without arguments: `argc` is 1, `argv[0]` is empty, and variables have their initialisers. */
export function startOf(main: Program): { readonly shape: InputShape; readonly input: Input } {
  const shape = inputShape(main, { givenBuffers: new Map() });
  return { shape, input: shape.slots.map(({ role, choices }) => choices?.[0] ?? (role === 'argument' ? 1n : 0n)) };
}
