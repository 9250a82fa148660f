import { remembering } from '../../base/remembering.ts';
import type { Module } from '../../ir/module.ts';
import { access as kinds } from '../../ir/promises/declared.ts';
import { typesAreApart } from '../../ir/promises/metadata.ts';
import type { Allocation } from '../allocation.ts';
import { type AbstractMachine, undefinedBehaviour } from '../machine.ts';
import { type Access, mayBreak } from './accesses.ts';

const answersIn = remembering((_: Module) => new Map<string, boolean | undefined>());

function areApart(module: Module, first: string, second: string): boolean | undefined {
  const [answers, key] = [answersIn(module), `${first} ${second}`];
  if (!answers.has(key)) answers.set(key, typesAreApart(module, first, second));
  return answers.get(key);
}

const reason = 'accesses overlap whose !tbaa types do not alias';

/** The kinds of access that each byte of one object has had under one tag. */
interface TagHistory {
  readonly tag: string;
  readonly bytes: number[];
}

/** The promises of `!tbaa`, which hold for as long as an object lives. */
export class TypeHistory {
  /** Most objects are accessed under one tag, and then nothing is compared. */
  private readonly objects = new Map<Allocation, TagHistory[]>();

  access(machine: AbstractMachine, module: Module, access: Access): void {
    const histories = this.objects.get(access.allocation) ?? [];
    if (histories.length === 0) this.objects.set(access.allocation, histories);
    const [kind, clashing] = access.writes ? [kinds.write, kinds.both] : [kinds.read, kinds.write];
    for (const { offsetBytes, sizeBytes, tag } of access.site.tags?.types ?? []) {
      const from = access.offset + offsetBytes;
      const to = Math.min(from + sizeBytes, access.offset + access.sizeBytes);
      let own: number[] | undefined;
      for (const { tag: other, bytes } of histories) {
        if (other === tag) own = bytes;
        else if (hasAny(bytes, from, to, clashing)) requireAliasing(machine, module, tag, other);
      }
      if (!own) {
        own = [];
        histories.push({ tag, bytes: own });
      }
      for (let at = from; at < to; at++) own[at] = (own[at] ?? kinds.none) | kind;
    }
  }

  forget(allocation: Allocation): void {
    this.objects.delete(allocation);
  }
}

function hasAny(bytes: readonly number[], from: number, to: number, wanted: number): boolean {
  for (let at = from; at < to; at++) if ((bytes[at] ?? kinds.none) & wanted) return true;
  return false;
}

function requireAliasing(machine: AbstractMachine, module: Module, first: string, second: string): void {
  const apart = areApart(module, first, second);
  if (apart === undefined) mayBreak(machine, reason);
  else if (apart) undefinedBehaviour(reason);
}
