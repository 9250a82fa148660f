import { isLaidOutHere } from '../ir/interposition.ts';
import { layoutOf } from '../ir/layout.ts';
import type { Module } from '../ir/module.ts';
import type { Allocation } from '../reference/allocation.ts';
import type { Interpreter } from '../reference/interpreter.ts';
import { Pointer } from '../reference/lanes.ts';
import { ObjectUse } from '../reference/object-use.ts';
import type { RunOutcome } from '../reference/outcome.ts';
import type { BufferPromise } from '../signature/buffer-promises.ts';
import { footprintsOf } from '../signature/footprint.ts';
import { declaredAlignment } from '../signature/global-alignment.ts';
import type { Input } from '../signature/inputs.ts';

/** The least that a caller must give of one object. */
interface Grant {
  readonly use: ObjectUse;
  /** For each old run that wrote to it, 1 for each byte written. */
  readonly written: Uint8Array[];
  readonly writable: { readonly from: number; readonly to: number }[];
}

/**
 * Buffers are made larger than any run needs. But a caller need give only what the old program uses on that input, or
 * promises, so the new program has UB if it counts on more: on other bytes, a better alignment, or leave to write.
 */
export class CallerMemory {
  private readonly before: Interpreter;

  constructor(before: Interpreter) {
    this.before = before;
  }

  /** The UB that `actual` has with the least memory that these runs of the old program need. */
  excess(input: Input, olds: readonly RunOutcome[], actual: RunOutcome, after: Module): string | undefined {
    for (const [allocation, use] of actual.memory.uses) {
      const grant = usedBy(olds, allocation.name);
      const exceeded = (): string | undefined => this.excessIn(allocation, use, grant, actual, after);
      if (!exceeded()) continue;
      this.addPromises(grant, allocation, input);
      const reason = exceeded();
      if (reason) return reason;
    }
    return undefined;
  }

  private excessIn(
    allocation: Allocation,
    use: ObjectUse,
    grant: Grant,
    actual: RunOutcome,
    after: Module,
  ): string | undefined {
    const { name } = allocation;
    const isModel = actual.settings?.modelled === true;
    const { alignBytes } = grant.use;
    const misaligned = (known: number): string | undefined =>
      use.alignBytes > known
        ? `an access to ${name} with align ${use.alignBytes}, where the old program needs only ${known}`
        : undefined;
    if (allocation.kind === 'global') {
      const [was, is] = [this.before.program.module, after].map((module) => module.globals.get(name.slice(1)));
      if (isModel || !is) return undefined;
      if (is.linkage.includes('extern_weak') && grant.use.to < 0) return `an access to ${name}, which may be null`;
      const declared = was && !isLaidOutHere(is) ? was : is;
      return misaligned(Math.max(alignBytes, declaredAlignment(declared, layoutOf(after))));
    }
    const originBytes = this.before.inputMemory.originOf(name);
    const at = (offset: number): string => `byte ${offset - originBytes} of ${name}`;
    // Machine code may read the whole of an aligned unit, since none crosses a page.
    const slack = (offset: number): number => (isModel ? (Number(allocation.base) + offset) & (alignBytes - 1) : 0);
    const from = grant.use.from - slack(grant.use.from);
    const to = grant.use.to + (isModel ? alignBytes - 1 - slack(grant.use.to - 1) : 0);
    if (use.from < from || use.to > to)
      return `an access to ${at(use.from < from ? use.from : use.to - 1)}, which the old program does not need to exist`;
    const written = actual.memory.writtenIn(allocation);
    for (let offset = use.from; written && offset < use.to; offset++) {
      if (!written[offset] || grant.written.some((bytes) => bytes[offset])) continue;
      if (!grant.writable.some(({ from, to }) => offset >= from && offset < to))
        return `a store to ${at(offset)}, which the old program does not need to be writable`;
    }
    return misaligned(alignBytes);
  }

  private addPromises(grant: Grant, { name, kind }: Allocation, input: Input): void {
    const { program, inputMemory, shape } = this.before;
    const analysis = footprintsOf(program);
    const isAccessed = grant.use.to >= 0;
    const add = ({ alignBytes, sizeBytes, writable }: BufferPromise, from: number): void => {
      const to = from + sizeBytes;
      grant.use.alignBytes = Math.max(grant.use.alignBytes, alignBytes);
      // An `inbounds` step starts inside the object that it leads into.
      if (sizeBytes > 0 || (isAccessed && analysis.stepsInBounds)) grant.use.note(from, to, 1);
      if (writable) grant.writable.push({ from, to });
    };
    for (const [position, footprint] of analysis.parameters) {
      const pointer = inputMemory.pointerFor(position, input);
      if (pointer instanceof Pointer && pointer.allocation?.name === name)
        add(analysis.promiseFor(footprint), Number(pointer.address - pointer.allocation.base));
    }
    // A buffer behind another is named by the first form of the program, so this form's promises cannot be told apart.
    for (const { role, owner } of shape.objects) {
      const pointer = role === 'buffer' && typeof owner === 'string' && inputMemory.pointerFor(owner, input);
      if (pointer instanceof Pointer && pointer.allocation?.name === name)
        add(analysis.promiseFor(undefined), Number(pointer.address - pointer.allocation.base));
    }
    const footprint = kind === 'global' ? analysis.globals.get(name.slice(1)) : undefined;
    if (footprint) add(analysis.promiseFor(footprint), inputMemory.originOf(name));
  }
}

function usedBy(olds: readonly RunOutcome[], name: string): Grant {
  const grant: Grant = { use: new ObjectUse(), written: [], writable: [] };
  for (const { memory } of olds) {
    const allocation = memory.allocationNamed(name);
    const use = allocation && memory.uses.get(allocation);
    if (use) grant.use.note(use.from, use.to, use.alignBytes);
    for (const from of use?.words ?? []) {
      grant.use.note(from, from + 4, 4);
      grant.writable.push({ from, to: from + 4 });
    }
    const written = allocation && memory.writtenIn(allocation);
    if (written) grant.written.push(written);
  }
  return grant;
}
