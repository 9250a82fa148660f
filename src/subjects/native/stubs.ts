import { type Attribute, hasAttribute } from '../../../interp/ir/attributes.ts';
import { extract } from '../../../interp/ir/extract.ts';
import { type Call, calleeName, type Instruction, plainCallSite } from '../../../interp/ir/instructions.ts';
import { layoutOf } from '../../../interp/ir/layout.ts';
import {
  byName,
  emptyModule,
  type IrFunction,
  instructionsOf,
  isDefined,
  type Module,
  mapBodies,
  type Program,
  programOf,
} from '../../../interp/ir/module.ts';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { spellValue } from '../../../interp/ir/print-value.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { definitionOf } from '../../../interp/ir/references.ts';
import { freeName } from '../../../interp/ir/rename.ts';
import { mapInstructions } from '../../../interp/ir/rewrite.ts';
import { functionType, holdsPointer, laneCount, pointerType, voidType } from '../../../interp/ir/types.ts';
import { globalAddress, type Value, zero } from '../../../interp/ir/values.ts';
import { libraryFunctionOf } from '../../../interp/semantics/c-library.ts';
import { isMain } from '../../../interp/signature/start-input.ts';
import { isPassing, usesTypedPointers } from './dispatcher.ts';
import { baseOf, type LentObject, LentObjects } from './lent-objects.ts';
import type { Machine } from './machine.ts';
import { roomForMain, usualRoom } from './stub-room.ts';
import { type Stub, type StubRoom, StubWriter } from './stub-text.ts';

// A function without a body gets one in IR, so the reference and the compiled code run the same callee. It records its
// arguments in a visible variable, which is compared like any other, and takes its results from one that is an input.

/** No larger object is filled through an argument. */
const filledLanes = 64;

/** A stub may break these, as it writes to memory and keeps pointers. */
const promisesOfCallee =
  /^(?:memory|read(?:none|only)|writeonly|\w*memonly|speculatable|noreturn|nocapture|captures|initializes)$/;
const withoutPromises = (attributes: readonly Attribute[]): Attribute[] =>
  attributes.filter(({ name }) => !promisesOfCallee.test(name));

const isMissing = (fn: IrFunction): boolean => !isDefined(fn) && !fn.name.startsWith('llvm.');

/** The name of the function without a body that the instruction calls, if it does. */
function missingCallee({ functions }: Module, instruction: Instruction): string | undefined {
  const callee = instruction.op === 'call' ? functions.get(calleeName(instruction) ?? '') : undefined;
  return callee && isMissing(callee) ? callee.name : undefined;
}

function pointeeOf(
  { module, fn }: Program,
  operand: Value,
  attributes: readonly Attribute[],
): Stub['parameters'][number]['pointee'] {
  const made = operand.kind === 'local' ? instructionsOf(fn).find(({ name }) => name === operand.name) : undefined;
  const allocated = made?.op === 'alloca' && made.operands.length === 0 ? made.allocated : undefined;
  const type = attributes.find(({ name }) => /^(?:byval|sret)$/.test(name))?.type ?? allocated;
  if (!type || layoutOf(module).allocSize(type) === 0) return undefined;
  const isOutput = hasAttribute(attributes, 'sret') || hasAttribute(attributes, 'writeonly');
  return { type, isOutput: isOutput && !holdsPointer(type) && laneCount(type) <= filledLanes };
}

function stubFor(caller: Program, call: Call, callee: string): Omit<Stub, 'name'> {
  const declaration = caller.module.functions.get(callee) as IrFunction;
  const library = libraryFunctionOf(callee, call);
  return {
    resultType: call.type,
    resultAttributes: call.site.resultAttributes.filter((each) => isPassing(each) && each.name !== 'align'),
    parameters: call.operands.map((operand, at) => {
      const given = call.site.argumentAttributes[at] ?? [];
      const attributes = [...given, ...(declaration.parameters[at]?.attributes ?? [])];
      return {
        type: operand.type,
        attributes: given.filter(isPassing),
        pointee: pointeeOf(caller, operand, attributes),
      };
    }),
    heap: library?.kind === 'heap' ? library : undefined,
  };
}

/** A stub returns where its function does not, as `exit`. The function that is judged then returns too. */
function returningAfterStubs(module: Module, fn: IrFunction): IrFunction {
  const operands = fn.resultType.kind === 'void' ? [] : [zero(fn.resultType)];
  const exit: Instruction = { op: 'ret', name: undefined, type: voidType, operands, flags: [] };
  const blocks = fn.blocks.map(({ label, instructions }) => {
    const [call, last] = instructions.slice(-2);
    const ends = last?.op === 'unreachable' && missingCallee(module, call) !== undefined;
    return { label, instructions: ends ? [...instructions.slice(0, -1), exit] : instructions };
  });
  return { ...fn, blocks };
}

function unpromising(fn: IrFunction): IrFunction {
  const bare = mapInstructions(fn, (each) => {
    if (each.op !== 'call' || calleeName(each)?.startsWith('llvm.')) return each;
    const { attributes, argumentAttributes } = each.site;
    const site = {
      attributes: withoutPromises(attributes),
      argumentAttributes: argumentAttributes.map(withoutPromises),
    };
    return { ...each, site: { ...each.site, ...site } };
  });
  const parameters = fn.parameters.map((each) => ({ ...each, attributes: withoutPromises(each.attributes) }));
  // Nothing that is run can unwind, and a personality function has no body.
  const placement = fn.placement?.after.includes('personality') ? undefined : fn.placement;
  return { ...bare, parameters, placement, attributes: withoutPromises(fn.attributes) };
}

/** An object that is recorded must be alive, and only its markers say when it is. */
function keepingAlive(fn: IrFunction, names: ReadonlySet<string>): IrFunction {
  const marks = (each: Instruction): boolean =>
    each.op === 'call' &&
    !!calleeName(each)?.startsWith('llvm.lifetime.') &&
    each.operands.map((operand) => baseOf(fn, operand)).some((base) => base.kind === 'local' && names.has(base.name));
  return mapInstructions(fn, (each) => (marks(each) ? [] : each));
}

function stubbed({ module, fn: entry }: Program, typedPointers: boolean, room: StubRoom): Program {
  const layout = layoutOf(module);
  const writer = new StubWriter(room, typedPointers, layout);
  const lent = new LentObjects(module);
  const names = new Map<string, string>();
  const calling = (stem: string, stub: Omit<Stub, 'name'>, call: Omit<Call, 'callee'>): Call => {
    const key = JSON.stringify([stem, stub], (_, value) => value?.text ?? value);
    const isTaken = (name: string): boolean => [...names.values()].includes(name) || !!definitionOf(module, name);
    const name = names.get(key) ?? freeName(stem, isTaken);
    if (!names.has(key)) writer.add({ ...stub, name });
    names.set(key, name);
    const { resultType, resultAttributes, parameters } = stub;
    const signature = functionType(
      resultType,
      parameters.map(({ type }) => type),
    );
    return {
      ...call,
      callee: globalAddress(pointerType(0, typedPointers ? signature : undefined), name),
      signature: undefined,
      metadata: call.metadata?.filter(({ kind }) => kind === 'dbg'),
      site: {
        tail: call.site.tail,
        resultAttributes,
        argumentAttributes: parameters.map(({ attributes }) => attributes),
        attributes: [],
      },
    };
  };
  const recording = ({ address, type }: LentObject, { metadata }: Call): Call => {
    const parameters = [{ type: address.type, attributes: [], pointee: { type, isOutput: false } }];
    return calling(
      `${address.name}.lent`,
      { resultType: voidType, resultAttributes: [], parameters },
      { op: 'call', name: undefined, type: voidType, operands: [address], flags: [], site: plainCallSite, metadata },
    );
  };
  const own = mapBodies(module, (fn) => {
    const recorded = new Set<string>();
    const bare = unpromising(fn === entry ? returningAfterStubs(module, fn) : fn);
    const redirected = mapInstructions(bare, (call) => {
      if (call.op !== 'call') return call;
      const callee = missingCallee(module, call);
      const stub = callee === undefined ? undefined : stubFor({ module, fn }, call, callee);
      const isArgument = ({ address }: LentObject): boolean =>
        call.operands.some((each, at) => stub?.parameters[at].pointee && spellValue(each) === spellValue(address));
      const objects = lent.at(fn, call).filter((each) => !isArgument(each) && layout.allocSize(each.type) > 0);
      for (const { address } of objects) if (address.kind === 'local') recorded.add(address.name);
      const records = objects.map((each) => recording(each, call));
      if (stub) return [...records, calling(`${callee}.stub`, stub, call)];
      return call.site.tail === 'musttail' ? call : [call, ...records];
    });
    return keepingAlive(redirected, recorded);
  });
  const stubs = parseModule(`${printModule({ ...emptyModule, types: module.types })}\n${writer.text}`);
  const joined: Module = {
    ...own,
    globals: byName([...own.globals.values(), ...stubs.globals.values()]),
    functions: byName([...own.functions.values(), ...stubs.functions.values()]),
  };
  return programOf(extract(joined, [entry.name]), entry.name) as Program;
}

/** A retargeted program in which each direct call of a function without a body goes to a stub. */
export function withStubs(program: Program, { llvmVersion }: Machine): Program {
  const { module, fn } = program;
  if (![...module.functions.values()].some(isMissing)) return program;
  const typedPointers = usesTypedPointers(printModule(module), llvmVersion);
  const withRoom = (room: StubRoom): Program => stubbed(program, typedPointers, room);
  return withRoom(isMain(fn) ? roomForMain(module, withRoom) : usualRoom(module));
}
