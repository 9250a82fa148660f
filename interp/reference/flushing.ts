import { type FloatFormat, isSubnormal } from '../float/format.ts';
import { type DenormalMode, type DenormalModes, denormalModes } from '../ir/float-environment.ts';
import type { IrFunction } from '../ir/module.ts';
import type { RunSettings } from './machine.ts';

/** What a run knows of the processor's denormal mode, besides the attributes of the function that is running. */
export interface DenormalEnvironment {
  /** The function that the run starts in. Its mode is the processor's, so a `dynamic` callee has it too. */
  readonly entry: IrFunction;
  /** What `dynamic` stands for. Without it, the old program may take any mode at each operation. */
  readonly dynamic?: DenormalModes;
  /** Whether a back end's code is judged, which need not flush whatever the attributes say. */
  readonly onTarget?: boolean;
  /** Whether the processor is set to flush while that code runs. */
  readonly isSet?: boolean;
}

/** One float that an instruction takes or gives. */
export interface FlushSite {
  readonly format: FloatFormat;
  readonly modes: DenormalModes | undefined;
}

/** The mode that the function asks for, and the one that the processor is in. */
function modesAt(
  { format, modes }: FlushSite,
  direction: keyof DenormalModes,
  { denormals, disputes }: RunSettings,
): [own: DenormalMode, outer: DenormalMode] {
  const own = modes?.[direction] ?? 'ieee';
  let outer = denormals ? (denormalModes(denormals.entry, format)?.[direction] ?? 'ieee') : own;
  if (outer === 'dynamic') {
    disputes?.add('dynamic');
    outer = denormals?.dynamic?.[direction] ?? outer;
  }
  if (own !== 'ieee' || outer !== 'ieee') disputes?.add('leniency');
  return [own === 'dynamic' ? outer : own, outer];
}

/** What a subnormal is under a mode. */
function under(mode: DenormalMode, format: FloatFormat, bits: bigint): bigint[] {
  const signed = bits & format.signBit;
  return { ieee: [bits], preservesign: [signed], positivezero: [0n], dynamic: [bits, signed, 0n] }[mode];
}

/** A 16-bit format may be widened first, and then it is no subnormal to the processor. */
const mayStayUnflushed = ({ widthBits }: FloatFormat, { denormals }: RunSettings): boolean =>
  !!denormals?.onTarget && !(denormals.isSet && widthBits > 16);

/** A processor may flush a result that is tiny before it is rounded. */
export const mayHaveBeenTiny = (format: FloatFormat, bits: bigint, { denormals }: RunSettings): boolean =>
  !!denormals?.isSet && (bits & format.magnitudeMask) === format.fractionMask + 1n;

const isLenient = ({ side, reading }: RunSettings): boolean => side === 'old' && !reading;

/**
 * What an operation may take an operand for. The manual has it always flushed, but LLVM keeps to that only where
 * `isKept`, and folds `x * 1.0` to `x` in any mode.
 */
export function operandAsFlushed(site: FlushSite, bits: bigint, isKept: boolean, settings: RunSettings): bigint[] {
  const { format } = site;
  if (!isSubnormal(format, bits)) return [bits];
  const [own, outer] = modesAt(site, 'input', settings);
  if (!isLenient(settings)) return under(own, format, bits).slice(0, 1);
  const flushed = [...under(own, format, bits), ...under(outer, format, bits)];
  return [...new Set(mayStayUnflushed(format, settings) ? [bits, ...flushed] : isKept ? flushed : [...flushed, bits])];
}

/** What a result may become. Only `canonicalize`, which `isBound`, has to flush it. */
export function resultAsFlushed(site: FlushSite, bits: bigint, isBound: boolean, settings: RunSettings): bigint[] {
  const { format } = site;
  if (mayHaveBeenTiny(format, bits, settings)) return [bits, bits & format.signBit];
  if (!isSubnormal(format, bits)) return [bits];
  const [own, outer] = modesAt(site, 'output', settings);
  if (isLenient(settings)) return [...new Set([bits, ...under(own, format, bits), ...under(outer, format, bits)])];
  const [flushed] = under(own, format, bits);
  return isBound || flushed === bits ? [flushed] : [bits, flushed];
}

/** A back end may test for "zero or subnormal" by comparing with zero, which is right only while the processor flushes. */
export function mayMisclassify(site: FlushSite, bits: bigint, settings: RunSettings): boolean {
  if (!mayStayUnflushed(site.format, settings) || !isLenient(settings) || !isSubnormal(site.format, bits)) return false;
  return !['ieee', 'dynamic'].includes(modesAt(site, 'input', settings)[0]);
}
