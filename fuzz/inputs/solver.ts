import { type InputBatch, wordsPerValue } from '../../interp/signature/inputs.ts';
import type { FastRandom } from './fast-random.ts';
import { compute, type Node } from './graph.ts';
import {
  decodeSmallNumber,
  encodeSmall,
  powerOfTwo,
  readNumber,
  reinterpret,
  topMask,
  writeNumber,
} from './numbers.ts';
import { wideOperand } from './wide-operand.ts';

const fieldWord = new Uint32Array(1);

/**
 * Changes one input so that nodes take wanted values, by undoing operations on the way back to the slots.
 * A node is settled once its value has been read, and so is all that it depends on: nothing later can disturb it.
 */
export class Solver {
  readonly rng: FastRandom;
  private batch: InputBatch | undefined;
  private row = 0;
  private attempt = 0;
  private settledFields = 0;

  constructor(rng: FastRandom) {
    this.rng = rng;
  }

  /** Starts afresh on an input, whose present values stand wherever nothing else is wanted. */
  begin(batch: InputBatch, row: number): void {
    this.batch = batch;
    this.row = row;
    this.attempt++;
    this.settledFields = 0;
  }

  /** Whether the node can still be steered, by fields other than those given. */
  isFree(node: Node, apartFrom = 0): boolean {
    return (node.fields & ~(this.settledFields | apartFrom)) !== 0;
  }

  /** Settles the node as it is. */
  read(node: Node, isWritten = false): number {
    if (node.settledIn === this.attempt || node.fields === 0) return node.value;
    const { a, b, c } = node;
    if (!a) {
      node.value = this.readField(node);
      // What is steered later counts on this number, which lacks the low bits of a wider format.
      if (node.format?.exceedsDouble && !isWritten && Number.isFinite(node.value)) this.writeField(node, node.value, 0);
      this.settledFields |= node.fields;
    } else if (node.kind === 'either' && b) {
      node.value = this.read(this.rng.word() < 0 ? a : b);
    } else if (node.kind === 'select' && b && c) {
      node.value = this.read(this.read(c) === 0 ? b : a);
    } else {
      node.value = compute(node, a.type, this.read(a), b ? this.read(b) : 0, c ? this.read(c) : 0);
    }
    node.settledIn = this.attempt;
    return node.value;
  }

  /** Settles the node as near to `wanted + rest` as it can, and returns what it got. `rest` is for wide types. */
  steer(node: Node, wanted: number, rest = 0): number {
    if (node.settledIn === this.attempt || node.fields === 0 || Number.isNaN(wanted)) return this.read(node);
    const { a, b, c } = node;
    if (!a) this.writeField(node, wanted, rest);
    else if (!b) this.undoUnary(node, a, wanted, rest);
    else if (node.kind === 'select' || node.kind === 'either') return this.steerChoice(node, a, b, wanted, rest);
    else if (c) this.undoFma(a, b, c, wanted);
    else this.undoBinary(node, a, b, wanted, rest);
    return this.read(node, true);
  }

  /** Steers one operand of a binary node, the first or the second, given the other as it is. */
  steerOperand(node: Node, target: Node, other: Node, isFirst: boolean, wanted: number, rest = 0): void {
    const given = this.read(other);
    const wide = node.format?.exceedsDouble && wideOperand(node.kind, isFirst, given, wanted, rest);
    if (wide) {
      this.steer(target, ...wide);
      return;
    }
    switch (node.kind) {
      case 'add':
        if (node.format) this.steer(target, wanted - given);
        else this.steer(target, wanted, rest - given);
        break;
      case 'sub':
        if (node.format) this.steer(target, isFirst ? wanted + given : given - wanted);
        else this.steer(target, isFirst ? wanted : -wanted, isFirst ? rest + given : given - rest);
        break;
      case 'mul':
        this.steer(target, wanted / given, Math.round(rest / given) || 0);
        break;
      case 'div':
        this.steer(target, isFirst ? wanted * given : given / wanted);
        break;
      case 'xor':
        this.steer(
          target,
          node.type.widthBits > 32 ? wanted : (wanted + rest) ^ given,
          node.type.widthBits > 32 ? rest : 0,
        );
        break;
      case 'scale':
      case 'unscale':
        if (isFirst) this.steer(target, wanted * powerOfTwo((node.kind === 'scale' ? -given : given) | 0), rest);
        break;
      case 'rem':
        this.steer(target, isFirst ? wanted : 2 * given);
        break;
      case 'compare':
        this.steer(target, given + this.rng.between(-1, 1));
        break;
      default:
        this.steer(target, wanted, rest);
    }
  }

  private undoUnary(node: Node, a: Node, wanted: number, rest: number): void {
    if (node.kind === 'neg') this.steer(a, -wanted, -rest);
    else if (node.kind === 'sqrt') this.steer(a, wanted * wanted);
    else if (node.kind === 'bitcast') this.steer(a, reinterpret(node.type, a.type, wanted + rest));
    else if (node.kind === 'encode') this.steer(a, decodeSmallNumber(node.detail, wanted + rest));
    else if (node.kind === 'decode') this.steer(a, encodeSmall(node.detail, wanted));
    else if (node.kind === 'abs') this.steer(a, node.format ? wanted * this.rng.sign() : wanted, rest);
    else this.steer(a, a.format && !a.format.exceedsDouble ? wanted + rest : wanted, rest);
  }

  private undoBinary(node: Node, a: Node, b: Node, wanted: number, rest: number): void {
    const { kind } = node;
    if (a === b) {
      this.steer(a, kind === 'mul' ? Math.sqrt(Math.abs(wanted)) : kind === 'add' ? wanted / 2 : wanted);
    } else if (!this.isFree(b, a.fields) && (this.isFree(a, b.fields) || b.depth <= a.depth)) {
      this.steerOperand(node, a, b, true, wanted, rest);
    } else if (!this.isFree(a, b.fields)) {
      this.steerOperand(node, b, a, false, wanted, rest);
    } else if (kind === 'scale' || kind === 'unscale' || kind === 'xor' || kind === 'or') {
      this.steer(b, 0);
      this.steerOperand(node, a, b, true, wanted, rest);
    } else if (node.format?.exceedsDouble) {
      this.steer(a, wanted);
      this.steerOperand(node, b, a, false, wanted, rest);
    } else if ((kind === 'add' || kind === 'mul') && this.rng.word() < 0) {
      this.steer(b, wanted, rest);
      this.steerOperand(node, a, b, true, wanted, this.restAfter(b, wanted, rest));
    } else {
      // One operand does what it can, and the other makes up the difference.
      this.steer(a, wanted, rest);
      this.steerOperand(node, b, a, false, wanted, this.restAfter(a, wanted, rest));
    }
  }

  /** A wide integer may have taken `rest` though its value, as a number, cannot show it. */
  private restAfter(steered: Node, wanted: number, rest: number): number {
    return steered.value === wanted ? 0 : rest;
  }

  private undoFma(a: Node, b: Node, c: Node, wanted: number): void {
    if (this.isFree(c, a.fields | b.fields)) {
      // A product of the wanted size leaves the addend enough precision to make up the difference.
      this.steerProduct(a, b, wanted);
      this.steer(c, wanted - a.value * b.value);
    } else {
      this.steerProduct(a, b, wanted - this.read(c));
    }
  }

  private steerProduct(a: Node, b: Node, wanted: number): void {
    const last = this.isFree(b, a.fields) ? b : a;
    const first = last === b ? a : b;
    this.steer(last, wanted / this.steer(first, a === b ? Math.sqrt(Math.abs(wanted)) : 1));
  }

  private steerChoice(node: Node, a: Node, b: Node, wanted: number, rest: number): number {
    const condition = node.c;
    const takesFirst =
      condition && !this.isFree(condition)
        ? this.read(condition) !== 0
        : !this.isFree(b) || (this.isFree(a) && this.rng.word() < 0);
    const reached = this.steer(takesFirst ? a : b, wanted, rest);
    if (condition) {
      this.steer(condition, takesFirst ? -1 : 0);
      return this.read(node);
    }
    node.settledIn = this.attempt;
    node.value = reached;
    return reached;
  }

  private readField({ slot, type, detail }: Node): number {
    if (!this.batch) return Number.NaN;
    const whole = this.batch.slots[slot].type;
    const at = this.row * wordsPerValue(whole) + (detail >> 5);
    if (type.widthBits === whole.widthBits) return readNumber(this.batch.columns[slot], at, type);
    fieldWord[0] = (this.batch.columns[slot][at] >>> (detail & 31)) & topMask(type.widthBits);
    return readNumber(fieldWord, 0, type);
  }

  private writeField({ slot, type, detail }: Node, value: number, rest: number): void {
    if (!this.batch) return;
    const whole = this.batch.slots[slot].type;
    const column = this.batch.columns[slot];
    const at = this.row * wordsPerValue(whole) + (detail >> 5);
    if (type.widthBits === whole.widthBits) {
      writeNumber(column, at, type, value, rest);
    } else {
      writeNumber(fieldWord, 0, type, value, rest);
      column[at] = (column[at] & ~(topMask(type.widthBits) << (detail & 31))) | (fieldWord[0] << (detail & 31));
    }
  }
}
