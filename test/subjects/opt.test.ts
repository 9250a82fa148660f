import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { generateProgram } from '../../fuzz/generator/program.ts';
import { randomFor } from '../../fuzz/random.ts';
import { InputError } from '../../interp/base/errors.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { judgedFunctions, programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printFunction, printModule } from '../../interp/ir/printer.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { openOpt } from '../../src/subjects/opt/opt.ts';
import { onlyPassOf, withoutFixpointCheck } from '../../src/subjects/opt/passes.ts';
import { SetupError } from '../../src/system/errors.ts';
import { withTemporaryFolder } from '../../src/system/temporary-folder.ts';
import { fixturePath, needTools, projectPath } from '../support/environment.ts';
import { stagesOf } from './support.ts';

const open = (tool, passes, more = {}) => openOpt({ tool, passes, flags: [], timeoutMs: 120_000, ...more });
const namesIn = (module) => judgedFunctions(module).map(({ name }) => name);
const passesOf = ({ steps }) => steps.map(({ pass }) => pass);
const moduleNamed = (name) => readModule(readFileSync(fixturePath(`modules/${name}.ll`), 'utf8'));

async function transform(tool, passes, module, detail = 'each-pass', more = {}) {
  return stagesOf(await open(tool, passes, more), module, namesIn(module), detail);
}

/** The steps that opt shows when it is run without dumps on longer and longer parts of the pipeline. */
function stepsByPrefixes(tool, passes, module) {
  const outputs = [['verify', 'verify'], ...passes].map((_, count) => {
    const pipeline = ['verify', ...passes.slice(0, count).map(([, spelled]) => spelled)].join();
    return readModule(spawnSync(tool, [`-passes=${pipeline}`, '-S'], { input: printModule(module) }).stdout.toString());
  });
  return namesIn(module).map((name) => {
    const prints = outputs.map((output) => fingerprint(programOf(output, name)));
    return passes.flatMap(([pass], at) => (prints[at] === prints[at + 1] ? [] : [[pass, prints[at + 1]]]));
  });
}

const countedLoop = `
define half @"a loop"(half %x, half %y) "denormal-fp-math"="preserve-sign" {
e:
  br label %h
h:
  %i = phi i32 [ 0, %e ], [ %i1, %h ]
  %p = phi half [ %x, %e ], [ %n, %h ]
  %q = fadd half %x, %y
  %n = fmul half %p, %q
  %i1 = add i32 %i, 1
  %c = icmp ult i32 %i1, 2
  br i1 %c, label %h, label %z
z:
  %r = phi half [ %n, %h ]
  ret half %r
}`;

const withContext = `
@g = global [4 x half] zeroinitializer, align 2
@text = private constant [4 x i8] c"hi\\0A\\00"
declare i32 @printf(ptr, ...)
define internal half @callee(half %x) {
  %r = fmul half %x, 1.0
  ret half %r
}
define half @caller(half %x) {
  %r = call half @callee(half %x)
  ret half %r
}
define <4 x half> @aligned() {
  %v = load <4 x half>, ptr @g, align 2
  ret <4 x half> %v
}
define void @greet() {
  %n = call i32 (ptr, ...) @printf(ptr @text)
  ret void
}
define i8 @untouched(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}`;

const simple = (name, op) => `define half @${name}(half %x) {\n  %r = ${op} half %x, 1.0\n  ret half %r\n}\n`;
const three = readModule(simple('a', 'fmul') + simple('bad', 'fdiv') + simple('c', 'fmul'), 'three.ll');

/** Runs the test with an opt that is wrapped in these lines of shell. */
function withWrapper(lines, use) {
  return withTemporaryFolder((folder) => {
    writeFileSync(join(folder, 'opt'), `#!/bin/sh\n${lines}\n`, { mode: 0o755 });
    return use(join(folder, 'opt'));
  });
}

describe.for([16, 22])('opt %i', (version) => {
  const tool = `opt-${version}`;

  test('each step is what the pipeline up to that pass gives', async (context) => {
    needTools(context, tool);
    const generated = Array.from({ length: 40 }, (_, k) =>
      generateProgram(randomFor(5, k), `p${k}`, { llvmVersion: version }),
    );
    const module = mergeModules([...generated.map((program) => program.module), readModule(withContext)]);
    const combine = version > 16 ? 'instcombine<no-verify-fixpoint>' : 'instcombine';
    const passes = [
      ['early-cse', 'function(early-cse)'],
      ['instcombine', `function(${combine})`],
      ['ipsccp', 'ipsccp'],
      ['correlated-propagation', 'function(correlated-propagation)'],
      ['reassociate', 'function(reassociate)'],
      ['simplifycfg', 'function(simplifycfg)'],
    ];
    const results = await transform(tool, passes.map(([, spelled]) => spelled).join(), module);
    const found = results.map(({ steps }) => steps.map(({ pass, program }) => [pass, fingerprint(program)]));
    expect(found).toEqual(stepsByPrefixes(tool, passes, module));
    expect(found.flat().length).toBeGreaterThan(30);
  });

  test('loop passes are named, even one that deletes its loop', async (context) => {
    needTools(context, tool);
    const [result] = await transform(
      tool,
      'loop-mssa(licm),loop(loop-unroll-full),simplifycfg',
      readModule(countedLoop),
    );
    expect(passesOf(result)).toEqual(['licm', 'loop-unroll-full', 'simplifycfg']);
    for (const { program } of result.steps) expect(printFunction(program.fn)).toContain('preserve-sign');
  });

  test('what opt fills in as it reads is no change', async (context) => {
    needTools(context, tool);
    expect((await transform(tool, 'dce', readModule(withContext))).flatMap(passesOf)).toEqual([]);
  });

  test('instcombine may stop short of a fixpoint', async (context) => {
    needTools(context, tool);
    for (const passes of ['instcombine', 'verify,function(dce,instcombine)']) {
      const [result] = await transform(tool, passes, moduleNamed('no-fixpoint'));
      expect([result.crash, passesOf(result)]).toEqual([undefined, ['instcombine']]);
    }
  });

  test('an unknown pass or flag is bad input', async (context) => {
    needTools(context, tool);
    await expect(open(tool, 'instcombine,nonesuch')).rejects.toThrow(/refuses the passes.*'nonesuch'$/);
    await expect(open(tool, 'dce', { flags: ['-nonesuch'] })).rejects.toThrow(/refuses the flags.*'-nonesuch'$/);
    await expect(open(tool, 'dce', { flags: ['-disable-output'] })).rejects.toThrow(InputError);
  });
});

test('a pipeline is read for its passes', () => {
  expect(withoutFixpointCheck('aggressive-instcombine,function(instcombine<max-iterations=2>),instcombine')).toBe(
    'aggressive-instcombine,function(instcombine<max-iterations=2;no-verify-fixpoint>),instcombine<no-verify-fixpoint>',
  );
  expect(withoutFixpointCheck('instcombine<verify-fixpoint>')).toBe('instcombine<verify-fixpoint>');
  expect(['function<eager-inv>(gvn<pre>)', 'default<O2>', 'gvn,dce'].map(onlyPassOf)).toEqual([
    'gvn',
    undefined,
    undefined,
  ]);
});

test('the tool is identified, and anything else is refused', async (context) => {
  for (const tool of ['no-such-opt', 'true', projectPath('package.json')]) {
    await expect(open(tool, 'dce')).rejects.toThrow(SetupError);
  }
  needTools(context, 'opt-22', 'llvm-as-22');
  await expect(open('llvm-as-22', 'dce')).rejects.toThrow(SetupError);
  expect(await open('opt-22', 'dce')).toMatchObject({ llvmVersion: 22, hash: expect.stringMatching(/^[0-9a-f]{64}$/) });
});

test('end to end, there is one step, named after the pipeline', async (context) => {
  needTools(context, 'opt-22');
  expect((await transform('opt-22', 'default<O2>', three, 'end-to-end')).map(passesOf)).toEqual(
    new Array(3).fill(['default<O2>']),
  );
});

test.for([
  ['opt-22', 'instsimplify,trigger-crash-function', 'trigger-crash-function', /^killed by SIG/],
  [
    'opt-22',
    'instsimplify,trigger-verifier-error',
    'trigger-verifier-error',
    /^LLVM ERROR: Broken \w+ found: Terminator found in the middle of a basic block!$/,
  ],
  ['opt-16', 'function(instsimplify),trigger-crash', 'trigger-crash', /^killed by SIG/],
])('%s %s: the crashing pass is named, and earlier steps stay', async ([tool, passes, pass, message], context) => {
  needTools(context, tool);
  const [result] = await transform(tool, passes, readModule(simple('f', 'fmul')));
  expect(result.crash).toEqual({ pass, message: expect.stringMatching(message) });
  expect(passesOf(result)).toEqual(['instsimplify']);
});

test('one crash leaves the rest of the batch its steps', async (context) => {
  needTools(context, 'opt-22');
  const lines = `text=$(cat); case "$*$text" in *dce*@bad*) kill -s SEGV $$;; esac; printf '%s' "$text" | opt-22 "$@"`;
  const results = await withWrapper(lines, (tool) => transform(tool, 'instsimplify,dce', three));
  expect(results.map(passesOf)).toEqual([['instsimplify'], [], ['instsimplify']]);
  expect(results.map(({ crash }) => crash?.message)).toEqual([undefined, 'killed by SIGSEGV', undefined]);
});

test('a tool without dumps is judged end to end, with one warning', async (context) => {
  needTools(context, 'opt-22');
  const onWarning = vi.fn();
  const results = await withWrapper('exec opt-22 "$@" 2>/dev/null', (tool) =>
    transform(tool, 'instsimplify,dce', three, 'each-pass', { onWarning }),
  );
  expect(results.map(passesOf)).toEqual(new Array(3).fill(['instsimplify,dce']));
  expect(onWarning).toHaveBeenCalledTimes(1);
});

test('syntax that is too new for the tool is no crash', async (context) => {
  needTools(context, 'opt-16');
  const module = readModule(
    simple('old', 'fmul') + simple('new', 'fmul').replace('(half', '(half nofpclass(nan)'),
    'new.ll',
  );
  await expect(transform('opt-16', 'default<O2>', module)).rejects.toThrow(/cannot read new.ll: .*:5:\d+: error/);
  const [old, refused] = await transform('opt-16', 'default<O2>', { ...module, source: undefined });
  expect(passesOf(old)).toContain('early-cse');
  expect(refused).toEqual({ steps: [], unsupported: expect.stringContaining('cannot read') });
});

test("a target's pass is taken for a module of that target, and for no other", async (context) => {
  needTools(context, 'opt-22');
  const body = `declare half @_Z4pownDhi(half, i32)
    define half @f(half %a) { %r = call half @_Z4pownDhi(half %a, i32 2)  ret half %r }`;
  const [result] = await transform(
    'opt-22',
    'amdgpu-simplifylib',
    readModule(`target triple = "amdgcn-amd-amdhsa"\n${body}`),
  );
  expect(passesOf(result)).toEqual(['amdgpu-simplifylib']);
  await expect(transform('opt-22', 'amdgpu-simplifylib', readModule(body))).rejects.toThrow(/--target/);
});
