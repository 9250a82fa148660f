import { conventionOf, hasAttribute, isConvention } from './attributes.ts';
import { inAnyMode, strictfp } from './constrained.ts';
import { type Call, calleeName, type Instruction, isOperation, type Operation } from './instructions.ts';
import { type IrFunction, instructionsOf, type Module, mapBodies } from './module.ts';
import { operations } from './operations.ts';
import { mapInstructions } from './rewrite.ts';
import { sameType } from './types.ts';

/** A declaration, and the library function that gives it a meaning. */
export interface Binding {
  readonly declaration: IrFunction;
  readonly body: IrFunction;
  readonly isBuiltin?: boolean;
}

/** The operation that the function applies to its parameters, in their order, if that is all that it says. */
function soleOperation({ body: fn, isBuiltin }: Binding): Operation | undefined {
  const [first, last] = instructionsOf(fn);
  if (last?.op !== 'ret' || !isOperation(first) || (first.metadata?.length && !isBuiltin)) return undefined;
  const { parameters } = fn;
  const promises = [fn.attributes, fn.resultAttributes, ...parameters.map(({ attributes }) => attributes)];
  const site = first.site ? [first.site.resultAttributes, ...first.site.argumentAttributes] : [];
  const names = [...parameters.map(({ name }) => name), first.name];
  const used = [...first.operands, ...last.operands];
  const direct = used.length === names.length && used.every((v, at) => v.kind === 'local' && v.name === names[at]);
  return direct && [...promises, ...site].flat().length === 0 ? first : undefined;
}

function inlined(call: Call, binding: Binding): Instruction {
  const { declaration } = binding;
  const operation = soleOperation(binding);
  const { site, operands } = call;
  const fits =
    operation !== undefined &&
    sameType(call.type, operation.type) &&
    operands.length === operation.operands.length &&
    operands.every(({ type }, index) => sameType(type, operation.operands[index].type)) &&
    conventionOf(site.resultAttributes) === conventionOf(declaration.resultAttributes);
  if (!fits || call.flags.some((flag) => !operations[operation.op].flags.includes(flag))) return call;
  const resultAttributes = [...site.resultAttributes, ...declaration.resultAttributes].filter((a) => !isConvention(a));
  const argumentAttributes = declaration.parameters.map(({ attributes }, index) => [
    ...(site.argumentAttributes[index] ?? []),
    ...attributes,
  ]);
  const metadata = [...(call.metadata ?? [])];
  for (const own of operation.metadata ?? []) if (!metadata.some(({ kind }) => kind === own.kind)) metadata.push(own);
  return {
    ...operation,
    name: call.name,
    operands,
    flags: [...new Set([...operation.flags, ...call.flags])],
    metadata: metadata.length > 0 ? metadata : undefined,
    offset: call.offset,
    site: { resultAttributes, argumentAttributes, attributes: [] },
  };
}

/**
 * Puts a library function that is one operation in the place of its calls. There the call's fast-math flags and the
 * caller's denormal mode apply to it, as when LLVM turns `sqrtf` into `llvm.sqrt`; and the batch engine can run it.
 */
export function inlineOperations(module: Module, bindings: ReadonlyMap<string, Binding>): Module {
  const rewrite = (caller: IrFunction, instruction: Instruction): Instruction => {
    const binding = instruction.op === 'call' ? bindings.get(calleeName(instruction) ?? '') : undefined;
    if (instruction.op !== 'call' || !binding) return instruction;
    const made = inlined(instruction, binding);
    return binding.isBuiltin && hasAttribute(caller.attributes, strictfp.name) ? inAnyMode(made) : made;
  };
  return mapBodies(module, (fn) => mapInstructions(fn, (each) => rewrite(fn, each)));
}
