import { instantiate, type Runnable } from '../emitter.ts';
import { freedomMarks, mark, nanMarks } from '../marks.ts';
import {
  above,
  add,
  all,
  and,
  atMost,
  type Code,
  callHelper,
  either,
  eq,
  larger,
  load,
  loadByte,
  mul,
  ne,
  type Operand,
  or,
  pick,
  Routine,
  repeat,
  set,
  shl,
  shr,
  store,
  sub,
  when,
  xor,
} from '../scalar-code.ts';
import { workspace } from '../workspace.ts';
import {
  byteWord,
  farthest,
  keptField,
  maxRows,
  objectField,
  objectKind,
  pageField,
  pageLength,
  pageShift,
  provenance,
  region,
  type StoredType,
  sizeOf,
  tagOf,
  useField,
} from './regions.ts';

// Each kernel goes through the active inputs, and stops those that meet UB or something that only the reference follows.
// Its first parameters are the columns `active` and `status`; a pointer is the columns of its two words and its marks.

const late = mark.gaveUp | mark.late;

/** Gives an input its copy of a page. Its parameters are the table's entry, the page, and the input's offset. */
function emitPageFill(): Uint8Array<ArrayBuffer> {
  const routine = new Routine();
  const [entry, page, at] = routine.parameters(3);
  const [copy, map, row] = routine.locals(3);
  const fillByte = (byte: number): Code => {
    const data = shl(loadByte(add(load(map, 8 * byte + 4), row)), byteWord.dataShift);
    const word = pageField.bytes + 8 * byte;
    return all(store(copy, word, or(load(map, 8 * byte), data)), store(copy, word + 4, 0));
  };
  const body = all(
    set(copy, sub(0, load(entry))),
    when(eq(copy, 0), set(copy, load(region.poolTop)), store(region.poolTop, 0, add(copy, pageField.sizeBytes))),
    store(entry, 0, copy),
    store(copy, pageField.entry, entry),
    store(copy, pageField.lane, at),
    store(copy, pageField.page, page),
    store(copy, pageField.isWritten, 0),
    set(map, add(region.map, mul(page, 8 * pageLength))),
    set(row, load(at, region.rows)),
    ...Array.from({ length: pageLength }, (_, byte) => fillByte(byte)),
    copy,
  );
  return routine.module(body, 1);
}

interface Span {
  readonly pointer: readonly Code[];
  readonly sizeBytes: Operand;
  readonly writes: boolean;
  /** How far past the pointer it starts, the alignment that the pointer must have, and that which counts as used. */
  readonly distance?: Operand;
  readonly alignBytes?: Operand;
  readonly usedAlignBytes?: Operand;
}

/** The parts that all kernels are made of. */
class KernelWriter {
  readonly routine = new Routine();
  private readonly state = this.routine.parameters(2);
  private scratch: Code[] | undefined;

  /** The input's offset in a column. */
  get at(): Code {
    return this.own[0];
  }

  /** That of its record among an object's uses. */
  get useOffset(): Code {
    return shl(load(this.at, region.rows), 2);
  }

  private get own(): Code[] {
    this.scratch ??= this.routine.locals(5);
    return this.scratch;
  }

  read(column: Code): Code {
    return load(add(column, this.at));
  }

  write(column: Code, value: Operand): Code {
    return store(add(column, this.at), 0, value);
  }

  stop(marks: Operand): Code {
    return set(this.own[1], marks);
  }

  /** Runs `body` if the access is valid, with `position` set to that of its first byte, and notes what it uses. */
  access(span: Span, position: Code, body: Code): Code {
    const { pointer, sizeBytes, writes, distance = 0, alignBytes = 1, usedAlignBytes = 1 } = span;
    const [marks, offset, from, size, object, use] = this.routine.locals(6);
    const to = add(from, sizeBytes);
    const raise = (field: number, value: Operand): Code => store(use, field, larger(load(use, field), value));
    const pagesNeeded = add(shr(sizeBytes, pageShift - 1), 4);
    const obstacles: [Code, Operand][] = [
      [and(marks, mark.poison | freedomMarks), pick(and(marks, mark.poison), mark.ub, mark.gaveUp)],
      [or(above(from, size), above(to, size)), mark.ub],
      [or(above(alignBytes, load(object, objectField.alignLimit)), load(use, useField.isDead)), mark.gaveUp],
      [
        or(
          and(add(load(object, objectField.address), offset), sub(alignBytes, 1)),
          writes ? load(object, objectField.isConstant) : 0,
        ),
        mark.ub,
      ],
      [above(add(load(region.poolTop), mul(pagesNeeded, pageField.sizeBytes)), region.kept), late],
    ];
    const granted = all(
      raise(useField.depth, sub(farthest, from)),
      raise(useField.to, to),
      raise(useField.alignBytes, usedAlignBytes),
      set(position, add(load(object, objectField.position), from)),
      body,
    );
    return all(
      set(offset, this.read(pointer[0])),
      set(size, this.read(pointer[1])),
      set(marks, this.read(pointer[2])),
      set(from, add(offset, distance)),
      set(object, mul(and(size, provenance.object), objectField.sizeBytes)),
      set(use, add(region.uses, mul(object, maxRows), this.useOffset)),
      set(object, add(object, region.objects)),
      set(size, shr(size, provenance.sizeShift)),
      obstacles.reduceRight((rest, [test, marks]) => either(test, this.stop(marks), rest), granted),
    );
  }

  /** Sets `place` so that the byte's word is at `pageField.bytes` from it. */
  find(position: Code, place: Code, writes: boolean): Code {
    const [at, , rowBytes, entry, copy] = this.own;
    return all(
      set(entry, add(region.table, mul(shr(position, pageShift), rowBytes), at)),
      set(copy, load(entry)),
      when(atMost(copy, 0), set(copy, callHelper(0, entry, shr(position, pageShift), at))),
      writes ? store(copy, pageField.isWritten, 1) : [],
      set(place, add(copy, shl(and(position, pageLength - 1), 3))),
    );
  }

  /** Adds an access of the classes `own` to a byte, and gives up if one of the classes `apart` has been there. */
  meet(place: Code, offset: number, [own, apart]: readonly Code[]): Code {
    const classes = load(place, offset + 4);
    return all(when(and(classes, apart), this.stop(mark.gaveUp)), store(place, offset + 4, or(classes, own)));
  }

  finish(body: Code): Uint8Array<ArrayBuffer> {
    const [at, trouble, rowBytes] = this.own;
    const [active, status] = this.state;
    const stopped = all(this.write(status, or(this.read(status), trouble)), this.write(active, 0), set(trouble, 0));
    const each = when(this.read(active), body, when(trouble, stopped));
    return this.routine.module(all(set(rowBytes, load(region.rowBytes)), repeat(at, load(0), 4, each)), 0, [
      { parameterCount: 3, resultCount: 1 },
    ]);
  }
}

export interface Transfer {
  readonly type: StoredType;
  /** So many lanes lie side by side. */
  readonly count: number;
  readonly writes: boolean;
  /** Whether a lane may lie in two pages. */
  readonly straddles: boolean;
}

function loadedLane(writer: KernelWriter, type: StoredType, words: Code[], columns: Code[], marks: Code): Code {
  const data = (word: Code, byte: number): Code => shl(and(shr(word, byteWord.dataShift), 255), 8 * (byte % 4));
  const bits = [words.slice(0, 4), words.slice(4)]
    .filter(({ length }) => length > 0)
    .map((some) => or(0, ...some.map(data)));
  const isMixed = or(0, ...words.map((word, byte) => xor(and(word, byteWord.tag), tagOf(type, byte))));
  // The bits of a computed NaN are a choice, unless it is read back whole.
  const asBits = set(marks, or(and(marks, ~nanMarks), mark.chosen));
  const isFloat = type !== 'pointer' && type.kind === 'float';
  const unusual = either(
    and(marks, byteWord.pointer),
    writer.stop(mark.gaveUp),
    isFloat ? when(isMixed, asBits) : asBits,
  );
  return all(
    set(marks, or(0, ...words)),
    type === 'pointer'
      ? when(isMixed, writer.stop(mark.gaveUp))
      : when(and(marks, byteWord.pointer | mark.computed), unusual),
    ...bits.map((word, at) => writer.write(columns[at], word)),
    writer.write(columns[bits.length], and(marks, isFloat ? byteWord.marks : byteWord.numberMarks)),
  );
}

/** After the pointer come each lane's words and marks, then a span's three numbers, and then the two sets of classes. */
function emitTransfer({ type, count, writes, straddles }: Transfer): Uint8Array<ArrayBuffer> {
  const writer = new KernelWriter();
  const { routine } = writer;
  const size = sizeOf(type);
  const pointer = routine.parameters(3);
  const lanes = Array.from({ length: count }, () => routine.parameters(size > 4 ? 3 : 2));
  const [distance, alignBytes, usedAlignBytes, ...classes] = routine.parameters(5);
  const [position, place, marks] = routine.locals(3);
  const words = routine.locals(size);
  const bytes = [...words.keys()];
  const moveLane = (columns: Code[], lane: number): Code => {
    const moveBytes = (some: number[]): Code => {
      const offsetOf = (byte: number): number => pageField.bytes + 8 * (byte - some[0]);
      const move = (byte: number): Code => {
        if (!writes) return set(words[byte], load(place, offsetOf(byte)));
        const data = shl(and(shr(words[byte >> 2], 8 * (byte % 4)), 255), byteWord.dataShift);
        return store(place, offsetOf(byte), or(data, marks, tagOf(type, byte) | byteWord.written));
      };
      return all(
        writer.find(add(position, lane * size + some[0]), place, writes),
        ...some.map(move),
        when(classes[0], ...some.map((byte) => writer.meet(place, offsetOf(byte), classes))),
      );
    };
    const moved = straddles ? all(...bytes.map((byte) => moveBytes([byte]))) : moveBytes(bytes);
    if (!writes) return all(moved, loadedLane(writer, type, words, columns, marks));
    const given = columns.slice(0, -1).map((column, word) => set(words[word], writer.read(column)));
    return all(...given, set(marks, and(writer.read(columns[given.length]), byteWord.marks)), moved);
  };
  const span = { pointer, sizeBytes: count * size, writes, distance, alignBytes, usedAlignBytes };
  return writer.finish(writer.access(span, position, all(...lanes.map(moveLane))));
}

/** Runs the body unless the length, which is two words and their marks, is zero. */
function withLength(writer: KernelWriter, [low, high, marks]: Code[], length: Code, body: Code): Code {
  const isOdd = or(
    writer.read(high),
    shr(length, 32 - provenance.sizeShift),
    and(writer.read(marks), byteWord.numberMarks),
  );
  return all(set(length, writer.read(low)), either(isOdd, writer.stop(mark.gaveUp), when(length, body)));
}

/** `memset`: the pointer, the byte and its marks, the length, the classes, and the pointer's alignment. */
function emitFill(): Uint8Array<ArrayBuffer> {
  const writer = new KernelWriter();
  const [pointer, [data, marks], given, classes, [usedAlignBytes]] = [3, 2, 3, 2, 1].map((count) =>
    writer.routine.parameters(count),
  );
  const [length, position, place, word, byte] = writer.routine.locals(5);
  const body = all(
    set(
      word,
      or(shl(writer.read(data), byteWord.dataShift), and(writer.read(marks), byteWord.numberMarks), byteWord.written),
    ),
    repeat(
      byte,
      length,
      1,
      writer.find(add(position, byte), place, true),
      store(place, pageField.bytes, word),
      writer.meet(place, pageField.bytes, classes),
    ),
  );
  return writer.finish(
    withLength(
      writer,
      given,
      length,
      writer.access({ pointer, sizeBytes: length, writes: true, usedAlignBytes }, position, body),
    ),
  );
}

/** `memcpy` and `memmove`: the two pointers, the length, the classes of the store and of the load, and their alignments. */
function emitCopy(mayOverlap: boolean): Uint8Array<ArrayBuffer> {
  const writer = new KernelWriter();
  const [target, source, given, writing, reading, aligns] = [3, 3, 3, 2, 2, 2].map((count) =>
    writer.routine.parameters(count),
  );
  const [length, to, from, place, word, step, byte, banned] = writer.routine.locals(8);
  const splits = or(
    pick(eq(byte, 0), and(word, byteWord.place), 0),
    pick(eq(byte, sub(length, 1)), and(word, byteWord.continues), 0),
  );
  const copyByte = all(
    set(byte, pick(above(to, from), sub(length, step, 1), step)),
    writer.find(add(from, byte), place, false),
    set(word, load(place, pageField.bytes)),
    writer.meet(place, pageField.bytes, reading),
    when(and(word, byteWord.pointer | mark.computed), when(or(splits, and(word, banned)), writer.stop(mark.gaveUp))),
    writer.find(add(to, byte), place, true),
    store(place, pageField.bytes, or(word, byteWord.written)),
    writer.meet(place, pageField.bytes, writing),
  );
  const overlaps = and(ne(to, from), above(add(to, length), from), above(add(from, length), to));
  const kindOf = (pointer: Code[]): Code => and(writer.read(pointer[1]), provenance.kind);
  // Pointers go only to the stack, and those in a callee's objects may lead to what does not outlive it.
  const takesPointers = or(
    eq(kindOf(target), objectKind.calleeStack),
    and(eq(kindOf(target), objectKind.stack), ne(kindOf(source), objectKind.calleeStack)),
  );
  const copy = all(set(banned, pick(takesPointers, 0, byteWord.pointer)), repeat(step, length, 1, copyByte));
  const body = mayOverlap ? copy : either(overlaps, writer.stop(mark.ub), copy);
  const read = writer.access(
    { pointer: source, sizeBytes: length, writes: false, usedAlignBytes: aligns[1] },
    from,
    body,
  );
  return writer.finish(
    withLength(
      writer,
      given,
      length,
      writer.access({ pointer: target, sizeBytes: length, writes: true, usedAlignBytes: aligns[0] }, to, read),
    ),
  );
}

/** `dereferenceable`: the pointer and the size. */
function emitProbe(): Uint8Array<ArrayBuffer> {
  const writer = new KernelWriter();
  const [pointer, [sizeBytes]] = [3, 1].map((count) => writer.routine.parameters(count));
  return writer.finish(writer.access({ pointer, sizeBytes, writes: false }, writer.routine.locals(1)[0], []));
}

/** Gives up where a pointer that is not poison lacks an alignment. */
function emitAlignmentTest(): Uint8Array<ArrayBuffer> {
  const writer = new KernelWriter();
  const [offset, given, marks, alignBytes] = writer.routine.parameters(4);
  const object = add(region.objects, mul(and(writer.read(given), provenance.object), objectField.sizeBytes));
  const lacks = or(
    above(alignBytes, load(object, objectField.alignLimit)),
    and(add(load(object, objectField.address), writer.read(offset)), sub(alignBytes, 1)),
    and(writer.read(marks), freedomMarks),
  );
  return writer.finish(when(eq(and(writer.read(marks), mark.poison), 0), when(lacks, writer.stop(mark.gaveUp))));
}

/** Starts or ends a lifetime: the object's records of use, its first page, the number of its pages, and whether it dies. */
function emitLifetime(): Uint8Array<ArrayBuffer> {
  const writer = new KernelWriter();
  const [uses, first, count, isDead] = writer.routine.parameters(4);
  const [page, entry] = writer.routine.locals(2);
  const forget = all(
    set(entry, add(region.table, mul(add(first, page), load(region.rowBytes)), writer.at)),
    when(eq(atMost(load(entry), 0), 0), store(entry, 0, sub(0, load(entry)))),
  );
  return writer.finish(
    all(
      store(add(uses, writer.useOffset), useField.isDead, isDead),
      when(eq(isDead, 0), repeat(page, count, 1, forget)),
    ),
  );
}

/**
 * Ends a chunk: frees its pages, and keeps those below `pageLimit` that an input with a result has written. Its other
 * parameters are the status and the slice's first input. It gives the end of what it kept.
 */
function emitPageCollection(): Uint8Array<ArrayBuffer> {
  const routine = new Routine();
  const [status, pageLimit, first] = routine.parameters(3);
  const [step, copy, end, row, word, summary] = routine.locals(6);
  const keepByte = (byte: number): Code =>
    all(
      set(word, load(copy, pageField.bytes + 8 * byte)),
      store(end, 4 * (keptField.bytes + byte), word),
      set(summary, or(summary, word)),
    );
  const keep = all(
    set(row, load(load(copy, pageField.lane), region.rows)),
    store(end, 4 * keptField.input, add(first, shr(row, 2))),
    store(end, 4 * keptField.page, load(copy, pageField.page)),
    set(summary, load(row, region.summaries)),
    ...Array.from({ length: pageLength }, (_, byte) => keepByte(byte)),
    store(row, region.summaries, summary),
    set(end, add(end, 4 * keptField.size)),
  );
  const isWanted = and(
    load(copy, pageField.isWritten),
    above(pageLimit, load(copy, pageField.page)),
    eq(and(load(add(status, load(copy, pageField.lane))), mark.ub | mark.gaveUp), 0),
  );
  const used = sub(load(region.poolTop), region.pool);
  const each = all(set(copy, add(step, region.pool)), store(load(copy, pageField.entry), 0, 0), when(isWanted, keep));
  return routine.module(all(set(end, region.kept), when(used, repeat(step, used, pageField.sizeBytes, each)), end), 1);
}

/** Fills a column from one of `region.sources`. */
function emitSourceLoad(): Uint8Array<ArrayBuffer> {
  const routine = new Routine();
  const [source, column] = routine.parameters(2);
  const [at] = routine.locals(1);
  return routine.module(repeat(at, load(0), 4, store(add(column, at), 0, load(add(source, load(at, region.rows))))), 0);
}

const compiled = new Map<string, Runnable>();
let fillPage: Runnable | undefined;

function kernel(key: string, emit: () => Uint8Array<ArrayBuffer>): Runnable {
  const { memory } = workspace();
  fillPage ??= instantiate(emitPageFill(), memory);
  const run = compiled.get(key) ?? instantiate(emit(), memory, [fillPage]);
  compiled.set(key, run);
  return run;
}

/** Each is compiled on first use. */
export const kernels = {
  transfer(transfer: Transfer): Runnable {
    const { type, count, writes, straddles } = transfer;
    return kernel(`${type === 'pointer' ? type : type.text} ${count} ${writes} ${straddles}`, () =>
      emitTransfer(transfer),
    );
  },
  fill: (): Runnable => kernel('fill', emitFill),
  copy: (mayOverlap: boolean): Runnable => kernel(`copy ${mayOverlap}`, () => emitCopy(mayOverlap)),
  probe: (): Runnable => kernel('probe', emitProbe),
  alignment: (): Runnable => kernel('alignment', emitAlignmentTest),
  lifetime: (): Runnable => kernel('lifetime', emitLifetime),
  collectPages: (): Runnable => kernel('collect', emitPageCollection),
  loadSource: (): Runnable => kernel('source', emitSourceLoad),
};
