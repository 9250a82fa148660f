import { InputError } from '../../interp/errors.ts';
import { type Input, InputBatch, type InputValue } from '../../interp/inputs.ts';
import type { IrFunction, Program } from '../../interp/ir/module.ts';
import { laneCount } from '../../interp/ir/types.ts';
import { type InputShape, inputShape, placement } from '../../interp/shape.ts';
import { at, type Row } from '../files/input-rows.ts';
import { parseLiteral, type Typed, wordsOf } from '../files/literals.ts';
import type { Inputs } from './input-source.ts';

/** A header that names the parameters says which column is which. */
function inParameterOrder({ values, header }: Row, { parameters }: IrFunction): readonly Typed[] {
  const names = header?.map((name) => name.replace(/^%/, '')) ?? [];
  const columns = parameters.map(({ name }) => names.indexOf(name));
  const named = values.length === parameters.length && !columns.includes(-1);
  return named ? columns.map((column) => values[column]) : values;
}

/** What was typed for each parameter. A vector or aggregate is one list, or one value a lane. */
function byParameter(row: Row, fn: IrFunction): Typed[] {
  const values = inParameterOrder(row, fn);
  let next = 0;
  const taken = fn.parameters.map(({ name, type }) => {
    const lanes = laneCount(type);
    const first = values[next];
    if (type.kind === 'pointer') return values[next++];
    const whole = typeof first === 'object';
    const words = whole ? wordsOf(first) : values.slice(next, next + lanes).flatMap(wordsOf);
    next += whole ? 1 : lanes;
    if (words.length !== lanes && next <= values.length)
      throw new InputError(`%${name} takes ${lanes} values, not ${words.length}`);
    return words;
  });
  if (next === values.length) return taken;
  const signature = fn.parameters.map(({ type }) => type.text).join(', ');
  throw new InputError(
    `@${fn.name}(${signature}) takes ${next} ${next === 1 ? 'value' : 'values'}, not ${values.length}`,
  );
}

function placementOf(typed: Typed, { parameters }: IrFunction, position: number): InputValue {
  if (typeof typed !== 'string') return placement.own;
  if (typed === 'null' || typed === 'poison') return typed === 'null' ? placement.null : typed;
  const [, name, offset = '0'] = /^%([^\s+]+)\s*(?:\+\s*(\d+))?$/.exec(typed) ?? [];
  const host = parameters.findIndex((parameter) => parameter.name === name && parameter.type.kind === 'pointer');
  if (host >= 0 && host !== position && Number(offset) < 2 ** 19) return placement.inside(host, Number(offset));
  throw new InputError(
    `%${parameters[position].name} is a pointer: give its buffer as [1, 2.5], or null, or a place in another as %p + 2`,
  );
}

function inputFor(typed: readonly Typed[], fn: IrFunction, { slots }: InputShape): Input {
  const words = typed.map(wordsOf);
  const used = words.map(() => 0);
  return slots.map(({ role, owner, type, choices }) => {
    if (typeof owner !== 'number') return choices?.[0] ?? 0n;
    return role === 'placement'
      ? placementOf(typed[owner], fn, owner)
      : parseLiteral(words[owner][used[owner]++], type);
  });
}

/** The rows as inputs of the function, in order. Rows with buffers of other lengths have another shape. */
export function givenInputs(rows: readonly Row[], program: Program): Inputs[] {
  const { fn } = program;
  const runs: { readonly key: string; readonly shape: InputShape; readonly inputs: Input[] }[] = [];
  for (const row of rows) {
    at(row.place, () => {
      const typed = byParameter(row, fn);
      const lengths = typed.flatMap((value, position): [number, number][] =>
        fn.parameters[position].type.kind === 'pointer'
          ? [[position, typeof value === 'string' ? 0 : wordsOf(value).length]]
          : [],
      );
      const key = lengths.join(' ');
      if (runs.at(-1)?.key !== key)
        runs.push({ key, shape: inputShape(program, { givenBuffers: new Map(lengths) }), inputs: [] });
      const { shape, inputs } = runs[runs.length - 1];
      inputs.push(inputFor(typed, fn, shape));
    });
  }
  return runs.map(({ shape, inputs }) => ({ shape, batches: [InputBatch.of(shape.slots, inputs)], exhaustive: false }));
}
