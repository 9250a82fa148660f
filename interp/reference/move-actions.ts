import { noAttributes } from '../ir/attributes.ts';
import type { MemberAccess, Operation } from '../ir/instructions.ts';
import type { MoveName } from '../ir/operations.ts';
import { elementOf, laneCount, laneTypes, locateMember, type ScalarType } from '../ir/types.ts';
import { constantLanes, poison, type Value } from '../ir/values.ts';
import { POISON } from '../semantics/lane-semantics.ts';
import { regroup } from './bit-pieces.ts';
import { canBePoison, Indeterminate, type Lane, Pointer, sampleOf, Undef, wholeUndef } from './lanes.ts';
import type { AbstractMachine } from './machine.ts';
import { pointerCastAction } from './pointer-actions.ts';
import { type Action, copying, type FunctionScope, gather, scatter, sequence } from './scope.ts';
import { guess } from './undef.ts';
import { checking, valueCheck } from './value-checks.ts';

/** Reads a lane that picks among values, and marks what it picked as indeterminate if it was. */
function picking(
  machine: AbstractMachine,
  selector: Lane,
  type: ScalarType,
  mayBePoison: boolean,
  pick: (value: bigint) => Lane[],
): Lane[] | undefined {
  const sample = sampleOf(selector);
  const defined = sample instanceof Undef ? guess(machine, sample, type, 'undef') : selector;
  const value = machine.settle(defined);
  if (typeof value !== 'bigint') return undefined;
  if (!(defined instanceof Indeterminate)) return pick(value);
  const indeterminacy = { origin: defined.origin, mayBePoison: mayBePoison || defined.mayBePoison };
  return pick(value).map((lane) => machine.markIndeterminate(lane, indeterminacy));
}

/** A `select` on a constant, which a run's `steering` may overrule. */
function steerable(scope: FunctionScope, instruction: Operation, holds: boolean): Action {
  const [, ifTrue, ifFalse] = instruction.operands.map((operand) => scope.read(operand));
  const results = scope.result(instruction);
  return (frame, machine) => {
    let lane = 0;
    const read = (local: Value): Lane => {
      const places = scope.read(local);
      return frame[places[lane] ?? places[0]];
    };
    for (; lane < results.length; lane++) {
      const from = (machine.settings.steering?.(instruction, lane, read) ?? holds) ? ifTrue : ifFalse;
      frame[results[lane]] = frame[from[lane]];
    }
  };
}

function select(scope: FunctionScope, instruction: Operation): Action {
  const [condition] = instruction.operands;
  return sequence([
    condition.kind === 'bits' ? steerable(scope, instruction, condition.bits !== 0n) : selecting(scope, instruction),
    checking(scope.result(instruction), valueCheck(instruction.type, noAttributes, scope.floatFlags(instruction), '')),
  ]);
}

function selecting(scope: FunctionScope, instruction: Operation): Action {
  const [conditions, ifTrue, ifFalse] = instruction.operands.map((operand) => scope.read(operand));
  const results = scope.result(instruction);
  const type = elementOf(instruction.operands[0].type) as ScalarType;
  const width = results.length / conditions.length;
  const selects = conditions.map((condition, index): Action => {
    const [yes, no, out] = [ifTrue, ifFalse, results].map((places) => places.slice(index * width, (index + 1) * width));
    return (frame, machine) => {
      const lane = frame[condition];
      if (typeof lane === 'bigint') {
        const from = lane === 0n ? no : yes;
        for (let at = 0; at < width; at++) frame[out[at]] = frame[from[at]];
        return;
      }
      const risky = gather(frame, [...yes, ...no]).some((arm) => canBePoison(arm) || sampleOf(arm) instanceof Undef);
      const picked = picking(machine, lane, type, risky, (value) => gather(frame, value === 0n ? no : yes));
      scatter(frame, out, picked ?? out.map(() => POISON));
    };
  });
  return sequence(selects);
}

function freezeLane(machine: AbstractMachine, lane: Lane, type: ScalarType, widthBits: number): Lane {
  if (lane instanceof Indeterminate && lane.bounds && !canBePoison(lane)) return lane;
  const open = sampleOf(lane);
  const sample = open !== POISON && canBePoison(open) && machine.settle(open) === POISON ? POISON : open;
  const undef = sample === POISON ? wholeUndef(widthBits) : sample;
  const frozen = undef instanceof Undef ? guess(machine, undef, type, 'freeze') : undef;
  if (!(lane instanceof Indeterminate)) return frozen;
  return new Indeterminate(sampleOf(frozen), {
    origin: lane.origin === 'undef' ? 'freeze' : lane.origin,
    mayBePoison: false,
  });
}

function freeze(scope: FunctionScope, instruction: Operation): Action {
  const from = scope.read(instruction.operands[0]);
  const types = laneTypes(instruction.type);
  return sequence(
    scope.result(instruction).map((result, index): Action => {
      const widthBits = scope.linkage.layout.laneBits(types[index]);
      return (frame, machine) => {
        const lane = frame[from[index]];
        const plain = typeof lane === 'bigint' || lane instanceof Pointer;
        frame[result] = plain ? lane : freezeLane(machine, lane, types[index], widthBits);
      };
    }),
  );
}

function bitcast(scope: FunctionScope, instruction: Operation): Action {
  const { layout } = scope.linkage;
  const [operand] = instruction.operands;
  const from = scope.read(operand);
  const to = scope.result(instruction);
  if (from.length === to.length) return copying(from, to);
  const fromBits = from.map(() => layout.laneBits(operand.type));
  const toBits = to.map(() => layout.laneBits(instruction.type));
  return (frame, machine) =>
    scatter(frame, to, regroup(machine, gather(frame, from), fromBits, toBits, layout.bigEndian));
}

/** `extractelement` and `insertelement`. */
function indexed(scope: FunctionScope, instruction: Operation): Action {
  const vector = scope.read(instruction.operands[0]);
  const inserted = instruction.op === 'insertelement' ? scope.read(instruction.operands[1])[0] : undefined;
  const indexValue = instruction.operands[instruction.operands.length - 1];
  const results = scope.result(instruction);
  const sources = (lane: number): number[] => (inserted === undefined ? [vector[lane]] : vector.with(lane, inserted));
  if (indexValue.kind === 'bits' && indexValue.bits < vector.length)
    return copying(sources(Number(indexValue.bits)), results);
  const [index] = scope.read(indexValue);
  const allPoison: Lane[] = results.map(() => POISON);
  return (frame, machine) => {
    const pick = (lane: bigint): Lane[] => (lane < vector.length ? gather(frame, sources(Number(lane))) : allPoison);
    scatter(frame, results, picking(machine, frame[index], indexValue.type as ScalarType, true, pick) ?? allPoison);
  };
}

function shuffle(scope: FunctionScope, instruction: Operation): Action {
  const [first, second, mask] = instruction.operands;
  const lanes = [...scope.read(first), ...scope.read(second)];
  const element = elementOf(instruction.type);
  const [none] = scope.read(poison(element));
  const picks = constantLanes(mask);
  const from = picks.map((pick) => (pick.kind === 'bits' ? (lanes[Number(pick.bits)] ?? none) : none));
  const results = scope.result(instruction);
  const copy = copying(from, results);
  // Up to LLVM 16 a mask has only undef lanes, and they give undef. Later they give poison, and print as poison.
  const spelledUndef = results.filter((_, lane) => picks[lane].kind === 'undef');
  if (spelledUndef.length === 0) return copy;
  const undef = wholeUndef(scope.linkage.layout.laneBits(element));
  return (frame, machine) => {
    copy(frame, machine);
    if (machine.settings.side === 'new') for (const place of spelledUndef) frame[place] = undef;
  };
}

export const moveActions: Readonly<Record<MoveName, (scope: FunctionScope, instruction: Operation) => Action>> = {
  select,
  freeze,
  bitcast,
  ptrtoint: pointerCastAction,
  ptrtoaddr: pointerCastAction,
  inttoptr: pointerCastAction,
  addrspacecast: (scope, instruction) => copying(scope.read(instruction.operands[0]), scope.result(instruction)),
  extractelement: indexed,
  insertelement: indexed,
  shufflevector: shuffle,
};

export function memberAction(scope: FunctionScope, instruction: MemberAccess): Action {
  const [whole, member] = instruction.operands;
  const places = scope.read(whole);
  const { type, firstLane } = locateMember(whole.type, instruction.indices) ?? { type: whole.type, firstLane: 0 };
  const end = firstLane + laneCount(type);
  const from = member
    ? [...places.slice(0, firstLane), ...scope.read(member), ...places.slice(end)]
    : places.slice(firstLane, end);
  return copying(from, scope.result(instruction));
}
