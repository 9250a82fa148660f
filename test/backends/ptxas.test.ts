import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { expect, test, vi } from 'vitest';
import { faultFor, faultsIn } from '../../src/subjects/common/ptxas.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { findExecutable } from '../../src/system/executables.ts';
import { halfcheck, halfcheckJson, scratchFiles } from '../support/cli.ts';
import { hasTool, needTools } from '../support/environment.ts';

const file = scratchFiles();

/** The environment with a ptxas that answers as 13.0 does, but knows only the faults that `rules` name. */
function withMock(name, rules) {
  const path = file(
    `${name}/ptxas`,
    `#!/bin/sh
[ "$1" = --version ] && { echo 'Cuda compilation tools, release 13.0, V13.0.88'; exit 0; }
case $1 in *_5?) echo "ptxas fatal   : Value '\${1#*=}' is not defined for option 'gpu-name'" >&2; exit 255 ;; esac
awk -v q="'" 'function say(text) { print "ptxas " FILENAME ", line " NR "; error   : " text; bad = 1 }
  /^.version 9.[1-9]/ { say("Unsupported .version") }
  /^.visible.* [a-z]+[.][a-z]+[[(]/ { say("Parsing error near a dot") }
  ${rules}
  END { if (bad) { print "ptxas fatal   : Ptx assembly aborted due to errors"; exit 255 } }' "$3" >&2
`,
  );
  chmodSync(path, 0o755);
  return { PATH: dirname(path) + delimiter + process.env.PATH };
}

const mock = withMock(
  'mock',
  `/setp.*ftz.bf16/ { say("Illegal modifier " q ".ftz" q " for instruction " q "setp" q) }
  /param.*\\[40000\\]/ { say("Entry function " q "large" q " uses too much parameter space") }`,
);

function useMock(context, { PATH } = mock) {
  vi.stubEnv('PATH', PATH);
  context.onTestFinished(() => vi.unstubAllEnvs());
}

// llc 22 prints setp.nan.ftz.bf16 for the comparison, and no such instruction exists.
const module = file(
  'module.ll',
  `@sound.table = constant [2 x half] [half 1.0, half 2.0]
define half @sound.lookup(i1 %i) {
  %n = zext i1 %i to i32
  %p = getelementptr half, ptr @sound.table, i32 %n
  %r = load half, ptr %p
  ret half %r
}
define i8 @rejected(bfloat %a, i8 %b) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %c = fcmp uno bfloat %a, %a
  %d = add i8 %b, 3
  %r = select i1 %c, i8 %d, i8 7
  ret i8 %r
}
define ptx_kernel void @large(ptr byval([40000 x i8]) %p) {
  ret void
}
`,
);
const subject = (sm) => ['--llc', 'llc-22', '--target', 'nvptx64', `--llc-flags=-mcpu=${sm}`];
const check = (sm, env) => halfcheckJson(['check', module, ...subject(sm), '--jobs', '1'], { env });
const reason = "ptxas rejects the PTX: Illegal modifier '.ftz' for instruction 'setp'";
const crashesIn = (results) => results.flatMap((one) => (one.verdict === 'crash' ? [[one.function, one.reason]] : []));

test.for([
  ['a mock', mock],
  ["CUDA's", {}],
])('%s ptxas rejects one function, and neither a dotted name nor a limit is a crash', async ([, env], context) => {
  needTools(context, 'llc-22');
  if (env !== mock && !hasTool('ptxas')) context.skip('needs ptxas');
  const { code, results } = await check('sm_90', env);
  expect([code, crashesIn(results)]).toEqual([1, [['rejected', reason]]]);
  expect(results[0].verdict).toBe('proved');
});

test('the finding is reduced, and its script needs only llc and ptxas', async (context) => {
  needTools(context, 'llc-22');
  const folder = file('report');
  await halfcheck(['reduce', module, ...subject('sm_90'), '--function', 'rejected', '--report', folder], { env: mock });
  expect(readFileSync(`${folder}/before.ll`, 'utf8')).not.toMatch(/add|select/);
  expect(readFileSync(`${folder}/test.ll`, 'utf8')).toContain('ptxas -arch=sm_90');
  expect(readFileSync(`${folder}/repro.sh`, 'utf8')).not.toContain('HALFCHECK');
  const status = (more) =>
    spawnSync('sh', [`${folder}/repro.sh`], { env: { ...process.env, ...mock, ...more } }).status;
  const mended = file('mended-llc', `#!/bin/sh\nllc-22 "$@" | sed 's/[.]ftz[.]bf16/.bf16/'\n`);
  chmodSync(mended, 0o755);
  expect([status(), status({ LLC: mended }), status({ PTXAS: 'false' })]).toEqual([1, 0, 2]);
});

test('compare gives a crash for a function of a file that is rejected, and for its caller', async (context) => {
  needTools(context, 'llc-22');
  const before = file(
    'before.ll',
    `${readFileSync(module, 'utf8').replace(/define ptx_kernel.*/s, '')}
    define i8 @caller(bfloat %a) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
      %r = call i8 @rejected(bfloat %a, i8 0)
      ret i8 %r
    }`,
  );
  const { stdout } = spawnSync('llc-22', ['-mtriple=nvptx64', '-mcpu=sm_90', before, '-o', '-'], { encoding: 'utf8' });
  const compare = (ptx) => halfcheckJson(['compare', before, file('after.ptx', ptx)], { env: mock });
  const { code, results } = await compare(stdout);
  expect([code, crashesIn(results)]).toEqual([1, ['rejected', 'caller'].map((name) => [name, reason])]);
  const newer = await compare(stdout.replace(/^\.version .*/m, '.version 9.1'));
  expect([newer.code, crashesIn(newer.results)]).toEqual([0, []]);
  expect(newer.stderr).toMatch(/does not take \.version 9\.1.*not assembled/);
});

test('a fault belongs to its own function, also if another shares its line or has a register of that name', async (context) => {
  useMock(context);
  const ptx = `.version 8.0 .target sm_90 // }.func
    .func f() { .reg .b16 %g; ret; } .visible .func g() { setp.nan.ftz.bf16 p, a, a; }`;
  const faults = await faultsIn(ptx);
  expect(['f', 'g'].map((name) => faultFor(name, ptx, faults)?.reason)).toEqual([undefined, reason]);
});

test('an architecture that ptxas does not know is no finding, and is mentioned', async (context) => {
  needTools(context, 'llc-22');
  const { results, stderr } = await check('sm_52', mock);
  expect(crashesIn(results)).toEqual([]);
  expect(stderr).toMatch(/ptxas 13\.0\.88 does not take .*sm_52.*not assembled/);
});

test('without ptxas the PTX is judged all the same, and that is mentioned', async (context) => {
  needTools(context, 'llc-22');
  const folder = dirname(file('bare/empty', ''));
  symlinkSync(findExecutable('llc-22'), `${folder}/llc-22`);
  const { results, stderr } = await check('sm_90', { PATH: folder });
  expect(crashesIn(results)).toEqual([]);
  expect(stderr).toContain('no ptxas is on the PATH');
});

test('a ptxas that dies is no crash of llc, and no pass either', async (context) => {
  useMock(context, withMock('dying', '/ret/ { exit 3 }'));
  expect(await faultsIn('.version 8.0 .target sm_90 .func f() { ret; }')).toMatchObject([
    { kind: 'unusable', reason: expect.stringMatching(/^ptxas fails on the PTX/) },
  ]);
});

test('ptxas is one of the files by which a run knows its subject', async (context) => {
  needTools(context, 'llc-22');
  useMock(context);
  const spec = { kind: 'llc', tool: 'llc-22', triple: 'nvptx64-nvidia-cuda', flags: [], timeoutMs: 120_000 };
  const { version, watched } = await openSubject({ ...spec, onlyUserModules: true });
  expect(version).toMatch(/with ptxas 13\.0\.88$/);
  expect((await watched.hashes()).map(({ name }) => name)).toContain('ptxas');
});
