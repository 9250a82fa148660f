import { SourceError } from '../../../interp/base/errors.ts';
import { type Module, type Program, programOf } from '../../../interp/ir/module.ts';
import { parsePtx } from '../../../interp/ptx/parser.ts';
import type { PtxModule } from '../../../interp/ptx/syntax.ts';
import type { JudgeOptions } from '../../check/pipeline.ts';
import { judgePtx, ptxCaveat } from '../../check/ptx.ts';
import type { Ruling } from '../../check/verdict.ts';
import { chunks } from '../../system/split-batch.ts';
import type { Backend } from '../common/subject.ts';
import { Llc } from './llc.ts';
import { probeGeneration } from './probe.ts';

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
function unreadable(error: unknown): Ruling {
  if (!(error instanceof SourceError)) throw error;
  return { verdict: 'unsupported', inputs: 0, reason: `llc's output cannot be read: ${error.problem}` };
}

async function checkTogether(
  llc: Llc,
  module: Module,
  names: readonly string[],
  options: JudgeOptions,
): Promise<Ruling[]> {
  const rulings = new Map<string, Ruling>();
  const { parts, failures } = await llc.compileEach(module, names);
  for (const [name, { verdict, reason }] of failures)
    rulings.set(name, { verdict, inputs: 0, reason, pass: verdict === 'crash' ? pipeline : undefined });
  for (const { items, output } of parts) {
    let ptx: PtxModule | undefined;
    for (const name of items) {
      let ruling: Ruling;
      try {
        ptx ??= parsePtx(output.toString(), 'after.ptx');
        ruling = judgePtx(programOf(module, name) as Program, ptx, pipeline, options);
      } catch (error) {
        ruling = unreadable(error);
      }
      // A finding must not come from our batching, and one function's odd name must not cost the others their verdicts.
      if (items.length > 1 && ((ruling.verdict === 'mismatch' && !options.unconfirmed) || !ptx)) {
        const [alone] = await checkTogether(llc, module, [name], options);
        const reason = 'they differ only when llc is given other functions as well';
        const stands = !ptx || alone.verdict === 'mismatch';
        ruling = stands ? alone : { verdict: 'undecided', inputs: ruling.inputs, pass: pipeline, reason };
      }
      rulings.set(name, ruling);
    }
  }
  return names.map((name) => rulings.get(name) as Ruling);
}

/** `llc` for nvptx64. Its PTX is read into the IR and run by the engines, so no GPU is needed. */
export async function openNvptx(given: Llc): Promise<Backend> {
  const llc = withProcessor(given);
  const { generation, notice } = await probeGeneration(llc);
  if (notice) llc.options.onWarning?.(notice);
  return {
    ...llc.identity,
    kind: 'backend',
    pipeline,
    generation,
    outputName: 'after.ptx',
    caveat: ptxCaveat,
    commandFor: (file) => llc.commandFor(file),
    apply: (module) => llc.apply(module),
    check: async (module, names, options) => {
      const rulings: Ruling[] = [];
      for (const some of chunks(names, functionsAtOnce))
        rulings.push(...(await checkTogether(llc, module, some, options)));
      return rulings;
    },
  };
}
