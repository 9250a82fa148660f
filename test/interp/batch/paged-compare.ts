import { expect } from 'vitest';
import { pick } from '../../../fuzz/random.ts';
import { compileBatch } from '../../../interp/batch/engine.ts';
import { freedomMarks, mark } from '../../../interp/batch/marks.ts';
import { type MemoryImage, wordsPerUse } from '../../../interp/batch/paged/image.ts';
import { byteWord, farthest, keptField, pageLength } from '../../../interp/batch/paged/regions.ts';
import type { Program } from '../../../interp/ir/module.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { firstBits } from '../../../interp/reference/behaviour.ts';
import { Chooser } from '../../../interp/reference/chooser.ts';
import { Interpreter } from '../../../interp/reference/interpreter.ts';
import type { RunOutcome } from '../../../interp/reference/outcome.ts';
import { seenIn } from '../../../interp/refinement/match.ts';
import { type Input, InputBatch } from '../../../interp/signature/inputs.ts';
import type { InputShape } from '../../../interp/signature/shape.ts';
import { edgyBits } from './support.ts';

type Random = Parameters<typeof pick>[0];

/** Most integers are short lengths, and a third of the pointers lie elsewhere than in their own buffers. */
export function loopInputs(random: Random, { slots }: InputShape, count: number, longest = 40): Input[] {
  return Array.from({ length: count }, () =>
    slots.map(({ role, type, choices }) => {
      if (choices) return random.nextInt(0, 2) === 0 ? pick(random, choices) : choices[0];
      if (type.kind === 'float') return edgyBits(random, type);
      return BigInt.asUintN(type.widthBits, BigInt(random.nextInt(-1, role === 'argument' ? longest : 5)));
    }),
  );
}

const openMarks = freedomMarks | mark.computed;

/** Each byte that was written, as `name offset`, with its word. */
function writtenBytes(image: MemoryImage, input: number): Map<string, number> {
  const bytes = new Map<string, number>();
  for (let at = 0; at < image.pages.length; at += keptField.size) {
    if (image.pages[at + keptField.input] !== input) continue;
    const page = image.pages[at + keptField.page];
    const object = image.objectAt(page);
    const { position } = image.given.extents[image.given.shape.objects.indexOf(object)];
    for (const [byte, word] of image.pages.subarray(at + keptField.bytes, at + keptField.size).entries())
      if (word & byteWord.written && object.visible)
        bytes.set(`${object.name} ${page * pageLength + byte - position}`, word);
  }
  return bytes;
}

/** The engine counts the `align` of a `memcpy` or `memset` as a use, where the reference counts it as a promise. */
const copyAlignments = ({ module }: Program): number[] =>
  (printModule(module).match(/@llvm\.mem.*/g) ?? []).flatMap((call) =>
    [...call.matchAll(/align (\d+)/g)].map(([, bytes]) => Number(bytes)),
  );

function memoryDifferences(image: MemoryImage, input: number, { memory }: RunOutcome, ofCopies: number[]): string[] {
  const differences: string[] = [];
  const written = writtenBytes(image, input);
  for (const allocation of memory.changedAllocations()) {
    const bytes = memory.bytesOf(allocation);
    for (let at = bytes.written.indexOf(1); at >= 0; at = bytes.written.indexOf(1, at + 1)) {
      const place = `${allocation.name} ${at}`;
      const word = written.get(place);
      written.delete(place);
      if (word !== undefined && word & openMarks) continue;
      const found =
        word === undefined ? 'nothing' : word & mark.poison ? 'poison' : (word >>> byteWord.dataShift) & 255;
      const expected = firstBits(seenIn(bytes.pieces(at, 1)));
      if (String(found) !== String(expected)) differences.push(`${place}: ${found} for ${expected}`);
    }
  }
  for (const [name, { records, declaredAlignBytes }] of image.uses) {
    const allocation = memory.allocationNamed(name);
    const use = allocation && memory.uses.get(allocation);
    const [depth, to, alignBytes] = records.subarray(wordsPerUse * input);
    const [found, expected] = [
      to > 0 && [farthest - depth, to, alignBytes],
      !!use && [use.from, use.to, Math.max(use.alignBytes, ofCopies.includes(alignBytes) ? alignBytes : 1)],
    ];
    if (declaredAlignBytes === undefined && String(found) !== String(expected))
      differences.push(`${name} uses ${found} for ${expected}`);
  }
  return [...differences, ...written.keys()];
}

/** Holds UB, the result, the bytes written and the memory used equal to the reference's. Counts how the inputs end. */
export function comparePaged(program: Program, shape: InputShape, rows: readonly Input[]) {
  const first = compileBatch(program, shape)?.run(InputBatch.of(shape.slots, rows));
  const result = first?.image ? first : first?.asPaged?.();
  const counts = { returned: 0, ub: 0, left: 0 };
  if (!result?.image) return { ...counts, left: rows.length };
  const reference = new Interpreter(program, shape);
  const ofCopies = copyAlignments(program);
  for (const [input, row] of rows.entries()) {
    const actual = result.outcome(input);
    if (actual === 'gave-up' || result.pathMarks[input] !== 0 || result.status[input] & ~(mark.ub | mark.library)) {
      counts.left++;
      continue;
    }
    const outcome = reference.run(row, { side: 'old', chooser: new Chooser(), maxSteps: 1e7 });
    const kind = actual === 'ub' ? 'ub' : 'returned';
    const differences = kind === outcome.kind ? [] : [`${kind} for ${outcome.kind}: ${outcome.reason}`];
    if (actual !== 'ub' && outcome.kind === 'returned') {
      differences.push(
        ...memoryDifferences(result.image, input, outcome, ofCopies),
        ...(outcome.doubt ? [outcome.doubt] : []),
      );
      for (const [at, { marks }] of result.lanes.entries())
        if (!(marks[input] & openMarks) && actual[at] !== firstBits(outcome.lanes[at])) differences.push(`lane ${at}`);
    }
    if (differences.length > 0) expect(differences, `on ${row}\n${printModule(program.module)}`).toEqual([]);
    counts[kind]++;
  }
  return counts;
}
