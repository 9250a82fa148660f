import { type InputBatch, inputKind } from '../signature/inputs.ts';
import { screening } from './screening.ts';

/** `passed` needs this many inputs that test something, with some of each kind among them. */
export const inputsForPass = 256;
/** So many of each kind are sought. */
const inputsOfEachKind = 32;
const kindsNeeded = ['special', 'aimed', 'random'] as const;

/** Counts the inputs that tested something and agreed, and tells whether a sample has enough of them. */
export class TestedInputs {
  count = 0;
  private readonly byKind = [0, 0, 0, 0];
  private readonly isOffered = [false, false, false, false];

  /** Whether there has been a batch of the sample, as opposed to an enumeration or a sweep. */
  get hasSample(): boolean {
    return kindsNeeded.some((name) => this.isOffered[inputKind[name]]);
  }

  /** What the inputs so far lack for a pass. */
  get shortfall(): string | undefined {
    const tested = `${this.count} ${this.count === 1 ? 'input' : 'inputs'} tested something`;
    if (this.count < inputsForPass) return `only ${tested}, and a pass needs ${inputsForPass}`;
    const lacking = kindsNeeded.find(
      (name) => this.byKind[inputKind[name]] === 0 && (this.isOffered[inputKind[name]] || !this.hasSample),
    );
    return lacking && `${tested}, but no ${lacking} one did`;
  }

  /** Whether one more input of this kind brings a pass nearer. */
  wants(kind: number): boolean {
    return this.count < inputsForPass || (kind !== inputKind.other && this.byKind[kind] < inputsOfEachKind);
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
    const copy = new TestedInputs();
    for (const [kind, count] of this.byKind.entries()) copy.add(kind, count);
    copy.count = this.count;
    return copy;
  }
}
