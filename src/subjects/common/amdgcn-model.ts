import { amdgcnDataLayout } from '../../../interp/amdgcn/launch.ts';
import type { AssemblyModule } from '../../../interp/amdgcn/syntax.ts';
import { counterpartIn, type TargetFlags, translateAmdgcn } from '../../../interp/amdgcn/translate.ts';
import { Unsupported } from '../../../interp/base/errors.ts';
import { atomicNamed } from '../../../interp/ir/atomics.ts';
import type { Program } from '../../../interp/ir/module.ts';
import { reachedBy, reachedInstructions } from '../../../interp/ir/reach.ts';
import { UnsupportedSignature } from '../../../interp/ptx/abi.ts';
import { defaultModes } from '../../../interp/semantics/rounding-mode.ts';
import { unsupportedReason } from '../../../interp/semantics/support.ts';
import { externalCalls, isThreadFunction, sharedSpace, whyThreadsTalk } from '../../../interp/semantics/threads.ts';
import { absenceOf } from './absence.ts';
import { type Compiled, type CompileRequest, declined, unusable } from './subject.ts';
import { tripleFor } from './triples.ts';

export const amdgcnCaveat =
  "the assembly was run in a model that follows AMD's ISA manuals; the model has not met hardware";

/** The model runs one lane, and knows nothing of caches. */
function beyondOneLane(linked: Program): string | undefined {
  const talk = whyThreadsTalk(linked);
  if (talk) return `threads that talk (${talk}), in AMDGPU assembly`;
  const shared = reachedBy(linked).globals.find(({ addressSpace }) => addressSpace === sharedSpace);
  if (shared) return `the shared variable @${shared.name}, in AMDGPU assembly`;
  for (const [name] of externalCalls(linked)) {
    const { op } = atomicNamed(name) ?? {};
    if (op === 'fence' || op === 'store')
      return `${op === 'fence' ? 'a fence' : 'an atomic store'}, in AMDGPU assembly`;
    if (/^llvm\.amdgcn\.(?!s\.setreg$)/.test(name) && !isThreadFunction(name)) return `the intrinsic ${name}`;
  }
  return undefined;
}

/** No bound is known for these instructions. Where the program asks for one, that is not the compiler's doing. */
const isOwnSine = (program: Program, { message }: Unsupported): boolean =>
  /\bv_(?:sin|cos)_/.test(message) && reachedInstructions(program).some(({ op }) => /^(?:sin|cos|sincos)$/.test(op));

export interface AmdgcnReading {
  readonly pass: string | undefined;
  readonly link: CompileRequest['link'];
  readonly flags?: TargetFlags;
}

/** The code of the same name as `before`, which is laid out as llc would, whatever its module says. */
export function amdgcnModelOf(
  before: Program,
  assembly: AssemblyModule,
  { pass, link, flags }: AmdgcnReading,
): Compiled {
  const { fn, module } = before;
  const source = {
    fn,
    module: { ...module, triple: tripleFor('amdgcn'), dataLayout: amdgcnDataLayout, targetModes: defaultModes },
  };
  if (!counterpartIn(assembly, fn.name)) {
    const failure = absenceOf(fn, false);
    return failure.kind === 'dropped'
      ? { stages: [], failure }
      : unusable(`there is no ${fn.name} in the assembly to compare it with`);
  }
  try {
    const linked = link(source);
    const reason = unsupportedReason(linked) ?? beyondOneLane(linked);
    if (reason) return declined(reason);
    return { stages: [{ pass, code: { kind: 'model', source, program: translateAmdgcn(assembly, source, flags) } }] };
  } catch (error) {
    if (error instanceof UnsupportedSignature) return declined(error.message);
    if (error instanceof Unsupported) return (isOwnSine(source, error) ? declined : unusable)(error.message);
    throw error;
  }
}
