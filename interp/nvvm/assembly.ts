import { Unsupported } from '../base/errors.ts';
import type { Call } from '../ir/instructions.ts';
import { escapeBytes, unescapeName } from '../ir/names.ts';
import { pointerType } from '../ir/types.ts';
import type { Value } from '../ir/values.ts';

/** Inline assembly: its template, in which `$0` is the first operand, and a constraint for each operand. */
export interface Assembly {
  readonly template: string;
  readonly constraints: string;
}

/** Undefined unless the callee is inline assembly. */
export function assemblyOf({ callee }: Call): Assembly | undefined {
  const match = callee.kind === 'verbatim' && /^asm\b[^"]*"([^"]*)"[^"]*"([^"]*)"$/.exec(callee.text);
  return match ? { template: unescapeName(match[1]), constraints: unescapeName(match[2]) } : undefined;
}

export function assemblyCallee({ template, constraints }: Assembly, hasSideEffects = false): Value {
  const escaped = escapeBytes(new TextEncoder().encode(template));
  const text = `asm ${hasSideEffects ? 'sideeffect ' : ''}"${escaped}", "${constraints}"`;
  return { kind: 'verbatim', type: pointerType(), text };
}

/** The width of the register that each of NVPTX's constraints names. PTX has no 8-bit registers. */
const registerBits: Readonly<Record<string, number>> = {
  b: 1,
  c: 16,
  h: 16,
  r: 32,
  f: 32,
  l: 64,
  N: 64,
  d: 64,
  q: 128,
};

export type Constraint =
  | { readonly kind: 'output' | 'input'; readonly widthBits: number }
  /** An input that is the first value of an output's register. */
  | { readonly kind: 'tied'; readonly output: number }
  | { readonly kind: 'immediate' };

/** One for each operand of the template. Clobbers are left out, as they only restrain the compiler. */
export function constraintsOf({ constraints }: Assembly): Constraint[] {
  const words = constraints.split(',').filter((word) => word !== '' && !word.startsWith('~'));
  return words.map((word) => {
    if (/^\d+$/.test(word)) return { kind: 'tied', output: Number(word) };
    if (word === 'n' || word === 'i') return { kind: 'immediate' };
    const letter = /^(?:=&?|%)?(\w)$/.exec(word)?.[1] ?? '';
    if (!Object.hasOwn(registerBits, letter)) throw new Unsupported(`the constraint "${word}" of inline PTX`);
    return { kind: word.startsWith('=') ? 'output' : 'input', widthBits: registerBits[letter] };
  });
}

/** The constraint for a register that holds so many bits. */
export const constraintFor = (widthBits: number): string =>
  widthBits === 1 ? 'b' : widthBits <= 16 ? 'h' : widthBits <= 32 ? 'r' : 'l';

/** Each statement is a function of its own, so one number is unique enough. */
const specialOperands: Readonly<Record<string, string>> = { uid: '0', comment: '//', private: '$L__' };

/** The PTX that `llc` would print, given how each operand is spelled. */
export function expanded({ template }: Assembly, operands: readonly string[]): string {
  return template.replace(
    /\$(?:\$|(\d+)|\{(\d+)(?::r)?\}|\{:(\w+)\}|\{[^}]*\}|.?)/gs,
    (whole, bare, braced, special) => {
      if (whole === '$$') return '$';
      const text = Object.hasOwn(specialOperands, special)
        ? specialOperands[special]
        : operands[Number(bare ?? braced)];
      if (text === undefined) throw new Unsupported(`the operand ${whole} of inline PTX`);
      return text;
    },
  );
}
