import type { Module } from '../../ir/module.ts';
import { typesAreApart } from '../../ir/promises/metadata.ts';
import { remembering } from '../../ir/references.ts';
import type { Allocation } from '../allocation.ts';
import type { AbstractMachine } from '../machine.ts';
import { type Access, AccessHistory, breakAliasing, mayBreak } from './accesses.ts';

const answersIn = remembering((_: Module) => new Map<string, boolean | undefined>());

function areApart(module: Module, first: string, second: string): boolean | undefined {
  const [answers, key] = [answersIn(module), `${first} ${second}`];
  if (!answers.has(key)) answers.set(key, typesAreApart(module, first, second));
  return answers.get(key);
}

const reason = 'accesses overlap whose !tbaa types do not alias';

/** The promises of `!tbaa`, which hold for as long as an object lives. */
export class TypeHistory {
  private readonly byTag = new Map<string, AccessHistory>();

  access(machine: AbstractMachine, module: Module, access: Access): void {
    for (const { offsetBytes, sizeBytes, tag } of access.site.tags?.types ?? []) {
      const from = access.offset + offsetBytes;
      const to = Math.min(from + sizeBytes, access.offset + access.sizeBytes);
      for (const [other, history] of this.byTag) {
        const clashes = other === tag ? [] : history.clashes(access, from, to, 0);
        const apart = clashes.length > 0 && areApart(module, tag, other);
        if (apart === undefined) mayBreak(machine, reason);
        else if (apart) for (const offset of clashes) breakAliasing(access, offset, reason);
      }
      const own = this.byTag.get(tag) ?? new AccessHistory();
      this.byTag.set(tag, own);
      own.note(access, from, to);
    }
  }

  forget(allocation: Allocation): void {
    for (const history of this.byTag.values()) history.forget(allocation);
  }
}
