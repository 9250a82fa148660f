import { type Attribute, hasAttribute, spellAttribute } from './attributes.ts';
import { inAnyMode, strictfp } from './constrained.ts';
import { type Flag, isRewriteFlag, rewriteFlags } from './flags.ts';
import { impliedFlags, isDenormalAttribute } from './float-environment.ts';
import type { Binding } from './inline-operations.ts';
import { type Call, calleeName, type Instruction, isOperation } from './instructions.ts';
import { type IrFunction, instructionsOf, type Module, mapBodies, type Program, withFunctions } from './module.ts';
import { operations } from './operations.ts';
import { reachedBy } from './reach.ts';
import { definitionOf } from './references.ts';
import { freeName } from './rename.ts';
import { mapInstructions } from './rewrite.ts';
import { formatOf } from './types.ts';
import { globalAddress } from './values.ts';

/** Whether some call of a declared function says that it is not the library's function of that name. */
export function forbidsBuiltin(program: Program, { name, attributes }: IrFunction): boolean {
  const forbids = (caller: IrFunction, { site }: Call): boolean =>
    (hasAttribute([...site.attributes, ...attributes], 'nobuiltin') && !hasAttribute(site.attributes, 'builtin')) ||
    ['"no-builtins"', `"no-builtin-${name}"`].some((word) => hasAttribute(caller.attributes, word));
  return reachedBy(program).functions.some((fn) =>
    instructionsOf(fn).some((each) => each.op === 'call' && calleeName(each) === name && forbids(fn, each)),
  );
}

/** Whether `specialiseBuiltins` made this function. */
export const isFormula = ({ name }: IrFunction): boolean => /\.formula\d/.test(name);

/** The other formulas of more than one operation are exact, or approximate, in every rounding mode. */
const roundsInCallersMode = /^(?:fdim(?:f\d*)?|fe[gs]etround)$/;

function withFlags(instruction: Instruction, flags: readonly Flag[]): Instruction {
  const takesFlags = isOperation(instruction)
    ? operations[instruction.op].flags.includes('afn') && operations[instruction.op].family !== 'move'
    : instruction.op === 'call' && formatOf(instruction.type) !== undefined;
  return takesFlags ? { ...instruction, flags: [...new Set([...instruction.flags, ...flags])] } : instruction;
}

/**
 * Points each call of a builtin at a copy whose operations have the call's rewrite flags and the caller's denormal
 * mode. `nnan`, `ninf` and `nsz` stay on the call, as they speak of its operands and result and not of the values
 * between. The copy has a new name, or a back end would lower `llvm.frexp` in `frexpf` to a call of itself.
 */
export function specialiseBuiltins(
  module: Module,
  bindings: ReadonlyMap<string, Binding>,
  forwarder: (binding: Binding, callee: string) => IrFunction,
): Module {
  const copies = new Map<string, IrFunction[]>();
  const copyOf = (binding: Binding, flags: readonly Flag[], attributes: readonly Attribute[]): IrFunction => {
    const { declaration, body } = binding;
    const key = [declaration.name, ...flags, ...attributes.map(spellAttribute)].join(' ');
    const known = copies.get(key);
    if (known) return known[0];
    const [outer, inner] = ['builtin', 'formula'].map((word) =>
      freeName(`${declaration.name}.${word}${copies.size}`, (name) => definitionOf(module, name) !== undefined),
    );
    const flagged = mapInstructions(body, (each) => withFlags(each, flags));
    const formula = hasAttribute(attributes, strictfp.name) ? mapInstructions(flagged, inAnyMode) : flagged;
    const entry = { ...forwarder(binding, inner), name: outer, linkage: ['internal'] };
    copies.set(key, [entry, { ...formula, name: inner, linkage: ['internal'], attributes }]);
    return entry;
  };
  const redirected = (caller: IrFunction, call: Instruction): Instruction => {
    const binding = call.op === 'call' ? bindings.get(calleeName(call) ?? '') : undefined;
    if (call.op !== 'call' || !binding?.isBuiltin) return call;
    const given = [...call.flags, ...impliedFlags(caller)];
    const flags = rewriteFlags.filter((flag) => given.includes(flag));
    const heedsMode = roundsInCallersMode.test(binding.declaration.name);
    const isInherited = (each: Attribute): boolean =>
      isDenormalAttribute(each) || (heedsMode && each.name === strictfp.name);
    const { name } = copyOf(binding, flags, caller.attributes.filter(isInherited));
    const callee = globalAddress(call.callee.type, name);
    return { ...call, callee, flags: call.flags.filter((flag) => !isRewriteFlag(flag)) };
  };
  const rewritten = mapBodies(module, (fn) => mapInstructions(fn, (each) => redirected(fn, each)));
  return withFunctions(rewritten, [...copies.values()].flat());
}
