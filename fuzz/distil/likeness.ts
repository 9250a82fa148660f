import type { IrFunction } from '../../interp/ir/module.ts';
import { printFunction } from '../../interp/ir/printer.ts';

/** Equal for two functions with the same instructions, whatever their names and the order of their parameters. */
export function likenessOf(fn: IrFunction): string {
  const numbers = new Map<string, number>();
  const body = printFunction(fn)
    .split('\n')
    .filter((line) => line.startsWith(' '));
  return body.join('\n').replace(/%[-\w$.]+/g, (name) => {
    if (!numbers.has(name)) numbers.set(name, numbers.size);
    return `%${numbers.get(name)}`;
  });
}
