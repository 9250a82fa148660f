import { Unsupported } from '../base/errors.ts';
import { isNan } from '../float/format.ts';
import type { RoundingMode } from '../float/round.ts';
import { isFormula } from '../ir/builtin-calls.ts';
import type { Call, Operation } from '../ir/instructions.ts';
import type { IrFunction } from '../ir/module.ts';
import { operations } from '../ir/operations.ts';
import { isStateful, memoryEffects, places } from '../ir/promises/memory-effects.ts';
import { formatOf } from '../ir/types.ts';
import { hasKnownMeaning } from '../semantics/callees.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { assumedRounding, numberedModes, numberOfMode, usualModes } from '../semantics/rounding-mode.ts';
import { roundingOwner } from '../signature/rounding-slot.ts';
import { accuracyOf } from './bounds/accuracy.ts';
import { boundedOperation } from './bounds/bounded-operation.ts';
import { notingExceptions } from './exceptions.ts';
import { type LaneOperation, laneOperation } from './lane-operation.ts';
import { Indeterminate, indeterminacyOf, type Lane, peek, sampleOf } from './lanes.ts';
import { type AbstractMachine, undefinedBehaviour } from './machine.ts';
import type { Builtin } from './memory-actions.ts';
import type { FunctionScope } from './scope.ts';

/** Whether a library function's result is so far from the ends of the range that its error covers any rounding. */
function isWellInside({ type }: Operation, lane: Lane): boolean {
  const [format, bits] = [formatOf(type), peek(lane)];
  if (!format || typeof bits !== 'bigint') return false;
  const [size, binade] = [bits & format.magnitudeMask, format.fractionMask + 1n];
  return isNan(format, bits) || (size >= 2n * binade && size < format.infinity - binade);
}

/** Bounds are worked out for rounding to nearest. In another mode an approximate value mostly has none. */
function directedOperation(scope: FunctionScope, instruction: Operation, field: number): LaneOperation {
  const directed = laneOperation(scope.fn, instruction, field);
  if (scope.linkage.approximation === 'none') return directed;
  const { op, flags } = instruction;
  const isLibrary = operations[op].family === 'library';
  const isExact = !isLibrary && accuracyOf(scope.linkage.module, instruction).licences === 0;
  const bounded =
    isLibrary && op !== 'powi' && boundedOperation(scope, { ...instruction, constraint: undefined }, field);
  return (machine, a, b, c) => {
    const inherited = indeterminacyOf([a, b, c]);
    const nearest = bounded && !inherited ? bounded(machine, a, b, c) : undefined;
    if (nearest !== undefined && isWellInside(instruction, nearest)) return nearest;
    const result = directed(machine, a, b, c);
    const isApproximate = !isExact || (inherited !== undefined && /^(?:library|rewrite)$/.test(inherited.origin));
    if (!isApproximate || result === POISON || machine.settings.side === 'new') return result;
    const mayBePoison = flags.includes('nnan') || flags.includes('ninf') || !!inherited?.mayBePoison;
    return new Indeterminate(sampleOf(result), { origin: 'unbounded', mayBePoison });
  };
}

/** To count on the wrong mode is UB. The new program is only taken to round as it says, since a pass may speculate. */
function assumeMode({ rounding, settings }: AbstractMachine, mode: RoundingMode, what: string): void {
  if (mode === rounding) return;
  settings.disputes?.add('leniency');
  if (settings.side === 'old' || settings.reading)
    undefinedBehaviour(`${what} counts on round.${mode}, but the mode is round.${rounding}`);
}

/** A call that stands for an instruction, which may count on the default mode. */
export function assumingMode({ fn, linkage }: FunctionScope, call: Call, run: Builtin): Builtin {
  if (!linkage.hasRoundingMode || !assumedRounding(fn, call)) return run;
  return (machine, operands) => {
    assumeMode(machine, 'tonearest', 'atomicrmw');
    return run(machine, operands);
  };
}

/** A lane operation in the processor's rounding mode, with its exceptions. */
export function roundedOperation(scope: FunctionScope, instruction: Operation, field = 0): LaneOperation {
  const operation = inCurrentMode(scope, instruction, field);
  return scope.linkage.notesExceptions ? notingExceptions(scope.fn, instruction, operation) : operation;
}

function inCurrentMode(scope: FunctionScope, instruction: Operation, field: number): LaneOperation {
  const { fn, linkage } = scope;
  const assumed = linkage.hasRoundingMode ? assumedRounding(fn, instruction) : undefined;
  // A formula gives the same in every mode, but not if a processor runs it.
  const isFormulaStep = !instruction.constraint && isFormula(fn) && !linkage.module.targetModes;
  if (assumed === undefined || isFormulaStep) return boundedOperation(scope, instruction, field);
  const byMode: Partial<Record<RoundingMode, LaneOperation>> = {};
  const inMode = (rounding: RoundingMode): LaneOperation => {
    if (rounding === 'tonearest') return boundedOperation(scope, instruction, field);
    return directedOperation(scope, { ...instruction, constraint: { rounding, exceptions: 'ignore' } }, field);
  };
  return (machine, a, b, c) => {
    const mode = assumed === 'dynamic' ? machine.rounding : assumed;
    assumeMode(machine, mode, instruction.op);
    byMode[mode] ??= inMode(mode);
    return byMode[mode](machine, a, b, c);
  };
}

/** Code is never run in a mode that its target cannot take. */
export function setRounding(machine: AbstractMachine, number: bigint, available = numberedModes): void {
  const mode = numberedModes[Number(number)];
  if (!available.includes(mode))
    undefinedBehaviour(mode ? `the target cannot be set to round.${mode}` : `there is no rounding mode ${number}`);
  machine.rounding = mode;
}

export function roundingCall({ linkage }: FunctionScope, { type, operands }: Call, access: 'get' | 'set'): Builtin {
  const signature = `${type.text}(${operands.map((operand) => operand.type.text)})`;
  if (signature !== (access === 'get' ? 'i32()' : 'void(i32)'))
    throw new Unsupported(`llvm.${access}.rounding as ${signature}`);
  if (access === 'get') return (machine) => [numberOfMode(machine.rounding)];
  return (machine, [[mode]]) => {
    setRounding(machine, machine.decide(mode, 'a rounding mode'), linkage.module.targetModes?.roundings);
    return [];
  };
}

/** On half of the inputs, an unknown callee whose calls must be kept leaves another rounding mode behind. */
export function changingRounding(
  { linkage }: FunctionScope,
  call: Call,
  name: string,
  declaration: IrFunction | undefined,
  run: Builtin,
): Builtin {
  if (!linkage.hasRoundingMode) return run;
  const attributes = [...call.site.attributes, ...(declaration?.attributes ?? [])];
  const effects = memoryEffects(attributes);
  if (hasKnownMeaning(name, attributes) || !isStateful(effects) || !(effects.writes & places.inaccessible)) return run;
  return (machine, operands) => {
    const seed = machine.surroundings.get('environment');
    if (machine.surroundings.has(roundingOwner) && typeof seed === 'bigint' && seed % 2n === 1n) {
      const step = 1 + Number((seed >> 1n) % 3n);
      machine.rounding = usualModes[(usualModes.indexOf(machine.rounding) + step) % usualModes.length];
    }
    return run(machine, operands);
  };
}
