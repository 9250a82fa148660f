import { parse } from 'csv-parse/sync';
import { InputError } from '../../interp/errors.ts';
import { isLiteral, splitValues, type Typed, wordsOf } from './literals.ts';
import { decodeText, displayName, readBytes } from './text.ts';

/** The values of one input, and where they were typed. */
export interface Row {
  readonly place: string;
  readonly values: readonly Typed[];
  /** The names in the header row, if there is one. */
  readonly header?: readonly string[];
}

/** Puts the place in front of the message of any `InputError`. */
export function at<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof InputError ? new InputError(`${place}: ${error.message}`) : error;
  }
}

export const rowOfArgs = (text: string): Row => ({ place: '--args', values: at('--args', () => splitValues(text)) });

function readCell(cell: string, column: number): Typed {
  if (cell === '') throw new InputError(`column ${column + 1} is empty`);
  if (/^[-+]?[\d.]*\d,\d+(?:e[-+]?\d+)?$/i.test(cell)) {
    throw new InputError(
      `'${cell}' in column ${column + 1} is ambiguous: its comma could be a decimal comma or a separator; write decimals with a point`,
    );
  }
  const values = splitValues(cell);
  return values.length === 1 ? values[0] : values;
}

function readRecords(text: string, file: string): { record: string[]; info: { lines: number } }[] {
  // The commas inside a buffer's brackets separate no columns.
  const unbracketed = text.replace(/\[[^\]\n]*\]|<[^>\n]*>/g, (list) => list.replace(/[,;\t]/g, ' '));
  const hint = /^sep=(.)\n/.exec(unbracketed);
  const outsideQuotes = unbracketed.replace(/"[^"]*"|^#.*/gm, '');
  const delimiter =
    hint?.[1] ?? [';', '\t'].find((separator) => new RegExp(`[^\\s,] *${separator}.*\\S`).test(outsideQuotes)) ?? ',';
  const options = {
    delimiter,
    info: true,
    trim: true,
    relax_column_count: true,
    comment: '#',
    comment_no_infix: true,
    from_line: hint ? 2 : 1,
  };
  try {
    return parse(unbracketed, options) as unknown as ReturnType<typeof readRecords>;
  } catch (error) {
    const { lines = 1, message } = error as Error & { lines?: number };
    throw new InputError(`${file}:${lines}: ${message}`);
  }
}

/** Reads a table of inputs: with commas, semicolons or tabs, and with or without a header row. */
export async function readRows(path: string): Promise<Row[]> {
  const file = displayName(path);
  const records = readRecords(decodeText(await readBytes(path)), file)
    .map(({ record, info }) => ({
      cells: record.slice(0, record.findLastIndex(Boolean) + 1),
      place: `${file}:${info.lines}`,
    }))
    .filter(({ cells }) => cells.length > 0);
  const looksTyped = (cell: string): boolean => /^[-+.\d[<{]/.test(cell) || wordsOf(cell).every(isLiteral);
  const header = records[0]?.cells.some(looksTyped) ? undefined : records.shift()?.cells;
  if (records.length === 0) throw new InputError(`${file} holds no inputs${header ? ', only a header row' : ''}`);
  return records.map(({ cells, place }) => ({ place, header, values: at(place, () => cells.map(readCell)) }));
}
