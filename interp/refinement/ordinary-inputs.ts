import type { Input, InputBatch, InputSlot } from '../signature/inputs.ts';
import { inputKind, wordsPerValue } from '../signature/inputs.ts';
import type { Judgement, Mismatch } from './judge.ts';
import { screening } from './screening.ts';

/** The floats of an ordinary input are zero, or within this many powers of two of 1. */
const binades = 4;
/** So many ordinary inputs on which the programs differ are judged before the others. */
export const ordinaryInputsJudged = 32;
const leastGrossInputs = 8;
/** The shares of the ordinary inputs from which gross errors are a mismatch or a doubt, and wide bounds a doubt. */
const shares = { mismatch: 1 / 2, doubt: 1 / 16, wide: 3 / 4 } as const;

/** `top` is the value's most significant word. */
function isOrdinaryValue({ type }: InputSlot, top: number): boolean {
  if (type.kind !== 'float') return true;
  const { widthBits, exponentBits, maxExponent } = type.format;
  const shift = (widthBits - 1 - exponentBits) & 31;
  const exponent = ((top >>> shift) & (2 * maxExponent + 1)) - maxExponent;
  return Math.abs(exponent) <= binades || top << (33 - widthBits) === 0;
}

function isOrdinary({ slots, columns, poison }: InputBatch, index: number): boolean {
  return slots.every(
    (slot, at) =>
      !poison[at]?.[index] && isOrdinaryValue(slot, columns[at][(index + 1) * wordsPerValue(slot.type) - 1]),
  );
}

/**
 * An estimate has no bound on any one input, and wide bounds on one input are no lack. Both are judged by how often they
 * occur among ordinary inputs: those that the filter cleared, and a sample of the rest.
 */
export class OrdinaryInputs {
  private cleared = 0;
  private doubtful = 0;
  private judged = 0;
  private wide = 0;
  private gross = 0;
  /** Of all the inputs that were judged, ordinary or not. */
  private readonly anywhere = { judged: 0, gross: 0 };
  private example: { readonly input: Input; readonly mismatch: Mismatch } | undefined;
  /** Whether the inputs are a sample, of which only the random ones are typical. */
  private readonly isSample: boolean;

  constructor(isSample: boolean) {
    this.isSample = isSample;
  }

  get wantsMore(): boolean {
    return this.judged < ordinaryInputsJudged;
  }

  /** An input on which an estimate is grossly wrong, if that is so on most. */
  get mismatch(): OrdinaryInputs['example'] {
    return this.share(this.gross) > shares.mismatch ? this.example : undefined;
  }

  get doubt(): string | undefined {
    if (this.share(this.gross) > shares.doubt) return 'under afn, they are over 10% apart on some ordinary inputs';
    const { judged, gross } = this.anywhere;
    if (gross >= leastGrossInputs && gross > shares.doubt * judged)
      return 'under afn, they are over 10% apart on many inputs, though not on ordinary ones';
    return this.share(this.wide) > shares.wide
      ? 'the bounds of its approximate values decide nothing on most ordinary inputs'
      : undefined;
  }

  counts(batch: InputBatch, index: number): boolean {
    return (!this.isSample || batch.kindOf(index) === inputKind.random) && isOrdinary(batch, index);
  }

  noteBatch(batch: InputBatch, codes: Uint8Array): void {
    for (let index = 0; index < codes.length; index++) {
      if (codes[index] === screening.vacuous || !this.counts(batch, index)) continue;
      if (codes[index] <= screening.near) this.cleared++;
      else this.doubtful++;
    }
  }

  /** For an input that the filter did not clear. */
  noteJudged(input: Input, judgement: Judgement, counts: boolean): void {
    if (judgement.kind !== 'agree' && judgement.kind !== 'open') return;
    this.anywhere.judged++;
    if (judgement.kind === 'open' && judgement.gross) this.anywhere.gross++;
    if (!counts) return;
    this.judged++;
    if (judgement.kind === 'agree') return;
    if (!judgement.gross) this.wide++;
    else {
      this.gross++;
      this.example ??= { input, mismatch: judgement.gross };
    }
  }

  private share(count: number): number {
    const doubtful = Math.max(this.doubtful, this.judged);
    return count === 0 ? 0 : ((count / this.judged) * doubtful) / (doubtful + this.cleared);
  }
}
