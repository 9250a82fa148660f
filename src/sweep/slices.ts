import { searchInputs } from '../../fuzz/inputs/search.ts';
import { randomFor } from '../../fuzz/random.ts';
import { half } from '../../interp/float/format.ts';
import { Builder, nameSupply, plainFunction } from '../../interp/ir/builder.ts';
import { emptyModule, type Program, withFunctions } from '../../interp/ir/module.ts';
import { i1 } from '../../interp/ir/types.ts';
import { constant, formatMetadata, local, roundingMetadata, type Value } from '../../interp/ir/values.ts';
import { definitionOf, differsOn } from './definition.ts';
import { inputBits, isNarrowing, operandTypes, resultTypes, type SweepRow } from './rows.ts';
import { Scanner, valueCount } from './scanner.ts';

/** What a part of a row's inputs showed. */
export interface SliceResult {
  readonly tried: number;
  readonly differing: number;
  /** The operands of one input that differs. */
  readonly example?: readonly bigint[];
  /** In a row of 32 input bits, the differences in each band of low halves. */
  readonly bands?: readonly number[];
}

/** A band is 1,024 neighbouring bit patterns: for half, one sign and exponent. */
export const bandCount = 64;
export const bandSize = valueCount / bandCount;

const searchedInputs = 2 ** 18;

export const isExhaustive = (row: SweepRow): boolean => inputBits(row) <= 32;

/** A row of 32 input bits has a slice for each band of high halves. Any other is one slice. */
export const sliceCount = (row: SweepRow): number => (inputBits(row) === 32 ? bandCount : 1);

/** Examples are looked for from here upward, since numbers near 1 are easier to read than subnormals. */
export const plainestBand = Number(half.one) / bandSize;

function judgeEach(row: SweepRow, inputs: Iterable<readonly bigint[]>): SliceResult {
  const definition = definitionOf(row);
  let [tried, differing] = [0, 0];
  let example: readonly bigint[] | undefined;
  for (const input of inputs) {
    tried++;
    if (!differsOn(definition, input)) continue;
    differing++;
    example ??= input;
  }
  return { tried, differing, example };
}

function* everyValue(row: SweepRow): Generator<bigint[]> {
  for (let bits = 0n; bits < 2 ** inputBits(row); bits++) yield [bits];
}

/** The row's operation alone, for the search to aim at. All narrowings have the midpoints of `fptrunc`. */
function programOfRow(row: SweepRow): Program {
  const parameters = operandTypes(row).map((type, index) => ({ type, name: `p${index}` }));
  const builder = new Builder(nameSupply('v'));
  const operands: Value[] = parameters.map(({ type, name }) => local(type, name));
  if (row.small) operands.push(formatMetadata(row.small), roundingMetadata('tonearest'), constant(i1, 1n));
  const [type] = resultTypes(row);
  builder.ret(builder.operation(isNarrowing(row) ? 'fptrunc' : row.op, operands, { type }));
  const fn = plainFunction('row', type, parameters, [builder.finishBlock('entry')]);
  return { fn, module: withFunctions(emptyModule, [fn]) };
}

/** Special values, inputs beside midpoints and random ones; each once, and the same on every run. */
function* searched(row: SweepRow, count: number): Generator<readonly bigint[]> {
  const slots = operandTypes(row).map((type, owner) => ({ role: 'argument' as const, type, owner, index: 0 }));
  const options = { random: randomFor(1), count, poison: false, sweeps: 0, exhaustiveBits: 0 };
  const seen = new Set<string>();
  for (const batch of searchInputs([programOfRow(row)], slots, options).batches) {
    for (let index = 0; index < batch.count; index++) {
      const input = batch.row(index) as readonly bigint[];
      const key = input.join();
      if (!seen.has(key)) yield input;
      seen.add(key);
    }
  }
}

export const searchRow = (row: SweepRow, count = searchedInputs): SliceResult => judgeEach(row, searched(row, count));

/** Finds the input that the SIMD loop counted, by exact arithmetic, which thereby confirms it. */
function exampleIn(row: SweepRow, band: number, counts: Uint32Array): readonly bigint[] | undefined {
  const start = plainestBand * bandSize;
  const later = counts.subarray(start).findIndex((count) => count > 0);
  const low = later >= 0 ? start + later : counts.findIndex((count) => count > 0);
  if (low < 0) return undefined;
  const isPair = operandTypes(row).length === 2;
  const inputs = Array.from({ length: bandSize }, (_, index) => {
    const high = band * bandSize + index;
    return (isPair ? [low, high] : [high * valueCount + low]).map(BigInt);
  });
  const { differing, example } = judgeEach(row, inputs);
  if (differing !== counts[low]) throw new Error(`the SIMD loop for ${row.op} disagrees with exact arithmetic`);
  return example;
}

let latest: { readonly row: SweepRow; readonly scanner: Scanner } | undefined;

function scanBand(row: SweepRow, band: number): SliceResult {
  if (latest?.row !== row) latest = { row, scanner: new Scanner(row) };
  const counts = latest.scanner.scan(band * bandSize, bandSize);
  const bands = new Array<number>(bandCount).fill(0);
  for (let low = 0; low < valueCount; low++) bands[Math.floor(low / bandSize)] += counts[low];
  const differing = bands.reduce((sum, count) => sum + count);
  return { tried: bandSize * valueCount, differing, example: exampleIn(row, band, counts), bands };
}

export function runSlice(row: SweepRow, slice: number): SliceResult {
  if (!isExhaustive(row)) return searchRow(row);
  return inputBits(row) === 32 ? scanBand(row, slice) : judgeEach(row, everyValue(row));
}
