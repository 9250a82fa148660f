import { readFileSync } from 'node:fs';
import { programsOf } from '../../../interp/ir/module.ts';
import { SetupError, ToolFailure } from '../../system/errors.ts';
import { compileNative } from '../common/native-code.ts';
import type { Subject } from '../common/subject.ts';
import type { Executable, Machine } from '../native/machine.ts';
import { type SmokeTest, smoke } from '../native/smoke.ts';
import { Emulator } from './emulator.ts';
import type { Llc } from './llc.ts';
import { probeCapabilities } from './probe.ts';
import { isNative, type Target } from './targets.ts';
import { type HelperAbi, Toolchain } from './toolchain.ts';
import { vectorRegistersOf } from './vector-registers.ts';
import { wasmExecutable } from './wasm.ts';

type Launcher = (program: string, folder: string) => Executable | Promise<Executable | ToolFailure>;

async function launcherFor(target: Target, llc: Llc): Promise<Launcher> {
  if (!target.emulator) return async (program) => wasmExecutable(readFileSync(program));
  const emulator = await Emulator.open(target, target.emulator, llc);
  return (program, folder) => emulator.executable(program, folder);
}

/** The machine whose helpers take half and bfloat as this llc passes them, which is found by trying. */
export async function smokeTestedMachine(llc: Llc, target: Target, triesBfloat: boolean): Promise<Machine> {
  const launch = await launcherFor(target, llc);
  const toolchain = await Toolchain.open(target);
  const machineWith = (compiler: Llc, abi: HelperAbi): Machine => ({
    pipeline: `llc ${target.name}`,
    triple: llc.options.triple,
    dataLayout: llc.dataLayout,
    llvmVersion: llc.identity.llvmVersion,
    firstSpecialAddressSpace: target.firstSpecialAddressSpace,
    callsIndirectly: true,
    onWarning: llc.options.onWarning,
    load: async (text, folder) => {
      const object = await compiler.compile(text, 'obj');
      const program = object instanceof ToolFailure ? object : await toolchain.link(object, abi, folder);
      return program instanceof ToolFailure ? program : launch(program, folder);
    },
  });
  const names: SmokeTest[] = ['integers', 'floats', 'half', ...(triesBfloat ? (['bfloat'] as const) : [])];
  const found = new Map<SmokeTest, boolean>();
  const problems = new Map<SmokeTest, string>();
  // The code may not call the helper that is tried but call others, so the likelier convention comes first.
  const likelier = (llc.identity.llvmVersion ?? Number.POSITIVE_INFINITY) >= (target.floatHelpersSince ?? Number.NaN);
  for (const inFloatRegister of [likelier, !likelier]) {
    const open = names.filter((name) => !found.has(name));
    if (open.length === 0) break;
    const abi = { half: inFloatRegister, bfloat: inFloatRegister };
    for (const [name, problem] of await smoke(machineWith(llc.patient, abi), open)) {
      if (!problem || (name === 'bfloat' && problem.kind !== 'wrong')) found.set(name, inFloatRegister);
      else if (!problems.has(name)) problems.set(name, problem.reason);
    }
  }
  const failed = names.find((name) => !found.has(name));
  // Whether it is the ABI or the compiler that spoils bfloat cannot be told, but the other types are sound.
  if (failed === undefined || failed === 'bfloat') {
    const machine = machineWith(llc, { half: !!found.get('half'), bfloat: !!found.get('bfloat') });
    return { ...machine, spoilsBfloat: failed !== undefined };
  }
  throw new SetupError(
    `the smoke test of ${llc.identity.description} failed: ${problems.get(failed)}. Its code must follow the ABI of ` +
      `${target.clangTriple} and run here: drop flags that change the ABI or ask for a newer processor, or use --run-cmd`,
  );
}

const permitsOtherResults =
  /^--?(?:enable-(?:unsafe|no-\S+|approx-func)-fp-math(?:=true)?$|fp-contract=fast|denormal-fp-math)/;

/** `llc` for a processor that runs here, natively or under qemu, or for WebAssembly. */
export async function openCpu(llc: Llc, target: Target): Promise<Subject> {
  const { flags, onWarning } = llc.options;
  if (llc.dataLayout === undefined) throw new SetupError(`${llc.options.tool} does not tell its data layout`);
  const vectorRegisters = await vectorRegistersOf(target, llc);
  const accepts = await probeCapabilities(llc);
  const { without = [] } = accepts;
  const machine = await smokeTestedMachine(llc, target, !without.includes('bfloat'));
  if (machine.spoilsBfloat)
    onWarning?.(`${llc.identity.description} fails the smoke test on bfloat, so no program with bfloat is checked`);
  for (const flag of flags.filter((each) => permitsOtherResults.test(each)))
    onWarning?.(`${flag} lets llc change results, and each change is reported: only the IR's own flags excuse one`);
  const rules = { emulatorFault: isNative(target) ? undefined : target.emulator?.fault };
  return {
    ...llc.asSubject,
    pipeline: machine.pipeline,
    accepts: machine.spoilsBfloat ? { ...accepts, without: [...without, 'bfloat'] } : accepts,
    runsTogether: true,
    outputName: 'after.s',
    compile: (module, names, request) =>
      compileNative({ ...machine, vectorRegisters }, rules, programsOf(module, names), request),
  };
}
