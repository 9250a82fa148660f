import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { judgedFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { programText } from '../../src/triage/group.ts';
import { typeVariants } from '../../src/triage/variants.ts';
import { needTools } from '../support/environment.ts';
import { plantedFaults } from '../support/planted-faults.ts';
import { reduceText } from './support.ts';

const define = (type, body) =>
  `define ${type} @f(half %a, half %b, i1 %c, i16 %n) {\n  ${body.replaceAll('; ', '\n  ')}\n  ret ${type} %r\n}\n`;

test('no two planted faults are one group', async () => {
  const texts = [
    ...['fadd', 'fsub', 'fmul', 'fdiv', 'frem'].map((op) => define('half', `%r = ${op} half %a, %b`)),
    ...['olt', 'ogt', 'ueq'].map((predicate) => define('i1', `%r = fcmp ${predicate} half %a, %b`)),
    ...['3C00', '4000'].map((bits) => define('half', `%r = fmul half %a, 0xH${bits}`)),
    define('half', '%r = sitofp i16 %n to half'),
  ];
  const ids = new Set();
  for (const { command } of plantedFaults) {
    const text = texts.find((input) => spawnSync('sh', ['-c', command], { input, encoding: 'utf8' }).stdout !== input);
    // Each command is its own pass, so they all go by one line.
    process.env.PLANTED = command;
    const spec = { kind: 'command', command: 'sh -c "$PLANTED"' };
    ids.add((await reduceText(text, spec)).id);
  }
  expect(ids.size).toBe(plantedFaults.length);
});

// Each row is one fold of LLVM 16's instcombine, by its source, that is wrong in one way.
const bugs = [
  [
    '%t = fcmp olt half %a, 0.0; %m = fneg ninf half %a; %r = select i1 %t, half %m, half %a',
    '%t = fcmp ugt half %a, 0.0; %m = fmul nnan half %a, -1.0; %r = select i1 %t, half %a, half %m',
  ],
  [
    '%t = fcmp olt half %a, %b; %r = select nnan nsz i1 %t, half %a, half %b',
    '%w = fpext half %a to float; %t = fcmp oge float %w, 127.0; %r = select nnan nsz i1 %t, half %a, half 127.0',
  ],
  [
    '%s = fadd ninf half %a, %b; %r = select i1 %c, half %s, half %a',
    '%s = fmul nnan half %b, %a; %r = select i1 %c, half %a, half %s',
  ],
  ['%s = fadd half %a, %b; %r = select ninf i1 %c, half %s, half %a'],
  ['%s = fadd half %a, %b; %r = select i1 %c, half %s, half %a'],
  ['%s = fmul half %a, %b; %r = fneg ninf half %s', '%s = fmul half %a, %b; %r = fmul ninf half %s, -1.0'],
  ['%s = fdiv half %a, %b; %r = fneg nsz half %s'],
];

test('a bug is one group, whichever right folds lead to it, and two bugs are two', async (context) => {
  needTools(context, 'opt-16');
  const all = new Set();
  for (const bodies of bugs) {
    const ids = new Set();
    for (const body of bodies)
      ids.add((await reduceText(define('half', body), { kind: 'opt', tool: 'opt-16', passes: 'instcombine' })).id);
    expect(ids.size, bodies[0]).toBe(1);
    all.add([...ids][0]);
  }
  expect(all.size).toBe(bugs.length);
});

test.each([
  ['float', '%r = fpext half %a to float', /fptrunc float %a to half/],
  [
    '<2 x i16>',
    '%r = shufflevector <2 x i16> zeroinitializer, <2 x i16> undef, <2 x i32> <i32 2, i32 1>',
    /<3 x i32> <i32 3, i32 1, i32 5>/,
  ],
])('a baseline tries the same rewrite on other types: %s', (type, body, variant) => {
  const module = readModule(define(type, body));
  const texts = typeVariants({ module, fn: judgedFunctions(module)[0] }).map((each) => programText(each));
  expect(texts).toContainEqual(expect.stringMatching(variant));
});

test('a maximum that becomes a minimum is not the fault of one that only mistakes NaNs', async () => {
  const idOf = async (op, predicate, spoilt = op) => {
    process.env.PLANTED = `sed -E 's/(%[a-z0-9]+) = call half @llvm.${spoilt}.f16.half ([^,]+), half (.+)[)]$/\\1.c = fcmp ${predicate} half \\2, \\3\\n\\1 = select i1 \\1.c, half \\2, half \\3/'`;
    const text = `${define('half', `%r = call half @llvm.${op}.f16(half %a, half %b)`)}declare half @llvm.${op}.f16(half, half)\n`;
    return (await reduceText(text, { kind: 'command', command: 'sh -c "$PLANTED"' })).id;
  };
  const onNans = await idOf('minnum', 'olt');
  expect(await idOf('maxnum', 'ogt')).toBe(onNans);
  expect(await idOf('maxnum', 'olt')).not.toBe(onNans);
  // With both faults, the reducer's plainer `minnum` fails too.
  expect(await idOf('maxnum', 'olt', 'm..num')).not.toBe(onNans);
});
