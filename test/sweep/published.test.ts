import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { expect, test } from 'vitest';
import { llvmName } from '../../interp/ir/operations.ts';
import { definitionOf, differsOn } from '../../src/sweep/definition.ts';
import { allRows, inputBits, typeNames } from '../../src/sweep/rows.ts';
import { projectPath } from '../support/environment.ts';

const published = parse(readFileSync(projectPath('reports/promotion.csv')), { columns: true });

test('the published table has every row, and only rows that tried everything say so', () => {
  expect(published.map(({ op, type, other, rounding, through }) => [op, type, other, rounding, through])).toEqual(
    allRows.map((row) => [
      llvmName(row.op),
      typeNames(row).type,
      typeNames(row).other ?? '',
      row.rounding ?? '',
      row.through,
    ]),
  );
  for (const [index, { tried, exhaustive }] of published.entries()) {
    expect(exhaustive).toBe(String(Number(tried) === 2 ** inputBits(allRows[index])));
  }
});

test('each row that differs has an example, which differs in exact arithmetic', () => {
  for (const [index, { differing, example }] of published.entries()) {
    expect(example === '').toBe(differing === '0');
    if (example === '') continue;
    const operands = example.split(' gives ')[0].split(' ').map(BigInt);
    expect(differsOn(definitionOf(allRows[index]), operands), example).toBe(true);
  }
});
