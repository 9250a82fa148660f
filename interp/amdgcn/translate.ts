import { Unsupported } from '../base/errors.ts';
import { findAttribute, isConvention } from '../ir/attributes.ts';
import { nameSupply } from '../ir/builder.ts';
import { calleeName, type Instruction } from '../ir/instructions.ts';
import { byName, emptyModule, type IrFunction, type Program } from '../ir/module.ts';
import { isRemovable, withoutDeadCode } from '../ir/rewrite.ts';
import { local } from '../ir/values.ts';
import { UnsupportedSignature } from '../ptx/abi.ts';
import { signatureLike } from '../ptx/symbols.ts';
import { knownBits, literalWord, slice } from '../ptx/words.ts';
import { primitivePrefix } from '../semantics/callees.ts';
import { externalCalls, isKernel } from '../semantics/threads.ts';
import { Convention, preservedOn, requirePlainSignature } from './calling-convention.ts';
import { Control, type Loops } from './control.ts';
import { amdgcnDataLayout, Launch } from './launch.ts';
import { LocalData } from './local-data.ts';
import { flushingIn, modeOfFunction, modeOfKernel } from './mode.ts';
import { processorNamed } from './processors.ts';
import { Registers } from './registers.ts';
import { NeedsMemory, Stack, stackStartBytes } from './stack.ts';
import { settingIn } from './statements.ts';
import { Symbols } from './symbols.ts';
import type { AssemblyFunction, AssemblyModule, Statement } from './syntax.ts';
import { Wave } from './wave.ts';
import { WaveEmitter } from './wave-emitter.ts';

/** What llc was told besides the module, which the assembly does not state. */
export interface TargetFlags {
  readonly processor?: string;
  readonly features?: string;
  /** Whether a lone bfloat is passed as a float. */
  readonly widensBfloat?: boolean;
}

const returnAddress = literalWord(64, 0x7c00_0000_0100n);

/** The function in the assembly that was made of the IR function of this name. */
export const counterpartIn = ({ functions }: AssemblyModule, name: string): AssemblyFunction | undefined =>
  functions.get(name) ?? functions.get(`.L${name}`);

function waveFor(
  assembly: AssemblyModule,
  entry: AssemblyFunction,
  { name, attributes }: IrFunction,
  flags: TargetFlags,
): Wave {
  const [cpu, features = ''] = ['cpu', 'features'].map(
    (what) => findAttribute(attributes, `"target-${what}"`)?.argument,
  );
  const namesWholeMask = ({ operands }: Statement): boolean =>
    operands.some((each) => each.kind === 'registers' && /^(?:exec|vcc)_hi$/.test(each.names[1]));
  const isWide =
    assembly.kernels.get(name)?.get('wavefront_size32') === '0' || entry.body().statements.some(namesWholeMask);
  const stated = [features, flags.features, isWide && '+wavefrontsize64', assembly.lacksEcc && '-sramecc'].join();
  return new Wave(
    new WaveEmitter(nameSupply('v')),
    processorNamed(cpu ?? flags.processor ?? assembly.processor, stated),
  );
}

const isQuery = (instruction: Instruction): boolean =>
  instruction.op === 'call' && /^\w+\.[xyz]$/.test(calleeName(instruction)?.replace(primitivePrefix, '') ?? '');

function translateOnce(
  assembly: AssemblyModule,
  old: Program,
  flags: TargetFlags,
  loops: Loops,
  hasMemory: boolean,
): Program {
  const entry = counterpartIn(assembly, old.fn.name);
  if (!entry) throw new Unsupported(`there is no ${old.fn.name} in the assembly to compare it with`);
  const signature = signatureLike(old.fn, true);
  const wave = waveFor(assembly, entry, old.fn, flags);
  const { emitter, processor } = wave;
  const [symbols, launch, stack] = [
    new Symbols(assembly, old.module),
    new Launch(wave),
    new Stack(wave, hasMemory ? 'stack' : undefined),
  ];
  const convention = new Convention(wave, stack, flags.widensBfloat ?? (assembly.predatesLlvm20 ? undefined : false));
  const values = signature.parameters.map(({ type, name }) => local(type, name));
  const descriptor = assembly.kernels.get(entry.name);
  if (isKernel(old) && !descriptor) throw new UnsupportedSignature('an AMDGPU kernel without a descriptor for HSA');
  if (descriptor) launch.startKernel(old.fn, values, descriptor);
  else {
    launch.startFunction();
    wave.registers.setAll(['s30', 's31'], returnAddress);
    wave.registers.setAll(
      ['s32'],
      literalWord(32, BigInt(stackStartBytes * (processor.hasFlatScratch ? 1 : processor.waveSize))),
    );
    convention.putArguments(old.fn, values);
  }
  wave.registers.setAll(['mode'], descriptor ? modeOfKernel(descriptor) : modeOfFunction(old.fn));
  const [atEntry, exec] = [new Registers(wave.registers), wave.exec];
  const setByProgram = new Set(
    externalCalls(old).flatMap(
      ([
        name,
        {
          operands: [field],
        },
      ]) => (name === 'llvm.amdgcn.s.setreg' && field.kind === 'bits' ? field.bits : []),
    ),
  );
  const localData = new LocalData(wave, (descriptor && settingIn(descriptor, 'group_segment_fixed_size')) ?? 0);
  const control = new Control(assembly, wave, { symbols, convention, launch, stack, localData, setByProgram }, loops);
  if (control.enter(entry, returnAddress)) {
    wave.requireEqual(wave.exec, exec, 'the code does not restore exec');
    for (const name of preservedOn(processor))
      if (wave.registers.words.has(name))
        wave.requireEqual(wave.registers.get(name), atEntry.get(name), `the code does not restore ${name}`);
    const [flushing, atFirst] = [wave.registers, atEntry].map((each) => flushingIn(each.get('mode')));
    // llc allows subnormal floats for the length of a division. It takes a mode that is half flushed for a flushed one.
    if (setByProgram.size === 0 && knownBits(slice(atFirst, 0, 2)) === 0n)
      wave.requireEqual(flushing, atFirst, 'the code does not restore the denormal mode');
    const { resultType } = signature;
    emitter.ret(resultType.kind === 'void' ? undefined : convention.takeResult(resultType, old.fn.resultAttributes));
  }
  emitter.blocks[0].instructions.unshift(...stack.prologue(symbols), ...localData.prologue(symbols));
  const resultAttributes = descriptor ? old.fn.resultAttributes.filter(isConvention) : [];
  const fn = withoutDeadCode(
    { ...signature, resultAttributes, blocks: emitter.blocks },
    (each) => isRemovable(each) || isQuery(each),
  );
  const functions = byName([...symbols.functions.values(), fn]);
  return {
    fn,
    module: {
      ...emptyModule,
      dataLayout: amdgcnDataLayout,
      types: old.module.types,
      functions,
      globals: symbols.globals,
    },
  };
}

/**
 * What one lane does in the code that was made of `old`, with its callees inlined. Throws `Unsupported` for what is not
 * modelled, and a `SourceError` for what is malformed.
 */
export function translateAmdgcn(assembly: AssemblyModule, old: Program, flags: TargetFlags = {}): Program {
  requirePlainSignature(old.fn);
  const translate = (hasMemory: boolean): Program => {
    // Each round learns of more registers that change in a loop, until one has them all.
    for (const loops: Loops = { pieces: new Map(), grown: new Set() }; ; loops.grown.clear()) {
      const program = translateOnce(assembly, old, flags, loops, hasMemory);
      if (loops.grown.size === 0) return program;
    }
  };
  try {
    return translate(false);
  } catch (error) {
    if (error instanceof NeedsMemory) return translate(true);
    throw error;
  }
}
