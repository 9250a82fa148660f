import { Unsupported } from '../base/errors.ts';
import { conventionOf, findAttribute, hasAttribute } from '../ir/attributes.ts';
import { noFlags } from '../ir/flags.ts';
import { type Call, calleeName, type Instruction, siteOf } from '../ir/instructions.ts';
import { memoryIntrinsic } from '../ir/memory-intrinsics.ts';
import type { IrFunction, Module } from '../ir/module.ts';
import { accessTags } from '../ir/promises/metadata.ts';
import { sameType } from '../ir/types.ts';
import { metadataAttributes } from '../ir/value-rules.ts';
import { libraryFunctionOf } from '../semantics/c-library.ts';
import { roundingAccess } from '../semantics/rounding-mode.ts';
import type { Lane } from './lanes.ts';
import { heapCall } from './library/heap-calls.ts';
import { printCall } from './library/print-calls.ts';
import { type AbstractMachine, undefinedBehaviour } from './machine.ts';
import { type Builtin, builtinIntrinsic, byvalCopy } from './memory-actions.ts';
import { mayBreak } from './promises/accesses.ts';
import { watchingOpaque } from './promises/opaque-calls.ts';
import { siteWatch } from './promises/watches.ts';
import { assumingMode, changingRounding, roundingCall } from './rounding.ts';
import { type Action, type CallFrame, type FunctionScope, gather, scatter, sequence } from './scope.ts';
import type { Suspension } from './threads/suspension.ts';
import { threadCall } from './threads/thread-calls.ts';
import { undefinedCall } from './undefined-calls.ts';
import { checking, valueCheck } from './value-checks.ts';

export function resolveAlias(module: Module, name: string): string {
  let current = name;
  for (let hops = 0; hops < module.aliases.size; hops++) current = module.aliases.get(current)?.target ?? current;
  return current;
}

function unwound({ memory }: AbstractMachine, height: number, result: Lane[]): Lane[] {
  memory.unwindTo(height);
  return result;
}

const unwindLater = (machine: AbstractMachine, waiting: Suspension, height: number): Lane[] =>
  waiting.andThen((result) => unwound(machine, height, result));

function definedCall(scope: FunctionScope, call: Call, callee: IrFunction): Builtin {
  const { parameters } = callee;
  const fits =
    sameType(call.type, callee.resultType) &&
    call.operands.length === parameters.length &&
    parameters.every(({ type }, index) => sameType(type, call.operands[index].type));
  if (!fits)
    throw new Unsupported(`a call of @${callee.name} that is variadic or has another type than its definition`);
  const { module } = scope.linkage;
  const run = scope.linkage.callable(callee);
  const watch = siteWatch(module, scope.fn, call, callee);
  const isTyped = (accessTags(module, call)?.types.length ?? 0) > 0;
  const copied = parameters.map(({ attributes }) => findAttribute(attributes, 'byval')?.type);
  const mismatched = conventionOf(call.site.resultAttributes) !== conventionOf(callee.resultAttributes);
  return (machine, operands) => {
    if (mismatched) undefinedBehaviour(`@${callee.name} is called with another calling convention than it has`);
    if (isTyped) mayBreak(machine, `the !tbaa of a call of @${callee.name} is not modelled`);
    const height = machine.memory.stackHeight;
    const lanes = operands.flatMap((operand, index) => {
      const type = copied[index];
      return type
        ? byvalCopy(machine, module, parameters[index], scope.linkage.layout.allocSize(type), operand[0])
        : operand;
    });
    machine.callWatch?.(callee, lanes, machine.memory);
    const result = watch ? machine.promises.watching(watch, lanes, run) : run(machine, lanes);
    return machine.waiting ? unwindLater(machine, machine.waiting, height) : unwound(machine, height, result);
  };
}

function namedCall(scope: FunctionScope, call: Call, name: string): Builtin {
  const { module } = scope.linkage;
  const callee = module.functions.get(name);
  if (callee?.blocks.length) return definedCall(scope, call, callee);
  const access = roundingAccess(name);
  if (access) return roundingCall(scope, call, access);
  const builtin = builtinIntrinsic(scope, call, name) ?? threadCall(scope, call, name);
  if (!builtin) {
    const library = libraryFunctionOf(name, call);
    if (library?.kind === 'heap') return heapCall(scope, call, name, library);
    const opaque = watchingOpaque(module, call, name, callee, undefinedCall(scope, call, name, callee));
    return library
      ? printCall(scope, call, name, library, opaque)
      : changingRounding(scope, call, name, callee, opaque);
  }
  const watch = memoryIntrinsic(name) && siteWatch(module, scope.fn, call);
  if (!watch) return assumingMode(scope, call, builtin);
  return (machine, operands) =>
    machine.promises.watching(watch, operands.flat(), () => [...builtin(machine, operands)]);
}

function indirectCall(
  scope: FunctionScope,
  call: Call,
): (machine: AbstractMachine, frame: Parameters<Action>[0]) => Builtin {
  const [address] = scope.read(call.callee);
  const targets = new Map<string, Builtin>();
  return (machine, frame) => {
    const allocation = machine.memory.allocationOf(machine.decidePointer(frame[address], 'a callee'));
    if (!allocation) return undefinedBehaviour('a call through a pointer to no function');
    if (allocation.kind !== 'function') throw new Unsupported('a call through a pointer that the caller gives');
    const target = targets.get(allocation.name) ?? namedCall(scope, call, allocation.name.slice(1));
    targets.set(allocation.name, target);
    return target;
  };
}

/** The checks that a call's attributes and flags, and those of a declaration, make on its arguments and result. */
function callChecks(scope: FunctionScope, instruction: Instruction, declaration: IrFunction | undefined): Checks {
  const site = siteOf(instruction);
  // An operation applies its own flags.
  const flags = instruction.op === 'call' ? instruction.flags : noFlags;
  const argumentChecks = instruction.operands.map(({ type }, index) => {
    const attributes = [
      ...(site?.argumentAttributes[index] ?? []),
      ...(declaration?.parameters[index]?.attributes ?? []),
    ];
    return valueCheck(type, attributes, flags, `argument ${index + 1} of a call`);
  });
  const attributes = [
    ...(site?.resultAttributes ?? []),
    ...(declaration?.resultAttributes ?? []),
    ...metadataAttributes(scope.linkage.module, instruction),
  ];
  return { argumentChecks, resultCheck: valueCheck(instruction.type, attributes, flags, "a call's result") };
}

interface Checks {
  readonly argumentChecks: readonly ReturnType<typeof valueCheck>[];
  readonly resultCheck: ReturnType<typeof valueCheck>;
}

export function callAction(scope: FunctionScope, call: Call): Action {
  const { module } = scope.linkage;
  const written = calleeName(call);
  const name = written === undefined ? undefined : resolveAlias(module, written);
  if (name !== undefined && module.aliases.has(name)) throw new Unsupported(`a call of the ifunc or alias @${name}`);
  if (name === 'llvm.assume' && call.site.bundles?.some(({ tag }) => tag !== 'ignore'))
    return assumeBundles(scope, call);
  const callee = name === undefined ? undefined : module.functions.get(name);
  const direct = name === undefined ? undefined : namedCall(scope, call, name);
  const target = direct ? (): Builtin => direct : indirectCall(scope, call);
  const { argumentChecks, resultCheck } = callChecks(scope, call, callee?.blocks.length ? undefined : callee);
  const places = call.operands.map((operand) => scope.read(operand));
  const results = scope.result(call);
  const neverReturns = hasAttribute(call.site.attributes, 'noreturn');
  const receive = (frame: CallFrame, machine: AbstractMachine, lanes: readonly Lane[]): Lane[] => {
    if (neverReturns) undefinedBehaviour('a call is noreturn, but returns');
    scatter(frame, results, resultCheck?.(machine, lanes) ?? lanes);
    return frame;
  };
  return (frame, machine) => {
    const operands = places.map(
      (lanes, index) => argumentChecks[index]?.(machine, gather(frame, lanes)) ?? gather(frame, lanes),
    );
    const lanes = target(machine, frame)(machine, operands);
    if (machine.waiting) machine.waiting.andThen(receive.bind(undefined, frame, machine));
    else receive(frame, machine, lanes);
  };
}

/** An `assume` whose operand bundles promise what attributes would. */
function assumeBundles(scope: FunctionScope, call: Call): Action {
  const promises = (call.site.bundles ?? []).flatMap(({ tag, operands }) => {
    const [value, amount] = operands;
    if (tag === 'ignore' || tag === 'cold') return [];
    const known = /^(?:nonnull|noundef|align|dereferenceable)$/.test(tag) && operands.length <= 2;
    if (!known || (amount && amount.kind !== 'bits')) throw new Unsupported(`an assume with the bundle "${tag}"`);
    const attributes = [{ name: 'noundef' }, { name: tag, argument: amount?.bits.toString() }];
    return [{ places: scope.read(value), check: valueCheck(value.type, attributes, noFlags, 'an assumed value') }];
  });
  return (frame, machine) => {
    for (const { places, check } of promises) check?.(machine, gather(frame, places));
  };
}

/** Wraps the attributes of an intrinsic's call site around the action that `compile` makes for it. */
export function withSiteAttributes<T extends Instruction>(
  scope: FunctionScope,
  instruction: T,
  compile: (scope: FunctionScope, instruction: T) => Action,
): Action {
  if (!siteOf(instruction)) return compile(scope, instruction);
  const { argumentChecks, resultCheck } = callChecks(scope, instruction, undefined);
  const copies: Action[] = [];
  const operands = instruction.operands.map((operand, index) => {
    const check = argumentChecks[index];
    if (!check) return operand;
    // The check may make poison, which the operand's other users must not see.
    const copy = { kind: 'local', type: operand.type, name: `\0${instruction.name} ${index}` } as const;
    const [from, to] = [scope.read(operand), scope.read(copy)];
    copies.push((frame, machine) => scatter(frame, to, check(machine, gather(frame, from))));
    return copy;
  });
  const compute = compile(scope, { ...instruction, operands });
  return sequence([...copies, compute, checking(scope.result(instruction), resultCheck)]);
}
