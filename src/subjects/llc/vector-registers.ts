import { ToolFailure } from '../../system/errors.ts';
import type { VectorRegisters } from '../native/machine.ts';
import { featuresIn, processorIn } from './extensions.ts';
import type { Llc } from './llc.ts';
import type { Target } from './targets.ts';

const bitsPerVscale: Readonly<Record<string, number>> = { aarch64: 128, riscv64: 64 };
const mayBringVectors = /^(?:v$|v9|zv|sve|x)/;

const scalableProbe = `define <vscale x 4 x i32> @probe(<vscale x 4 x i32> %a, <vscale x 4 x i32> %b) {
  %r = add <vscale x 4 x i32> %a, %b
  ret <vscale x 4 x i32> %r
}
`;

/** Undefined unless llc's flags give it SVE or V. */
export async function vectorRegistersOf(target: Target, llc: Llc): Promise<VectorRegisters | undefined> {
  const { flags } = llc.options;
  const bits = bitsPerVscale[target.name];
  if (!bits || !(processorIn(flags) || featuresIn(flags).some((name) => mayBringVectors.test(name)))) return undefined;
  const [demands, code] = await Promise.all([
    target.emulator?.demands?.(llc),
    llc.patient.compile(scalableProbe, 'asm'),
  ]);
  if (!demands?.vectors || code instanceof ToolFailure) return undefined;
  const { leastBits, mostBits } = demands.vectors;
  // Neither has more than 16 in qemu.
  return { bitsPerVscale: bits, range: [2 ** Math.ceil(Math.log2(leastBits / bits)), Math.min(16, mostBits / bits)] };
}
