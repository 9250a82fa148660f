import { appendFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { dirname } from 'node:path';
import { InputError } from '../../interp/base/errors.ts';
import { llvmName } from '../../interp/ir/operations.ts';
import { isPlottable, plotDifferences } from '../sweep/plot.ts';
import { allRows, detours, narrowTypes, type SweepRow } from '../sweep/rows.ts';
import { sweepRows } from '../sweep/sweep.ts';
import { tableAsCsv, tableAsText, tableRow } from '../sweep/table.ts';
import { type Command, command, exitCodes } from './command.ts';
import { jobsOption, jsonOption } from './judge-options.ts';
import { choices, text } from './option-values.ts';
import { print, printJson, showProgress } from './output.ts';

const opNames = [...new Set(allRows.map(({ op }) => llvmName(op)))];
const typeNames = narrowTypes.map((type) => type.text);

const admits = (wanted: readonly string[] | undefined, name: string): boolean => wanted?.includes(name) ?? true;

/** A file that cannot be written is refused before minutes of work, and one that exists is left whole until then. */
function ensureWritable(path: string): void {
  if (path === '-') throw new InputError('--out and --plot need a file; for standard output, use --json');
  mkdirSync(dirname(path), { recursive: true });
  appendFileSync(path, '');
}

function progressLine({ op, type, through }: SweepRow, share: number): string {
  return `${Math.floor(100 * share)}%: ${type.text} ${llvmName(op)} through ${through}`;
}

export const sweep: Command = command(
  'sweep',
  'Try every input, to tell which operations may be computed in a wider format',
  (parser) =>
    parser
      .options({
        op: choices('op', opNames, 'Only these operations'),
        type: choices('type', typeNames, 'Only these types'),
        through: choices('through', detours, 'Only these ways to compute them'),
        ...jobsOption,
        out: text('Also write the table to this CSV file'),
        plot: text('Draw where the differences lie, in this SVG file'),
        ...jsonOption,
      })
      .example('$0 sweep --op fadd --type half --through float', 'All 2^32 sums of two halves')
      .example('$0 sweep --out promotion.csv', 'The whole table, which takes minutes'),
  async ({ op, type, through, jobs = availableParallelism(), out, plot, json }) => {
    const rows = allRows.filter(
      (row) => admits(op, llvmName(row.op)) && admits(type, row.type.text) && admits(through, row.through),
    );
    if (rows.length === 0) throw new InputError('no row has that combination of --op, --type and --through');
    if (plot !== undefined && !rows.some(isPlottable)) {
      throw new InputError('--plot needs an operation with two 16-bit operands, such as frem');
    }
    for (const path of [out, plot]) if (path !== undefined) ensureWritable(path);

    // More workers than cores would only take memory.
    const workers = Math.min(jobs, availableParallelism());
    const swept = await sweepRows(rows, workers, (row, share) => showProgress(progressLine(row, share)));
    showProgress('');
    const table = swept.map(tableRow);
    if (json) printJson({ rows: table });
    else print(tableAsText(table));
    if (out !== undefined) writeFileSync(out, tableAsCsv(table));
    if (plot !== undefined) writeFileSync(plot, plotDifferences(swept));
    return exitCodes.ok;
  },
);
