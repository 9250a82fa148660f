import type { Module } from '../../../interp/ir/module.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { parsePtx } from '../../../interp/ptx/parser.ts';
import { ToolFailure } from '../../system/errors.ts';
import { modelOf, ptxCaveat } from '../common/ptx-model.ts';
import { faultsIn, findPtxas, type Ptxas, unassembled } from '../common/ptxas.ts';
import { reflectionOf } from '../common/reflection.ts';
import type { Subject } from '../common/subject.ts';
import type { Llc } from './llc.ts';
import { compileToModels, type ModelledBackEnd, withProcessor } from './modelled.ts';
import { probeCapabilities } from './probe.ts';
import { withSpellableNames } from './ptx-names.ts';

const pipeline = 'llc nvptx64';
/** llc's own default has no half arithmetic at all. Every version from 13 on knows this one. */
const defaultProcessor = 'sm_80';

/** Whether there is a ptxas for what this llc prints. */
async function ptxasFor(llc: Llc): Promise<Ptxas> {
  const header = await llc.patient.compile('', 'asm');
  return header instanceof ToolFailure ? { problem: 'llc fails on an empty module' } : findPtxas(header.toString());
}

async function assembled(llc: Llc, ptxas: Ptxas, part: Module): Promise<Buffer | ToolFailure> {
  const text = await llc.compile(printModule(part), 'asm');
  if (text instanceof ToolFailure || !ptxas.version) return text;
  return (await faultsIn(withSpellableNames(text.toString(), part)))[0] ?? text;
}

const read: ModelledBackEnd['read'] = (text) => {
  const ptx = parsePtx(text, 'after.ptx');
  return (program) => modelOf(program, ptx, pipeline);
};

/** `llc` for nvptx64. Its PTX is read into the IR and run by the engines, so no GPU is needed. Nor does ptxas need one. */
export async function openNvptx(given: Llc): Promise<Subject> {
  const llc = withProcessor(given, defaultProcessor);
  const [accepts, ptxas] = await Promise.all([probeCapabilities(llc), ptxasFor(llc)]);
  if (ptxas.problem) llc.options.onWarning?.(unassembled(ptxas.problem));
  return {
    ...llc.asSubject,
    version: [llc.identity.version, ptxas.version].filter(Boolean).join(', with ') || undefined,
    pipeline,
    reflection: reflectionOf(llc.options.flags, llc.identity.llvmVersion),
    accepts,
    outputName: 'after.ptx',
    caveat: ptxCaveat,
    compile: (module, names) =>
      compileToModels({ pipeline, read, compile: (part) => assembled(llc, ptxas, part) }, module, names),
  };
}
