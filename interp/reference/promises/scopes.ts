import { ControlFlow } from '../../ir/cfg.ts';
import type { Instruction } from '../../ir/instructions.ts';
import type { IrFunction, Module } from '../../ir/module.ts';
import { accessTags, type ScopeTags, scopesDeclaredBy, scopesThatPart } from '../../ir/promises/metadata.ts';
import type { Allocation } from '../allocation.ts';
import type { AbstractMachine } from '../machine.ts';
import { type Access, AccessHistory, breakAliasing } from './accesses.ts';

/** That the accesses of another class are apart, until one of these scopes is declared anew. */
interface Parting {
  readonly other: string;
  readonly scopes: readonly string[];
  /** Whether the scopes are declared above every access that names them, so that it is known where they hold. */
  readonly declared: boolean;
}

/** For each class of accesses, by its key. */
export type Partings = ReadonlyMap<string, readonly Parting[]>;

/** Undefined if the function's scopes keep no accesses apart. */
export function partingsIn(module: Module, fn: IrFunction): Partings | undefined {
  const classes = new Map<string, { tags: ScopeTags; places: [block: number, index: number][] }>();
  const declarations: { scopes: readonly string[]; block: number; index: number }[] = [];
  const note = (instruction: Instruction, block: number, index: number): void => {
    const scopes = scopesDeclaredBy(module, instruction);
    if (scopes.length > 0) declarations.push({ scopes, block, index });
    const tags = scopes.length > 0 ? undefined : accessTags(module, instruction)?.scoped;
    if (!tags) return;
    if (!classes.has(tags.key)) classes.set(tags.key, { tags, places: [] });
    classes.get(tags.key)?.places.push([block, index]);
  };
  for (const [block, { instructions }] of fn.blocks.entries())
    for (const [index, instruction] of instructions.entries()) note(instruction, block, index);
  if (classes.size === 0) return undefined;
  const flow = new ControlFlow(fn);
  const isDeclared = (scope: string, [block, index]: [number, number]): boolean =>
    declarations.some(
      (each) =>
        each.scopes.includes(scope) && (each.block === block ? each.index < index : flow.dominates(each.block, block)),
    );
  const all = [...classes.values()];
  const between = (a: (typeof all)[number], b: (typeof all)[number]): Parting[] =>
    scopesThatPart(module, a.tags, b.tags).map((scopes) => ({
      other: b.tags.key,
      scopes,
      declared: scopes.every((scope) => [...a.places, ...b.places].every((place) => isDeclared(scope, place))),
    }));
  const partings = all.map((own) => [own.tags.key, all.flatMap((other) => between(own, other))] as const);
  return partings.some(([, list]) => list.length > 0) ? new Map(partings) : undefined;
}

/** The promises of `!alias.scope` and `!noalias` in one call of a function. */
export class ScopeHistory {
  /** When the function last took a back edge. */
  iterationTime = 0;
  private readonly partings: Partings;
  private readonly byClass = new Map<string, AccessHistory>();
  private readonly declaredAt = new Map<string, number>();

  constructor(partings: Partings) {
    this.partings = partings;
  }

  declare(scopes: readonly string[], time: number): void {
    for (const scope of scopes) this.declaredAt.set(scope, time);
  }

  access(machine: AbstractMachine, access: Access, { key }: ScopeTags): void {
    const partings = this.partings.get(key) ?? [];
    if (partings.length === 0) return;
    const [from, to] = [access.offset, access.offset + access.sizeBytes];
    for (const { other, scopes, declared } of partings) {
      const history = this.byClass.get(other);
      if (!history) continue;
      // The vectoriser declares no scopes, though its checks hold for one run of an inner loop only.
      let since = declared || machine.settings.side === 'old' ? 0 : this.iterationTime;
      for (const scope of scopes) since = Math.max(since, this.declaredAt.get(scope) ?? 0);
      for (const offset of history.clashes(access, from, to, since))
        breakAliasing(access, offset, 'accesses overlap that alias scopes keep apart');
    }
    const own = this.byClass.get(key) ?? new AccessHistory();
    this.byClass.set(key, own);
    own.note(access, from, to);
  }

  forget(allocation: Allocation): void {
    for (const history of this.byClass.values()) history.forget(allocation);
  }
}
