import { classOf } from '../float/format.ts';
import { type Attribute, inRange, parseClassMask, parseRanges, type Range } from './attributes.ts';
import type { Instruction } from './instructions.ts';
import { attachedNode, type Module } from './module.ts';
import type { ScalarType } from './types.ts';

/** What the attributes of a parameter, an argument or a result demand of its value. */
export interface ValueRules {
  /** Poison or undef here is UB. */
  readonly noundef: boolean;
  /** A float in one of these classes becomes poison. */
  readonly bannedClasses: number;
  /** An integer becomes poison unless, in each list, some range holds it. */
  readonly ranges: readonly (readonly Range[])[];
  /** A pointer that is null, or less aligned than this, becomes poison. */
  readonly nonnull: boolean;
  readonly align: number;
  /** It is UB if fewer bytes can be read from the pointer. */
  readonly dereferenceable: number;
}

/** Undefined if the attributes demand nothing. */
export function valueRules(attributes: readonly Attribute[]): ValueRules | undefined {
  const rules = {
    noundef: false,
    bannedClasses: 0,
    ranges: [] as Range[][],
    nonnull: false,
    align: 1,
    dereferenceable: 0,
  };
  let demanding = false;
  for (const { name, argument = '' } of attributes) {
    if (name === 'noundef') rules.noundef = true;
    else if (name === 'nofpclass') rules.bannedClasses |= parseClassMask(argument) ?? 0;
    else if (name === 'range') rules.ranges.push(parseRanges(argument) ?? []);
    else if (name === 'nonnull') rules.nonnull = true;
    else if (name === 'align') rules.align = Math.max(rules.align, Number(argument));
    else if (name === 'dereferenceable') rules.dereferenceable = Math.max(rules.dereferenceable, Number(argument));
    else continue;
    demanding = true;
  }
  rules.noundef ||= rules.dereferenceable > 0;
  return demanding ? rules : undefined;
}

/** Whether the rules turn this lane into poison. */
export function breaksRules(rules: ValueRules, type: ScalarType, bits: bigint): boolean {
  if (type.kind === 'float') return (classOf(type.format, bits) & rules.bannedClasses) !== 0;
  if (type.kind === 'pointer') return (rules.nonnull && bits === 0n) || bits % BigInt(rules.align) !== 0n;
  return rules.ranges.some((ranges) => !ranges.some((range) => inRange(range, type.widthBits, bits)));
}

/** The attributes that `!range`, `!noundef` and the like on a load or call stand for. */
export function metadataAttributes(module: Module, instruction: Instruction): Attribute[] {
  return (instruction.metadata ?? []).flatMap(({ kind }): Attribute[] => {
    const node = attachedNode(module, instruction, kind) ?? '';
    if (kind === 'noundef' || kind === 'nonnull') return [{ name: kind }];
    if (kind === 'range') return [{ name: kind, argument: node }];
    const number = /i\d+ (\d+)/.exec(node)?.[1];
    return number && (kind === 'nofpclass' || kind === 'align') ? [{ name: kind, argument: number }] : [];
  });
}
