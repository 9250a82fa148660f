import type { SourceText } from '../../interp/base/errors.ts';
import { InputError } from '../../interp/base/errors.ts';
import type { GivenLaunch, Module, Program } from '../../interp/ir/module.ts';
import { judgedFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import type { VscaleRange } from '../../interp/ir/vectors/lengths.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import { exhaustive, quick, thorough } from '../../interp/refinement/effort.ts';
import type { Dismissal } from '../../interp/refinement/ignored-inputs.ts';
import type { WrongResults } from '../../interp/refinement/wrong-results.ts';
import { type Linker, linker } from '../builtins/linker.ts';
import type { Detail } from '../subjects/common/subject.ts';
import type { DecidedPrograms } from './decided.ts';
import type { Finding } from './finding.ts';
import { givenInputs } from './given-inputs.ts';
import type { Row } from './input-rows.ts';
import type { Inputs } from './input-source.ts';

export interface JudgeOptions {
  readonly effort: Effort;
  /** The functions on which the reference may stop sooner. One that needs more runs for a pass is then undecided. */
  readonly brief?: ReadonlySet<string>;
  /** The user's own inputs, in place of the search. */
  readonly givenInputs?: (program: Program) => Inputs[];
  /** Gives bodies to functions that have none. */
  readonly link?: Linker;
  /** What the subject was told of vscale. */
  readonly vscaleRange?: VscaleRange;
  /** Wrong programs that a baseline accepts: an input on which the new program does just the same counts as agreeing. */
  readonly recorded?: readonly Program[];
  /** Takes the wrong results of machine code, which are then no findings. */
  readonly wrongResults?: WrongResults;
  /** Says which mismatches are dropped, each as one input. The search goes on past them. */
  readonly ignored?: (finding: Finding) => Dismissal | undefined;
  /** Machine code counts as hung far sooner. What is found so must be confirmed without this. */
  readonly expectsHang?: boolean;
  readonly decided?: DecidedPrograms;
  /** By default, each pass is judged. */
  readonly detail?: Detail;
}

/** The same as plain data, which a worker can be given. */
export interface JudgeSettings {
  /** By default `thorough`. */
  readonly effort?: 'quick' | 'thorough' | 'exhaustive';
  readonly maxSteps?: number;
  readonly rows?: readonly Row[];
  readonly libraries?: readonly SourceText[];
  /** The error that a library function may have. */
  readonly maxUlp?: number;
  readonly launch?: GivenLaunch;
}

function readLibrary({ file, text }: SourceText): Module {
  const library = readModule(text, file);
  if (judgedFunctions(library).length > 0) return library;
  throw new InputError(`the library ${file} defines no externally visible function`);
}

const launched = ({ fn, module }: Program, launch: GivenLaunch): Program => ({ fn, module: { ...module, launch } });

export function judgeOptionsOf({
  effort,
  maxSteps,
  rows,
  libraries = [],
  maxUlp,
  launch,
}: JudgeSettings): JudgeOptions & Required<Pick<JudgeOptions, 'link'>> {
  const chosen = { quick, thorough, exhaustive }[effort ?? 'thorough'];
  const link = linker(libraries.map(readLibrary), maxUlp);
  return {
    effort: { ...chosen, maxSteps: maxSteps ?? chosen.maxSteps },
    link: launch ? (program) => launched(link(program), launch) : link,
    givenInputs: rows && ((program) => givenInputs(rows, program)),
  };
}
