import { truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { printModule } from '../../interp/ir/printer.ts';
import { expandFolders, readIrFile } from '../../src/system/ir-files.ts';
import { subtract } from '../cli/programs.ts';
import { scratchFiles } from '../support/cli.ts';

const file = scratchFiles();
const text = `; caf\u00e9\n${subtract}`;

test.for(
  Object.entries({
    CRLF: text.replaceAll('\n', '\r\n'),
    CR: text.replaceAll('\n', '\r'),
    'a byte order mark': `\ufeff${text}`,
    'UTF-16': Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
    'big-endian UTF-16': Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
    'Latin-1': Buffer.from(text, 'latin1'),
  }),
)('reads IR saved with %s', async ([, contents]) => {
  expect(printModule(await readIrFile(file('saved.ll', contents)))).toContain(subtract);
});

test('a folder stands for its .ll files, in order and at any depth', () => {
  const wanted = ['tree/a.ll', 'tree/b c/d.ll'].map((name) => file(name, subtract));
  for (const other of ['tree/notes.txt', 'tree/._a.ll', 'tree/folder.ll/notes.txt']) file(other, '');
  expect(expandFolders([file('tree'), '-'])).toEqual([...wanted, '-']);
  expect(() => expandFolders([file('tree/folder.ll')])).toThrow('holds no .ll or .bc files');
});

test('a file past the size limit is refused', async () => {
  truncateSync(file('huge.ll', ''), 64 * 2 ** 20 + 1);
  await expect(readIrFile(file('huge.ll'))).rejects.toThrow('limit of 64 MiB');
});

test.for([
  ['<4097 x half>', /4,?096/],
  ['i1025', /1,?024/],
  [`${'[1 x '.repeat(300)}half${']'.repeat(300)}`, /256/],
])('a type past a limit is refused, case %#', async ([type, limit]) => {
  await expect(readIrFile(file('type.ll', `define void @f(${type} %x) {\n  ret void\n}\n`))).rejects.toThrow(limit);
});
