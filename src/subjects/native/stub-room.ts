import { Unsupported } from '../../../interp/base/errors.ts';
import { runLimits } from '../../../interp/base/limits.ts';
import { calleeName } from '../../../interp/ir/instructions.ts';
import { instructionsOf, type Module, type Program } from '../../../interp/ir/module.ts';
import { Chooser } from '../../../interp/reference/chooser.ts';
import { Interpreter } from '../../../interp/reference/interpreter.ts';
import { libraryFunctionOf } from '../../../interp/semantics/c-library.ts';
import { startOf } from '../../../interp/signature/start-input.ts';
import { heapEnd, type StubRoom } from './stub-text.ts';

/** All of it crosses with each input. */
const usual = { calls: 32, recordBytes: 2 ** 12, heapBytes: 2 ** 13 } as const;
const most = { heapBytes: 2 ** 18, heapBytesOfMain: 2 ** 23, recordBytesOfMain: 2 ** 23 } as const;

const powerOfTwoBelow = (limit: number): number => 2 ** Math.floor(Math.log2(Math.max(1, limit)));

/** The sum of the sizes that are constants, and for which there can be room. */
function fixedHeapBytes({ functions }: Module): number {
  let total = 0;
  for (const call of [...functions.values()].flatMap(instructionsOf)) {
    const library = call.op === 'call' ? libraryFunctionOf(calleeName(call) ?? '', call) : undefined;
    if (library?.kind !== 'heap' || !library.roles.includes('size')) continue;
    const factors = call.operands.filter((_, at) => /^(?:size|count)$/.test(library.roles[at]));
    const size = factors.reduce((product, factor) => product * (factor.kind === 'bits' ? Number(factor.bits) : 0), 1);
    if (size <= most.heapBytes) total += size;
  }
  return total;
}

/** For a function that gets many inputs. */
export const usualRoom = (module: Module): StubRoom => ({
  calls: (_, bytesEach) => powerOfTwoBelow(Math.min(usual.calls, usual.recordBytes / bytesEach)),
  heapBytes: usual.heapBytes + Math.min(fixedHeapBytes(module), most.heapBytes),
});

/** Enough for all that a `main` does from its start, as a run in the reference shows. */
export function roomForMain(module: Module, stubbed: (room: StubRoom) => Program): StubRoom {
  const room = usualRoom(module);
  const trial = stubbed({ ...room, heapBytes: most.heapBytesOfMain });
  const { shape, input } = startOf(trial);
  const counts = new Map<string, number>();
  const interpreter = new Interpreter(trial, shape);
  interpreter.callWatch = ({ name }) => counts.set(name, (counts.get(name) ?? 0) + 1);
  const { memory } = interpreter.run(input, { side: 'old', chooser: new Chooser(), maxSteps: runLimits.steps });
  const end = memory.allocationNamed(heapEnd);
  return {
    heapBytes: Math.max(room.heapBytes, Number((end && memory.bytesOf(end).readPlain(0, end.sizeBytes)) ?? 0)),
    calls(name, bytesEach) {
      const count = counts.get(name) ?? 0;
      if (count * bytesEach > most.recordBytesOfMain)
        throw new Unsupported(`${count} calls of @${name}, which are too many to record`);
      return Math.max(room.calls(name, bytesEach), powerOfTwoBelow(2 * count - 1));
    },
  };
}
