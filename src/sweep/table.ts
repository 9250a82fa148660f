import { floatClasses } from '../../interp/float/format.ts';
import { llvmName } from '../../interp/ir/operations.ts';
import type { NumberType } from '../../interp/ir/types.ts';
import { asHex, type Shown, spell } from '../../interp/reference/shown-values.ts';
import type { LaneResult } from '../../interp/semantics/lane-semantics.ts';
import { toCsv } from '../report/csv.ts';
import type { OutputKind } from '../system/outputs.ts';
import { plural } from '../system/words.ts';
import { definitionOf, orderingCodes } from './definition.ts';
import { operandTypes, resultTypes, type SweepRow, typeNames } from './rows.ts';
import { isExhaustive, plainestBand } from './slices.ts';
import type { SweptRow } from './sweep.ts';

interface DifferingInput {
  readonly args: readonly string[];
  /** The native result, and the one by the detour. */
  readonly expected: Shown;
  readonly actual: Shown;
}

/** A row as JSON has it. */
export interface TableRow {
  readonly op: string;
  readonly type: string;
  readonly other?: string;
  readonly rounding?: string;
  readonly through: string;
  readonly tried: number;
  readonly exhaustive: boolean;
  readonly differing: number;
  readonly example: DifferingInput | null;
}

function showField({ op }: SweepRow, type: NumberType, result: LaneResult): string {
  if (typeof result !== 'bigint') return String(result.description);
  const names = op === 'fcmp' ? orderingCodes : op === 'is.fpclass' ? floatClasses : {};
  return Object.entries(names).find(([, code]) => code === Number(result))?.[0] ?? asHex(type, result);
}

function showExample(row: SweepRow, operands: readonly bigint[]): DifferingInput {
  const { native, detoured } = definitionOf(row);
  const [expected, actual] = [native, detoured].map((side) => {
    const fields = side(operands).map((result, field) => showField(row, resultTypes(row)[field], result));
    return fields.length === 1 ? fields[0] : fields;
  });
  return { args: operandTypes(row).map((type, index) => asHex(type, operands[index])), expected, actual };
}

export function tableRow({ row, slices }: SweptRow): TableRow {
  const example = [...slices.slice(plainestBand), ...slices].find((slice) => slice.example)?.example;
  return {
    op: llvmName(row.op),
    ...typeNames(row),
    rounding: row.rounding,
    through: row.through,
    tried: slices.reduce((sum, slice) => sum + slice.tried, 0),
    exhaustive: isExhaustive(row),
    differing: slices.reduce((sum, slice) => sum + slice.differing, 0),
    example: example ? showExample(row, example) : null,
  };
}

const describeExample = (example: DifferingInput | null): string =>
  example ? `${example.args.join(' ')} gives ${spell(example.actual)} instead of ${spell(example.expected)}` : '';

const columns = ['op', 'type', 'other', 'rounding', 'through', 'tried', 'exhaustive', 'differing', 'example'];

export const tableKind: OutputKind = {
  name: "a table of halfcheck's sweep",
  recognises: (text) => text.split(/\r?\n/, 1)[0] === columns.join(),
};

export function tableAsCsv(rows: readonly TableRow[]): string {
  return toCsv(
    rows.map((row) => ({ ...row, example: describeExample(row.example) })),
    columns,
  );
}

export function tableAsText(rows: readonly TableRow[]): string {
  const heads = ['op', 'type', 'other', 'through', 'tried', 'exhaustive', 'differing', 'example'];
  const cells = rows.map((row) => [
    row.rounding ? `${row.op} ${row.rounding}` : row.op,
    row.type,
    row.other ?? '',
    row.through,
    row.tried.toLocaleString('en-US'),
    row.exhaustive ? 'yes' : 'no',
    row.differing.toLocaleString('en-US'),
    describeExample(row.example),
  ]);
  const lines = [heads, ...cells];
  const widths = heads.map((_, at) => Math.max(...lines.map((line) => line[at].length)));
  const pad = (cell: string, at: number): string =>
    heads[at] === 'tried' || heads[at] === 'differing' ? cell.padStart(widths[at]) : cell.padEnd(widths[at]);
  const unsafe = rows.filter((row) => row.differing > 0).length;
  const safe = rows.filter((row) => row.differing === 0 && row.exhaustive).length;
  const open = rows.length - unsafe - safe;
  const summary = `${plural(rows.length, 'row')}: ${safe} the same on every input, ${open} the same on those searched, ${unsafe} differing`;
  return [...lines.map((line) => line.map(pad).join('  ').trimEnd()), '', summary].join('\n');
}
