import { expect, test } from 'vitest';
import { compareFiles } from '../../src/api/compare.ts';
import { amdgcnCaveat } from '../../src/subjects/common/amdgcn-model.ts';
import { readIrOrPtx } from '../../src/system/code-files.ts';
import { readIrFile } from '../../src/system/ir-files.ts';
import { fileFor } from '../interp/amdgcn/support.ts';
import { halfcheck, scratchFiles } from '../support/cli.ts';

const file = scratchFiles();
const ir = file('old.ll', 'define half @f(half %a, half %b) {\n  %r = fsub half %a, %b\n  ret half %r\n}\n');
const right = fileFor('gfx942', '\tv_sub_f16_e32 v0, v0, v1 ; "a comment\n\ts_setpc_b64 s[30:31]');
const wrong = right.replace('v_sub', 'v_subrev');

const compared = async (text, name = 'new.s', old = ir) =>
  [...(await compareFiles(old, file(name, text), { effort: 'quick' }, { onWarning() {} }))][0];

test.for([
  ['as llc prints it', (text) => text],
  ['with CRLF and a byte order mark', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['in UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['indented, without a last line end', (text) => text.replaceAll(/^/gm, '  ').trimEnd()],
  ['with other comments', (text) => `# one\n${text.replace('f:', '/* two\n v_mov_b32 v0, 0 */ f: // three')}`],
  [
    "with the loader's metadata",
    (text) => `${text}.amdgpu_metadata\n---\namdhsa.kernels: []\n...\n.end_amdgpu_metadata\n`,
  ],
])('reads assembly %s', async ([, saved]) => {
  expect(await compared(saved(right))).toMatchObject({ verdict: 'passed', caveat: amdgcnCaveat });
  expect(await compared(saved(wrong))).toMatchObject({ verdict: 'mismatch', caveat: amdgcnCaveat });
});

test.for([
  ['v0, v0, v1', 'v0, v1', 'new.s:3:2: v_sub_f16_e32 has the wrong number of operands'],
  ['v_sub', '<<<<<<< HEAD\nv_sub', 'new.s:3:2: expected an instruction'],
  ['v_sub', 's_branch .Lgone\nv_sub', 'new.s:3:2: the branch leads to no label'],
  ['v_sub', '.La:\n.La:\nv_sub', 'new.s:4:1: .La is defined twice'],
  ['v_sub', '.rept 2\nv_sub', 'new.s:3:2: .rept is not expanded'],
  [/f:.*/s, '', 'new.s defines no function'],
  ['f:', 'g:', 'define no externally visible function of the same name'],
])('refuses %s changed to %j', async ([from, to, message]) => {
  await expect(compared(right.replace(from, to))).rejects.toThrow(message);
});

test.for([
  ['v_sub', 'v_sin_f16 v0, v0\nv_sub', 'the AMDGPU instruction v_sin_f16'],
  ['v_sub', '.long 0x7e000280\nv_sub', 'the AMDGPU instruction .long'],
  ['v_sub', '.4byte 0x7e000280\nv_sub', 'the AMDGPU instruction .4byte'],
  ['v0, v1', 'v0, v1 row_shl:1', 'with row_shl'],
  ['gfx942', 'gfx1200', 'the processor gfx1200'],
  [/.*/, '', 'the processor of this code'],
])('names what it does not model: %s changed to %j', async ([from, to, reason]) => {
  const result = await compared(right.replace(from, to), 'new.amdgcn');
  expect(result).toMatchObject({
    verdict: 'unsupported',
    blamesSubject: true,
    reason: expect.stringContaining(reason),
  });
});

test('assembly is refused wherever IR is needed', async () => {
  const path = file('old.s', right);
  const message = 'old.s is AMDGPU assembly, and IR is needed here';
  await expect(compared(right, 'new.s', path)).rejects.toThrow(message);
  for (const read of [readIrFile, readIrOrPtx]) await expect(read(path)).rejects.toThrow(message);
});

test('explain shows the mismatch and the caveat', async () => {
  const { code, stdout, stderr } = await halfcheck(['explain', ir, file('wrong.s', wrong)]);
  expect([code, stderr]).toEqual([0, `${amdgcnCaveat}\n`]);
  expect(stdout).toMatch(/@f: .*expected.*actual/s);
});
