import { stringify } from 'csv-stringify/sync';

/** A cell that begins like a formula is marked as text, so that a spreadsheet does not run it. */
export function toCsv(rows: readonly object[], columns: readonly string[]): string {
  return stringify([...rows], {
    header: true,
    columns: [...columns],
    escape_formulas: true,
    cast: { boolean: String },
  });
}
