import { Unsupported, UnsupportedOutput } from '../../interp/base/errors.ts';
import { remembering } from '../../interp/base/remembering.ts';
import { plainFunction } from '../../interp/ir/builder.ts';
import { isFormula } from '../../interp/ir/builtin-calls.ts';
import { calleeName, type Instruction } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf, type Program } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { isDebugIntrinsic } from '../../interp/ir/parse/calls.ts';
import { reachedBy, reachedInstructions } from '../../interp/ir/reach.ts';
import { definitionOf } from '../../interp/ir/references.ts';
import { voidType } from '../../interp/ir/types.ts';
import { Interpreter } from '../../interp/reference/interpreter.ts';
import { isBuiltinIntrinsic } from '../../interp/reference/memory-actions.ts';
import { hasKnownMeaning, isMathsFunction, isPrimitive } from '../../interp/semantics/callees.ts';
import { requireSupport } from '../../interp/semantics/support.ts';
import { isThreadFunction } from '../../interp/semantics/threads.ts';
import { inputShape } from '../../interp/signature/shape.ts';
import type { Finding } from './finding.ts';
import type { CheckResult } from './verdict.ts';

// Whether it is the subject, and not the input, that makes a function impossible to judge.

/** The error to throw for one that a pair gave. What is not modelled is the subject's doing if `runOld` gets by. */
export function blamedUnlessOld(error: unknown, runOld: () => unknown): unknown {
  if (!(error instanceof Unsupported)) return error;
  runOld();
  return new UnsupportedOutput(error.message);
}

/** Throws `Unsupported` unless a function and all its later forms use only what is modelled. */
export function requireJudgeable([first, ...later]: readonly Program[]): void {
  requireSupport(first);
  try {
    later.forEach(requireSupport);
  } catch (error) {
    throw blamedUnlessOld(error, () => new Interpreter(first, inputShape(first)));
  }
}

/** What cannot be linked in a later form of a function is the subject's doing. */
export function linkedInTurn([first, ...later]: readonly Program[], link: (program: Program) => Program): Program[] {
  const old = link(first);
  try {
    return [old, ...later.map(link)];
  } catch (error) {
    throw blamedUnlessOld(error, () => requireSupport(old));
  }
}

const isIntrinsic = ({ name }: IrFunction): boolean => name.startsWith('llvm.');

/** What a program reaches, with the intrinsics that it calls and does not declare, as LLVM allows. */
function functionsOf(program: Program): IrFunction[] {
  const { functions } = reachedBy(program);
  const calls = reachedInstructions(program).filter((each) => each.op === 'call');
  const called = calls.flatMap((call) => calleeName(call) || []);
  const undeclared = [...new Set(called)].filter((name) => !definitionOf(program.module, name) && !isPrimitive(name));
  return [...functions, ...undeclared.map((name) => plainFunction(name, voidType, []))];
}

/** The functions that a program calls and that halfcheck cannot run. */
export const opaqueIn: (program: Program) => readonly IrFunction[] = remembering((program: Program) =>
  functionsOf(program).filter(
    ({ name, blocks }) =>
      blocks.length === 0 && !isThreadFunction(name) && !isBuiltinIntrinsic(name) && !isDebugIntrinsic(name),
  ),
);

/** LLVM makes these out of plain loops and loads. */
const idioms = /^(?:mem[a-z]+|strlen|wcslen|bcmp)$/;
/** A compiler may put these where the old program has UB. The second is PTX's `exit`. */
export const endings = /^(?:llvm\.(?:ubsan)?trap|ptx\.exit)$/;

/** A pass may put one function that LLVM knows in place of another of its family, as `puts` for `printf`. */
function familyOf(fn: IrFunction): 'maths' | 'intrinsic' | 'library' | undefined {
  if (isMathsFunction(fn.name)) return 'maths';
  if (endings.test(fn.name) || !hasKnownMeaning(fn.name, fn.attributes)) return undefined;
  return isIntrinsic(fn) ? 'intrinsic' : 'library';
}

/** The functions without a body that `after` has no business to call. */
function newCallees(before: Program, after: Program): IrFunction[] {
  const called = opaqueIn(after);
  if (called.length === 0) return [];
  const old = functionsOf(before);
  const elsewhere = old.filter(
    ({ blocks, linkage }) => blocks.length === 0 || linkage.includes('available_externally'),
  );
  const families = new Set(opaqueIn(before).flatMap((fn) => familyOf(fn) ?? []));
  if (old.some(isFormula) || old.flatMap(instructionsOf).some(({ op }) => traitsOf(op).family === 'library'))
    families.add('maths');
  return called.filter((fn) => {
    const family = familyOf(fn);
    const standsIn = family !== undefined && (families.has(family) || idioms.test(fn.name));
    return !standsIn && !elsewhere.some(({ name }) => name === fn.name);
  });
}

/** A missing helper fails to link even if no input reaches it. An intrinsic needs no body, so it must have done harm. */
function isAtFault(fn: IrFunction, result: CheckResult): boolean {
  if (endings.test(fn.name)) return result.verdict === 'undecided' && result.reason.includes(`@${fn.name}`);
  return !isIntrinsic(fn) || result.verdict === 'undecided';
}

/** No run shows a store to an internal variable, yet a volatile one is an effect. */
function newVolatileTarget(before: Program, after: Program): string | undefined {
  const storesOf = (program: Program): Instruction[] =>
    reachedInstructions(program).filter(({ op, flags }) => op === 'store' && flags.includes('volatile'));
  if (after.module.globals.size === 0) return undefined;
  const targets = storesOf(after).flatMap(({ operands: [, target] }) => (target.kind === 'global' ? target.name : []));
  return targets.length > 0 && storesOf(before).length === 0 ? targets[0] : undefined;
}

function newEffect(before: Program, after: Program, result: CheckResult): string | undefined {
  const callee = newCallees(before, after).find((fn) => isAtFault(fn, result));
  if (callee) return `calls @${callee.name}, which ${isIntrinsic(callee) ? 'is not modelled' : 'has no body'}`;
  const target = newVolatileTarget(before, after);
  return target === undefined ? undefined : `makes a volatile store to @${target}`;
}

/** Leaves a function undecided, and blames the subject, for a call or store of the new program's that no run can judge. */
export function withNewEffectsBlamed(
  result: CheckResult,
  stages: readonly (Pick<Finding, 'pass' | 'before'> & { readonly after: Program })[],
): CheckResult {
  if (result.verdict === 'mismatch') return result;
  for (const { pass, before, after } of stages) {
    const effect = newEffect(before, after, result);
    if (effect === undefined) continue;
    const reason = `only the new program ${effect}`;
    return { verdict: 'undecided', inputs: result.inputs, changes: result.changes, pass, reason, blamesSubject: true };
  }
  return result;
}
