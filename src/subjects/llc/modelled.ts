import { SourceError } from '../../../interp/base/errors.ts';
import { chunks } from '../../../interp/base/lists.ts';
import { extract } from '../../../interp/ir/extract.ts';
import { type Module, type Program, programsOf } from '../../../interp/ir/module.ts';
import { failureSearch, splitOrFindCompany } from '../../system/company.ts';
import { ToolFailure } from '../../system/errors.ts';
import { type BatchFailure, failedBatch } from '../../system/split-batch.ts';
import { type Compiled, failedIn } from '../common/subject.ts';
import { Llc } from './llc.ts';

// What the back ends have in common whose code is read into the IR, and not run.

const functionsAtOnce = 200;

export interface ModelledBackEnd {
  readonly pipeline: string;
  readonly compile: (part: Module) => Promise<Buffer | ToolFailure>;
  /** Parses llc's output, and gives what makes the model of one function. */
  readonly read: (text: string) => (program: Program) => Compiled;
}

/** The same llc, for this processor unless its flags name one. */
export function withProcessor(llc: Llc, processor: string): Llc {
  const { options, identity, dataLayout } = llc;
  if (options.flags.some((flag) => /^--?mcpu\b/.test(flag))) return llc;
  const flag = `-mcpu=${processor}`;
  return new Llc(
    { ...options, flags: [...options.flags, flag] },
    { ...identity, description: `${identity.description} ${flag}` },
    dataLayout,
  );
}

/** Text that we cannot read may still be valid, so it is no finding. */
function unlessUnreadable<T>(read: () => T): T | ToolFailure {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    return new ToolFailure('unusable', `llc's output cannot be read: ${error.problem}`);
  }
}

export async function compileToModels(
  backEnd: ModelledBackEnd,
  module: Module,
  names: readonly string[],
): Promise<Compiled[]> {
  const compile = (some: readonly string[]): Promise<Buffer | ToolFailure> => backEnd.compile(extract(module, some));
  const attempt = async (some: readonly string[]): Promise<(Compiled | ToolFailure)[] | BatchFailure> => {
    const text = await compile(some);
    const modelOf = text instanceof ToolFailure ? text : unlessUnreadable(() => backEnd.read(text.toString()));
    if (modelOf instanceof ToolFailure)
      return failedBatch(some, modelOf, (name, symbol) => symbol === name || symbol.startsWith(`${name}.`));
    return programsOf(module, some).map((program) => unlessUnreadable(() => modelOf(program)));
  };
  const outputs: (Compiled | ToolFailure)[] = [];
  for (const some of chunks(names, functionsAtOnce))
    outputs.push(
      ...(await splitOrFindCompany(
        some,
        attempt,
        failureSearch(compile, (name) => name),
      )),
    );
  return outputs.map((output) => (output instanceof ToolFailure ? failedIn(backEnd.pipeline, output) : output));
}
