import { type InputBatch, inputKind } from '../signature/inputs.ts';
import { screening } from './screening.ts';

/** `passed` needs this many inputs that test something, with some of each kind among them. */
export const inputsForPass = 256;
/** Each thread of a launch has data of its own, so fewer launches test more. */
export const launchesForPass = 32;
/** This share of them is sought of each kind. */
const shareOfEachKind = 1 / 8;
const kindsNeeded = ['special', 'aimed', 'random'] as const;

/** Counts the inputs that tested something and agreed, and tells whether a sample has enough of them. */
export class TestedInputs {
  readonly needed: number;
  count = 0;
  private readonly byKind = [0, 0, 0, 0];
  private readonly isOffered = [false, false, false, false];

  constructor(needed = inputsForPass) {
    this.needed = needed;
  }

  /** Whether there has been a batch of the sample, as opposed to an enumeration or a sweep. */
  get hasSample(): boolean {
    return kindsNeeded.some((name) => this.isOffered[inputKind[name]]);
  }

  /** What the inputs so far lack for a pass. */
  get shortfall(): string | undefined {
    const tested = `${this.count} ${this.count === 1 ? 'input' : 'inputs'} tested something`;
    if (this.count < this.needed) return `only ${tested}, and a pass needs ${this.needed}`;
    const lacking = kindsNeeded.find(
      (name) => this.byKind[inputKind[name]] === 0 && (this.isOffered[inputKind[name]] || !this.hasSample),
    );
    return lacking && `${tested}, but no ${lacking} one did`;
  }

  /** Whether one more input of this kind brings a pass nearer. */
  wants(kind: number): boolean {
    return this.count < this.needed || (kind !== inputKind.other && this.byKind[kind] < this.needed * shareOfEachKind);
  }

  /** Whether no input has yet tested something of one of these kinds. */
  lacksKindIn(kinds: Uint8Array): boolean {
    return kindsNeeded.some((name) => this.byKind[inputKind[name]] === 0 && kinds.includes(inputKind[name]));
  }

  add(kind: number, count = 1): void {
    this.count += count;
    this.byKind[kind] += count;
  }

  /** Notes the kinds of a batch's inputs, and of those that the filter found to agree. It adds nothing to `count`. */
  noteKinds({ kinds }: InputBatch, codes?: Uint8Array): void {
    for (let at = 0; kinds && at < kinds.length; at++) {
      this.isOffered[kinds[at]] = true;
      if (codes?.[at] === screening.agree || codes?.[at] === screening.chosen) this.byKind[kinds[at]]++;
    }
  }

  copy(): TestedInputs {
    const copy = new TestedInputs(this.needed);
    for (const [kind, count] of this.byKind.entries()) copy.add(kind, count);
    copy.count = this.count;
    return copy;
  }
}
