import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { asHex } from '../../../interp/reference/shown-values.ts';
import { runFunction } from '../../../src/api/run.ts';
import { showExecution } from '../../../src/check/execution.ts';
import { needTools } from '../../support/environment.ts';

const doubles = [
  '0.0',
  '-0.0',
  '0.5',
  '2.5',
  '-1.5',
  '65504.0',
  '999999.7',
  '1e-5',
  '0.0001',
  '1e23',
  '5e-324',
  '1/0.0',
];
const integers = ['0', '7', '-42', '300', '-2147483647'];
const cases = [
  ...['f', '.0f', '#.0f', '+09.3f', 'e', '-14.2E', 'g', '.0g', '#.3g', '.17g', ' G', '.30f'].flatMap((format) =>
    doubles.map((value) => [format, value]),
  ),
  ...['d', '+5d', '-5i', '05d', '08.3d', '.0d', 'u', '#x', '#010X', '#o', 'hhd', 'hu', '*d'].flatMap((format) =>
    integers.map((value) => [format, format === '*d' ? `-6, ${value}` : value]),
  ),
  ['llu', '-1ull'],
  ['3c', "'x'"],
  ['-5.2s', '"abc"'],
  ['%', '0'],
];

test("printf gives the text and the count that the C library's does", (context) => {
  needTools(context, 'clang-22');
  const calls = cases.map(([format, value]) => `printf("%d\\n", printf("%${format}|", ${value}));`);
  const input = `int printf(const char *, ...);\nint main(void) {\n${calls.join('\n')}\nreturn 0; }`;
  const folder = mkdtempSync(join(tmpdir(), 'halfcheck-test-'));
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  const clang = (...flags) => spawnSync('clang-22', ['-w', '-xc', '-', ...flags], { input, encoding: 'utf8' }).stdout;
  clang('-o', join(folder, 'program'));
  const expected = spawnSync(join(folder, 'program'), { encoding: 'utf8' }).stdout.split('\n');
  const [execution] = runFunction(parseModule(clang('-S', '-emit-llvm', '-o', '-')), {});
  expect(expected).toHaveLength(cases.length + 1);
  expect(showExecution(execution, asHex).output.split('\n')).toEqual(expected);
});
