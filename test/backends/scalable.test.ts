import { expect, test } from 'vitest';
import { backend, checkText, needTarget, script, verdictsOf } from './cpu-support.ts';

const right = `
define <vscale x 4 x half> @masked(<vscale x 4 x half> %a, <vscale x 4 x half> %b, <vscale x 4 x i1> %m) {
  %sum = fadd <vscale x 4 x half> %a, %b
  %reversed = call <vscale x 4 x half> @llvm.vector.reverse.nxv4f16(<vscale x 4 x half> %sum)
  %r = select <vscale x 4 x i1> %m, <vscale x 4 x half> %reversed, <vscale x 4 x half> %a
  ret <vscale x 4 x half> %r
}
define <vscale x 2 x i32> @whole(<vscale x 2 x half> %a) {
  %r = fptosi <vscale x 2 x half> %a to <vscale x 2 x i32>
  ret <vscale x 2 x i32> %r
}
define i32 @lanes(i32 %x) {
  %v = call i32 @llvm.vscale.i32()
  %r = xor i32 %x, %v
  ret i32 %r
}`;

test.for([
  ['aarch64', '-mattr=+sve'],
  ['riscv64', '-mattr=+v,+zvfh'],
])('scalable code for %s is run at each length', { timeout: 120_000 }, async ([target, flag], context) => {
  needTarget(context, 22, target);
  // This compiler takes vscale to be 2 at most.
  const capped = '%w = call i32 @llvm.vscale.i32()\\n%v = call i32 @llvm.umin.i32(i32 %w, i32 2)';
  const llc = script(
    `capped-${target}`,
    `case "$*" in *-filetype=obj*) ;; *) exec llc-22 "$@" ;; esac
    sed 's/%v = call i32 @llvm.vscale.i32()/${capped}/' | llc-22 "$@"`,
  );
  const results = await checkText(backend(llc, target, [flag]), right);
  expect(verdictsOf(results)).toEqual({ masked: 'passed', whole: 'passed', lanes: 'mismatch' });
  expect(results.lanes.findings[0].unit).toEqual({ vscale: 4 });
});

test('without SVE, scalable vectors are unsupported', async (context) => {
  needTarget(context, 22, 'aarch64');
  expect((await checkText(backend('llc-22', 'aarch64'), right)).masked.reason).toContain('SVE or V');
});
