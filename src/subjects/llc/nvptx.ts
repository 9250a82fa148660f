import { SourceError } from '../../../interp/base/errors.ts';
import { chunks } from '../../../interp/base/lists.ts';
import { extract } from '../../../interp/ir/extract.ts';
import type { Module } from '../../../interp/ir/module.ts';
import { programsOf } from '../../../interp/ir/module.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { parsePtx } from '../../../interp/ptx/parser.ts';
import { failureSearch, splitOrFindCompany } from '../../system/company.ts';
import { ToolFailure } from '../../system/errors.ts';
import { type BatchFailure, failedBatch } from '../../system/split-batch.ts';
import { modelOf, ptxCaveat } from '../common/ptx-model.ts';
import { faultsIn, findPtxas, type Ptxas, unassembled } from '../common/ptxas.ts';
import { reflectionOf } from '../common/reflection.ts';
import type { Compiled, Subject } from '../common/subject.ts';
import { failedIn } from '../common/subject.ts';
import { Llc } from './llc.ts';
import { probeCapabilities } from './probe.ts';
import { withSpellableNames } from './ptx-names.ts';

const pipeline = 'llc nvptx64';
const functionsAtOnce = 200;
/** llc's own default has no half arithmetic at all. Every version from 13 on knows this one. */
const defaultProcessor = '-mcpu=sm_80';

function withProcessor(llc: Llc): Llc {
  const { options, identity, dataLayout } = llc;
  if (options.flags.some((flag) => /^--?mcpu\b/.test(flag))) return llc;
  const description = `${identity.description} ${defaultProcessor}`;
  return new Llc({ ...options, flags: [...options.flags, defaultProcessor] }, { ...identity, description }, dataLayout);
}

/** Text that we cannot read may still be valid PTX, so it is no finding. */
function unlessUnreadable<T>(read: () => T): T | ToolFailure {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    return new ToolFailure('unusable', `llc's output cannot be read: ${error.problem}`);
  }
}

/** Whether there is a ptxas for what this llc prints. */
async function ptxasFor(llc: Llc): Promise<Ptxas> {
  const header = await llc.patient.compile('', 'asm');
  return header instanceof ToolFailure ? { problem: 'llc fails on an empty module' } : findPtxas(header.toString());
}

async function compileTogether(llc: Llc, ptxas: Ptxas, module: Module, names: readonly string[]): Promise<Compiled[]> {
  const compile = async (some: readonly string[]): Promise<Buffer | ToolFailure> => {
    const part = extract(module, some);
    const text = await llc.compile(printModule(part), 'asm');
    if (text instanceof ToolFailure || !ptxas.version) return text;
    return (await faultsIn(withSpellableNames(text.toString(), part)))[0] ?? text;
  };
  const attempt = async (some: readonly string[]): Promise<(Compiled | ToolFailure)[] | BatchFailure> => {
    const text = await compile(some);
    const ptx = text instanceof ToolFailure ? text : unlessUnreadable(() => parsePtx(text.toString(), 'after.ptx'));
    if (ptx instanceof ToolFailure)
      return failedBatch(some, ptx, (name, symbol) => symbol === name || symbol.startsWith(`${name}.`));
    return programsOf(module, some).map((program) => unlessUnreadable(() => modelOf(program, ptx, pipeline)));
  };
  const outputs = await splitOrFindCompany(
    names,
    attempt,
    failureSearch(compile, (name) => name),
  );
  return outputs.map((output) => (output instanceof ToolFailure ? failedIn(pipeline, output) : output));
}

/** `llc` for nvptx64. Its PTX is read into the IR and run by the engines, so no GPU is needed. Nor does ptxas need one. */
export async function openNvptx(given: Llc): Promise<Subject> {
  const llc = withProcessor(given);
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
    compile: async (module, names) => {
      const all: Compiled[] = [];
      for (const some of chunks(names, functionsAtOnce)) all.push(...(await compileTogether(llc, ptxas, module, some)));
      return all;
    },
  };
}
