// Instructions a second in the reference interpreter, beside LLVM's own interpreter where that is installed.
import { spawnSync } from 'node:child_process';
import { programOf } from '../dist/interp/ir/module.js';
import { readModule } from '../dist/interp/ir/parse/parser.js';
import { behaviourRunner } from '../dist/interp/reference/behaviour.js';
import { inputShape } from '../dist/interp/signature/shape.js';

const rounds = 500_000;
const loopInstructions = 10;

// The value wanders among ordinary numbers, so that every operation has to round.
const loop = (type) => `define i32 @main() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %x = phi ${type} [ 0.3125, %entry ], [ %y, %loop ]
  %rest = fsub ${type} 1.0, %x
  %product = fmul ${type} %x, %rest
  %scaled = fmul ${type} %product, 3.875
  %nudged = fadd ${type} %scaled, 0.0078125
  %y = fdiv ${type} %nudged, 1.0078125
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, ${rounds}
  br i1 %more, label %loop, label %done
done:
  ret i32 0
}`;

const rate = (seconds) => `${((rounds * loopInstructions) / seconds / 1e6).toFixed(1)} million instructions a second`;

export async function run() {
  const program = programOf(readModule(loop('half')), 'main');
  const interpret = behaviourRunner(program, inputShape(program));
  const times = Array.from({ length: 3 }, () => {
    const start = process.cpuUsage();
    if (interpret([]).kind !== 'returned') throw new Error('the loop did not end');
    return process.cpuUsage(start).user / 1e6;
  });
  console.log(`reference, on a half loop: ${rate(Math.min(...times))}`);
  // That interpreter has no half, so it gets the same loop in float, which the hardware computes for it.
  const start = performance.now();
  const { status } = spawnSync('lli-22', ['-force-interpreter'], { input: loop('float') });
  console.log(
    `lli-22 -force-interpreter, on the loop in float: ${status === 0 ? rate((performance.now() - start) / 1000) : 'not installed'}`,
  );
}
