import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { thorough } from '../../interp/refinement/effort.ts';
import { x87FaultOf } from '../../src/triage/x87.ts';
import { expectRefusal, halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';
import { backend, checkText, needTarget, script, verdictsOf } from './cpu-support.ts';

const file = scratchFiles();

describe('a big-endian target', () => {
  const text = `define i16 @first(ptr %p, i64 %a) {
      store i64 %a, ptr %p
      %r = load i16, ptr %p
      ret i16 %r
    }
    define <4 x i16> @split(i64 %a) { %r = bitcast i64 %a to <4 x i16>  ret <4 x i16> %r }
    declare float @other(i32, double)
    define float @calls(i32 %a, double %b) { %r = call float @other(i32 %a, double %b)  ret float %r }`;

  test('agrees with the reference, unless the code takes the other end of a number', async (context) => {
    needTarget(context, 22, 's390x');
    const right = await checkText(backend('llc-22', 's390x'), text);
    expect(verdictsOf(right)).toEqual({ first: 'passed', split: 'passed', calls: 'passed' });
    const faulty = script('little-llc', `sed 's/%r = load i16, ptr %p.*/%r = trunc i64 %a to i16/' | llc-22 "$@"`);
    expect((await checkText(backend(faulty, 's390x'), text)).first.verdict).toBe('mismatch');
  });
});

test('the library of a freestanding program agrees with the reference', async (context) => {
  needTarget(context, 22, 'loongarch64');
  const functions = Object.entries({ float: 'f32', double: 'f64' }).flatMap(([type, suffix]) => {
    const call = (name, result, list, overload = suffix) =>
      `define ${result} @${name}.${type}(${list}) { %r = call ${result} @llvm.${name}.${overload}(${list})  ret ${result} %r }`;
    return [
      ...['floor', 'ceil', 'trunc', 'round', 'nearbyint'].map((name) => call(name, type, `${type} %a`)),
      call('ldexp', type, `${type} %a, i32 %b`, `${suffix}.i32`),
      call('frexp', `{ ${type}, i32 }`, `${type} %a`, `${suffix}.i32`),
      `define ${type} @frem.${type}(${type} %a, ${type} %b) { %r = frem ${type} %a, %b  ret ${type} %r }`,
    ];
  });
  const rulings = await checkText(backend('llc-22', 'loongarch64'), functions.join('\n'));
  expect(Object.values(verdictsOf(rulings))).toEqual(Array(16).fill('passed'));
});

test('a computed NaN of MIPS may look signalling, but a moved one keeps its bits', async (context) => {
  needTarget(context, 22, 'mips');
  const text = `define i32 @computed(float %a) { %q = fdiv float %a, %a  %r = bitcast float %q to i32  ret i32 %r }
    define float @moved(float %a) { %r = fneg float %a  ret float %r }`;
  const faulty = script(
    'subtracting-llc',
    `sed 's/%r = fneg float %a/%s = fadd float %a, %a\\n%u = fcmp uno float %a, %a\\n%n = fneg float %a\\n%r = select i1 %u, float %s, float %n/' | llc-22 "$@"`,
  );
  expect(verdictsOf(await checkText(backend(faulty, 'mips'), text))).toEqual({ computed: 'passed', moved: 'mismatch' });
});

test("MIPS's pow may take LLVM's quiet NaN for a signalling one, but no other target's may", async (context) => {
  needTarget(context, 22, 'mips');
  const text =
    'define float @power(float %a, float %b) { %r = call float @llvm.pow.f32(float %a, float %b)  ret float %r }';
  const faulty = script(
    'nan-keeping-llc',
    `sed -E 's/%r = (call float @llvm.pow.*)/%p = \\1\\n%u = fcmp uno float %a, %a\\n%r = select i1 %u, float %a, float %p/' | llc-22 "$@"`,
  );
  expect(verdictsOf(await checkText(backend('llc-22', 'mips'), text))).toEqual({ power: 'passed' });
  expect(verdictsOf(await checkText(backend(faulty, 'x86_64'), text))).toEqual({ power: 'mismatch' });
});

test("llc's fault in casting a vector of one half is not blamed on a function that only returns one", async (context) => {
  needTarget(context, 22, 's390x');
  const text = 'define <1 x half> @same(<1 x half> %a) { ret <1 x half> %a }';
  expect(verdictsOf(await checkText(backend('llc-22', 's390x', ['-mcpu=z15']), text))).toEqual({ same: 'proved' });
});

test('the faults of x87 are told from each other, whatever the operation', async (context) => {
  needTarget(context, 22, 'i686');
  const rulings = await checkText(
    backend('llc-22', 'i686'),
    `define float @returns(float %a) { ret float %a }
    define double @product(double %a, double %b) { %r = fmul double %a, %b  ret double %r }
    define double @sums(double %a, double %b) { %s = fadd double %a, %b  %r = fsub double %s, %a  ret double %r }`,
    thorough,
  );
  const reports = Object.values(rulings).map(({ findings }) => x87FaultOf(findings[0])?.match(/#\d+/)[0]);
  expect(reports).toEqual(['#66803', '#44218', '#44218']);
});

test.for([[[]], [['-mattr=+sse2']]])('i686 with %j gets its bfloat in the right register', async ([flags], context) => {
  needTarget(context, 22, 'i686');
  const text =
    'define i16 @f(double %a) { %n = fptrunc double %a to bfloat  %r = bitcast bfloat %n to i16  ret i16 %r }';
  expect(verdictsOf(await checkText(backend('llc-22', 'i686', flags), text))).toEqual({ f: 'passed' });
});

describe('--compile-only', () => {
  const text = `define float @fine(float %a) { %r = fadd float %a, %a  ret float %r }
define float @fatal(float %a) {
  %x = fmul float %a, %a
  %r = fdiv float %x, %a
  ret float %r
}
`;
  const crashing = script(
    'crashing-llc',
    'text=$(cat); case $text in *fdiv*) echo "LLVM ERROR: no division" >&2; exit 1;; esac; echo "$text" | llc-22 "$@"',
  );
  const words = (llc) => ['--llc', llc, '--target', 'arm64-apple-macosx', '--compile-only', '--jobs', '1'];

  test('finds a crash, and says of the rest only that it was compiled', async (context) => {
    needTools(context, 'llc-22');
    const { code, results, totals } = await halfcheckJson(['check', file('a.ll', text), ...words(crashing)]);
    expect(results.map(({ verdict }) => verdict)).toEqual(['compiled', 'crash']);
    expect({ code, ...totals }).toMatchObject({ code: 1, compiled: 1, crash: 1, passed: 0, proved: 0, inputs: 0 });
    const reduced = await halfcheck(['reduce', file('a.ll'), ...words(crashing).slice(0, -2)]);
    expect(reduced.stdout).toMatch(/fdiv/);
    expect(reduced.stdout).not.toMatch(/fmul/);
  });

  test('gives a run whose summary and page say that nothing was run', async (context) => {
    needTools(context, 'llc-22');
    const out = file('run');
    const limits = ['--no-distilled', '--programs', '5', '--seed', '1', '--out', out];
    const { code, stdout } = await halfcheck(['fuzz', ...words('llc-22'), ...limits]);
    expect([code, stdout]).toEqual([0, expect.stringContaining('5 programs, none of them run: 5 compiled')]);
    expect(readFileSync(join(out, 'report.html'), 'utf8')).toContain('Nothing was run');
  });

  test('is named by the refusal of a target that cannot run', async () => {
    const refusal = await halfcheck(['check', file('a.ll', text), '--llc', 'llc-22', '--target', 'sparc-linux-gnu']);
    expectRefusal(refusal, 2, /--compile-only/);
  });
});

test("libgcc's misrounded sum of doubles on soft-float Arm is not held against llc", async (context) => {
  needTarget(context, 22, 'armel');
  // The load keeps llc from folding 2^31 - 1/3, which is 0x41DFFFFFFFEAAAAB.
  const sum = (op, addend) => `define double @${op}() {
  %slot = alloca double
  store volatile double 0x41E0000000000000, ptr %slot
  %a = load volatile double, ptr %slot
  %r = ${op} double %a, ${addend}
  ret double %r
}
`;
  const text = sum('fadd', '0xBFD5555555555555') + sum('fsub', '0x3FD5555555555555');
  const right = expect.stringMatching(/^p(?:assed|roved)$/);
  expect(verdictsOf(await checkText(backend('llc-22', 'armel'), text))).toEqual({ fadd: right, fsub: right });
});

test('a fixed vector is passed as the vscale_range of the callee says', async (context) => {
  needTarget(context, 22, 'riscv64');
  const text = `define <8 x i32> @sum(<8 x i32> %a, <8 x i32> %b) vscale_range(4,4) {
  %r = add <8 x i32> %a, %b
  ret <8 x i32> %r
}`;
  expect(verdictsOf(await checkText(backend('llc-22', 'riscv64', ['-mattr=+v']), text))).toEqual({ sum: 'passed' });
});
