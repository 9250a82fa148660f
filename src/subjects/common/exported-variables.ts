import { Unsupported } from '../../../interp/base/errors.ts';
import { remembering } from '../../../interp/base/remembering.ts';
import { bindingOf } from '../../../interp/ir/binding.ts';
import { plainFunction } from '../../../interp/ir/builder.ts';
import { fingerprint } from '../../../interp/ir/fingerprint.ts';
import { noFlags } from '../../../interp/ir/flags.ts';
import {
  byName,
  type GlobalVariable,
  isVisible,
  judgedFunctions,
  type Module,
  type Program,
} from '../../../interp/ir/module.ts';
import { spellName } from '../../../interp/ir/names.ts';
import { spellValue } from '../../../interp/ir/print-value.ts';
import { reachedBy } from '../../../interp/ir/reach.ts';
import { pointerType, voidType } from '../../../interp/ir/types.ts';
import { globalAddress } from '../../../interp/ir/values.ts';
import type { Allocation } from '../../../interp/reference/allocation.ts';
import { Image } from '../../../interp/reference/image.ts';
import { Pointer, Undef } from '../../../interp/reference/lanes.ts';
import { seenIn } from '../../../interp/refinement/match.ts';
import { POISON } from '../../../interp/semantics/lane-semantics.ts';
import { inputShape } from '../../../interp/signature/shape.ts';

// What other modules see of a module's variables. No run shows it, as each run gives such variables new contents.

const constructors = 'llvm.global_ctors';

/** What the subject was free to do to variables. */
export interface Liberties {
  readonly internalizes?: boolean;
  /** Whether it saw the module's constructors, which it may run at compile time. */
  readonly sawConstructors?: boolean;
  /** Whether the new module may be only a part of its output. */
  readonly isPartial?: boolean;
}

/** Whether a pipeline or command asks for symbols to be made internal. */
export const internalizes = (pipeline: string | undefined): boolean => /internalize/i.test(pipeline ?? '');

const withoutBodies = remembering((functions: Module['functions']) =>
  byName([...functions.values()].map(({ name, linkage }) => ({ ...plainFunction(name, voidType, []), linkage }))),
);

/** A program that reaches a variable, and does nothing. */
function reaching(module: Module, name: string): Program {
  const address = globalAddress(pointerType(0), name);
  const use = { op: 'freeze', name: 'address', type: address.type, operands: [address], flags: noFlags } as const;
  const end = { op: 'unreachable', name: undefined, type: voidType, operands: [], flags: noFlags } as const;
  return { module, fn: { ...plainFunction('', voidType, []), blocks: [{ label: 'entry', instructions: [use, end] }] } };
}

/** Compares bytes, since a pass may respell a constant or turn `half` into `i16`. */
function holdsSameBytes(before: Program, after: Program, name: string): boolean {
  const shape = inputShape({ module: before.module, fn: { ...before.fn, blocks: [] } });
  const [old, now] = [before, after].map((program) => new Image(program, shape, false));
  const seen = new Set<string>();
  const pointsAlike = (was: Pointer, is: Pointer): boolean => {
    const [from, to] = [was.allocation, is.allocation];
    if (!from || !to) return was.address === is.address;
    if (was.address - from.base !== is.address - to.base) return false;
    // A pass may merge equal functions.
    if (from.kind === 'function') return to.kind === 'function' && (!from.visible || from.name === to.name);
    return from.visible ? from.name === to.name : isSame(from, to);
  };
  const isSame = (from: Allocation, to: Allocation): boolean => {
    if (seen.has(`${from.name} ${to.name}`)) return true;
    seen.add(`${from.name} ${to.name}`);
    if (from.sizeBytes !== to.sizeBytes) return false;
    const [was, is] = [old.initialContents(from), now.initialContents(to)];
    for (let at = 0; at < from.sizeBytes; at++) {
      if (was.plainlyEqual(is, at)) continue;
      const [first, second] = [was.pieces(at, 1), is.pieces(at, 1)];
      const [expected, lane, other] = [seenIn(first), first[0].lane, second[0].lane];
      if (expected === POISON || expected instanceof Undef) continue;
      const arePointers = lane instanceof Pointer && other instanceof Pointer;
      if (!(arePointers ? pointsAlike(lane, other) : expected === seenIn(second))) return false;
    }
    return true;
  };
  return isSame(old.allocations.get(name) as Allocation, now.allocations.get(name) as Allocation);
}

/** For an initialiser that cannot be laid out. LLVM respells an address's offset, so there only the symbols count. */
function outlineOf({ initializer }: GlobalVariable): string {
  const text = initializer ? spellValue(initializer) : '';
  return text.includes('getelementptr') ? `${text.match(/@(?:"[^"]*"|[-\w$.]+)/g)}` : text;
}

function startsAlike(before: Module, after: Module, old: GlobalVariable, now: GlobalVariable): boolean {
  // LLVM fills in a missing layout as it reads.
  const { dataLayout } = after;
  const [first, second] = [before, after].map((module) =>
    reaching({ ...module, dataLayout, functions: withoutBodies(module.functions) }, old.name),
  );
  if (fingerprint(first) === fingerprint(second)) return true;
  try {
    return holdsSameBytes(first, second, old.name);
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    return outlineOf(old) === outlineOf(now);
  }
}

function isSetByFoldedConstructor(before: Module, after: Module, name: string): boolean {
  const listed = (module: Module): number => {
    const type = module.globals.get(constructors)?.type;
    return type?.kind === 'array' ? type.length : 0;
  };
  return (
    listed(after) < listed(before) &&
    reachedBy(reaching(before, constructors)).globals.some((global) => global.name === name)
  );
}

function changeOf(old: GlobalVariable, before: Module, after: Module, may: Liberties): string | undefined {
  const { name, linkage } = old;
  if (!old.initializer || !isVisible(old) || name.startsWith('llvm.')) return undefined;
  const now = after.globals.get(name);
  if (may.internalizes && !(now && isVisible(now))) return undefined;
  const variable = `the exported variable @${spellName(name)}`;
  if (!now) {
    const mayLack = may.isPartial || after.aliases.has(name) || linkage.some((word) => word.startsWith('linkonce'));
    return mayLack ? undefined : `${variable} is missing from the output`;
  }
  if (!now.initializer) return `${variable} is no longer defined`;
  if (bindingOf(old) !== bindingOf(now))
    return `${variable} was ${bindingOf(old) || 'external'}, and is now ${bindingOf(now) || 'external'}`;
  if (now.constant && !old.constant) return `${variable} has become constant`;
  if (startsAlike(before, after, old, now)) return undefined;
  if (may.sawConstructors && isSetByFoldedConstructor(before, after, name)) return undefined;
  return `${variable} has another initial value`;
}

/** How the first of these variables of `before` that looks different to other modules has changed. */
export function variableChange(
  variables: readonly GlobalVariable[],
  before: Module,
  after: Module,
  may: Liberties,
): string | undefined {
  if (before === after) return undefined;
  for (const variable of variables) {
    const change = changeOf(variable, before, after, may);
    if (change) return change;
  }
  return undefined;
}

/** The variables that no judged function answers for. */
export const unusedVariables = remembering((module: Module): GlobalVariable[] => {
  if (module.globals.size === 0) return [];
  const used = new Set(judgedFunctions(module).flatMap((fn) => reachedBy({ module, fn }).globals));
  return [...module.globals.values()].filter((variable) => !used.has(variable));
});
