import { hasAttribute } from '../../ir/attributes.ts';
import type { Call } from '../../ir/instructions.ts';
import type { IrFunction, Module } from '../../ir/module.ts';
import { sitePromises } from '../../ir/promises/calls.ts';
import { access, type CallPromises, type PointerPromises } from '../../ir/promises/declared.ts';
import { accessTags } from '../../ir/promises/metadata.ts';
import { hasKnownMeaning, isPrimitive } from '../../semantics/callees.ts';
import type { Allocation } from '../allocation.ts';
import { type Lane, Pointer, sampleOf } from '../lanes.ts';
import { type AbstractMachine, RunStop, undefinedBehaviour } from '../machine.ts';
import type { Builtin } from '../memory-actions.ts';
import { mayBreak } from './accesses.ts';
import { basesOf } from './argument.ts';

// No run shows what a function without a body does, so the promises about it are collected as claims. A claim that only
// the new program makes is false of some such function.

const denials = (permitted: number, what: string): string[] => [
  ...(permitted & access.read ? [] : [`does not read ${what}`]),
  ...(permitted & access.write ? [] : [`does not write ${what}`]),
];

const neverCaptures = ({ captures }: PointerPromises): boolean =>
  captures.result === 'nothing' && captures.elsewhere === 'nothing';

/** The accesses through a pointer argument that the calls in progress permit. */
function permittedByCallers(machine: AbstractMachine, lane: Lane, isTail: boolean): number {
  const pointer = sampleOf(lane);
  const allocation = pointer instanceof Pointer ? pointer.allocation : undefined;
  // No callee can do much with such a pointer, so a pass may claim what it likes.
  if (!allocation || allocation.constant) return machine.settings.side === 'old' ? access.none : access.both;
  const { stack, calls } = machine.promises;
  const depth = stack.find(machine.memory, allocation)?.depth ?? (machine.promises.isEntryCopy(allocation) ? 1 : 0);
  if (isTail && depth === machine.depth) return access.none;
  const bases = basesOf(lane);
  let permitted = bases.reduce((all: number, { promises }) => all & promises.permitted, access.both);
  for (const call of calls) {
    if (call.watch.promises.tail && call.isCallers(machine, allocation)) return access.none;
    const isBased = call.arguments.some((argument) => bases.includes(argument));
    if (!call.owns(machine, allocation)) permitted &= call.watch.promises.effects[isBased ? 'argument' : 'other'];
  }
  return permitted;
}

function claimsAbout(machine: AbstractMachine, own: CallPromises, pointers: readonly (Lane | undefined)[]): string[] {
  const isOld = machine.settings.side === 'old';
  const all = [own, ...machine.promises.calls.map(({ watch }) => watch.promises)];
  const [other, inaccessible] = (['other', 'inaccessible'] as const).map((kind) =>
    all.reduce((permitted: number, { effects }) => permitted & effects[kind], access.both),
  );
  const claims = [...denials(other, 'global memory'), ...denials(inaccessible, 'memory of its own')];
  const [vouched, promised] = [own.effects.other | own.effects.inaccessible, other | inaccessible];
  for (const [position, lane] of pointers.entries()) {
    const pointer = own.pointers[position];
    if (lane === undefined || !pointer) continue;
    const [what, declared] = [`argument ${position + 1}`, pointer.permitted & own.effects.argument];
    const permitted = declared & permittedByCallers(machine, lane, own.tail);
    const sample = sampleOf(lane);
    const isVariable = sample instanceof Pointer && sample.allocation?.constant === false;
    if (isVariable && permitted !== declared) mayBreak(machine, `a function without a body may access its ${what}`);
    claims.push(...denials(permitted, `through ${what}`));
    // LLVM infers it of a callee that has nowhere to put a pointer.
    const isImplied = isOld && !(other & access.write);
    if (isImplied || [pointer, ...basesOf(lane).map(({ promises }) => promises)].some(neverCaptures))
      claims.push(`does not capture ${what}`);
  }
  if (vouched !== promised) mayBreak(machine, 'a function without a body may access memory');
  const onlyReads = !((other | inaccessible) & access.write);
  if (all.some(({ willReturn, mustProgress }) => willReturn || (isOld && mustProgress && onlyReads)))
    claims.push('returns');
  if (all.some(({ noUnwind }) => noUnwind)) claims.push('does not unwind');
  return claims;
}

/** Tells the promises in force that a callee may have accessed their objects. */
function noteAccesses(machine: AbstractMachine, given: readonly Lane[], changed: ReadonlySet<Allocation>): void {
  const { calls, invariants } = machine.promises;
  for (const call of calls) {
    call.permission.mayBeWritten = true;
    for (const argument of call.arguments) {
      const { allocation, holders, isExposed } = argument;
      const reaching = given.filter((lane) => lane instanceof Pointer && lane.allocation === allocation);
      for (const lane of reaching) argument.noteOpaqueAccess(basesOf(lane).includes(argument));
      if (holders.size > 0 || isExposed) argument.noteOpaqueAccess(true);
      if (allocation && changed.has(allocation) && reaching.length === 0) argument.noteOpaqueAccess(false);
    }
  }
  if ([...(invariants?.objects ?? [])].some((allocation) => changed.has(allocation)))
    mayBreak(machine, 'a function without a body changes memory that is loaded with !invariant.load');
}

/** Gives the objects of aliasing promises that have changed since it was called. */
function watchObjects({ promises, memory }: AbstractMachine): () => Set<Allocation> {
  const owned = promises.calls.flatMap((call) => call.arguments.filter((argument) => argument.promises.noalias));
  const before = owned
    .flatMap(({ allocation }) => (allocation && memory.isLive(allocation) ? [allocation] : []))
    .concat([...(promises.invariants?.objects ?? [])].filter((allocation) => memory.isLive(allocation)))
    .map((allocation) => [allocation, memory.bytesOf(allocation).data.slice()] as const);
  const hasChanged = ([allocation, data]: (typeof before)[number]): boolean =>
    memory.bytesOf(allocation).data.some((byte, at) => byte !== data[at]);
  return () => new Set(before.filter(hasChanged).map(([allocation]) => allocation));
}

/** Holds a call of a function without a body to the promises of its site, its declaration and its callers. */
export function watchingOpaque(
  module: Module,
  call: Call,
  name: string,
  declaration: IrFunction | undefined,
  run: Builtin,
): Builtin {
  if (isPrimitive(name)) return run;
  const own = sitePromises(call, declaration);
  const attributes = [...call.site.attributes, ...(declaration?.attributes ?? [])];
  const isKnown = hasKnownMeaning(name, attributes);
  const isSpeculatable = hasAttribute(attributes, 'speculatable');
  const touchesMemory = (own.effects.argument | own.effects.other) !== access.none && !name.startsWith('llvm.');
  const tags = touchesMemory ? accessTags(module, call) : undefined;
  const copies = call.operands.map((_, at) => hasAttribute(call.site.argumentAttributes[at] ?? [], 'byval'));
  return (machine, operands) => {
    const ledger = machine.promises;
    const isOld = machine.settings.side === 'old';
    const pointers = operands.map(([lane], at) => (own.pointers[at] && !copies[at] ? lane : undefined));
    ledger.effects++;
    // LLVM knows more of such a function than its attributes say.
    if (!isKnown) {
      const claims = ledger.claims.get(name) ?? new Set();
      ledger.claims.set(name, claims);
      for (const claim of claimsAbout(machine, own, pointers)) claims.add(claim);
      if (isSpeculatable) claims.add('returns');
    }
    if (tags && (tags.types.length > 0 || ledger.scopes)) mayBreak(machine, `the call of @${name} has alias metadata`);
    const changed = touchesMemory && isOld ? watchObjects(machine) : undefined;
    try {
      const result = run(machine, operands);
      const given = pointers.flatMap((lane): Lane[] => (lane === undefined ? [] : [sampleOf(lane)]));
      if (touchesMemory) noteAccesses(machine, given, changed?.() ?? new Set());
      return result;
    } catch (stop) {
      const mustReturn = own.willReturn || ledger.calls.some(({ watch }) => watch.promises.willReturn);
      if (stop instanceof RunStop && stop.kind === 'exited' && mustReturn)
        undefinedBehaviour(`@${name} does not return, though willreturn promises it`);
      throw stop;
    }
  };
}
