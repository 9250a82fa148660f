import { spawnSync } from 'node:child_process';
import { readModule } from '../dist/interp/ir/parse/parser.js';

const rounds = 3;
const yardstick = 'llvm-as-22';

/** A loop as clang prints it, with attributes, metadata, calls and memory accesses. */
const kernel = (index) => `
define dso_local half @dot${index}(ptr noundef readonly %a, ptr noundef readonly %b, i64 noundef %n) #0 {
entry:
  %empty = icmp eq i64 %n, ${index}
  br i1 %empty, label %done, label %loop

loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.000000e+00, %entry ], [ %added, %loop ]
  %pa = getelementptr inbounds nuw half, ptr %a, i64 %i
  %x = load half, ptr %pa, align 2, !tbaa !0
  %pb = getelementptr inbounds nuw half, ptr %b, i64 %i
  %y = load half, ptr %pb, align 2, !tbaa !0
  %scaled = fmul nnan half %y, 0xH${(index % 0x7c00).toString(16).padStart(4, '0').toUpperCase()}
  %wx = fpext half %x to float
  %wy = fpext half %scaled to float
  %added = tail call float @llvm.fmuladd.f32(float %wx, float %wy, float %sum)
  %next = add nuw nsw i64 %i, 1
  %last = icmp eq i64 %next, %n
  br i1 %last, label %done, label %loop

done:
  %total = phi float [ 0.000000e+00, %entry ], [ %added, %loop ]
  %result = fptrunc float %total to half
  ret half %result
}
`;

const trailer = `
declare float @llvm.fmuladd.f32(float, float, float)
attributes #0 = { nofree nounwind "frame-pointer"="all" }
!0 = !{!1, !1, i64 0}
!1 = !{!"_Float16", !2, i64 0}
!2 = !{!"Simple C/C++ TBAA"}
`;

function moduleOf(megabytes) {
  const length = Math.round((megabytes * 1e6) / kernel(1000).length);
  return Array.from({ length }, (_, index) => kernel(index)).join('') + trailer;
}

function milliseconds(action) {
  const start = performance.now();
  action();
  return performance.now() - start;
}

function assemble(input) {
  const { status, stderr } = spawnSync(yardstick, ['--disable-output'], { input });
  if (status !== 0) throw new Error(`${yardstick} refuses the module: ${stderr}`);
}

export async function run() {
  const hasYardstick = !spawnSync(yardstick, ['--version']).error;
  console.log(`Parsing and verifying, best of ${rounds} rounds`);
  for (const megabytes of [1, 10]) {
    const text = moduleOf(megabytes);
    let [ours, theirs] = [Number.POSITIVE_INFINITY, Number.POSITIVE_INFINITY];
    // The two take turns, so that a busy machine slows both alike.
    for (let round = 0; round < rounds; round++) {
      ours = Math.min(
        ours,
        milliseconds(() => readModule(text)),
      );
      if (hasYardstick)
        theirs = Math.min(
          theirs,
          milliseconds(() => assemble(text)),
        );
    }
    const beside = hasYardstick
      ? `${yardstick} ${theirs.toFixed(0).padStart(5)} ms, ratio ${(ours / theirs).toFixed(1)}`
      : `${yardstick} is not installed`;
    console.log(`  ${String(megabytes).padStart(2)} MB  halfcheck ${ours.toFixed(0).padStart(5)} ms, ${beside}`);
  }
}
