import { Builder } from '../../interp/ir/builder.ts';
import { sameType, type Type } from '../../interp/ir/types.ts';
import { local, type Value } from '../../interp/ir/values.ts';
import type { Frame, Operand } from './steps.ts';

/** Takes the choices of some steps from the digits of one number. */
export class IndexedFrame implements Frame {
  readonly builder: Builder;
  /** Those that the steps have added. */
  readonly parameters: (Value & { readonly name: string })[] = [];
  /** What the next step takes, and what stands for the `first` and `earlier` operands. */
  readonly known: Record<'input' | 'first' | 'earlier', Value[]> = { input: [], first: [], earlier: [] };
  private readonly parameterName: () => string;
  private digits: number;

  constructor(digits: number, valueName: () => string, parameterName: () => string) {
    this.digits = digits;
    this.builder = new Builder(valueName);
    this.parameterName = parameterName;
  }

  choose<T>(choices: readonly T[]): T {
    const digit = this.digits % choices.length;
    this.digits = (this.digits - digit) / choices.length;
    return choices[digit];
  }

  valueOf(operand: Operand, type: Type): Value {
    const isKnown = typeof operand === 'string' && operand !== 'fresh';
    const found = isKnown ? this.known[operand].findLast((one) => sameType(one.type, type)) : undefined;
    if (found) return found;
    const value = typeof operand === 'string' ? this.parameter(type) : operand;
    this.known.earlier.push(value);
    return value;
  }

  parameter(type: Type): Value {
    const parameter = local(type, this.parameterName());
    this.parameters.push(parameter);
    return parameter;
  }
}
