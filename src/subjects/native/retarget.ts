import { Unsupported } from '../../../interp/base/errors.ts';
import { type Attribute, isConvention } from '../../../interp/ir/attributes.ts';
import { extract } from '../../../interp/ir/extract.ts';
import type { Instruction } from '../../../interp/ir/instructions.ts';
import {
  byName,
  type GlobalVariable,
  type IrFunction,
  instructionsOf,
  type Module,
  mapBodies,
  type Program,
} from '../../../interp/ir/module.ts';
import { rename } from '../../../interp/ir/rename.ts';
import { mapInstructions } from '../../../interp/ir/rewrite.ts';
import type { Type } from '../../../interp/ir/types.ts';
import { requireOnlyDistances } from './address-uses.ts';
import type { Machine } from './machine.ts';

/** Every other intrinsic without an operation belongs to some target, or has no meaning in the reference. */
const portableIntrinsic =
  /^llvm\.(?:mem(?:cpy|move|set)\.|lifetime\.|masked\.|dbg\.|assume$|[gs]et\.rounding$|flt\.rounds$|donothing$|sideeffect$|trap$|experimental\.noalias\.)/;
const choosesProcessor = /^"(?:target-cpu|target-features|tune-cpu)"/;
/** These ask for one target's or one system's support. */
const needsSurroundings =
  /^"(?:target-|tune-|probe-stack|split-stack|stack-protector|instrument-|fentry|branch-|sign-return|ptrauth|aarch64_|wasm-|use-soft-float)/;

export const droppedFeaturesWarning =
  "the functions' target-cpu and target-features are dropped; only the compiler's flags count";

const isPortable = (attribute: Attribute): boolean =>
  isConvention(attribute) ? /^(?:c|fast|cold)cc$/.test(attribute.name) : !needsSurroundings.test(attribute.name);

function portableCall(instruction: Instruction): Instruction {
  if (instruction.op !== 'call') return instruction;
  const { resultAttributes, attributes } = instruction.site;
  const kept = { resultAttributes: resultAttributes.filter(isPortable), attributes: attributes.filter(isPortable) };
  return { ...instruction, site: { ...instruction.site, ...kept } };
}

export const portable = (fn: IrFunction): IrFunction => ({
  ...mapInstructions(fn, portableCall),
  resultAttributes: fn.resultAttributes.filter(isPortable),
  attributes: fn.attributes.filter(isPortable),
});

/** The program alone, with the machine's triple and layout, and nothing that names another processor or convention. */
export function retarget({ module, fn }: Program, machine: Machine): Program {
  const own = extract(module, [fn.name]);
  if (fn.attributes.some(({ name }) => choosesProcessor.test(name))) machine.onWarning?.(droppedFeaturesWarning);
  const moved: Module = {
    ...mapBodies(own, portable),
    triple: machine.triple ?? module.triple,
    dataLayout: machine.dataLayout ?? module.dataLayout ?? machine.fallbackLayout,
    metadata: new Map([...own.metadata].filter(([name]) => /^!\d+$/.test(name))),
    globals: byName([...own.globals.values()].filter(({ name }) => !name.startsWith('llvm.'))),
    directives: own.directives.filter((line) => line.startsWith('$')),
  };
  return { module: moved, fn: moved.functions.get(fn.name) as IrFunction };
}

/** Throws `Unsupported` if what the machine does with a retargeted program could rightly differ from the reference. */
export function requireRunnable({ module }: Program, { firstSpecialAddressSpace }: Machine): void {
  const isSpecial = (type: Type): boolean =>
    type.kind === 'pointer' && type.addressSpace >= (firstSpecialAddressSpace ?? Number.POSITIVE_INFINITY);
  for (const each of module.functions.values()) {
    if (each.blocks.length === 0 && !portableIntrinsic.test(each.name))
      throw new Unsupported(`a call of @${each.name}, which has no body`);
    const instructions = instructionsOf(each);
    const values = [...each.parameters, ...instructions.flatMap(({ operands }) => operands)];

    const special = values.find(({ type }) => isSpecial(type));
    if (special) throw new Unsupported(`${special.type.text}, which is no plain memory on this target`);
  }
  requireOnlyDistances(module);
}

/** The dispatcher fills each variable that is an input, so it is defined and writable here. */
function defined(global: GlobalVariable, isInput: boolean): GlobalVariable {
  const linkage = global.linkage.filter((word) => word.endsWith('unnamed_addr'));
  const initializer = global.initializer ?? { kind: 'zero', type: global.type };
  return { ...global, linkage, initializer, constant: global.constant && !isInput, placement: undefined };
}

/** A retargeted module whose symbols all start with the prefix, so that it shares nothing with others or with libc. */
export function privateCopy(module: Module, prefix: string, inputs: readonly (string | number)[]): Module {
  const plain: Module = {
    ...mapBodies(module, (fn) => ({ ...fn, linkage: [], placement: undefined })),
    globals: byName([...module.globals.values()].map((global) => defined(global, inputs.includes(global.name)))),
    directives: [],
  };
  const names = [...module.functions.keys(), ...module.globals.keys(), ...module.aliases.keys()];
  const own = names.filter((name) => !name.startsWith('llvm.'));
  return rename(plain, new Map(own.map((name) => [name, prefix + name])));
}
