import { expect } from 'vitest';
import { compileWithCells } from '../../../interp/batch/engine.ts';
import { freedomMarks, mark } from '../../../interp/batch/marks.ts';
import type { ResultLane } from '../../../interp/batch/result.ts';
import type { Program } from '../../../interp/ir/module.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { firstBits } from '../../../interp/reference/behaviour.ts';
import { Chooser } from '../../../interp/reference/chooser.ts';
import { Interpreter } from '../../../interp/reference/interpreter.ts';
import { seenIn } from '../../../interp/refinement/match.ts';
import { InputBatch } from '../../../interp/signature/inputs.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { comparePaged } from './paged-compare.ts';
import { edgyBits } from './support.ts';

function nanFree({ type, marks }: ResultLane, input: number, bits: bigint | 'poison') {
  if (bits === 'poison' || !(marks[input] & mark.computed)) return bits;
  const [magnitude, infinity] =
    type.kind === 'float' ? [type.format.magnitudeMask, type.format.infinity] : [0x7fffn, 0x7c00n];
  return (bits & magnitude) > infinity ? 'NaN' : bits;
}

const bitsAt = ({ low, high, marks }: ResultLane, input: number) =>
  marks[input] & mark.poison ? 'poison' : (BigInt(high?.[input] ?? 0) << 32n) | BigInt(low[input]);

/** Holds the result and the final memory equal to the reference's, on inputs without freedoms. Gives their number. */
export function compareEngines(program: Program, random: Parameters<typeof edgyBits>[0], count: number): number {
  const shape = inputShape(program);
  const rows = Array.from({ length: count }, () =>
    shape.slots.map(({ role, type, choices }) =>
      role === 'argument' && random.nextInt(0, 39) === 0
        ? ('poison' as const)
        : (choices?.[0] ?? edgyBits(random, type)),
    ),
  );
  const result = compileWithCells(program, shape)?.run(InputBatch.of(shape.slots, rows));
  const paged = shape.objects.length > 0 ? comparePaged(program, shape, rows) : { returned: 0, ub: 0 };
  if (!result) return paged.returned + paged.ub;
  const reference = new Interpreter(program, shape);
  const lanes = [...result.lanes, ...[...result.stored.values()].map(({ final }) => final)];
  let compared = 0;
  for (const [input, row] of rows.entries()) {
    const actual = result.outcome(input);
    const marks = actual === 'ub' ? 0 : lanes.reduce((all, lane) => all | lane.marks[input], 0);
    if ((marks | result.status[input]) & (freedomMarks | mark.gaveUp)) continue;
    const {
      kind,
      memory,
      lanes: returned,
    } = reference.run(row, { side: 'new', chooser: new Chooser(), maxSteps: 1e6 });
    const unreported = new Set(
      memory
        .changedAllocations()
        .flatMap((allocation) =>
          [...memory.bytesOf(allocation).written.entries()].flatMap(([at, written]) =>
            written ? [`${allocation.name} ${at}`] : [],
          ),
        ),
    );
    const stored = [...result.stored].map(([place, { final }]) => {
      const [name, offset] = place.split(' ');
      const allocation = memory.allocationNamed(name);
      if (!allocation) throw new Error(`the reference has no ${name}`);
      for (let byte = 0; byte < final.type.widthBits / 8; byte++) unreported.delete(`${name} ${Number(offset) + byte}`);
      return seenIn(memory.bytesOf(allocation).pieces(Number(offset), final.type.widthBits / 8));
    });
    const values = [...returned, ...stored].map(firstBits);
    const expected =
      kind === 'returned' ? [...lanes.map((lane, at) => nanFree(lane, input, values[at])), ...unreported] : kind;
    const found = typeof actual === 'string' ? actual : lanes.map((lane) => nanFree(lane, input, bitsAt(lane, input)));
    if (String(found) !== String(expected))
      expect(found, `on ${row}\n${printModule(program.module)}`).toEqual(expected);
    compared++;
  }
  return compared;
}
