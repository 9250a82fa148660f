import type { IrFunction } from '../../interp/ir/module.ts';
import { spellTyped } from '../../interp/ir/print-value.ts';
import { bfloatType, doubleType, floatType, formatOf, halfType, i16, i32, type Type } from '../../interp/ir/types.ts';
import { numberConstant } from '../../interp/ir/values.ts';
import { elementsIn, withElements, withLanes } from '../mutate/other-types.ts';
import { mapConstants } from './neighbours.ts';
import { asProgram } from './specimen.ts';

const byWidth: readonly Type[] = [halfType, bfloatType, floatType, doubleType];

/** The narrowest format becomes half and the next float. Integers get the width of one of those. */
function inUsualTypes(fn: IrFunction, integer?: Type): IrFunction {
  const present = elementsIn(asProgram(fn));
  const floats = byWidth.filter((type) => present.includes(type));
  const changes = new Map<Type, Type>(floats.slice(0, 2).map((type, at) => [type, [halfType, floatType][at]]));
  if (integer) for (const type of present) if (type.kind === 'int') changes.set(type, integer);
  return withElements(asProgram(fn), changes).fn;
}

/** No format rounds these, and they make some inputs overflow and others underflow. */
const ordinary = [96, -3, 0.75];

/** Replaces one of the distinct float constants, wherever it stands. */
function withOrdinaryConstant(fn: IrFunction, wanted: number): IrFunction {
  const met: string[] = [];
  return mapConstants(fn, (value) => {
    if (!formatOf(value.type)) return value;
    if (!met.includes(spellTyped(value))) met.push(spellTyped(value));
    return met.indexOf(spellTyped(value)) === wanted ? numberConstant(value.type, ordinary[wanted]) : value;
  });
}

/**
 * Edits that a fold may or may not survive, to be tried in turn. A fold that was first met with a NaN for a constant
 * would have neighbours that show nothing.
 */
export const plainerForms: readonly ((fn: IrFunction) => IrFunction)[] = [
  (fn) => withLanes(asProgram(fn), undefined)?.fn ?? fn,
  ...[undefined, i32, i16].map((integer) => (fn: IrFunction) => inUsualTypes(fn, integer)),
  ...ordinary.map((_, at) => (fn: IrFunction) => withOrdinaryConstant(fn, at)),
];
