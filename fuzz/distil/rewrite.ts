import type { IrFunction } from '../../interp/ir/module.ts';
import { operationsOf, outlineOf, type Shape, shapeOf } from './shape.ts';

/** What a transform did to a whole function. */
export interface Rewrite {
  readonly before: Shape;
  readonly after: Shape;
  /** Whether it did more than add flags or attributes. */
  readonly isStructural: boolean;
  /** Whether it only exchanged operands or adjusted constants. */
  readonly isMinor: boolean;
  /** What is returned now: a `new` value, an `old` one from before the last operation, a `constant` or `poison`. */
  readonly heir: 'new' | 'old' | 'constant' | 'poison';
  /** The operations that are left, whatever their operands. Two programs with one outcome may show one fold. */
  readonly outcome: string;
  /** `ret(fsub(f0,fneg(f1))) => fadd,ret new`. */
  readonly key: string;
}

/** A new instruction mostly takes the name of the one that it replaces, and never that of an operand. */
function heirOf(before: Shape, after: Shape): Rewrite['heir'] {
  const [result] = after.operands[0];
  if (result?.kind !== 'local') return result?.kind === 'poison' ? 'poison' : 'constant';
  const isOperand =
    after.nodes.length < before.nodes.length && before.nodes.slice(2).some(({ name }) => name === result.name);
  return after.nodes.length === 1 || isOperand ? 'old' : 'new';
}

export function rewriteOf(old: IrFunction, made: IrFunction): Rewrite {
  const [before, after] = [shapeOf(old), shapeOf(made)];
  const gained = after.promises.filter((promise) => !before.promises.includes(promise));
  const isAlike = outlineOf(before) === outlineOf(after);
  const isStructural = !isAlike || gained.length === 0;
  const heir = heirOf(before, after);
  const outcome = isStructural ? `${operationsOf(after)} ${heir}` : `gains ${gained}`;
  return {
    before,
    after,
    isStructural,
    isMinor: isAlike && isStructural,
    heir,
    outcome,
    key: `${before.skeleton} => ${outcome}`,
  };
}
