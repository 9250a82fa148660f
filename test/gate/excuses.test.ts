import { readFileSync } from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { needTarget, script } from '../backends/cpu-support.ts';
import { scratchFiles } from '../support/cli.ts';
import { fuzzWith, gateWith, isRed, readJson } from './support.ts';

const file = scratchFiles();
const define = (name, type, body, result = type) =>
  `define ${result} @${name}(${type} %a, ${type} %b) {\n${body}\n  ret ${result} %r\n}\n`;
const binary = (op, type = 'half', name = op) => define(name, type, `  %r = ${op} ${type} %a, %b`);
const compare = (predicate) => define(predicate, 'half', `  %r = fcmp ${predicate} half %a, %b`, 'i1');
const sed = (...scripts) => `sed -E ${scripts.map((each) => `-e '${each}'`).join(' ')}`;
const failing = ({ results }) => results.filter(({ status }) => status === 'new').map((result) => result.function);

let made = 0;
/** Writes a baseline with one subject, and gives a function that runs the gate against it with another. */
async function accepted(text, subject) {
  const baseline = file(`baseline-${made++}.json`);
  expect((await gateWith(text, subject, { baseline, updateBaseline: true })).groups).not.toEqual([]);
  expect(isRed(await gateWith(text, subject, { baseline }))).toBe(false);
  return Object.assign((other, module = text, more = {}) => gateWith(module, other, { baseline, ...more }), {
    baseline,
  });
}

describe('an entry of a transform', () => {
  test('can hold a loop that its fault makes endless, and excuses no other loop', async () => {
    const counting = (name, step, predicate) =>
      `define half @${name}(half %a) {\nentry:\n  br label %loop\nloop:\n  %i = phi half [ 1.0, %entry ], [ %next, %loop ]\n` +
      `  %next = ${step} half %i, 2.0\n  %more = fcmp ${predicate} half %next, 9.0\n  br i1 %more, label %loop, label %exit\n` +
      'exit:\n  ret half %next\n}\n';
    const text = counting('sum', 'fadd', 'olt') + counting('product', 'fmul', 'ole') + binary('fadd', 'half', 'plain');
    const first = 's/fadd/fsub/';
    const gate = await accepted(text, { cmd: sed(first) });
    expect(failing(await gate({ cmd: sed(first, 's/fmul/fdiv/') }))).toEqual(['product']);
  });

  test('excuses no other predicate, and no function that it was not recorded for', async () => {
    const text = compare('ueq') + compare('olt');
    const first = { cmd: sed('s/fcmp ueq/fcmp oeq/') };
    const gate = await accepted(text, first);
    expect(await gate({ cmd: sed('s/fcmp olt/fcmp ogt/') })).toMatchObject({
      groups: [{ status: 'new' }],
      fixed: [{}],
    });
    expect(failing(await gate(first, text + compare('ueq').replace('@ueq', '@copy')))).toEqual(['copy']);
  });

  test('excuses no other fault in its own program', async () => {
    const text = define('f', 'half', '  %s = fadd half %a, %b\n  %r = fsub half %s, %a') + binary('fadd');
    const swap = 's/fsub half (%\\w+), (%\\w+)/fsub half \\2, \\1/';
    const gate = await accepted(text, { cmd: sed(swap) });
    expect(failing(await gate({ cmd: sed(swap, 's/= fadd/= fdiv/') }))).toEqual(['f', 'fadd']);
  });

  test('excuses only the wrong results that were given then', async () => {
    const text = define('f', 'half', '  %p = fmul half %a, %b\n  %r = fadd half %p, %a');
    const fused = 'call half @llvm.fma.f16(half %a, half %b, half %a)';
    const then = (more) => ({ cmd: sed(`s/%r = fadd half %p, %a/%f = ${fused}\\n${more}/`) });
    const gate = await accepted(text, then('%r = fadd half %f, -0.0'));
    const orTwo = (test) => then(`%c = fcmp ${test}\\n%r = select i1 %c, half 2.0, half %f`);
    expect(failing(await gate(orTwo('ogt half %a, 0xH7000')))).toEqual(['f']);
    expect(failing(await gate(orTwo('oeq half %b, 0xH5140')))).toEqual(['f']);
    // Another program with the same results, and one that is right on half of the inputs.
    expect(isRed(await gate(then('%n = fneg half %f\\n%r = fneg half %n')))).toBe(false);
    const mended = '%u = fadd half %p, %a\\n%c = fcmp olt half %a, 0.0\\n%r = select i1 %c, half %u, half %f';
    expect(await gate(then(mended))).toMatchObject({ groups: [{ status: 'known' }], changed: [] });
  });

  test('that gave poison excuses no wrong number there', async () => {
    const gate = await accepted(binary('fadd'), { cmd: sed('s/= fadd/= fadd nnan/') });
    const forNan =
      's/%r = fadd half %a, %b/%s = fadd half %a, %b\\n%c = fcmp uno half %s, %s\\n%r = select i1 %c, half 2.0, half %s/';
    expect(failing(await gate({ cmd: sed(forNan) }))).toEqual(['fadd']);
  });

  test('of a crash excuses no crash elsewhere, and no other crash there', async () => {
    const dies = (op, how) => ({
      cmd: `grep -q '= ${op}' {in} && ${how}; sed 's/fmul half %a, %b/fmul half %b, %a/' {in}`,
    });
    const selects = (opcode) => `{ echo 'LLVM ERROR: cannot select: %2:gpr(s32) = ${opcode} %1' >&2; exit 1; }`;
    const text = binary('frem') + binary('fadd') + binary('fmul');
    const gate = await accepted(text, dies('frem', 'kill -s SEGV $$'));
    expect(failing(await gate(dies('fadd', 'kill -s SEGV $$')))).toEqual(['fadd']);
    const other = await accepted(text, dies('frem', selects('G_FPTOSI')));
    expect(failing(await other(dies('frem', selects('G_SSHLSAT'))))).toEqual(['frem']);
  });

  test('does not excuse a function that can no longer be decided', async () => {
    const text = binary('fadd') + define('fast', 'half', '  %r = fmul fast half %a, %b');
    const first = 's/= fadd/= fsub/';
    const gate = await accepted(text, { cmd: sed(first) });
    const outcome = await gate(
      { cmd: sed(first, 's/%r = fmul fast half %a, %b/%v = va_arg ptr null, i32\\n&/') },
      text,
      {
        minDecided: 0,
      },
    );
    expect(outcome.shortfalls).toContainEqual(
      expect.stringContaining('@fast was decided when the baseline was written'),
    );
  });

  test('keeps its note and its other functions through an update', async () => {
    const subject = { cmd: sed('s/= fadd/= fsub/') };
    const gate = await accepted(binary('fadd') + binary('fadd', 'float', 'wide'), subject);
    file(gate.baseline.split('/').at(-1), readFileSync(gate.baseline, 'utf8').replace('"note": ""', '"note": "ours"'));
    await gate(subject, binary('fadd'), { updateBaseline: true });
    const [{ note, functions }] = readJson(gate.baseline).groups;
    expect([note, functions.map((each) => each.function)]).toEqual(['ours', ['fadd', 'wide']]);
    await gate({ cmd: sed('s/fadd half %a, %b/fadd half %b, %a/') }, binary('fadd'), { updateBaseline: true });
    expect(readJson(gate.baseline).groups).toEqual([]);
  });
});

describe('an entry of a back end', () => {
  // It is one tool for all faults, so that what it can compile is found out only once.
  const tool = script('edited-llc', 'sed -E "$EDIT" | llc-22 "$@"');
  const llc = (target, edit) => {
    vi.stubEnv('EDIT', edit);
    return { llc: tool, target };
  };

  test.for(['x86_64', 'nvptx64'])('on %s excuses the same wrong results, and no others', async (target, context) => {
    needTarget(context, 22, 'x86_64');
    const wrong = 's/%r = fadd half %a, %b/%r = fsub half %a, %b/';
    const gate = await accepted(binary('fadd') + binary('fmul'), llc(target, wrong));
    const respelt = 's/%r = fadd half %a, %b/%n = fneg half %b\\n%r = fadd half %a, %n/';
    expect(isRed(await gate(llc(target, respelt)))).toBe(false);
    const rare =
      's/%r = fadd half %a, %b/%s = fsub half %a, %b\\n%c = fcmp ogt half %a, 0xH7800\\n%r = select i1 %c, half 2.0, half %s/';
    expect(failing(await gate(llc(target, rare)))).toEqual(['fadd']);
    if (target === 'nvptx64') return;

    // Under another search, the stored inputs decide.
    file(
      gate.baseline.split('/').at(-1),
      readFileSync(gate.baseline, 'utf8').replace(/"search": "\w+"/g, '"search": "0"'),
    );
    expect(isRed(await gate(llc(target, respelt)))).toBe(false);
    expect(failing(await gate(llc(target, rare)))).toEqual(['fadd']);
  });

  test("with LLVM's own bug on <8 x bfloat> excuses no subtraction on <4 x bfloat>", async (context) => {
    needTarget(context, 22, 'aarch64');
    const text = binary('fadd', '<8 x bfloat>', 'eight') + binary('fadd', '<4 x bfloat>', 'four');
    const gate = await accepted(text, llc('aarch64', ''));
    expect(failing(await gate(llc('aarch64', 's/fadd <4 x bfloat>/fsub <4 x bfloat>/')))).toEqual(['four']);
  });
});

// This fault makes loops endless, and one such loop costs more than all other programs.
const without = ['loops'];

test('in a campaign, an entry excuses the same rewrite only on the types that it was wrong on', async () => {
  const baseline = file('types.json');
  const [onHalf, onFloat] = ['half', 'float'].map((type) => `s/= fadd ${type}/= fsub ${type}/`);
  await gateWith(binary('fadd'), { cmd: sed(onHalf) }, { baseline, updateBaseline: true });
  expect((await fuzzWith({ cmd: sed(onHalf) }, { baseline, without })).fresh).toEqual([]);
  expect((await fuzzWith({ cmd: sed(onHalf, onFloat) }, { baseline, without })).fresh).toHaveLength(1);
});

describe('in a campaign, an entry', () => {
  /** `%r` is the result, `%x` a value, `%y` any value and `%c` a constant. */
  const rewrite = (op, second, made) =>
    `s/(%[^ ]+) = ${op} half (%[^,]+), (${second === '%c' ? '0x' : second === '%v' ? '%v' : ''}[^,]+)$/` +
    `${made
      .replaceAll('%r', '\\1')
      .replaceAll('%x', '\\2')
      .replace(/%[ycv]/g, '\\3')
      .replaceAll(' half', '  half')}/`;
  const thenAdd = (op, second, addend, order = `%x, ${second}`) =>
    rewrite(op, second, `%r.t = ${op} half ${order}\\n%r = fadd half %r.t, ${addend}`);
  const run = (scripts, settings) => fuzzWith({ cmd: sed(...scripts) }, { seed: 3, programs: 150, ...settings });

  test.each([
    ['another added constant', thenAdd('fmul', '%y', '0xH0001'), thenAdd('fmul', '%c', '0xH7000')],
    ['a longer rewrite', rewrite('fmul', '%y', '%r = fadd half %x, %y'), thenAdd('fmul', '%c', '0xH7000')],
    [
      'swapped operands',
      rewrite('fadd', '%y', '%r = fsub half %x, %y'),
      rewrite('fadd', '%v', '%r = fsub half %v, %x'),
    ],
    ['a swap in a longer rewrite', thenAdd('fdiv', '%y', '1.0'), thenAdd('fdiv', '%c', '1.0', '%c, %x')],
  ])('does not excuse %s', async (name, first, second) => {
    const baseline = file(`${name}.json`);
    await run([first], { baseline, updateBaseline: true });
    expect((await run([first], { baseline })).fresh).toEqual([]);
    expect((await run([second, first], { baseline })).fresh).not.toEqual([]);
  });

  test.each(['fmul', 'fadd'])('excuses %s by a fixed constant in place of any, and by no other', async (op) => {
    const baseline = file(`fixed ${op}.json`);
    const by = (constant) => [rewrite('fmul', '%c', `%r = ${op} half %x, ${constant}`)];
    await run(by('3.0'), { baseline, updateBaseline: true });
    expect((await run(by('3.0'), { baseline, seed: 4 })).fresh).toEqual([]);
    const [rare] = by('5.0').map((script) => script.replace('(0x', '(0xH[8-F]'));
    expect((await run([rare, ...by('3.0')], { baseline, seed: 4 })).fresh).not.toEqual([]);
  });
});
