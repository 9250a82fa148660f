import { extract } from '../../../interp/ir/extract.ts';
import { type Module, mapBodies } from '../../../interp/ir/module.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { failureSearch, splitOrFindCompany } from '../../system/company.ts';
import { ToolFailure } from '../../system/errors.ts';
import { type BatchFailure, failedBatch } from '../../system/split-batch.ts';
import { type Compiled, declined, failedIn, type Subject } from '../common/subject.ts';
import { architectureOf } from '../common/triples.ts';
import { portable } from '../native/retarget.ts';
import type { FileType, Llc } from './llc.ts';
import { probeCapabilities } from './probe.ts';

/** An orderly diagnostic for what the target does not offer, as BPF has no floats. */
const refusal =
  /^error: .*(?:not supported|unsupported|disabled|too many arguments)|requires the following SPIR-V extension/i;

/** An object file takes the code through the encoder too, but some targets have none. */
async function fileTypeOf(llc: Llc): Promise<FileType> {
  const object = await llc.patient.compile('define void @probe() {\n  ret void\n}\n', 'obj');
  return object instanceof ToolFailure ? 'asm' : 'obj';
}

/** `llc` for any triple that it knows. Its code is thrown away, so only a crash can be found. */
export async function openCompileOnly(llc: Llc): Promise<Subject> {
  const { triple } = llc.options;
  const pipeline = `llc ${architectureOf(triple)}`;
  const [accepts, fileType] = await Promise.all([probeCapabilities(llc), fileTypeOf(llc)]);
  const compileAll = async (given: Module, names: readonly string[]): Promise<Compiled[]> => {
    // Another target's processors and conventions mean nothing here.
    const isForeign = architectureOf(given.triple ?? triple) !== architectureOf(triple);
    const module = isForeign ? { ...mapBodies(given, portable), triple, dataLayout: llc.dataLayout } : given;
    const compile = (some: readonly string[]): Promise<Buffer | ToolFailure> =>
      llc.compile(printModule(extract(module, some)), fileType);
    const attempt = async (some: readonly string[]): Promise<readonly (string | ToolFailure)[] | BatchFailure> => {
      const output = await compile(some);
      return output instanceof ToolFailure ? failedBatch(some, output, (name, symbol) => symbol === name) : some;
    };
    const outputs = await splitOrFindCompany(
      names,
      attempt,
      failureSearch(compile, (name) => name),
    );
    return outputs.map((output) => {
      if (!(output instanceof ToolFailure)) return { stages: [], isOnlyCompiled: true };
      return refusal.test(output.reason) ? declined(`llc refuses it: ${output.reason}`) : failedIn(pipeline, output);
    });
  };
  return {
    ...llc.asSubject,
    description: `${llc.identity.description} (compile only)`,
    pipeline,
    accepts,
    compile: compileAll,
  };
}
