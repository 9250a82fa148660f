import { InputError } from '../../interp/base/errors.ts';
import { ambiguousComma, isLiteral, splitValues, type Typed } from '../../interp/signature/literals.ts';
import { decodeText, displayName, readBytes } from '../system/text.ts';

/** One input, and where it was typed. */
export interface Row {
  readonly place: string;
  /** Text is left unread until `cellValue`, since a column that the header does not name may hold anything. */
  readonly cells: readonly Typed[];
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

export const rowOfArgs = (text: string): Row => ({ place: '--args', cells: at('--args', () => splitValues(text)) });

export function cellValue({ cells }: Row, column: number): Typed {
  const cell = cells[column] ?? '';
  if (typeof cell !== 'string') return cell;
  if (cell === '') throw new InputError(`column ${column + 1} is empty`);
  if (/^[-+\u2212]?[\d.]*\d(?:,\d+|(?:,\d{3})+(?:\.\d+)?)(?:e[-+]?\d+)?$/i.test(cell)) throw ambiguousComma(cell);
  if (/^[^[<{]*[;\t]|,$/.test(cell))
    throw new InputError(`'${cell}' is ambiguous: use one separator in a table, and write decimals with a point`);
  const values = splitValues(cell);
  return values.length === 1 ? values[0] : values;
}

const separators = ',;\t ';
/** Characters for private use, which stand for the separators while the table is split. */
const standIns = '\ue000\ue001\ue002\ue003';

/** The separators inside brackets separate no columns. */
function hideLists(text: string): string {
  let depth = 0;
  return text.replace(/[[\]<>{}\n,;\t ]/g, (mark) => {
    if (separators.includes(mark)) return depth > 0 ? standIns[separators.indexOf(mark)] : mark;
    depth = mark === '\n' ? 0 : Math.max(0, depth + ('[<{'.includes(mark) ? 1 : -1));
    return mark;
  });
}

const restoreLists = (cell: string): string =>
  cell.replace(/[\ue000-\ue003]/g, (mark) => separators[standIns.indexOf(mark)]);

/** A spreadsheet's error, such as #DIV/0!, is a bad value and not a comment. */
const commentLine = /^[ \t]*#(?!N\/A|[A-Z][A-Z\d/]*[!?]|#{3,}[,;\t]).*/gm;

async function readRecords(text: string, file: string): Promise<{ place: string; cells: string[] }[]> {
  const [{ parse }, { default: papa }] = await Promise.all([import('csv-parse/sync'), import('papaparse')]);
  const hint = /^sep=(.)\n/.exec(text);
  const plain = text.slice(hint ? hint[0].length - 1 : 0).replace(commentLine, '');
  const table = hideLists(plain.replace(/([%@][\w.$-]+) *\+ */g, '$1+'));
  // A heading of one word, or of words with spaces, does not tell the separator.
  const guess = papa.parse(table.replace(/^[^,;\t]*\n/, ''), {
    delimitersToGuess: [';', ',', '\t'],
    skipEmptyLines: 'greedy',
    preview: 1,
  });
  // A table with none of these has one column, or is aligned with spaces.
  const delimiter = hint?.[1] ?? (guess.errors.some(({ type }) => type === 'Delimiter') ? ' ' : guess.meta.delimiter);
  const spaced = delimiter === ' ';
  let records: { record: string[]; info: { lines: number } }[];
  try {
    const options = { delimiter, info: true, trim: !spaced, relax_column_count: true };
    records = parse(table, options) as unknown as typeof records;
  } catch (error) {
    const { lines = 1, message } = error as Error & { lines?: number };
    throw new InputError(`${file}:${lines}: ${message}`);
  }
  return records.flatMap(({ record, info }) => {
    const written = record.map((cell) => restoreLists(cell).trim());
    const cells = spaced ? written.filter(Boolean) : written.slice(0, written.findLastIndex(Boolean) + 1);
    return cells.length > 0 ? [{ cells, place: `${file}:${info.lines}` }] : [];
  });
}

/** Errs towards values: a bad value is refused later, but one taken for a header would be lost. */
const looksLikeValue = (cell: string): boolean =>
  /^(?:[-+\u2212.(]*\p{Nd}|[[<{]|#\S|round\.|(?:null|undef|n\/a)$)/iu.test(cell) || isLiteral(cell);

/** Reads a table of inputs: with commas, semicolons, tabs or spaces, and with or without a header row. */
export async function readRows(path: string): Promise<Row[]> {
  const file = displayName(path);
  const text = decodeText(await readBytes(path));
  if (text.includes('\0')) throw new InputError(`${file} is not text; save the table as CSV in UTF-8`);
  const records = await readRecords(text, file);
  const header = records[0]?.cells.some(looksLikeValue) ? undefined : records.shift()?.cells;
  if (records.length === 0) throw new InputError(`${file} holds no inputs${header ? ', only a header row' : ''}`);
  if (header && !records[0].cells.some(looksLikeValue)) {
    const advice = 'only one row may be a header; begin other rows of text with #';
    throw new InputError(`${records[0].place}: '${records[0].cells.join(', ')}' holds no value, and ${advice}`);
  }
  return records.map((record) => ({ ...record, header }));
}
