import { Unsupported } from '../../../interp/base/errors.ts';
import { add, fromNumber } from '../../../interp/float/arithmetic.ts';
import { double, type FloatFormat, float } from '../../../interp/float/format.ts';
import type { RoundingMode } from '../../../interp/float/round.ts';
import { denormalModes, hasDenormalModes } from '../../../interp/ir/float-environment.ts';
import type { Instruction } from '../../../interp/ir/instructions.ts';
import { layoutOf } from '../../../interp/ir/layout.ts';
import { type Program, programOf, type TargetModes } from '../../../interp/ir/module.ts';
import { traitsOf } from '../../../interp/ir/operations.ts';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { reachedInstructions } from '../../../interp/ir/reach.ts';
import { elementBits, formatOf, pointerType } from '../../../interp/ir/types.ts';
import {
  defaultModes,
  missingRounding,
  numberOfMode,
  usesRoundingMode,
  usualModes,
} from '../../../interp/semantics/rounding-mode.ts';
import { InputBatch } from '../../../interp/signature/inputs.ts';
import { inputShape } from '../../../interp/signature/shape.ts';
import { ToolFailure } from '../../system/errors.ts';
import { withTemporaryFolders } from '../../system/temporary-folder.ts';
import { CallLayout } from './call-layout.ts';
import { loadEntries, type NativeEntry } from './entries.ts';
import { isBigEndian, type Machine } from './machine.ts';
import { retarget } from './retarget.ts';
import { everyIndex } from './row-layout.ts';

// The rounding and flushing modes in which a machine's code is run.

const inModes = ({ module, fn }: Program, targetModes: TargetModes): Program => ({
  fn,
  module: { ...module, targetModes },
});

/** A sum that is not constrained, so that it shows what the processor does and not how `strictfp` is compiled. */
function sumLayout(machine: Machine, { name }: FloatFormat, flushes: boolean): CallLayout {
  const text = `define ${name} @sum(${name} %a, ${name} %b) strictfp {\n  %r = fadd ${name} %a, %b\n  ret ${name} %r\n}\n`;
  const program = inModes(retarget(programOf(parseModule(text), 'sum') as Program, machine), {
    roundings: usualModes,
    flushes,
  });
  return new CallLayout(program, inputShape(program), isBigEndian(machine));
}

/** Two terms, the mode, and the sum. */
type Trial = readonly [bigint, bigint, RoundingMode, bigint];

function trialsFor(format: FloatFormat, flushes: boolean): Trial[] {
  const leastNormal = format.fractionMask + 1n;
  if (flushes)
    return [
      [leastNormal, 1n, 'tonearest', leastNormal],
      [leastNormal + 1n, format.signBit | leastNormal, 'tonearest', 0n],
    ];
  const terms = [1, -1].flatMap((one) =>
    [1, -1].map((sign) => [one, sign * 2 ** -100].map((each) => fromNumber(format, each))),
  );
  return usualModes.flatMap((mode) => terms.map(([a, b]): Trial => [a, b, mode, add(format, a, b, mode)]));
}

async function passes(entry: NativeEntry | ToolFailure, trials: readonly Trial[]): Promise<boolean> {
  if (entry instanceof ToolFailure) return false;
  const { layout, executable, index } = entry;
  const { shape, inputBytes, outputBytes } = layout;
  const inputs = trials.map(([a, b, mode]) => [a, b, numberOfMode(mode)]);
  const sent = layout.send(InputBatch.of(shape.slots, inputs), everyIndex(trials.length));
  const run = await executable([{ index, rows: trials.length, inputBytes, outputBytes, data: sent.data }]);
  if (run instanceof ToolFailure || run.stop) return false;
  const results = layout.receive(sent, run.output);
  return trials.every(([, , , sum], row) => results.value(row, layout.result[0]) === sum);
}

/** The modes that the machine's code obeys, which is found by trying: its flags may ask for soft float, or the x87. */
export function probeModes(machine: Machine): Promise<TargetModes> {
  const probes = [false, true].flatMap((flushes) => [float, double].map((format) => ({ format, flushes })));
  return withTemporaryFolders(async (newFolder) => {
    const layouts = probes.map(({ format, flushes }) => sumLayout(machine, format, flushes));
    const entries = await loadEntries(machine, layouts, newFolder);
    const obeys = async (wanted: boolean): Promise<boolean> => {
      for (const [at, { format, flushes }] of probes.entries())
        if (flushes === wanted && !(await passes(entries[at], trialsFor(format, flushes)))) return false;
      return true;
    };
    return { roundings: (await obeys(false)) ? usualModes : defaultModes.roundings, flushes: await obeys(true) };
  });
}

/** The compiler's support library converts long integers, and on some targets always rounds them to nearest. */
function callsNearestOnly({ module }: Program, { op, operands }: Instruction): boolean {
  const inlineBits = /^i\d86/.test(module.triple ?? '') ? 64 : layoutOf(module).laneBits(pointerType());
  return (op === 'sitofp' || op === 'uitofp') && elementBits(operands[0].type) > inlineBits;
}

/** Whether it may become a call of a C function that takes several steps, and so goes wrong if they are flushed. */
function needsSubnormals({ op, type, operands }: Instruction): boolean {
  const widthBits = Math.max(
    ...[type, ...operands.map((each) => each.type)].map((each) => formatOf(each)?.widthBits ?? 0),
  );
  const isInLibrary = traitsOf(op).family === 'library' || /^(?:frem|frexp|ldexp|modf)$/.test(op);
  return isInLibrary || widthBits > 64 || (op === 'fma' && widthBits === 64);
}

/** One switch flushes the operands and the results of every format, and keeps their signs. */
function asksForFlushing(program: Program): boolean {
  const settings = [float, double].map((format) => denormalModes(program.fn, format));
  return (
    settings.every((modes) => modes?.input === 'preservesign' && modes.output === 'preservesign') &&
    !reachedInstructions(program).some(needsSubnormals)
  );
}

export const heedsModes = (program: Program): boolean => hasDenormalModes(program.fn) || usesRoundingMode(program);

/** A retargeted program with the modes that it is run in. Throws `Unsupported` if it needs another. */
export function withTargetModes(program: Program, available: TargetModes): Program {
  if (!heedsModes(program)) return program;
  const isNearestOnly = reachedInstructions(program).some((each) => callsNearestOnly(program, each));
  const { roundings } = isNearestOnly ? defaultModes : available;
  const placed = inModes(program, { roundings, flushes: available.flushes && asksForFlushing(program) });
  const missing = missingRounding(placed);
  if (missing) throw new Unsupported(missing);
  return placed;
}
