import { doubleType, i1, pointerType, type ScalarType, scalarBits } from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';
import { knownBits, overwrite, slice, type Word, wholeValue, widthOf, wordOf } from '../ptx/words.ts';
import { junkIn, nextAfter, Registers, sameWord } from './registers.ts';
import { type OpenBlock, partAt, varyingParts, type WaveEmitter, wholePointer } from './wave-emitter.ts';

/** A block that has yet to be ended, and the registers at its end. */
export interface Path {
  readonly block: OpenBlock;
  readonly registers: Registers;
}

/** What one phi holds: a part of a register, or all of two. */
export interface Piece {
  readonly names: readonly string[];
  readonly start: number;
  readonly type: ScalarType;
}

const isUnset = (registers: Registers, names: readonly string[]): boolean =>
  names.every((name) => sameWord(registers.get(name), junkIn(name)));

/** The register and the next, if they hold a pointer or a double. */
function pairAt(name: string, all: readonly Registers[]): Piece | undefined {
  const names = [name, nextAfter(name)];
  const words = all.map((registers) => registers.getAll(names));
  if (words.some((word) => wholeValue(word)?.type === doubleType)) return { names, start: 0, type: doubleType };
  const fits = (word: Word, at: number): boolean =>
    wholePointer(word) !== undefined || knownBits(word) === 0n || isUnset(all[at], names);
  return words.some(wholePointer) && words.every(fits) ? { names, start: 0, type: pointerType() } : undefined;
}

function piecesFor(names: readonly string[], all: readonly Registers[]): Piece[] {
  const pairs: Piece[] = [];
  const paired = new Set<string>();
  for (const name of names) {
    const pair = names.includes(nextAfter(name)) ? pairAt(name, all) : undefined;
    if (!pair || pair.names.some((each) => paired.has(each))) continue;
    pairs.push(pair);
    for (const each of pair.names) paired.add(each);
  }
  const singles = names
    .filter((name) => !paired.has(name))
    .flatMap((name) => varyingParts(all.map((each) => each.get(name))).map((part) => ({ names: [name], ...part })));
  return [...pairs, ...singles];
}

const namesIn = (all: readonly Registers[]): string[] => [...new Set(all.flatMap(({ words }) => [...words.keys()]))];

function bitsOf({ names, start, type }: Piece, registers: Registers): Word {
  const isNoPointer = type.kind === 'pointer' && isUnset(registers, names);
  return isNoPointer ? wordOf({ kind: 'zero', type }) : slice(registers.getAll(names), start, scalarBits(type));
}

function put({ names, start }: Piece, word: Word, registers: Registers): void {
  registers.setAll(names, overwrite(registers.getAll(names), start, word));
}

/** A block with phis, to which paths can be added. */
export class Junction {
  /** At the start of the block. */
  readonly registers: Registers;
  readonly block: OpenBlock;
  private readonly emitter: WaveEmitter;
  private readonly labels: string[] = [];
  private readonly phis: readonly { readonly piece: Piece; readonly operands: Value[] }[];

  constructor(emitter: WaveEmitter, common: Registers, pieces: readonly Piece[]) {
    this.emitter = emitter;
    this.registers = new Registers(common);
    this.block = emitter.newBlock();
    emitter.resume(this.block);
    this.phis = pieces.map((piece) => ({ piece, operands: [] }));
    for (const { piece, operands } of this.phis)
      put(piece, wordOf(emitter.emit({ op: 'phi', type: piece.type, labels: this.labels, operands })), this.registers);
  }

  add({ block, registers }: Path): void {
    const { emitter } = this;
    emitter.resume(block);
    this.labels.push(block.label);
    for (const { piece, operands } of this.phis) operands.push(emitter.value(bitsOf(piece, registers), piece.type));
    emitter.jump(this.block.label);
  }

  /** The pieces that it would need for this path as well. Undefined if it has them. */
  piecesWith(entry: Registers, again: Registers): Piece[] | undefined {
    const pieces = this.phis.map(({ piece }) => piece);
    const covered = new Registers(again);
    for (const piece of pieces) put(piece, bitsOf(piece, this.registers), covered);
    const missed = namesIn([this.registers, again]).filter(
      (name) => !sameWord(this.registers.get(name), covered.get(name)),
    );
    if (missed.length === 0) return undefined;
    const grown = missed.filter((name) => pieces.some(({ names }) => names.includes(name)));
    const whole = (name: string): Piece => ({
      names: [name],
      ...partAt([again.get(name)], 0, widthOf(again.get(name))),
    });
    const added = piecesFor(
      missed.filter((name) => !grown.includes(name)),
      [entry, again],
    );
    return [...pieces.filter(({ names }) => !grown.includes(names[0])), ...grown.map(whole), ...added];
  }
}

/** The condition that chose between the paths, if the piece is just that. `exec` is so known again after an `if`. */
function conditionBehind(piece: Piece, all: readonly Registers[]): [Value, isNegated: boolean] | undefined {
  const bits = piece.type === i1 ? all.map((registers) => knownBits(bitsOf(piece, registers))) : [undefined];
  if (bits.includes(undefined)) return undefined;
  for (const [condition, holds] of all[0].facts) {
    const isNegated = holds !== (bits[0] === 1n);
    if (all.every(({ facts }, at) => facts.get(condition) === ((bits[at] === 1n) !== isNegated)))
      return [condition, isNegated];
  }
  return undefined;
}

/** Leads the paths into one, on which the emitter goes on. */
export function join(emitter: WaveEmitter, paths: readonly Path[]): Registers {
  if (paths.length === 1) {
    emitter.resume(paths[0].block);
    return paths[0].registers;
  }
  const all = paths.map(({ registers }) => registers);
  const differing = namesIn(all).filter((name) => all.some((each) => !sameWord(each.get(name), all[0].get(name))));
  const pieces = piecesFor(differing, all).map((piece) => ({ piece, known: conditionBehind(piece, all) }));
  const unknown = pieces.flatMap(({ piece, known }) => (known ? [] : [piece]));
  const junction = new Junction(emitter, all[0], unknown);
  for (const path of paths) junction.add(path);
  emitter.resume(junction.block);
  const { registers } = junction;
  for (const { piece, known } of pieces)
    if (known) put(piece, wordOf(known[1] ? emitter.not(known[0]) : known[0]), registers);
  for (const [condition, holds] of registers.facts)
    if (all.some(({ facts }) => facts.get(condition) !== holds)) registers.facts.delete(condition);
  return registers;
}

/** Ends the current block with a branch. A path that cannot be taken is undefined. */
export function fork(
  emitter: WaveEmitter,
  registers: Registers,
  condition: Value,
): [Path | undefined, Path | undefined] {
  const root = emitter.rootOf(condition);
  const known = root.kind === 'bits' ? root.bits === 1n : registers.facts.get(root);
  const assuming = (holds: boolean, block: OpenBlock): Path => {
    const own = new Registers(registers);
    const rootHolds = holds === (root === condition);
    if (root.kind !== 'bits') own.facts.set(root, rootHolds);
    own.substitute(({ value }) =>
      emitter.rootOf(value) === root ? wordOf(constant(i1, rootHolds === (value === root) ? 1n : 0n)) : undefined,
    );
    return { block, registers: own };
  };
  if (known !== undefined)
    return known === (root === condition)
      ? [assuming(true, emitter.block), undefined]
      : [undefined, assuming(false, emitter.block)];
  const [taken, other] = [emitter.newBlock(), emitter.newBlock()];
  emitter.branch(condition, taken.label, other.label);
  return [assuming(true, taken), assuming(false, other)];
}
