import type { SourceText } from '../../base/errors.ts';
import { inputLimits } from '../../base/limits.ts';
import type { Module } from '../module.ts';
import { isNumbered } from '../names.ts';
import type { Type } from '../types.ts';
import type { Value } from '../values.ts';
import { AttributeGroups } from './attribute-groups.ts';
import type { KnownBodies } from './known-bodies.ts';
import { Lexer } from './lexer.ts';
import { TypeTable } from './type-table.ts';

const fileLimit = `the limit of ${inputLimits.fileBytes / 2 ** 20} MiB`;

/** A lexer, and what is known so far of the module that it reads. */
export class IrReader extends Lexer {
  readonly types: TypeTable;
  readonly groups = new AttributeGroups();
  /** Work that needs the attribute groups, which stand at the end of a file. */
  readonly deferred: (() => void)[] = [];
  /** The globals that the text refers to, but for callees that became operations or were dropped. */
  usedGlobals = new Set<string>();
  /** Where each numbered metadata node was first attached. */
  readonly attachedNodes = new Map<string, number>();
  /** Number constants by type and spelling. */
  readonly literals = new Map<Type, Map<string, Value>>();
  readonly knownBodies: KnownBodies | undefined;
  dataLayout: string | undefined;
  depth = 0;
  /** The greatest `depth` since this was last reset. */
  deepest = 0;
  private readonly context: Module | undefined;
  private expandedSize = 0;
  private takenNames: ReadonlySet<string> | undefined;
  private typedPointers: boolean | undefined;

  /** `context` is the module that the text is a part of, if it is not a whole one. */
  constructor(source: SourceText, context?: Module, knownBodies?: KnownBodies) {
    super(source);
    if (source.text.length > inputLimits.fileBytes) this.fail(`the file is larger than ${fileLimit}`, 0);
    this.context = context;
    this.knownBodies = knownBodies;
    this.dataLayout = context?.dataLayout;
    this.types = new TypeTable(this, context?.types);
  }

  /** The offset to record for the current token. A part of a module has none, as it is not the module's source. */
  get offset(): number | undefined {
    return this.context ? undefined : this.start;
  }

  /** Goes into a type or constant. The caller restores `depth`. */
  descend(levels = 1): void {
    this.depth += levels;
    this.deepest = Math.max(this.deepest, this.depth);
    if (this.depth > inputLimits.nesting) {
      this.fail(`types and constants may be nested no deeper than the limit of ${inputLimits.nesting}`);
    }
  }

  /** Accounts for shorthand that is written out, so that a small file cannot fill the memory. */
  expand(size: number): void {
    this.expandedSize += size;
    if (this.expandedSize > inputLimits.fileBytes) {
      this.fail(`with its splats, type aliases and attribute groups written out, the file is larger than ${fileLimit}`);
    }
  }

  /** A numbered global gets a name, since its number would change whenever another is added or removed. */
  globalName(written: string): string {
    if (!isNumbered(written)) return written;
    this.takenNames ??= new Set(
      [this.source, this.context?.source].flatMap((source) => source?.text.match(/(?<=@"?)anon\.[\d_]+/g) ?? []),
    );
    let name = `anon.${written}`;
    while (this.takenNames.has(name)) name += '_';
    return name;
  }

  /** The address space that the data layout gives to allocas (`A`), globals (`G`) or code (`P`). */
  layoutAddressSpace(letter: string): number {
    const at = this.dataLayout === undefined ? -1 : `-${this.dataLayout}`.indexOf(`-${letter}`);
    return at < 0 ? 0 : Number.parseInt(this.dataLayout?.slice(at + 1) ?? '', 10) || 0;
  }

  /** As for LLVM 15 and 16, the first pointer type in the text decides. */
  get hasTypedPointers(): boolean {
    if (this.typedPointers === undefined) {
      const scout = new Lexer(this.source);
      while (!scout.is('end') && !scout.at('*') && !scout.at('ptr')) scout.next();
      this.typedPointers = scout.at('*');
    }
    return this.typedPointers;
  }

  /** Consumes a comma, unless it starts an instruction's metadata. */
  acceptOperandComma(): boolean {
    const comma = this.start;
    if (!this.accept(',')) return false;
    if (!this.is('metadata')) return true;
    this.seek(comma);
    return false;
  }
}
