import { InputError } from '../../interp/base/errors.ts';
import { type RoundingMode, roundingModes } from '../../interp/float/round.ts';
import type { IrFunction, Program } from '../../interp/ir/module.ts';
import { laneCount } from '../../interp/ir/types.ts';
import { isStrict, numberOfMode } from '../../interp/semantics/rounding-mode.ts';
import type { Input, InputValue } from '../../interp/signature/inputs.ts';
import { parseLiteral, type Typed, wordsOf } from '../../interp/signature/literals.ts';
import { maxPlacementOffset, placement } from '../../interp/signature/placement.ts';
import { roundingOwner } from '../../interp/signature/rounding-slot.ts';
import { type InputShape, inputShape } from '../../interp/signature/shape.ts';
import { at, cellValue, type Row } from './input-rows.ts';
import { type Inputs, listedInputs } from './input-source.ts';

const valuesOf = (count: number): string => `${count} ${count === 1 ? 'value' : 'values'}`;

/** For each parameter, the one column of the header that has its name. */
function namedColumns({ header = [] }: Row, { parameters }: IrFunction): (number | undefined)[] {
  const written = header.map((name) => name.replace(/^%/, ''));
  const folded = written.map((name) => name.toLowerCase());
  const only = (names: readonly string[], name: string): number | undefined =>
    names.includes(name) && names.indexOf(name) === names.lastIndexOf(name) ? names.indexOf(name) : undefined;
  const differInCase = new Set(parameters.map(({ name }) => name.toLowerCase())).size < parameters.length;
  return parameters.map(({ name }) => (differInCase ? only(written, name) : only(folded, name.toLowerCase())));
}

/** If the header names every parameter and each fits its column, the other columns are left out. */
function byName(row: Row, fn: IrFunction, columns: readonly (number | undefined)[]): Typed[] | undefined {
  const fitsHeader = row.header && row.cells.length <= row.header.length;
  if (!fitsHeader || !columns.every((column) => column !== undefined)) return undefined;
  const values = columns.map((column) => cellValue(row, column));
  const isWhole = values.every(
    (value, index) => typeof value !== 'string' || laneCount(fn.parameters[index].type) === 1,
  );
  return isWhole ? values : undefined;
}

/** What was typed for each parameter. A vector or aggregate is one list, or one value a lane. */
function byParameter(row: Row, fn: IrFunction): Typed[] {
  const columns = namedColumns(row, fn);
  const named = byName(row, fn, columns);
  const values = named ?? row.cells.map((_, column) => cellValue(row, column));
  let next = 0;
  const taken = fn.parameters.map(({ name, type }, position) => {
    const column = columns[position] ?? next;
    if (!named && column !== next) {
      const advice = "name every parameter, or keep the parameters' order";
      throw new InputError(`the header has ${name} in column ${column + 1}, not ${next + 1}: ${advice}`);
    }
    if (type.kind === 'pointer') return values[next++];
    const lanes = laneCount(type);
    const first = values[next];
    const whole = typeof first === 'object';
    const words = whole ? wordsOf(first) : values.slice(next, next + lanes).flatMap(wordsOf);
    next += whole ? 1 : lanes;
    if (words.length !== lanes && next <= values.length)
      throw new InputError(`%${name} takes ${valuesOf(lanes)}, but is given ${words.length}: ${words.join(', ')}`);
    return words;
  });
  if (next === values.length) return taken;
  const signature = fn.parameters.map(({ type }) => type.text).join(', ');
  throw new InputError(`@${fn.name}(${signature}) takes ${valuesOf(next)}, not ${values.length}`);
}

function placementOf(
  all: readonly Typed[],
  { parameters }: IrFunction,
  position: number,
  pointees: readonly string[],
): InputValue {
  const typed = all[position];
  if (typeof typed !== 'string') return placement.own;
  if (typed === 'null' || typed === 'poison') return typed === 'null' ? placement.null : typed;
  const [, name, offset = '0'] = /^([%@][^\s+]+)\s*(?:\+\s*(\d+))?$/.exec(typed) ?? [];
  const isNear = Number(offset) < maxPlacementOffset;
  const global = pointees.findIndex((pointee) => `@${pointee}` === name);
  if (global >= 0 && isNear) return placement.insideGlobal(global, Number(offset));
  const host = parameters.findIndex((parameter) => `%${parameter.name}` === name && parameter.type.kind === 'pointer');
  if (host >= 0 && typeof all[host] === 'string')
    throw new InputError(`%${parameters[position].name} points into ${name}, which is given no buffer of its own`);
  if (host >= 0 && isNear) return placement.inside(host, Number(offset));
  throw new InputError(
    `%${parameters[position].name} is a pointer: give its buffer as [1, 2.5], or null, or a place in another as %p + 2`,
  );
}

/** The row without its rounding mode, which may stand in any column, and that mode. */
function splitRounding(row: Row, fn: IrFunction): [Row, RoundingMode | undefined] {
  const column = row.cells.findIndex((cell) => typeof cell === 'string' && cell.startsWith('round.'));
  if (column < 0) return [row, undefined];
  const word = row.cells[column];
  const mode = roundingModes.find((each) => word === `round.${each}`);
  if (!mode) throw new InputError(`'${word}' is none of ${roundingModes.map((each) => `round.${each}`).join(', ')}`);
  if (mode !== 'tonearest' && !isStrict(fn))
    throw new InputError(`@${fn.name} is not strictfp, so it cannot be called with ${word}`);
  return [{ ...row, cells: row.cells.toSpliced(column, 1), header: row.header?.toSpliced(column, 1) }, mode];
}

function inputFor(
  typed: readonly Typed[],
  fn: IrFunction,
  { slots, pointees }: InputShape,
  mode: RoundingMode | undefined,
): Input {
  const words = typed.map(wordsOf);
  const used = words.map(() => 0);
  const input = slots.map(({ role, owner, type, choices }) => {
    if (mode && role === 'environment' && owner === roundingOwner) return numberOfMode(mode);
    if (typeof owner !== 'number') return choices?.[0] ?? 0n;
    return role === 'placement'
      ? placementOf(typed, fn, owner, pointees)
      : parseLiteral(words[owner][used[owner]++], type);
  });
  const overfull = typed.findIndex(
    (value, position) => typeof value !== 'string' && used[position] < words[position].length,
  );
  if (overfull < 0) return input;
  throw new InputError(
    `%${fn.parameters[overfull].name} holds several types, and only the fields that @${fn.name} uses can be given: ${valuesOf(used[overfull])}, not ${words[overfull].length}`,
  );
}

/** The rows as inputs of the function, in order. Rows with buffers of other lengths have another shape. */
export function givenInputs(rows: readonly Row[], program: Program): Inputs[] {
  const { fn } = program;
  const runs: { readonly key: string; readonly shape: InputShape; readonly inputs: Input[] }[] = [];
  for (const row of rows) {
    at(row.place, () => {
      const [values, mode] = splitRounding(row, fn);
      const typed = byParameter(values, fn);
      const lengths = typed.flatMap((value, position): [number, number][] =>
        fn.parameters[position].type.kind === 'pointer'
          ? [[position, typeof value === 'string' ? 0 : wordsOf(value).length]]
          : [],
      );
      const key = lengths.join(' ');
      if (runs.at(-1)?.key !== key)
        runs.push({ key, shape: inputShape(program, { givenBuffers: new Map(lengths) }), inputs: [] });
      const { shape, inputs } = runs[runs.length - 1];
      inputs.push(inputFor(typed, fn, shape, mode));
    });
  }
  return runs.map(({ shape, inputs }) => listedInputs(shape, inputs));
}
