import { remembering } from '../../base/remembering.ts';
import { atomicNamed } from '../atomics.ts';
import { hasAttribute } from '../attributes.ts';
import { ControlFlow } from '../cfg.ts';
import { type Call, calleeName, type Instruction } from '../instructions.ts';
import { memoryIntrinsic } from '../memory-intrinsics.ts';
import { type IrFunction, instructionsOf, type Module } from '../module.ts';
import { elementOf } from '../types.ts';
import type { Value } from '../values.ts';
import { calleeOf, sitePromises } from './calls.ts';
import { access } from './declared.ts';

/** The most that a function may do with one parameter. */
interface ParameterUsage {
  accesses: number;
  /** Whether the pointer or its address goes anywhere but to an access. */
  escapes: boolean;
}

/** The most that any run of a function may do. A promise that covers it cannot be broken. */
export interface Usage {
  readonly parameters: readonly ParameterUsage[];
  /** The accesses to memory that is neither its own nor an argument's, and to memory outside the module. */
  other: number;
  inaccessible: number;
  mayNotReturn: boolean;
  mayUnwind: boolean;
}

/** What a pointer is derived from: a parameter's position, the function's own or constant memory, or anything. */
export type Root = number | 'private' | 'other';

const derives = /^(?:getelementptr|bitcast|addrspacecast|phi|select)$/;

/** Gives the roots of a value of the function. */
export function rootFinder(module: Module, fn: IrFunction): (value: Value) => ReadonlySet<Root> {
  const definitions = new Map(instructionsOf(fn).map((instruction) => [instruction.name, instruction]));
  const known = new Map<string, ReadonlySet<Root>>();
  return (start) => {
    const cached = start.kind === 'local' && known.get(start.name);
    if (cached) return cached;
    const roots = new Set<Root>();
    const seen = new Set<Instruction>();
    const waiting = [start];
    for (const value of waiting) {
      if (elementOf(value.type).kind !== 'pointer') continue;
      const local = value.kind === 'local' ? value.name : undefined;
      const from = value.kind === 'expression' ? value.instruction : local !== undefined && definitions.get(local);
      if (local !== undefined && known.has(local)) for (const root of known.get(local) ?? []) roots.add(root);
      else if (from && derives.test(from.op)) {
        if (!seen.has(from)) waiting.push(...from.operands);
        seen.add(from);
      } else if (from) roots.add(from.op === 'alloca' ? 'private' : 'other');
      else if (local !== undefined) roots.add(fn.parameters.findIndex(({ name }) => name === local));
      else roots.add(value.kind === 'global' && module.globals.get(value.name)?.constant ? 'private' : 'other');
    }
    if (start.kind === 'local') known.set(start.name, roots);
    return roots;
  };
}

const anything = (count: number): Usage => ({
  parameters: Array.from({ length: count }, () => ({ accesses: access.both, escapes: true })),
  other: access.both,
  inaccessible: access.both,
  mayNotReturn: true,
  mayUnwind: true,
});

const nothing = (count: number): Usage => ({
  parameters: Array.from({ length: count }, () => ({ accesses: access.none, escapes: false })),
  other: access.none,
  inaccessible: access.none,
  mayNotReturn: false,
  mayUnwind: false,
});

/** The accesses through the first operands of the intrinsics that have a meaning here. */
const intrinsicAccesses = {
  memcpy: [access.write, access.read],
  memmove: [access.write, access.read],
  memset: [access.write],
  'lifetime.start': [access.write, access.write],
  'lifetime.end': [access.write, access.write],
  'masked.load': [access.read],
  'masked.store': [undefined, access.write],
  'masked.gather': [access.read],
  'masked.scatter': [undefined, access.write],
} as const;

function intrinsicUsage(name: string, { operands, site }: Call): Usage {
  const kind = memoryIntrinsic(name);
  const atomic = /^llvm\.(?:nvvm\.)?atomic\./.test(name) ? [access.both] : [];
  const known: readonly (number | undefined)[] = kind ? intrinsicAccesses[kind] : atomic;
  return {
    ...nothing(0),
    parameters: operands.map((_, at) => ({ accesses: known[at] ?? access.none, escapes: known[at] === undefined })),
    inaccessible: atomicNamed(name)?.modifiers?.includes('volatile') ? access.both : access.none,
    mayNotReturn: /trap$|exit$|endpgm$/.test(name) || hasAttribute(site.attributes, 'noreturn'),
  };
}

/** The most that a call may do. A callee without a body is taken at its word. */
export function callUsage(module: Module, call: Call, depth = 0): Usage {
  const name = calleeName(call);
  const callee = calleeOf(module, call);
  if (name?.startsWith('llvm.') && !callee?.blocks.length) return intrinsicUsage(name, call);
  if (!callee || callee.unreadBody) return anything(call.operands.length);
  if (callee.blocks.length > 0) return usageOf(module, callee, depth + 1);
  const { effects, pointers, willReturn, noUnwind } = sitePromises(call, callee);
  return {
    parameters: pointers.map((pointer) => ({
      accesses: effects.argument & (pointer?.permitted ?? access.both),
      escapes: pointer?.captures.result !== 'nothing' || pointer.captures.elsewhere !== 'nothing',
    })),
    other: effects.other,
    inaccessible: effects.inaccessible,
    mayNotReturn: !willReturn || [callee, call.site].some(({ attributes }) => hasAttribute(attributes, 'noreturn')),
    mayUnwind: !noUnwind,
  };
}

function analyse(module: Module, fn: IrFunction, depth: number): Usage {
  const usage = nothing(fn.parameters.length);
  usage.mayNotReturn = fn.blocks.length > 1 && new ControlFlow(fn).hasLoop;
  let rootsOf: ReturnType<typeof rootFinder> | undefined;
  const note = (value: Value, accesses: number, escapes: boolean): void => {
    if (elementOf(value.type).kind !== 'pointer') return;
    rootsOf ??= rootFinder(module, fn);
    for (const root of rootsOf(value)) {
      if (root === 'other') usage.other |= accesses;
      const parameter = typeof root === 'number' ? usage.parameters[root] : undefined;
      if (!parameter) continue;
      // It may come back from wherever it went.
      parameter.accesses |= escapes ? access.both : accesses;
      parameter.escapes ||= escapes;
    }
  };
  for (const instruction of instructionsOf(fn)) {
    const { op, operands, flags } = instruction;
    if (instruction.op === 'call') {
      const called = callUsage(module, instruction, depth);
      for (const [at, operand] of operands.entries()) {
        const { accesses = access.both, escapes = true } = called.parameters.at(at) ?? {};
        const isCopied = hasAttribute(instruction.site.argumentAttributes[at] ?? [], 'byval');
        note(operand, accesses | (isCopied ? access.read : access.none), escapes);
      }
      usage.other |= called.other;
      usage.inaccessible |= called.inaccessible;
      usage.mayNotReturn ||= called.mayNotReturn;
      usage.mayUnwind ||= called.mayUnwind;
    } else if (op === 'load') note(operands[0], access.read, false);
    else if (op === 'store') {
      note(operands[0], access.none, true);
      note(operands[1], access.write, false);
    } else if (!derives.test(op)) for (const operand of operands) note(operand, access.none, true);
    if (flags.includes('volatile')) usage.inaccessible = access.both;
  }
  return usage;
}

const usages = remembering((_: Module) => new Map<IrFunction, Usage>());
const deepestCall = 64;

export function usageOf(module: Module, fn: IrFunction, depth = 0): Usage {
  const known = usages(module);
  const cached = known.get(fn);
  if (cached) return cached;
  const most = anything(fn.parameters.length);
  if (depth > deepestCall) return most;
  // This is what a function that calls itself finds.
  known.set(fn, most);
  const usage = analyse(module, fn, depth);
  known.set(fn, usage);
  return usage;
}
