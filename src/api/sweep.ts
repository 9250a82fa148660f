import { availableParallelism } from 'node:os';
import { InputError } from '../../interp/base/errors.ts';
import { llvmName } from '../../interp/ir/operations.ts';
import { isPlottable, plotDifferences, plotKind } from '../sweep/plot.ts';
import { allRows, type SweepRow, typeNames } from '../sweep/rows.ts';
import { sweepRows } from '../sweep/sweep.ts';
import { type TableRow, tableAsCsv, tableKind, tableRow } from '../sweep/table.ts';
import { outputFile } from '../system/outputs.ts';
import type { Listener } from './options.ts';

export interface SweepSettings {
  /** Each of these three leaves only the rows that it names. */
  readonly op?: readonly string[];
  readonly type?: readonly string[];
  readonly through?: readonly string[];
  readonly jobs?: number;
  /** The files for the table, as CSV, and for its plot, as SVG. */
  readonly out?: string;
  readonly plot?: string;
}

const admits = (wanted: readonly string[] | undefined, name: string): boolean => wanted?.includes(name) ?? true;

function progressLine(row: SweepRow, share: number): string {
  return `${Math.floor(100 * share)}%: ${typeNames(row).type} ${llvmName(row.op)} through ${row.through}`;
}

/** Tries the inputs of each row, and gives the promotion table. */
export async function sweepTable(settings: SweepSettings, { onProgress }: Listener): Promise<TableRow[]> {
  const { op, type, through, jobs = availableParallelism(), out, plot } = settings;
  const rows = allRows.filter(
    (row) => admits(op, llvmName(row.op)) && admits(type, typeNames(row).type) && admits(through, row.through),
  );
  if (rows.length === 0) throw new InputError('no row has that combination of --op, --type and --through');
  if (plot !== undefined && !rows.some(isPlottable))
    throw new InputError('--plot needs an operation with two 16-bit operands, such as frem');
  const tableFile = out === undefined ? undefined : outputFile('--out', out, tableKind, { '--plot': plot });
  const plotFile = plot === undefined ? undefined : outputFile('--plot', plot, plotKind, { '--out': out });

  // More workers than cores would only take memory.
  const workers = Math.min(jobs, availableParallelism());
  const swept = await sweepRows(rows, workers, (row, share) => onProgress?.(progressLine(row, share)));
  const table = swept.map(tableRow);
  tableFile?.write(tableAsCsv(table));
  plotFile?.write(plotDifferences(swept));
  return table;
}
