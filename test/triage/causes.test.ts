import { describe, expect, test } from 'vitest';
import { compare } from '../../src/index.ts';
import { halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';

const file = scratchFiles();

const declarations = `declare half @llvm.fabs.f16(half)
declare float @llvm.fabs.f32(float)
declare half @llvm.vector.reduce.fadd.v4f16(half, <4 x half>)
declare half @llvm.fptrunc.round.f16.f32(float, metadata)
`;
const pair = (type, parameters, ...bodies) =>
  declarations +
  bodies
    .map(
      (body, at) =>
        `define ${type} @${['src', 'tgt'][at]}(${parameters}) {\n${body.replaceAll('; ', '\n')}\nret ${type} %r\n}\n`,
    )
    .join('');
const resultOf = (text, options?) => compare(text, undefined, options).results[0];
const explained = (name, text) => halfcheckJson(['explain', file(`${name}.ll`, text)]);

describe('observed', () => {
  // The LangRef lets fpext give a NaN either sign, and fabs always clears it.
  const fabsFirst = pair(
    'i32',
    'half %a',
    '%w = fpext half %a to float; %m = call float @llvm.fabs.f32(float %w); %r = bitcast float %m to i32',
    '%n = call half @llvm.fabs.f16(half %a); %m = fpext half %n to float; %r = bitcast float %m to i32',
  );

  test('a fault that needs a choice says which, and its trace shows it', async () => {
    expect(resultOf(fabsFirst)).toMatchObject({
      observed: false,
      choice: expect.stringMatching(/fpext.*0xffc.*NaN's sign/),
    });
    const { stdout } = await halfcheck(['explain', file('fabs.ll', fabsFirst)]);
    expect(stdout).toMatch(/= 0x7fc\w+ \(nan\) +\| += 0xffc\w+ \(nan\), by choice/);
  });

  test('a wrong zero of a plain run goes before a wrong number that needs a choice', () => {
    const text = pair(
      'half',
      'half %a',
      '%r = fdiv half 1.0, %a',
      '%q = fdiv nsz half 1.0, %a; %r = fadd half %q, 0.0',
    );
    expect(resultOf(text)).toMatchObject({ observed: true, class: 'signed-zero', args: ['0xfc00'] });
  });

  test('a NaN that is wrong with any payload is preferred', () => {
    const text = pair('half', 'half %a', '%r = freeze half %a', '%f = freeze half %a; %r = fmul half %f, 1.0');
    const { observed, args } = resultOf(text);
    expect([observed, Number(args[0]) & 0x7e00]).toEqual([true, 0x7c00]);
  });
});

describe('values that are wrong only together', () => {
  // The LangRef lets an nsz zero have either sign, but all uses of one value see the same.
  const storing = (stored, returned) =>
    pair(
      'half',
      'ptr %p',
      '%r = fmul nsz half 0.0, 1.0; store half %r, ptr %p',
      `store half ${stored}, ptr %p; %r = bitcast half ${returned} to half`,
    );
  const together = (text) => resultOf(text).lines?.find((line) => line.startsWith('together'));

  test('the expected value is the one that goes with the result', () => {
    expect(resultOf(storing('0.0', '-0.0'))).toMatchObject({ expected: '0x8000', actual: '0x0000' });
    expect(together(storing('0.0', '-0.0'))).toMatch(/the result is 0x8000/);
  });

  test('it is said too where the old program looks at the sign', () => {
    const old =
      '%z = fmul nsz half 0.0, 1.0; store half %z, ptr %p; %i = bitcast half %z to i16; %c = icmp eq i16 %i, 0';
    const branching = `${old}; br i1 %c, label %a, label %b; a:; ret i16 1; b:; %r = add i16 2, 0`;
    expect(together(pair('i16', 'ptr %p', branching, 'store half -0.0, ptr %p; %r = add i16 1, 0'))).toBeDefined();
    expect(together(pair('i16', 'ptr %p', branching, 'store half -0.0, ptr %p; %r = add i16 3, 0'))).toBeUndefined();
  });

  test('it is not said of a value that no run gives', () => {
    expect(resultOf(storing('1.0', '-0.0'))).toMatchObject({ verdict: 'mismatch', actual: '0x3c00' });
    expect(together(storing('1.0', '-0.0'))).toBeUndefined();
  });
});

describe('a class must fit several inputs', () => {
  const narrowedSum = pair(
    'half',
    'float %a, float %b',
    '%s = fadd float %a, %b; %r = fptrunc float %s to half',
    '%x = fptrunc float %a to half; %y = fptrunc float %b to half; %r = fadd half %x, %y',
  );
  const timesZero = pair('half', 'half %a, half %b', '%r = fadd half %a, %b', '%r = fmul half %a, 0.0');
  const reciprocal = pair('half', 'half %a', '%r = fdiv half %a, 7.0', '%r = fmul half %a, 0xH3092');

  test('one input that looks like a flush does not make it one', () => {
    expect(resultOf(timesZero, { args: '0x0001, 0x0001' }).class).toBe('value');
  });

  test('results that are one ulp off have no direction for that', () => {
    expect(resultOf(reciprocal).class).toBe('value');
  });

  test.for([
    ['narrowed', narrowedSum, ['subnormal', 'double-rounding', 'rounding-direction', 'value']],
    ['value', reciprocal, ['rounding-direction', 'narrowed', 'subnormal']],
  ])('ignoring other classes leaves %s', ([kind, text, ignore]) => {
    expect(resultOf(text, { ignore })).toMatchObject({ verdict: 'mismatch', class: kind });
  });

  // 512 / 0x0720 is just below an integer, so a quotient in float is one too large, as the IEEE remainder's is.
  test('a rounded quotient is not the IEEE remainder, which would be wrong for 3 and 2 as well', async () => {
    const text = `${pair(
      'half',
      'half %a, half %b',
      '%r = frem half %a, %b',
      '%x = fpext half %a to float; %y = fpext half %b to float; %q = fdiv float %x, %y; %t = call float @llvm.trunc.f32(float %q); %n = fneg float %t; %w = call float @llvm.fma.f32(float %n, float %y, float %x); %m = call float @llvm.fabs.f32(float %y); %i = fcmp oeq float %m, 0x7FF0000000000000; %s = select i1 %i, float %x, float %w; %r = fptrunc float %s to half',
    )}declare float @llvm.trunc.f32(float)\ndeclare float @llvm.fma.f32(float, float, float)\n`;
    const { explanation } = await halfcheckJson(['explain', file('frem.ll', text), '--args', '0x6000, 0x0720']);
    expect(explanation.cause).toContain('rounded quotient');
  });

  test('a sum in another order is reassociation', () => {
    const lanes = [0, 1, 2, 3].map((at) => `%e${at} = extractelement <4 x half> %a, i32 ${at}`).join('; ');
    const text = pair(
      'half',
      '<4 x half> %a',
      '%r = call half @llvm.vector.reduce.fadd.v4f16(half -0.0, <4 x half> %a)',
      `${lanes}; %x = fadd half %e0, %e2; %y = fadd half %e1, %e3; %r = fadd half %x, %y`,
    );
    expect(resultOf(text).class).toBe('reassociation');
  });
});

describe('conditions', () => {
  test('an unordered comparison for an ordered one is wrong only on a NaN', async () => {
    const text = pair('i1', 'half %a, half %b', '%r = fcmp olt half %a, %b', '%r = fcmp ult half %a, %b');
    expect((await explained('nan', text)).explanation.condition).toBe('only when %a or %b is a NaN');
  });

  test('an input whose approximate result is within its bounds is a right one', async () => {
    const text = `${pair('half', 'half %a', '%r = call half @_Z4powrDhDh(half %a, half 0.0)', '%r = freeze half 1.0')}declare half @_Z4powrDhDh(half, half)\n`;
    expect((await explained('powr', text)).explanation.condition).toMatch(/^(only|except|always, unless) /);
  });

  test('a fault of alignment is not claimed for every pointer', async () => {
    const text = pair('half', 'ptr %p', '%r = load half, ptr %p, align 2', '%r = load half, ptr %p, align 16');
    expect((await explained('align', text)).explanation.condition).toContain(
      'with the pointers aligned and placed as here',
    );
  });

  test('a wrong lane is named, and the others are plain', async () => {
    const text = pair(
      '<4 x half>',
      '<4 x half> %a',
      '%r = fneg <4 x half> %a',
      '%n = fneg <4 x half> %a; %r = shufflevector <4 x half> %n, <4 x half> %a, <4 x i32> <i32 0, i32 1, i32 6, i32 3>',
    );
    const { lanes, args, explanation } = await explained('lane', text);
    expect([lanes, explanation.condition]).toEqual([[2], 'only in lane 2, and there for every input']);
    expect(args[0].toSpliced(2, 1).filter((lane) => !['0x0000', '0x3c00'].includes(lane))).toEqual([]);
  });
});
