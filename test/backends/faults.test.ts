import { describe, expect, test } from 'vitest';
import { InputError } from '../../interp/base/errors.ts';
import { openRunCommand } from '../../src/subjects/command/run-command.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { SetupError } from '../../src/system/errors.ts';
import { shellQuote } from '../../src/system/shell.ts';
import { projectPath } from '../support/environment.ts';
import { backend, checkText, needTarget, script, verdictsOf } from './cpu-support.ts';

const good = (name) => `define half @${name}(half %a, half %b) {\n %r = fadd half %a, %b\n ret half %r\n}\n`;
const binary = (name, op) =>
  `define i32 @${name}(i32 %a, i32 %b) {\n %${name} = ${op} i32 %a, %b\n ret i32 %${name}\n}\n`;
const example = `${shellQuote(projectPath('examples/runner.sh'))} {in} {inputs} {out}`;

/** An llc that breaks the instructions with certain names. */
const faulty = script(
  'faulty-llc',
  `sed -e 's/%wrong = add/%wrong = sub/' -e 's/%traps = or/%traps = udiv/' \\
    -e 's/^  ret i32 %hangs/  br label %again\\nagain:\\n  br label %again/' \\
    -e 's/store half %overruns, ptr %p.*/store <2 x half> zeroinitializer, ptr %p, align 2/' \\
    -e 's/%lucky = fptrunc \\(.*\\) to half/%bits = call i16 @__truncsfhf2(\\1)\\n%lucky = bitcast i16 %bits to half/' \\
    -e 's/^define .*@t0.lucky/declare i16 @__truncsfhf2(float)\\n&/' \\
    -e '/store half %lost/d' | llc-22 "$@"`,
);

describe('a faulty llc', () => {
  test.for(['x86_64', 'wasm32'])('has each fault traced to its function on %s', async (name, context) => {
    needTarget(context, 22, name);
    const rulings = await checkText(
      backend(faulty, name),
      `${good('first')}${binary('traps', 'or')}${binary('wrong', 'add')}
      ${name === 'x86_64' ? binary('hangs', 'or') : ''}
      define void @overruns(ptr %p, half %overruns) {\n store half %overruns, ptr %p\n ret void\n}
      define void @lost(ptr %p, half %lost) {\n store half %lost, ptr %p\n ret void\n}
      ${good('last')}`,
    );
    const mismatchOf = (fn) => rulings[fn].findings[0].mismatch;
    expect(verdictsOf(rulings)).toMatchObject({ first: 'passed', wrong: 'mismatch', last: 'passed' });
    expect(mismatchOf('traps').after.reason).toContain('traps');
    expect(rulings.traps.findings[0].input[1]).toBe(0n);
    expect(mismatchOf('overruns').after.reason).toContain('writes outside %p');
    expect(mismatchOf('lost').differences[0].place).toMatchObject({ kind: 'memory', storedBy: 'old' });
    if (name === 'x86_64') expect(mismatchOf('hangs').after.reason).toContain('does not end');
  });

  test("that reads a helper's result from the wrong register is not right by luck", async (context) => {
    needTarget(context, 22, 'x86_64');
    const text = 'define half @lucky(float %a) {\n %lucky = fptrunc float %a to half\n ret half %lucky\n}\n';
    expect(verdictsOf(await checkText(backend(faulty), text))).toEqual({ lucky: 'mismatch' });
  });

  test('that crashes has one message for one cause, and the other functions are checked', async (context) => {
    needTarget(context, 22, 'wasm32');
    const crashing = (name) => good(name).replaceAll('half', 'bfloat');
    const text = good('a') + crashing('b') + good('c') + crashing('d') + good('e');
    const rulings = await checkText(backend('llc-22', 'wasm32'), text);
    expect(verdictsOf(rulings)).toEqual({ a: 'passed', b: 'crash', c: 'passed', d: 'crash', e: 'passed' });
    expect([rulings.b.reason, rulings.d.reason]).toEqual(Array(2).fill('LLVM ERROR: Cannot select: f32 = bf16_to_fp'));
  });

  test('that crashes only on code of ours has no finding', async (context) => {
    needTarget(context, 16, 's390x');
    const calling = (name, call, rest = '') =>
      `define void @${name}(ptr %p) {\n %r = call ${call}\n ${rest}\n ret void\n}\n`;
    const text = `declare half @unknown()\ndeclare float @__extendhfsf2(i16)
      ${calling('stub', 'half @unknown()')}${calling('body', 'float @__extendhfsf2(i16 1)')}
      ${calling('own', 'half @unknown()', 'store half %r, ptr %p')}`;
    const rulings = await checkText(backend('llc-16', 's390x'), text);
    expect(verdictsOf(rulings)).toEqual({ stub: 'unsupported', body: 'unsupported', own: 'crash' });
  });

  test('that miscompiles the smoke test without any helper of ours has a finding', async (context) => {
    needTarget(context, 16, 'aarch64');
    const narrowing = 'define bfloat @narrow(float %a) {\n %r = fptrunc float %a to bfloat\n ret bfloat %r\n}\n';
    const rulings = await checkText(backend('llc-16', 'aarch64', ['-O0']), good('sum') + narrowing);
    expect(verdictsOf(rulings)).toEqual({ sum: 'passed', narrow: 'mismatch' });
  });

  test('that lacks a type or an intrinsic is given no programs with it, and says so once', async (context) => {
    needTarget(context, 22, 'wasm32');
    const notices = [];
    const options = { tool: 'llc-22', triple: 'wasm32-unknown-unknown', flags: [], timeoutMs: 120_000 };
    const { accepts } = await openSubject({ kind: 'llc', ...options }, (notice) => notices.push(notice));
    expect(accepts.without).toEqual(['bfloat']);
    expect(accepts.withoutOperations).toContain('fptrunc.round');
    expect(accepts.withoutOperations).not.toContain('fma');
    expect(notices).toEqual([expect.stringContaining('cannot compile bfloat')]);
  });

  test('that cannot pass vectors of half still gets programs with them', async (context) => {
    needTarget(context, 22, 'x86_64');
    const options = { tool: 'llc-22', triple: 'i686-linux-gnu', flags: [], timeoutMs: 120_000, compileOnly: true };
    const { accepts } = await openSubject({ kind: 'llc', ...options }, () => {});
    expect(accepts).toMatchObject({ passesNoHalfVectors: true, without: [] });
  });

  test('that hangs on one function still has the others checked', async (context) => {
    needTarget(context, 22, 'x86_64');
    const tool = script('slow-llc', 'text=$(cat); case $text in *%slow*) sleep 600;; esac; echo "$text" | llc-22 "$@"');
    const rulings = await checkText(backend(tool, 'x86_64', [], 8000), good('a') + binary('slow', 'add'));
    expect(rulings).toMatchObject({
      a: { verdict: 'passed' },
      slow: { verdict: 'crash', reason: expect.stringMatching(/^timed out after [3-8] s$/) },
    });
  });
});

describe('a set-up that cannot work', () => {
  test.for([
    ['no-such-llc', 'x86_64', [], SetupError, 'cannot find'],
    ['true', 'x86_64', [], SetupError, 'does not work as'],
    ['llc-22', 'x86_64', ['-no-such-flag'], InputError, 'refuses the flags'],
    ['llc-22', 'x86_64', ['-mattr=+f61c'], InputError, 'not a recognized feature'],
    ['llc-22', 'bpf-unknown-none', [], InputError, '--run-cmd'],
    ['llc-22', 'amdgcn', ['-mcpu=gfx803'], InputError, '--compile-only'],
    ['llc-22', 'x86_64', ['-mattr=+soft-float'], SetupError, 'smoke test'],
  ])('is refused: %s %s %j', async ([tool, target, flags, kind, words], context) => {
    needTarget(context, 22, 'x86_64');
    const error = await backend(tool, target, flags).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(kind);
    expect(error.message).toContain(words);
  });
});

describe('a runner of the user', () => {
  const open = (command) => openRunCommand({ command, triple: undefined, timeoutMs: 60_000 });

  test('has its faults found', async (context) => {
    needTarget(context, 22, 'x86_64');
    const command = `sed -i 's/%wrong = add/%wrong = sub/' {in} && ${example}`;
    const rulings = await checkText(open(command), good('right') + binary('wrong', 'add'));
    expect(verdictsOf(rulings)).toEqual({ right: 'passed', wrong: 'mismatch' });
  });

  test('is refused if it writes no results, or cannot be told where to', async () => {
    await expect(open('true {in} {inputs} {out}')).rejects.toThrow(/smoke test.*too few results/);
    await expect(open('true {in} {out}')).rejects.toThrow(InputError);
  });
});
