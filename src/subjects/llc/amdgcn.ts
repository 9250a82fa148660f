import { parseAmdgcn } from '../../../interp/amdgcn/parser.ts';
import { isModelledProcessor, modelledProcessors } from '../../../interp/amdgcn/processors.ts';
import type { TargetFlags } from '../../../interp/amdgcn/translate.ts';
import { InputError } from '../../../interp/base/errors.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { amdgcnCaveat, amdgcnModelOf } from '../common/amdgcn-model.ts';
import { optionValues, usesGlobalIsel } from '../common/llvm-options.ts';
import type { Subject } from '../common/subject.ts';
import type { Llc } from './llc.ts';
import { compileToModels, type ModelledBackEnd, withProcessor } from './modelled.ts';
import { probeCapabilities } from './probe.ts';

const pipeline = 'llc amdgcn';
/** llc's own default has no half arithmetic at all. Every version from 13 on knows this one. */
const defaultAmdProcessor = 'gfx900';

/** SelectionDAG did before LLVM 18. It is not known which selector took a function where GlobalISel may fall back. */
function widensBfloat({ identity: { llvmVersion }, options: { flags } }: Llc): boolean | undefined {
  if (llvmVersion === undefined) return undefined;
  if (llvmVersion >= 18 || !usesGlobalIsel(flags)) return llvmVersion < 18;
  return (optionValues(flags, 'global-isel-abort').at(-1) ?? '1') === '1' ? false : undefined;
}

const targetFlagsOf = (llc: Llc): TargetFlags => ({
  processor: optionValues(llc.options.flags, 'mcpu').at(-1),
  features: optionValues(llc.options.flags, 'mattr').join(),
  widensBfloat: widensBfloat(llc),
});

/** `llc` for amdgcn. Its assembly is read into the IR and run by the engines, so no GPU is needed. */
export async function openAmdgcn(given: Llc): Promise<Subject> {
  const llc = withProcessor(given, defaultAmdProcessor);
  const flags = targetFlagsOf(llc);
  if (!isModelledProcessor(flags.processor ?? ''))
    throw new InputError(
      `halfcheck has no model of ${flags.processor}, only of ${modelledProcessors}; --compile-only takes any`,
    );
  return {
    ...llc.asSubject,
    pipeline,
    accepts: await probeCapabilities(llc),
    outputName: 'after.s',
    caveat: amdgcnCaveat,
    compile: (module, names, { link }) => {
      const read: ModelledBackEnd['read'] = (text) => {
        const assembly = parseAmdgcn(text, 'after.s');
        return (program) => amdgcnModelOf(program, assembly, { pass: pipeline, link, flags });
      };
      return compileToModels(
        { pipeline, read, compile: (part) => llc.compile(printModule(part), 'asm') },
        module,
        names,
      );
    },
  };
}
