import { llvmName } from '../../interp/ir/operations.ts';
import { sweepTable } from '../api/sweep.ts';
import { allRows, detours, typeNames } from '../sweep/rows.ts';
import { tableAsText } from '../sweep/table.ts';
import { type Command, command, exitCodes } from './command.ts';
import { jobsOption, jsonOption } from './judge-options.ts';
import { choices, text } from './option-values.ts';
import { listener, print, printJson, showProgress } from './output.ts';

const opNames = [...new Set(allRows.map(({ op }) => llvmName(op)))];
const types = [...new Set(allRows.map((row) => typeNames(row).type))];

export const sweep: Command = command(
  (parser) =>
    parser
      .options({
        op: choices('op', opNames, 'Only these operations'),
        type: choices('type', types, 'Only these types'),
        through: choices('through', detours, 'Only these ways to compute them'),
        ...jobsOption,
        out: text('Also write the table to this CSV file'),
        plot: text('Draw where the differences lie, in this SVG file'),
        ...jsonOption,
      })
      .example('$0 sweep --op fadd --type half --through float', 'All 2^32 sums of two halves')
      .example('$0 sweep --out promotion.csv', 'The whole table, which takes minutes'),
  async ({ json, ...settings }) => {
    const table = await sweepTable(settings, listener);
    showProgress('');
    if (json) printJson({ rows: table });
    else print(tableAsText(table));
    return exitCodes.ok;
  },
);
