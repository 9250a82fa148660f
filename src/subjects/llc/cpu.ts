import { readFileSync } from 'node:fs';
import type { GeneratorOptions } from '../../../fuzz/generator/draft/options.ts';
import { programsOf, type TargetModes } from '../../../interp/ir/module.ts';
import { SetupError, ToolFailure } from '../../system/errors.ts';
import { compileNative } from '../common/native-code.ts';
import type { Subject } from '../common/subject.ts';
import { probeModes } from '../native/environment.ts';
import type { Machine } from '../native/machine.ts';
import { Emulator } from './emulator.ts';
import { fitHelpers, type Helpers } from './helper-abi.ts';
import type { Llc } from './llc.ts';
import { probeCapabilities } from './probe.ts';
import { isNative, type Target } from './targets.ts';
import { Toolchain } from './toolchain.ts';
import { vectorRegistersOf, withVectorPrograms } from './vector-registers.ts';
import { wasmExecutable } from './wasm.ts';

interface TestedMachine extends Machine {
  /** Whether our helper that makes a bfloat cannot be used. */
  readonly spoilsBfloat: boolean;
  readonly emulatedModels: readonly string[] | undefined;
}

/** The machine whose helpers take half and bfloat as this llc passes them, which is found by trying. */
export async function smokeTestedMachine(llc: Llc, target: Target, triesBfloat: boolean): Promise<TestedMachine> {
  const emulator = target.emulator && (await Emulator.open(target, target.emulator, llc));
  const toolchain = await Toolchain.open(target);
  const machineWith = (compiler: Llc, { abi, spoilt }: Helpers): Machine => ({
    pipeline: `llc ${target.name}`,
    triple: llc.options.triple,
    dataLayout: llc.dataLayout,
    llvmVersion: llc.identity.llvmVersion,
    firstSpecialAddressSpace: target.firstSpecialAddressSpace,
    callsIndirectly: true,
    onWarning: llc.options.onWarning,
    compiles: async (text) => !((await compiler.compile(text, 'obj')) instanceof ToolFailure),
    load: async (text, folder) => {
      const object = await compiler.compile(text, 'obj');
      if (object instanceof ToolFailure) return object;
      const helper = spoilt.find((name) => object.includes(name));
      if (helper) return new ToolFailure('unsupported', `a call of ${helper}, on which the smoke test failed`);
      const program = await toolchain.link(object, abi, folder);
      if (program instanceof ToolFailure) return program;
      return emulator ? emulator.executable(program, folder) : wasmExecutable(readFileSync(program));
    },
  });
  const helpers = await fitHelpers(llc.patient, target, triesBfloat, (abi) =>
    machineWith(llc.patient, { abi, spoilt: [] }),
  );
  const spoilsBfloat = helpers.spoilt.includes('__truncsfbf2');
  let found: Promise<TargetModes> | undefined;
  const modes = (): Promise<TargetModes> => (found ??= probeModes(machineWith(llc.patient, helpers)));
  return { ...machineWith(llc, helpers), modes: emulator && modes, spoilsBfloat, emulatedModels: emulator?.models };
}

/** Every version of llc compiles `llvm.set.rounding` for these, and their processors can flush. */
const hasEveryMode = ['x86_64', 'aarch64', 'armv7'];
const hasNoMode = ['wasm32', 'armel'];

function modesToGenerate({ name, isFreestanding }: Target): GeneratorOptions {
  // Constrained operations become calls there, of a library that we lack.
  if (isFreestanding) return {};
  if (hasEveryMode.includes(name)) return { strictfp: 'with-set-rounding', denormalModes: true };
  return { strictfp: hasNoMode.includes(name) ? 'dynamic' : 'in-one-mode' };
}

const permitsOtherResults =
  /^--?(?:enable-(?:unsafe|no-\S+|approx-func)-fp-math(?:=true)?$|fp-contract=fast|denormal-fp-math)/;

/** `llc` for a processor that runs here, natively or under qemu, or for WebAssembly. */
export async function openCpu(llc: Llc, target: Target): Promise<Subject> {
  const { flags, onWarning } = llc.options;
  if (llc.dataLayout === undefined) throw new SetupError(`${llc.options.tool} does not tell its data layout`);
  const vectorRegisters = await vectorRegistersOf(target, llc);
  const accepts = await withVectorPrograms(await probeCapabilities(llc), llc, vectorRegisters);
  const { without = [] } = accepts;
  const machine = await smokeTestedMachine(llc, target, !without.includes('bfloat'));
  if (machine.spoilsBfloat)
    onWarning?.(
      `${llc.identity.description} fails the smoke test on bfloat, so no code that calls __truncsfbf2 is checked`,
    );
  for (const flag of flags.filter((each) => permitsOtherResults.test(each)))
    onWarning?.(`${flag} lets llc change results, and each change is reported: only the IR's own flags excuse one`);
  const rules = { ownNans: target.ownNans, emulatorFault: isNative(target) ? undefined : target.emulator?.fault };
  return {
    ...llc.asSubject,
    pipeline: machine.pipeline,
    accepts: {
      ...accepts,
      ...modesToGenerate(target),
      ...(machine.spoilsBfloat && { without: [...without, 'bfloat'] }),
    },
    emulatedModels: machine.emulatedModels,
    emulatedLength: vectorRegisters?.property,
    runsTogether: true,
    outputName: 'after.s',
    compile: (module, names, request) =>
      compileNative({ ...machine, vectorRegisters }, rules, programsOf(module, names), request),
  };
}
