import type { Block, IrFunction } from '../module.ts';
import type { IrReader } from './reader.ts';

interface KnownBody {
  readonly blocks: readonly Block[];
  readonly usedGlobals: readonly string[];
  /** Undefined if the body has no pointers, so that it reads the same either way. */
  readonly typedPointers: boolean | undefined;
}

/** Attribute groups, metadata and numbered globals mean what the rest of the text makes them mean. */
const needsRestOfText = /[#!]|@\d/;

/**
 * The bodies read so far from texts that repeat each other, as a compiler's dumps do. A body met again gives the same
 * blocks, so its offsets are those of the text where it first stood.
 */
export class KnownBodies {
  private readonly byText = new Map<string, KnownBody>();
  private readonly selfContained = new WeakSet<readonly Block[]>();
  private readonly verified = new WeakSet<readonly Block[]>();

  /** What `readBlocks` gives for the body at the reader's brace. `signature` spells the result and parameters. */
  read(reader: IrReader, signature: string, readBlocks: () => readonly Block[]): readonly Block[] {
    const { start, source, dataLayout, deferred } = reader;
    const end = source.text.indexOf('\n}', start) + 2;
    const text = source.text.slice(start, end);
    if (text === '' || !reader.types.isEmpty || needsRestOfText.test(text)) return readBlocks();
    const key = `${dataLayout}\n${signature}${text}`;
    const known = this.byText.get(key);
    if (known && (known.typedPointers === undefined || known.typedPointers === reader.hasTypedPointers)) {
      for (const name of known.usedGlobals) reader.usedGlobals.add(name);
      reader.seek(end);
      return known.blocks;
    }
    const [outer, waiting] = [reader.usedGlobals, deferred.length];
    const used = new Set<string>();
    reader.usedGlobals = used;
    try {
      const blocks = readBlocks();
      if (reader.previousEnd !== end || deferred.length > waiting) return blocks;
      const typedPointers = /\b(?:ptr|alloca)\b|\*/.test(text) || used.size > 0 ? reader.hasTypedPointers : undefined;
      this.byText.set(key, { blocks, usedGlobals: [...used], typedPointers });
      if (used.size === 0) this.selfContained.add(blocks);
      return blocks;
    } finally {
      for (const name of used) outer.add(name);
      reader.usedGlobals = outer;
    }
  }

  /** Notes that these functions are valid. That holds in any module for a body that uses nothing outside itself. */
  noteVerified(functions: Iterable<IrFunction>): void {
    for (const { blocks } of functions) if (this.selfContained.has(blocks)) this.verified.add(blocks);
  }

  isVerified({ blocks }: IrFunction): boolean {
    return this.verified.has(blocks);
  }
}
