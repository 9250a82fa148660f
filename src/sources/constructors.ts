import { type Call, calleeName, type Instruction, plainCallSite } from '../../interp/ir/instructions.ts';
import {
  byName,
  type GlobalVariable,
  type IrFunction,
  instructionsOf,
  isVisible,
  type Module,
  mapBodies,
} from '../../interp/ir/module.ts';
import { spellName } from '../../interp/ir/names.ts';
import { parseModule } from '../../interp/ir/parse/parser.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { rewriteInstructions } from '../../interp/ir/rewrite.ts';
import { voidType } from '../../interp/ir/types.ts';
import { type GlobalAddress, globalAddress, zero } from '../../interp/ir/values.ts';
import { isMain } from '../../interp/signature/start-input.ts';

/** In the order in which they run. */
function constructorsOf({ globals, functions }: Module): { address: GlobalAddress; fn: IrFunction }[] {
  const list = globals.get('llvm.global_ctors')?.initializer;
  const entries = (list?.kind === 'aggregate' ? list.members : []).flatMap((entry) => {
    const [priority, address] = entry.kind === 'aggregate' ? entry.members : [];
    if (priority?.kind !== 'bits' || address.kind !== 'global') return [];
    const fn = functions.get(address.name);
    return fn?.parameters.length === 0 && fn.resultType.kind === 'void'
      ? [{ priority: priority.bits, address, fn }]
      : [];
  });
  return entries.sort((a, b) => Number(a.priority - b.priority));
}

const onceName = (name: string): string => `${name}.once`;

/** It stays a call, so the caller's own code is optimised as it would be without it. */
function callingOnce({ name, type }: GlobalAddress): string {
  const pointer = type.text === 'ptr' ? 'ptr' : 'i8*';
  const [callee, once, done] = [name, onceName(name), `${name}.done`].map((each) => `@${spellName(each)}`);
  return `${done} = internal global i8 0
    declare void ${callee}()
    define internal void ${once}() noinline nounwind {
      %done = load i8, ${pointer} ${done}
      %first = icmp eq i8 %done, 0
      br i1 %first, label %run, label %end
    run:
      store i8 1, ${pointer} ${done}
      call void ${callee}()
      br label %end
    end:
      ret void
    }`;
}

/** No run gets as far as the destructors, and what registers them is not modelled. */
function withoutDestructors(fn: IrFunction): IrFunction {
  const registers = (each: Instruction): boolean => each.op === 'call' && calleeName(each) === '__cxa_atexit';
  if (!instructionsOf(fn).some(registers)) return fn;
  return rewriteInstructions(fn, (each) => (registers(each) ? zero(each.type) : undefined));
}

/**
 * A variable that is set before `main` would be zero in every run. So a function first calls the constructors that may
 * set its internal variables. Visible ones are inputs, but not of `main`.
 */
export function withConstructorsCalled(given: Module): Module {
  if (constructorsOf(given).length === 0) return given;
  const module = mapBodies(given, withoutDestructors);
  const variablesOf = (fn: IrFunction): GlobalVariable[] =>
    reachedBy({ module, fn }).globals.filter(({ constant }) => !constant);
  const constructors = constructorsOf(module).map((each) => ({ ...each, variables: new Set(variablesOf(each.fn)) }));
  const called = new Map<string, GlobalAddress>();
  const calling = mapBodies(module, (fn) => {
    if (!isVisible(fn) || constructors.some((each) => each.fn === fn)) return fn;
    const own = variablesOf(fn).filter((variable) => isMain(fn) || !isVisible(variable));
    const needed = constructors.filter(({ variables }) => own.some((variable) => variables.has(variable)));
    const calls = needed.map(({ address }): Call => {
      called.set(address.name, address);
      const callee = globalAddress(address.type, onceName(address.name));
      return { op: 'call', name: undefined, type: voidType, operands: [], flags: [], callee, site: plainCallSite };
    });
    if (calls.length === 0) return fn;
    const [{ label, instructions }, ...rest] = fn.blocks;
    const at = instructions.findIndex(({ op }) => op !== 'alloca');
    return { ...fn, blocks: [{ label, instructions: instructions.toSpliced(at, 0, ...calls) }, ...rest] };
  });
  const added = parseModule([...called.values()].map(callingOnce).join('\n'));
  return {
    ...calling,
    globals: byName([...calling.globals.values(), ...added.globals.values()]),
    functions: byName([
      ...calling.functions.values(),
      ...[...added.functions.values()].filter(({ name }) => !called.has(name)),
    ]),
  };
}
