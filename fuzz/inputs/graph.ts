import type { FloatFormat } from '../../interp/float/format.ts';
import { floatPredicates, intComparison, type Predicate } from '../../interp/ir/flags.ts';
import { i1, type NumberType } from '../../interp/ir/types.ts';
import type { InputSlot } from '../../interp/signature/inputs.ts';
import {
  decodeSmallNumber,
  encodeSmall,
  numberOfBits,
  powerOfTwo,
  reinterpret,
  roundTo,
  unsigned,
  wrap,
} from './numbers.ts';

/**
 * - `field`: some or all of the bits of a slot.
 * - `convert` keeps a value as far as the type allows; `unsigned` first reads an integer as unsigned.
 * - `encode`, `decode`: to and from the bits of the small format whose place in `smallFormatList` is `detail`.
 * - `either`: one of two values, by a branch that is not followed.
 * - `scale` multiplies by a power of two, `unscale` divides by one and rounds down.
 */
export type NodeKind =
  | 'constant'
  | 'field'
  | 'add'
  | 'sub'
  | 'mul'
  | 'div'
  | 'rem'
  | 'fma'
  | 'sqrt'
  | 'neg'
  | 'abs'
  | 'copysign'
  | 'convert'
  | 'unsigned'
  | 'bitcast'
  | 'encode'
  | 'decode'
  | 'floor'
  | 'ceil'
  | 'trunc'
  | 'nearest'
  | 'min'
  | 'max'
  | 'scale'
  | 'unscale'
  | 'and'
  | 'or'
  | 'xor'
  | 'compare'
  | 'select'
  | 'either';

/** One scalar that a program computes. Integers are held as signed numbers, and NaN also stands for "not known". */
export class Node {
  readonly kind: NodeKind;
  readonly type: NumberType;
  readonly format: FloatFormat | undefined;
  readonly a: Node | undefined;
  readonly b: Node | undefined;
  readonly c: Node | undefined;
  /** For a field, its slot and lowest bit. For a comparison, `detail` is its truth table. */
  readonly slot: number;
  readonly detail: number;
  readonly depth: number;
  /** A bit for each field that it depends on. Past 32 fields, they share bits. */
  fields: number;
  /** The nodes whose first operand this is. */
  readonly users: Node[] = [];
  /** Its value, if it is constant or the solver is still on attempt number `settledIn`. */
  value = Number.NaN;
  settledIn = 0;

  constructor(kind: NodeKind, type: NumberType, a?: Node, b?: Node, c?: Node, detail = 0, slot = -1) {
    this.kind = kind;
    this.type = type;
    this.format = type.kind === 'float' ? type.format : undefined;
    this.a = a;
    this.b = b;
    this.c = c;
    this.slot = slot;
    this.detail = detail;
    this.depth = a ? 1 + Math.max(a.depth, b?.depth ?? 0, c?.depth ?? 0) : 0;
    this.fields = (a?.fields ?? 0) | (b?.fields ?? 0) | (c?.fields ?? 0);
  }
}

export const unknown: Node = new Node('constant', i1);

const [equal, greater, less, unordered, asUnsigned] = [1, 2, 4, 8, 16];

export function truthTable(predicate: Predicate, isFloat: boolean): number {
  if (isFloat) return (floatPredicates as readonly Predicate[]).indexOf(predicate);
  const holds = intComparison(predicate);
  const isUnsigned = holds.less !== holds.greater && !holds.signed;
  return (
    (holds.equal ? equal : 0) | (holds.greater ? greater : 0) | (holds.less ? less : 0) | (isUnsigned ? asUnsigned : 0)
  );
}

/** Exact for 32 bits; wider integers get the high bits of their sign. */
const bitwise = (kind: NodeKind, a: number, b: number): number =>
  kind === 'and' ? a & b : kind === 'or' ? a | b : a ^ b;

function unrounded(node: Node, from: NumberType, a: number, b: number, c: number): number {
  switch (node.kind) {
    case 'convert':
      return a;
    case 'add':
      return a + b;
    case 'mul':
      return a * b;
    case 'fma':
      return a * b + c;
    case 'sub':
      return a - b;
    case 'div':
      return a / b;
    case 'neg':
      return -a;
    case 'abs':
      return Math.abs(a);
    case 'rem':
      return a % b;
    case 'sqrt':
      return Math.sqrt(a);
    case 'copysign':
      return b < 0 || Object.is(b, -0) ? -Math.abs(a) : Math.abs(a);
    case 'unsigned':
      return unsigned(from.widthBits, a);
    case 'bitcast':
      return reinterpret(from, node.type, a);
    case 'encode':
      return encodeSmall(node.detail, a);
    case 'decode':
      return decodeSmallNumber(node.detail, a);
    case 'floor':
      return Math.floor(a);
    case 'ceil':
      return Math.ceil(a);
    case 'trunc':
      return Math.trunc(a);
    case 'nearest':
      return Math.round(a);
    case 'min':
      return Math.min(a, b);
    case 'max':
      return Math.max(a, b);
    case 'scale':
      return a * powerOfTwo(b | 0);
    case 'unscale':
      return Math.floor(a * powerOfTwo(-b | 0));
    case 'compare': {
      const isReversed = (node.detail & asUnsigned) !== 0 && a < 0 !== b < 0;
      const ordering = a === b ? equal : Number.isNaN(a - b) ? unordered : a < b === isReversed ? greater : less;
      return node.detail & ordering ? -1 : 0;
    }
    case 'and':
    case 'or':
    case 'xor':
      return bitwise(node.kind, a, b);
    case 'select':
      return c === 0 ? b : a;
    case 'either':
    case 'constant':
    case 'field':
      return a;
  }
}

/** What a node makes of its operands' values; `from` is the first one's type. Close enough to steer by. */
export function compute(node: Node, from: NumberType, a: number, b: number, c: number): number {
  const result = unrounded(node, from, a, b, c);
  return node.format ? roundTo(node.format, result) : wrap(node.type.widthBits, result);
}

/** Longer chains cost more to solve than they are likely to give. */
const depthLimit = 40;

/** The scalars of several programs. What they compute alike is one node. */
export class Graph {
  /** All but constants and fields. */
  readonly operations: Node[] = [];
  /** Fields that were taken to be zero, because an address or a lane number depends on them. */
  readonly assumedZero = new Set<Node>();
  private readonly constants = new Map<number, Node[]>();
  private readonly fields: Node[][] = [];
  private fieldCount = 0;
  private readonly slots: readonly InputSlot[];

  constructor(slots: readonly InputSlot[]) {
    this.slots = slots;
  }

  /** A slot with `choices` is not to be steered, and is taken to have its usual value. */
  slot(index: number): Node {
    const { type, choices } = this.slots[index];
    return choices ? this.constant(type, numberOfBits(type, choices[0])) : this.field(index, type, 0);
  }

  constant(type: NumberType, value: number): Node {
    const alike = this.constants.get(value) ?? [];
    const known = alike.find((node) => node.type === type && Object.is(node.value, value));
    if (known) return known;
    const node = new Node('constant', type);
    node.value = value;
    this.constants.set(value, [...alike, node]);
    return node;
  }

  private field(slot: number, type: NumberType, lowestBit: number): Node {
    this.fields[slot] ??= [];
    const known = this.fields[slot].find((node) => node.detail === lowestBit && node.type.widthBits === type.widthBits);
    if (known) return this.bitcast(known, type);
    const node = new Node('field', type, undefined, undefined, undefined, lowestBit, slot);
    node.fields = 1 << (this.fieldCount++ & 31);
    this.fields[slot].push(node);
    return node;
  }

  /** The bits of a node from `lowestBit` up, as a value of `type`. */
  bitcast(node: Node, type: NumberType, lowestBit = 0): Node {
    if (node === unknown || lowestBit + type.widthBits > node.type.widthBits) return unknown;
    if (node.type === type) return node;
    if (node.kind === 'bitcast' && node.a) return this.bitcast(node.a, type, lowestBit);
    if (node.type.widthBits === type.widthBits) return this.operation('bitcast', type, node);
    const start = node.detail + lowestBit;
    const isInOneWord = (start & 31) + type.widthBits <= 32;
    return node.kind === 'field' && isInOneWord ? this.field(node.slot, type, start) : unknown;
  }

  operation(kind: NodeKind, type: NumberType, a: Node, b?: Node, c?: Node, detail = 0): Node {
    if (a === unknown) return unknown;
    for (const user of a.users) {
      if (user.kind === kind && user.type === type && user.b === b && user.c === c && user.detail === detail) {
        return user;
      }
    }
    const node = new Node(kind, type, a, b, c, detail);
    if (node.depth > depthLimit) return unknown;
    if (node.fields === 0) {
      const isKnown = b !== unknown && c !== unknown;
      return isKnown ? this.constant(type, compute(node, a.type, a.value, b?.value ?? 0, c?.value ?? 0)) : unknown;
    }
    a.users.push(node);
    this.operations.push(node);
    return node;
  }

  /** The value to expect of an index, if the inputs behind it are zero. */
  assumeIndex(node: Node): number {
    if (node.kind === 'field') this.assumedZero.add(node);
    if (!node.a) return node.kind === 'field' ? 0 : node.value;
    // One operand is followed, so that shared operands cannot make the walk exponential.
    const known = (operand?: Node): number => (operand?.kind === 'constant' ? operand.value : 0);
    return compute(node, node.a.type, this.assumeIndex(node.a), known(node.b), known(node.c));
  }
}
