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
import { reflectionOf } from '../common/reflection.ts';
import type { Compiled, Subject } from '../common/subject.ts';
import { failedIn } from '../common/subject.ts';
import { Llc } from './llc.ts';
import { probeCapabilities } from './probe.ts';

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

async function compileTogether(llc: Llc, module: Module, names: readonly string[]): Promise<Compiled[]> {
  const compile = (some: readonly string[]): Promise<Buffer | ToolFailure> =>
    llc.compile(printModule(extract(module, some)), 'asm');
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

/** `llc` for nvptx64. Its PTX is read into the IR and run by the engines, so no GPU is needed. */
export async function openNvptx(given: Llc): Promise<Subject> {
  const llc = withProcessor(given);
  return {
    ...llc.asSubject,
    pipeline,
    accepts: await probeCapabilities(llc),
    reflection: reflectionOf(llc.options.flags, llc.identity.llvmVersion),
    outputName: 'after.ptx',
    caveat: ptxCaveat,
    compile: async (module, names) => {
      const all: Compiled[] = [];
      for (const some of chunks(names, functionsAtOnce)) all.push(...(await compileTogether(llc, module, some)));
      return all;
    },
  };
}
