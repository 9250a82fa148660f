import { describe, expect, test } from 'vitest';
import { programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { asHex, showArguments } from '../../interp/reference/shown-values.ts';
import { givenInputs } from '../../src/check/given-inputs.ts';
import { readRows, rowOfArgs } from '../../src/check/input-rows.ts';
import { shapes, subtract } from '../cli/programs.ts';
import { scratchFiles } from '../support/cli.ts';

const file = scratchFiles();
const module = readModule(subtract + shapes, 'test.ll');

const argumentsOf = (name, rows) =>
  givenInputs(rows, programOf(module, name)).flatMap(({ shape, batches: [batch] }) =>
    Array.from({ length: batch.count }, (_, index) => showArguments(shape, batch.row(index), asHex)),
  );
const fromArgs = (name, text) => argumentsOf(name, [rowOfArgs(text)])[0];
const fromTable = async (name, contents) => argumentsOf(name, await readRows(file('rows.csv', contents)));

const [one, two, minusTwo] = ['0x3c00', '0x4000', '0xc000'];

describe('--args', () => {
  test.for([
    ['f', '0x3c00, 0xH4000', [one, two]],
    ['f', '-0 -inf', ['0x8000', '0xfc00']],
    ['f', '\u22122; 65520', [minusTwo, '0x7c00']],
    ['f', 'poison, nan', ['poison', '0x7e00']],
    // Just above a midpoint, by less than a double can hold.
    ['f', '1.00048828125, 1.000488281250000000000000001', [one, '0x3c01']],
    ['vector', '<1, -2>, -128', [[one, minusTwo], '0x80']],
    ['vector', '1, -2, 255', [[one, minusTwo], '0xff']],
    ['record', '{1, [2, -1]}', [[one, ['0x02', '0xff']]]],
    ['twice', '[1, 2], %p + 2', [[one, two], '%p + 2']],
    ['twice', '[], null', [[], 'null']],
    ['widen', '[1, 2]', [[one, '0x40000000']]],
  ])('@%s reads %s', ([name, text, expected]) => expect(fromArgs(name, text)).toEqual(expected));

  test.for([
    ['f', '1', 'takes 2 values, not 1'],
    ['f', '1,,2', 'a value is missing'],
    ['f', '1, 0x10000', 'more bits than half'],
    ['f', '1, one', "'one' is not a half"],
    ['f', 'half 1.0, half 2.0', 'without their types'],
    ['f', '['.repeat(300), 'nested more than 256'],
    ['divide', '1, 256', 'does not fit in i8'],
    ['divide', '1, 1.5', 'not a whole number'],
    ['vector', '[1], 2', '%v takes 2 values'],
    ['twice', '[1, 2], [1', "']' is missing"],
    ['twice', '1, 2', '%p is a pointer'],
    ['twice', '%q, %p', 'no buffer of its own'],
    ['twice', '[1,5; 2,5], [0]', 'decimal comma'],
    ['widen', '[1, 2, 3]', '2 values, not 3'],
  ])('@%s refuses case %#', ([name, text, cause]) => expect(() => fromArgs(name, text)).toThrow(cause));
});

describe('--inputs', () => {
  const plain = 'a,b\n-2,1\n1,2\n';
  test.for(
    Object.entries({
      'no header': '-2,1\n1,2',
      CRLF: plain.replaceAll('\n', '\r\n'),
      CR: plain.replaceAll('\n', '\r'),
      'a byte order mark': '\ufeff-2,1\n1,2\n',
      'UTF-16': Buffer.from(`\ufeff${plain}`, 'utf16le'),
      'Latin-1': Buffer.from('gr\u00f6\u00dfe,h\u00f6he\n-2,1\n1,2\n', 'latin1'),
      semicolons: plain.replaceAll(',', ';'),
      tabs: plain.replaceAll(',', '\t'),
      'aligned columns': ' a   b\n-2   1\n 1   2\n',
      'commas and padding': 'b,   a\n1,\t-2\n2,   1\n',
      'a separator hint': 'sep=|\n-2|1\n1|2\n',
      'blank rows and comments': '# one; two\n\na,b\n,\n-2,1,\n\n#3,4\n1,2\n\n',
      quotes: '"a","b"\n"-2", "1"\n"1",2\n',
      'columns in another order': 'B,%a\n1,-2\n2,1\n',
      'further columns': ',a,b,note\n0,-2,1,"half, or [not"\n1,1,2,\n',
      'a typographic minus': '\u22122,1\n1,2\n',
    }),
  )('reads a table with %s', async ([, contents]) => {
    expect(await fromTable('f', contents)).toEqual([
      [minusTwo, one],
      [one, two],
    ]);
  });

  test.for([
    ['f', '\u22122,\u22122\n', [[minusTwo, minusTwo]]],
    ['vector', 'v0,v1,n\n1,2,3\n', [[[one, two], '0x03']]],
    ['vector', 'v,,n\n1,2,3\n', [[[one, two], '0x03']]],
    ['vector', 'n,v\n3,<1, 2>\n', [[[one, two], '0x03']]],
    ['record', '{1, [2, 3]}\n', [[[one, ['0x02', '0x03']]]]],
    ['twice', '[[1, 2], [2, 1]],%p + 2\n', [[[one, two, two, one], '%p + 2']]],
    [
      'twice',
      'null,null\n"[1, 2]",[2]\n',
      [
        ['null', 'null'],
        [[one, two], [two]],
      ],
    ],
  ])('@%s reads %j', async ([name, contents, expected]) => expect(await fromTable(name, contents)).toEqual(expected));

  test.for([
    ['f', '', 'holds no inputs'],
    ['f', 'a,b\n', 'only a header row'],
    ['f', 'a;b\n1;2\n1,5;2\n', /rows.csv:3: '1,5' is ambiguous/],
    ['vector', '"1,000.5",1\n', 'ambiguous'],
    ['f', '1,5;\n', 'ambiguous'],
    ['f', '1,5;2,5\n', 'ambiguous'],
    ['vector', '1,5;2\n', 'ambiguous'],
    ['vector', '1,5\t2\n', 'ambiguous'],
    ['f', 'a,b\n1,\n', /:2: column 2 is empty/],
    ['f', 'a,b\n1,5,2\n', 'takes 2 values, not 3'],
    ['f', 'a,b\n#DIV/0!,1\n1,2\n', /:2: '#DIV\/0!' is not a half/],
    ['f', '#N/A,#N/A\n1,2\n', /:1: '#N\/A' is not a half/],
    ['f', 'Results\na,b\n1,2\n', 'only one row may be a header'],
    ['f', 'b,x\n1,2\n', 'the header has b in column 1'],
    ['f', '1,"2\n', 'Quote Not Closed'],
    ['f', 'PK\x03\x04\x14\0\0\0', 'save the table as CSV'],
    ['vector', 'n,v0,v1\n1,2,3\n', 'the header has n in column 1'],
    ['twice', '[1,,2],[0]\n', 'a value is missing'],
  ])('@%s refuses %j', ([name, contents, cause]) => expect(fromTable(name, contents)).rejects.toThrow(cause));
});

test.each(['Inputs\n1,2\n', 'a b\n1,2\n', 'Inputs\n1;2\n'])(
  'the separator of %j is not in its heading',
  async (table) => {
    expect(await fromTable('f', table)).toEqual([[one, two]]);
  },
);
