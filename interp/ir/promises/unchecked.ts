import { type Attribute, hasAttribute } from '../attributes.ts';
import { calleeName } from '../instructions.ts';
import { type IrFunction, instructionsOf, isVisible, type Module } from '../module.ts';
import { calleeOf } from './calls.ts';
import { access, callPromisesIn } from './declared.ts';
import { rootFinder } from './usage.ts';

// Promises of a definition that no run is held to.

function onlyReads(attributes: readonly Attribute[]): boolean {
  const { argument, inaccessible, other } = callPromisesIn(attributes, []).effects;
  return ((argument | inaccessible | other) & access.write) === 0;
}

const neverCallsBack = (attributes: readonly Attribute[]): boolean =>
  hasAttribute(attributes, 'norecurse') || hasAttribute(attributes, 'nocallback');

/** The promises that an unknown callee may break, and what else tells that it keeps each. */
const impliedBy = { nofree: onlyReads, nosync: onlyReads, norecurse: neverCallsBack, nocallback: neverCallsBack };

function calleeMayBreak(module: Module, fn: IrFunction, promise: keyof typeof impliedBy): boolean {
  const reached = new Set([fn]);
  for (const caller of reached) {
    for (const call of instructionsOf(caller)) {
      if (call.op !== 'call' || calleeName(call)?.startsWith('llvm.')) continue;
      const callee = calleeOf(module, call);
      const attributes = [...call.site.attributes, ...(callee?.attributes ?? [])];
      if (hasAttribute(attributes, promise) || impliedBy[promise](attributes)) continue;
      if (!callee?.blocks.length) return true;
      reached.add(callee);
    }
  }
  return false;
}

function mayReturnArgument(module: Module, fn: IrFunction): boolean {
  const rootsOf = rootFinder(module, fn);
  const results = instructionsOf(fn).flatMap(({ op, operands }) => (op === 'ret' ? operands : []));
  return results.some((value) => [...rootsOf(value)].some((root) => typeof root === 'number'));
}

/** Those that its body does not bear out. */
export function uncheckedPromises(module: Module, fn: IrFunction): string[] {
  const made = (name: string): boolean => hasAttribute(fn.attributes, name);
  const found: string[] = (['nofree', 'nosync', 'norecurse', 'nocallback'] as const).filter((promise) => {
    // LLVM infers `norecurse` of an internal function from its callers.
    const isInferred = impliedBy[promise] === onlyReads ? onlyReads(fn.attributes) : !isVisible(fn);
    return made(promise) && !isInferred && calleeMayBreak(module, fn, promise);
  });
  if (made('speculatable')) found.push('speculatable');
  if (hasAttribute(fn.resultAttributes, 'noalias') && mayReturnArgument(module, fn)) found.push('a noalias result');
  return found;
}
