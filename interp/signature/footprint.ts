import { gcd } from '../base/integers.ts';
import { remembering } from '../base/remembering.ts';
import { accessedBy, atomicOf } from '../ir/atomics.ts';
import type { Attribute } from '../ir/attributes.ts';
import { type Call, calleeName, type Instruction, siteOf } from '../ir/instructions.ts';
import { type DataLayout, indexSteps, layoutOf } from '../ir/layout.ts';
import { memoryIntrinsic } from '../ir/memory-intrinsics.ts';
import { attachedNode, type IrFunction, instructionsOf, type Program } from '../ir/module.ts';
import { reachedBy } from '../ir/reach.ts';
import { elementOf, findType, i8, i16, type NumberType, type Type } from '../ir/types.ts';
import { constantLanes, type Value, visitValue } from '../ir/values.ts';
import { atomicFunction } from '../semantics/atomic-functions.ts';
import { type HeapFunction, libraryFunctionOf, type PrintFunction } from '../semantics/c-library.ts';
import { hasKnownMeaning } from '../semantics/callees.ts';
import {
  amountOf,
  type BufferPromise,
  joinPromises,
  libraryPromise,
  noPromise,
  pageBytes,
  promiseOf,
} from './buffer-promises.ts';

/** The offsets `offsetBytes + k × strideBytes`; with a stride of 0, just the one. */
export interface Offsets {
  readonly offsetBytes: number;
  readonly strideBytes: number;
}

interface Access extends Offsets {
  readonly type: NumberType;
  /** True for `memcpy` and the like, where the type is only a guess. */
  readonly untyped: boolean;
}

/** A pointer in an object's initial contents. */
interface HeldPointer extends Offsets {
  readonly footprint: Footprint;
  readonly sizeBytes: number;
  readonly addressSpace: number;
}

interface Copy {
  readonly offsetBytes: number;
  readonly sizeBytes: number;
  readonly source: Footprint;
  readonly from: Offsets;
}

/** The address `skewBytes` past a pointer is a multiple of `alignBytes`. */
interface Alignment {
  readonly alignBytes: number;
  readonly skewBytes: number;
}

/** How a program uses one object, as far as can be told without running it. */
export class Footprint {
  readonly accesses = new Map<string, Access>();
  /** The objects that pointers loaded from its initial contents lead to. */
  readonly children = new Map<string, HeldPointer>();
  /** Where the pointers that the program stores in it point. */
  readonly held: Targets = new Map();
  /** For a stack object: the ranges of it that are copied from other objects, as when a struct is assigned. */
  readonly copies: Copy[] = [];
  /** How many bytes a pass may read, whether or not the program does. */
  promisedBytes = 0;
  /** What is promised of it anywhere in the program, measured from its pointer. */
  promise: BufferPromise = noPromise;
  /** The best that an access or a promise needs. */
  alignment: Alignment = { alignBytes: 1, skewBytes: 0 };
  /** How many pointers lead here from a parameter or global; undefined for an object that the program makes. */
  readonly depth: number | undefined;

  constructor(depth: number | undefined) {
    this.depth = depth;
  }
}

type Targets = Map<Footprint, Offsets>;

const holdsPointer = (type: Type): boolean => findType(type, (part) => part.kind === 'pointer') !== undefined;
const start: Offsets = { offsetBytes: 0, strideBytes: 0 };
const nestingLimit = 2;
/** Larger constant offsets are taken as unknown, which keeps the arithmetic exact. */
const offsetLimit = 2 ** 31;

const copiesFollowed = 3;
const mostCopies = 4;

/** These places, and those whose contents are copied to them. */
export function withSources(targets: Iterable<[Footprint, Offsets]>, depth = copiesFollowed): [Footprint, Offsets][] {
  return [...targets].flatMap(([footprint, offsets]): [Footprint, Offsets][] => {
    const sources = footprint.copies.flatMap(({ offsetBytes, sizeBytes, source, from }): [Footprint, Offsets][] => {
      const within = offsets.offsetBytes - offsetBytes;
      const isCopied = depth > 0 && offsets.strideBytes === 0 && within >= 0 && within < sizeBytes;
      return isCopied ? [[source, { ...from, offsetBytes: from.offsetBytes + within }]] : [];
    });
    return [[footprint, offsets], ...withSources(sources, depth - 1)];
  });
}

function isUnreadAddress(fn: IrFunction, { op, name }: Instruction): boolean {
  if (op !== 'ptrtoint' && op !== 'ptrtoaddr') return false;
  const reads = (each: Instruction): boolean =>
    [...each.operands, ...(siteOf(each)?.bundles ?? []).flatMap(({ operands }) => operands)].some(
      (operand) => operand.kind === 'local' && operand.name === name,
    );
  return !instructionsOf(fn).some(reads);
}

function constantIndex(value: Value): number | undefined {
  if (value.kind === 'zero') return 0;
  if (value.kind !== 'bits') return undefined;
  const index = Number(BigInt.asIntN(value.type.widthBits, value.bits));
  return Math.abs(index) < offsetLimit ? index : undefined;
}

/**
 * A points-to analysis that ignores the order of instructions. A missed access only makes the inputs poorer. A missed
 * promise would be a false alarm, so once a pointer's object is unknown, every promise counts for every object.
 */
export class FootprintAnalysis {
  readonly parameters = new Map<number, Footprint>();
  readonly globals = new Map<string, Footprint>();
  /** Whether the program compares pointers, or compares them with null; and whether it reads one as an integer. */
  comparesAddresses = false;
  comparesWithNull = false;
  exposesAddresses = false;
  /** Whether it has a `getelementptr inbounds`. */
  stepsInBounds = false;
  /** Whether a variable indexes some object that is an input. */
  hasArrays = false;
  /** All its promises together. */
  private anyPromise: BufferPromise = noPromise;
  private losesTrack = false;
  private bestAlignment = 1;
  private readonly program: Program;
  private readonly layout: DataLayout;
  private readonly locals = new Map<IrFunction, Map<string, Targets>>();
  private readonly allocated = new Map<Instruction, Footprint>();
  private changed = true;

  constructor(program: Program, functions: readonly IrFunction[]) {
    this.program = program;
    this.layout = layoutOf(program.module);
    const used = new Set(
      instructionsOf(program.fn).flatMap(({ operands }) => operands.map((one) => one.kind === 'local' && one.name)),
    );
    for (const [position, { name, type }] of program.fn.parameters.entries()) {
      if (type.kind !== 'pointer') continue;
      const footprint = new Footprint(0);
      // So that a stray store shows as one, and not as a misaligned access.
      if (!used.has(name)) footprint.alignment = { alignBytes: pageBytes, skewBytes: 0 };
      this.parameters.set(position, footprint);
      this.local(program.fn, name).set(footprint, start);
    }
    while (this.changed) {
      this.changed = false;
      for (const fn of functions) {
        for (const { instructions } of fn.blocks) for (const instruction of instructions) this.visit(fn, instruction);
      }
    }
    for (const fn of functions.filter(({ blocks }) => blocks.length > 0)) {
      for (const { name, attributes } of fn.parameters) this.promise(this.local(fn, name), attributes);
      this.promise(this.local(fn, ''), fn.resultAttributes);
      for (const instruction of instructionsOf(fn)) this.notePromises(fn, instruction);
    }
  }

  /** Without a footprint, what is promised of any object. */
  promiseFor(footprint: Footprint | undefined): BufferPromise {
    const promise = footprint && !this.losesTrack ? footprint.promise : this.anyPromise;
    // The low bits of an address may be tested.
    return this.exposesAddresses ? { ...promise, alignBytes: pageBytes } : promise;
  }

  /** The best alignment that the program may count on. A buffer gets no better, so that a pass that does shows. */
  alignmentOf(footprint: Footprint): Alignment {
    const wanted = Math.max(this.promiseFor(footprint).alignBytes, this.losesTrack ? this.bestAlignment : 1);
    const { alignBytes, skewBytes } = footprint.alignment;
    return { alignBytes: Math.min(pageBytes, Math.max(wanted, alignBytes)), skewBytes };
  }

  private needAlignment(targets: Targets, alignBytes: number): void {
    for (const [footprint, { offsetBytes, strideBytes }] of targets) {
      if (footprint.depth === undefined) continue;
      const best = footprint.alignment;
      const skewBytes = strideBytes % alignBytes === 0 ? offsetBytes & (alignBytes - 1) : 0;
      if (alignBytes > best.alignBytes || (alignBytes === best.alignBytes && skewBytes < best.skewBytes))
        footprint.alignment = { alignBytes, skewBytes };
    }
    if (targets.size === 0) this.bestAlignment = Math.max(this.bestAlignment, alignBytes);
  }

  private promise(targets: Targets, attributes: readonly Attribute[], made = promiseOf(attributes, this.layout)): void {
    const readable = Math.max(
      amountOf(attributes, 'dereferenceable'),
      Number.isFinite(made.sizeBytes) ? made.sizeBytes : 0,
    );
    this.needAlignment(targets, made.alignBytes);
    if (targets.size === 0) this.anyPromise = joinPromises(this.anyPromise, made);
    for (const [footprint, { offsetBytes, strideBytes }] of targets) {
      if (footprint.depth === undefined) continue;
      if (readable > 0) footprint.promisedBytes = Math.max(footprint.promisedBytes, offsetBytes + readable);
      const end = strideBytes > 0 ? Number.POSITIVE_INFINITY : offsetBytes + made.sizeBytes;
      const moved = { ...made, sizeBytes: made.sizeBytes > 0 ? end : 0 };
      footprint.promise = joinPromises(footprint.promise, moved);
      this.anyPromise = joinPromises(this.anyPromise, moved);
    }
  }

  private notePromises(fn: IrFunction, instruction: Instruction): void {
    const { op, operands, type, name = '', metadata = [] } = instruction;
    if (!isUnreadAddress(fn, instruction)) this.noteTraits(instruction);
    for (const operand of operands)
      visitValue(operand, (part) => part.kind === 'expression' && this.noteTraits(part.instruction));
    if (instruction.op === 'load' || instruction.op === 'store') {
      const align = instruction.align ?? this.layout.alignment(op === 'load' ? type : operands[0].type);
      this.needAlignment(this.targets(fn, operands[operands.length - 1]), align);
    } else if (instruction.op === 'call') this.noteCall(fn, instruction);
    if (!holdsPointer(type) || (op !== 'load' && op !== 'call')) return;
    // These promise whatever the run has not checked.
    const attached = metadata.map(({ kind }) => ({
      name: kind === 'dereferenceable' ? 'dereferenceable_or_null' : kind,
      argument: /i64 (\d+)/.exec(attachedNode(this.program.module, instruction, kind) ?? '')?.[1],
    }));
    this.promise(this.local(fn, name), attached);
  }

  private noteTraits({ op, operands, flags }: Instruction): void {
    const exposes = op === 'ptrtoint' || op === 'ptrtoaddr';
    const compares = op === 'icmp' && holdsPointer(operands[0].type);
    this.exposesAddresses ||= exposes;
    this.comparesAddresses ||= exposes || compares;
    this.comparesWithNull ||= compares && operands.some(({ kind }) => kind === 'zero');
    this.losesTrack ||= op === 'inttoptr';
    this.stepsInBounds ||= op === 'getelementptr' && flags.includes('inbounds');
  }

  private noteCall(fn: IrFunction, call: Call): void {
    const { operands, site } = call;
    const name = calleeName(call) ?? '';
    const callee = this.program.module.functions.get(name);
    const hasBody = Boolean(callee?.blocks.length);
    const isIntrinsic = name.startsWith('llvm.');
    const isModelled = !hasBody && (libraryFunctionOf(name, call) ?? atomicFunction(name)) !== undefined;
    const isLibrary = !hasBody && !isIntrinsic && !isModelled && hasKnownMeaning(name, callee?.attributes ?? []);
    // A constant argument may be the number of bytes that it accesses.
    const lengthBytes = Math.min(
      pageBytes,
      Math.max(0, ...operands.map((one) => (one.type.kind === 'int' && constantIndex(one)) || 0)),
    );
    this.losesTrack ||= (!callee && !isIntrinsic) || (!hasBody && !isModelled && holdsPointer(call.type));
    for (const [index, operand] of operands.entries()) {
      if (!holdsPointer(operand.type)) continue;
      const targets = this.targets(fn, operand);
      const declared = hasBody ? [] : (callee?.parameters[index]?.attributes ?? []);
      this.promise(targets, [...(site.argumentAttributes[index] ?? []), ...declared]);
      if (isLibrary) this.promise(targets, [{ name: 'dereferenceable', argument: `${lengthBytes}` }], libraryPromise);
      // Up to LLVM 21 the alignment of a masked access follows its address.
      const next = name.startsWith('llvm.masked.') ? operands[index + 1] : undefined;
      if (next?.kind === 'bits') this.promise(targets, [{ name: 'align', argument: String(next.bits) }]);
    }
    if (holdsPointer(call.type))
      this.promise(this.local(fn, call.name ?? ''), [...site.resultAttributes, ...(callee?.resultAttributes ?? [])]);
    for (const {
      tag,
      operands: [pointer, amount],
    } of site.bundles ?? []) {
      if (pointer && amount?.kind === 'bits')
        this.promise(this.targets(fn, pointer), [{ name: tag, argument: String(amount.bits) }]);
    }
  }

  /** The empty name stands for the function's result. */
  private local(fn: IrFunction, name: string): Targets {
    const locals = this.locals.get(fn) ?? new Map<string, Targets>();
    const targets: Targets = locals.get(name) ?? new Map();
    this.locals.set(fn, locals.set(name, targets));
    return targets;
  }

  private merge(into: Targets, from: Targets): void {
    for (const [footprint, offsets] of from) {
      const known = into.get(footprint) ?? offsets;
      const strideBytes = gcd(gcd(known.strideBytes, offsets.strideBytes), known.offsetBytes - offsets.offsetBytes);
      if (into.has(footprint) && strideBytes === known.strideBytes) continue;
      into.set(footprint, { offsetBytes: known.offsetBytes, strideBytes });
      this.changed = true;
    }
  }

  /** Where a value may point. */
  targets(fn: IrFunction, value: Value): Targets {
    if (value.kind === 'local') return this.local(fn, value.name);
    if (value.kind === 'expression') return this.derive(fn, value.instruction);
    if (value.kind !== 'global') return new Map();
    this.losesTrack ||= this.program.module.aliases.has(value.name);
    const footprint = this.globals.get(value.name) ?? new Footprint(0);
    this.globals.set(value.name, footprint);
    return new Map([[footprint, start]]);
  }

  /** Where the result of a `getelementptr`, a cast or a move points. */
  private derive(fn: IrFunction, instruction: Instruction): Targets {
    const derived: Targets = new Map();
    if (instruction.op !== 'getelementptr') {
      const { changed } = this;
      for (const operand of instruction.operands) this.merge(derived, this.targets(fn, operand));
      this.changed = changed;
      return derived;
    }
    const [base, ...indices] = instruction.operands;
    const fields = indices.map((index) => constantIndex(constantLanes(index)[0]) ?? 0);
    const steps = indexSteps(this.layout, instruction.indexed, fields);
    for (let [footprint, { offsetBytes, strideBytes }] of this.targets(fn, base)) {
      for (const [position, step] of steps.entries()) {
        const index = constantIndex(indices[position]);
        if ('fixedBytes' in step) offsetBytes += step.fixedBytes;
        else if (index === undefined) strideBytes = gcd(strideBytes, step.scaleBytes);
        else offsetBytes += index * step.scaleBytes;
      }
      derived.set(footprint, { offsetBytes, strideBytes });
    }
    return derived;
  }

  private visit(fn: IrFunction, instruction: Instruction): void {
    const { op, operands, type, name = '' } = instruction;
    const at = (index: number): Targets => this.targets(fn, operands[index]);
    if (op === 'load') this.access(at(0), type, holdsPointer(type) ? this.local(fn, name) : undefined);
    else if (op === 'store') {
      this.access(at(1), operands[0].type, undefined);
      if (holdsPointer(operands[0].type)) for (const footprint of at(1).keys()) this.merge(footprint.held, at(0));
    } else if (op === 'alloca') this.merge(this.local(fn, name), this.madeBy(instruction));
    else if (op === 'call') {
      const calleeText = calleeName(instruction) ?? '';
      const callee = this.program.module.functions.get(calleeText);
      const kind = memoryIntrinsic(calleeText);
      if (kind === 'memcpy' || kind === 'memmove' || kind === 'memset')
        this.copy(at(0), at(1), constantIndex(operands[2]));
      else if (calleeText.startsWith('llvm.ptrmask.')) this.merge(this.local(fn, name), at(0));
      else if (kind === 'masked.load') this.access(at(0), type, undefined);
      else if (kind === 'masked.store') this.access(at(1), operands[0].type, undefined);
      else if (kind === 'masked.gather') this.access(at(0), elementOf(type), undefined);
      else if (kind === 'masked.scatter') this.access(at(1), elementOf(operands[0].type), undefined);
      else if (!callee?.blocks.length && operands.length > 0 && atomicFunction(calleeText))
        this.visitAtomic(fn, instruction);
      const library = callee?.blocks.length ? undefined : libraryFunctionOf(calleeText, instruction);
      if (library) this.visitLibraryCall(fn, instruction, library);
      if (!callee?.blocks.length) return;
      for (const [index, parameter] of callee.parameters.slice(0, operands.length).entries()) {
        if (holdsPointer(parameter.type)) this.merge(this.local(callee, parameter.name), at(index));
      }
      if (holdsPointer(type)) this.merge(this.local(fn, name), this.local(callee, ''));
    } else if (holdsPointer(op === 'ret' && operands.length > 0 ? operands[0].type : type)) {
      this.merge(this.local(fn, name), this.derive(fn, instruction));
    }
  }

  private visitAtomic(fn: IrFunction, call: Call): void {
    const [address, ...values] = call.operands.map((operand) => this.targets(fn, operand));
    const accessed = accessedBy(call);
    if (accessed.kind === 'void' || call.operands[0].type.kind !== 'pointer') return;
    this.access(address, accessed, holdsPointer(accessed) ? this.local(fn, call.name ?? '\0') : undefined);
    this.needAlignment(address, atomicOf(call)?.align ?? this.layout.storeSize(accessed));
    for (const footprint of address.keys()) for (const stored of values) this.merge(footprint.held, stored);
  }

  /** The start of the objects that an `alloca` or a call allocates. */
  private madeBy(instruction: Instruction): Targets {
    const footprint = this.allocated.get(instruction) ?? new Footprint(undefined);
    this.allocated.set(instruction, footprint);
    return new Map([[footprint, start]]);
  }

  private visitLibraryCall(fn: IrFunction, call: Call, { kind, roles }: HeapFunction | PrintFunction): void {
    const result = call.type.kind === 'pointer' && call.name ? this.local(fn, call.name) : undefined;
    if (result) this.merge(result, this.madeBy(call));
    for (const [index, operand] of call.operands.entries()) {
      const targets = this.targets(fn, operand);
      // What is read from the result of `realloc` was in its argument.
      if (roles[index] === 'freed' && result) this.merge(result, targets);
      for (const [footprint, { offsetBytes }] of targets) {
        if (roles[index] === 'out') this.merge(footprint.held, this.madeBy(call));
        else if (kind === 'print' && roles[index] !== 'stream' && !this.isConstant(footprint))
          this.note(footprint, { offsetBytes, strideBytes: 1, type: i8, untyped: true });
      }
      if (roles[index] === 'out') this.needAlignment(targets, this.layout.alignment(operand.type));
    }
  }

  private isConstant(footprint: Footprint): boolean {
    return [...this.globals].some(
      ([name, own]) => own === footprint && this.program.module.globals.get(name)?.constant,
    );
  }

  private note(footprint: Footprint, access: Access): void {
    this.hasArrays ||= access.strideBytes > 0 && footprint.depth !== undefined;
    footprint.accesses.set(`${access.type.text} ${access.offsetBytes} ${access.strideBytes}`, access);
  }

  private access(targets: Targets, accessed: Type, loaded: Targets | undefined): void {
    const { layout } = this;
    const packedBytes = layout.packsBits(accessed) ? layout.storeSize(accessed) : 0;
    const bytes = Array.from({ length: packedBytes }, (_, offsetBytes) => ({ type: i8, offsetBytes }));
    for (const [footprint, { offsetBytes: base, strideBytes }] of withSources(targets)) {
      if (loaded) this.merge(loaded, footprint.held);
      for (const { type, offsetBytes: within } of packedBytes > 0 ? bytes : layout.lanePlaces(accessed)) {
        const offsets = { offsetBytes: base + within, strideBytes };
        if (type.kind !== 'pointer') this.note(footprint, { ...offsets, type, untyped: false });
        else if (loaded && footprint.depth !== undefined && footprint.depth < nestingLimit) {
          const key = String(offsets.offsetBytes);
          const child = footprint.children.get(key)?.footprint ?? new Footprint(footprint.depth + 1);
          footprint.children.set(key, {
            ...offsets,
            footprint: child,
            sizeBytes: layout.storeSize(type),
            addressSpace: type.addressSpace,
          });
          this.merge(loaded, new Map([[child, start]]));
        }
      }
    }
  }

  private noteCopies(to: Targets, sources: Targets, sizeBytes: number): void {
    for (const [{ depth, copies }, { offsetBytes, strideBytes }] of to) {
      for (const [source, from] of depth === undefined && strideBytes === 0 ? sources : []) {
        const isSame = (copy: Copy): boolean =>
          copy.source === source &&
          copy.offsetBytes === offsetBytes &&
          copy.from.offsetBytes === from.offsetBytes &&
          copy.from.strideBytes === from.strideBytes;
        if (copies.length === mostCopies || copies.some(isSame)) continue;
        copies.push({ offsetBytes, sizeBytes, source, from });
        this.changed = true;
      }
    }
  }

  private copy(to: Targets, from: Targets, lengthBytes: number | undefined): void {
    for (const target of to.keys()) for (const source of from.keys()) this.merge(target.held, source.held);
    if (lengthBytes !== undefined) this.noteCopies(to, from, lengthBytes);
    for (const [footprint, { offsetBytes, strideBytes }] of [...to, ...from]) {
      if (lengthBytes === undefined || lengthBytes > 256) {
        this.note(footprint, { offsetBytes, strideBytes: 2, type: i16, untyped: true });
      }
      for (let at = 0; at < (lengthBytes ?? 0); at += at < 256 ? 2 : Math.max(2, (lengthBytes ?? 0) - at - 2)) {
        const type = at + 1 === lengthBytes ? i8 : i16;
        this.note(footprint, { offsetBytes: offsetBytes + at, strideBytes, type, untyped: true });
      }
    }
  }
}

/** The analysis of all that the program reaches. */
export const footprintsOf: (program: Program) => FootprintAnalysis = remembering(
  (program: Program) => new FootprintAnalysis(program, reachedBy(program).functions),
);
