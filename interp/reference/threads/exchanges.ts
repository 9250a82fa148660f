import { noFlags } from '../../ir/flags.ts';
import type { Call } from '../../ir/instructions.ts';
import { elementOf, formatOf, laneTypes, type ScalarType } from '../../ir/types.ts';
import { poison } from '../../ir/values.ts';
import type { Collective, Member, Reduction, Shuffle } from '../../semantics/collectives.ts';
import { boundedOperation } from '../bounds/bounded-operation.ts';
import { allOnes, type Lane, Unrounded, wholeUndef } from '../lanes.ts';
import { type AbstractMachine, undefinedBehaviour } from '../machine.ts';
import type { Builtin } from '../memory-actions.ts';
import type { FunctionScope } from '../scope.ts';
import { junkByte } from './races.ts';
import { type Arrival, Suspension } from './suspension.ts';

/** Gives the result of each member. */
type Exchange = (
  machine: AbstractMachine,
  arrivals: readonly Arrival[],
  members: readonly Member[],
  warpSize: number,
) => Lane[][];

/** Nothing is fused across threads. */
const sent = (lane: Lane): Lane => (lane instanceof Unrounded ? lane.bits : lane);

function shuffling(scope: FunctionScope, call: Call, { valueAt, source, ifAbsent, fallbackAt }: Shuffle): Exchange {
  const widths = laneTypes(call.operands[valueAt].type).map((type) => scope.linkage.layout.laneBits(type));
  // NVVM's forms that end in `p` also tell whether the source was in range.
  const hasPredicate = laneTypes(call.type).length > widths.length;
  const unknown = (machine: AbstractMachine): Lane[] => {
    if (machine.races) machine.races.gaveUndef = true;
    return widths.map((width) => (machine.settings.modelled ? (allOnes(width) / 0xffn) * junkByte : wholeUndef(width)));
  };
  return (machine, arrivals, members, warpSize) => {
    const byLane = new Map(members.map(({ lane }, at) => [lane, arrivals[at]]));
    return members.map((self, at) => {
      const wanted = source(self, members, warpSize);
      const from = typeof wanted === 'number' ? (byLane.get(wanted) ?? ifAbsent?.(self)) : wanted;
      const own = arrivals[at].operands;
      let value = typeof from === 'object' ? from.operands[valueAt] : undefined;
      if (from === 'own') value = own[valueAt];
      else if (from === 'zero') value = widths.map(() => 0n);
      else if (from === 'fallback') value = own[fallbackAt ?? -1];
      return [...(value?.map(sent) ?? unknown(machine)), ...(hasPredicate ? [BigInt(wanted !== 'own')] : [])];
    });
  };
}

function identityOf({ op }: Reduction, type: ScalarType): bigint {
  if (type.kind === 'float')
    return { minnum: type.format.infinity, maxnum: type.format.infinity | type.format.signBit }[op as string] ?? 0n;
  const ones = type.kind === 'int' ? allOnes(type.widthBits) : 0n;
  return { umin: ones, smin: ones >> 1n, smax: (ones >> 1n) + 1n }[op as string] ?? 0n;
}

function reducing(scope: FunctionScope, call: Call, reduction: Reduction): Exchange {
  const { op, valueAt, scan } = reduction;
  const type = elementOf(call.type) as ScalarType;
  // No order is promised for a sum.
  const flags = formatOf(type) && op === 'fadd' ? (['reassoc'] as const) : noFlags;
  const step = boundedOperation(scope, { op, name: call.name, type, flags, operands: [poison(type), poison(type)] });
  return (machine, arrivals) => {
    const totals: Lane[][] = [];
    for (const { operands } of arrivals) {
      const before = totals.at(-1);
      totals.push(
        operands[valueAt].map((lane, at) => (before ? step(machine, before[at], sent(lane), 0n) : sent(lane))),
      );
    }
    if (scan === 'exclusive') return [totals[0].map(() => identityOf(reduction, type)), ...totals.slice(0, -1)];
    return scan ? totals : totals.map(() => totals[totals.length - 1]);
  };
}

function exchangeFor(scope: FunctionScope, call: Call, { exchange }: Collective): Exchange {
  if (!exchange) return (_, arrivals) => arrivals.map(() => []);
  if (exchange.kind === 'shuffle') return shuffling(scope, call, exchange);
  if (exchange.kind === 'reduction') return reducing(scope, call, exchange);
  const widths = laneTypes(call.type).map((type) => scope.linkage.layout.laneBits(type));
  return (_, __, members) =>
    members.map((self) => {
      const result = exchange.result(members, self);
      return widths.map((width, at) => BigInt.asUintN(width, result[at] ?? 0n));
    });
}

/** A call at which the thread waits for others. */
export function collectiveCall(scope: FunctionScope, call: Call, callee: string, collective: Collective): Builtin {
  const exchange = exchangeFor(scope, call, collective);
  const what = `an operand of @${callee}`;
  return (machine, operands) => {
    const decided = collective.decided.map((at) => machine.decide(operands[at][0], what));
    machine.promises.effects++;
    machine.waiting = new Suspension({
      collective,
      callee,
      operands,
      decided,
      exchange: (arrivals, lanes, warpSize) => {
        if (collective.isUniform && arrivals.some((other) => other.decided.join() !== decided.join()))
          undefinedBehaviour(`${what} differs between threads`);
        const members = arrivals.map((arrival, at) => ({ lane: lanes[at], operands: arrival.decided }));
        return exchange(machine, arrivals, members, warpSize);
      },
    });
    return [];
  };
}
