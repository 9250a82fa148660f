import type { GeneratorOptions } from '../../../fuzz/generator/draft/options.ts';
import { type VectorProbe, vectorProbes } from '../../../fuzz/generator/vectors/programs.ts';
import { mergeModules } from '../../../interp/ir/merge.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { cached } from '../../system/cache.ts';
import { ToolFailure } from '../../system/errors.ts';
import { failedBatch, splitOnFailure } from '../../system/split-batch.ts';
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
  const { leastBits, mostBits, property } = demands.vectors;
  // Neither has more than 16 in qemu.
  return {
    bitsPerVscale: bits,
    property: (vscale) => property(vscale * bits),
    range: [2 ** Math.ceil(Math.log2(leastBits / bits)), Math.min(16, mostBits / bits)],
  };
}

async function gapsAmong(llc: Llc, probes: readonly VectorProbe[]): Promise<string[]> {
  const textOf = (some: readonly VectorProbe[]): string =>
    printModule(mergeModules(some.map(({ program }) => program.module)));
  const find = async (): Promise<Buffer> => {
    const outputs = await splitOnFailure<VectorProbe, unknown>(probes, async (some) => {
      const output = await llc.patient.compile(textOf(some), 'asm');
      return output instanceof ToolFailure
        ? failedBatch(some, output, ({ program }, symbol) => program.fn.name === symbol)
        : some;
    });
    return Buffer.from(
      JSON.stringify(probes.flatMap(({ gap }, at) => (outputs[at] instanceof ToolFailure ? gap : []))),
    );
  };
  return probes.length === 0 ? [] : JSON.parse((await cached([llc.identity, textOf(probes)], find)).toString());
}

/** Lets the generator make vector intrinsics, and those scalable programs whose plainest form this llc compiles. */
export async function withVectorPrograms(
  accepts: GeneratorOptions,
  llc: Llc,
  registers: VectorRegisters | undefined,
): Promise<GeneratorOptions> {
  const vectorPrograms = { isBackEnd: true, leastVscale: registers?.range[0] };
  if (!registers || llc.options.onlyUserModules) return { ...accepts, vectorPrograms };
  const { llvmVersion = 22, withoutIntrinsics = [] } = accepts;
  const types = await gapsAmong(llc, vectorProbes(llvmVersion));
  const others = await gapsAmong(llc, vectorProbes(llvmVersion, types));
  return { ...accepts, vectorPrograms, withoutIntrinsics: [...withoutIntrinsics, ...types, ...others] };
}
