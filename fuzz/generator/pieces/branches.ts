import { i1, i8, type Type, voidType } from '../../../interp/ir/types.ts';
import { constant, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { extend } from '../draft/emit.ts';
import { anyKind, kindOf, type Piece } from '../draft/piece.ts';
import { times } from '../draft/weights.ts';
import { testOf } from './compares.ts';

type Edge = readonly [value: Value, from: string];

/** Branching on poison is UB, so a condition that may be poison gives way to a plain compare of an input. */
function branchCondition(draft: Draft, asked: Value | undefined): Value {
  const test = draft.attempt(() => {
    const candidate = asked ? testOf(draft, asked) : draft.value(i1);
    return draft.isSafe(candidate) && candidate.kind === 'local' ? candidate : draft.decline();
  });
  if (test) return test;
  const input = asked ?? draft.source(draft.profile.narrow);
  const predicate = draft.pick(['olt', 'ogt', 'uge', 'ule', 'oeq', 'une'] as const);
  return draft.op('fcmp', [input, draft.constant(input.type)], { predicate, flags: [] });
}

function arm(draft: Draft, label: string, join: string, write: () => Value): Edge {
  draft.enter(label);
  const value = draft.conditionally(write);
  draft.builder.jump(join);
  return [value, draft.label];
}

function merge(draft: Draft, join: string, type: Type, edges: readonly Edge[]): Value {
  draft.enter(join);
  const phi = draft.phi(type);
  for (const edge of edges) phi.addEdge(...edge);
  return kindOf(type) !== 'aggregate' && draft.chance(35) ? extend(draft, phi.value) : phi.value;
}

/** An `if`, with or without an `else`. An arm often uses the value that was tested, of which LLVM then knows more. */
export function conditional(draft: Draft, type: Type): Value {
  const asked = draft.chance(70) ? draft.source(type.kind === 'float' ? type : draft.profile.narrow) : undefined;
  const write = (): Value => {
    if (asked?.type !== type || draft.chance(45)) return draft.operand(type);
    return draft.chance(25) ? asked : extend(draft, asked);
  };
  const skipped = draft.chance(40) ? write() : undefined;
  const test = branchCondition(draft, asked);
  const [from, taken, other, join] = [draft.label, draft.freshLabel(), draft.freshLabel(), draft.freshLabel()];
  draft.builder.branch(test, taken, skipped ? join : other);
  const first = arm(draft, taken, join, write);
  return merge(draft, join, type, [first, skipped ? [skipped, from] : arm(draft, other, join, write)]);
}

/** With constant arms, LLVM may turn it into a table. */
export function multiway(draft: Draft, type: Type): Value {
  const count = draft.between(2, 5);
  const tested = draft.chance(50)
    ? draft.cast('fptosi.sat', draft.source(draft.profile.narrow), i8)
    : draft.op('and', [draft.source(i8), constant(i8, draft.pick([3n, 7n]))]);
  const [start, stride] = [draft.between(0, 1), draft.pick([1, 1, 2])];
  const cases = times(count - 1, (index) => constant(i8, BigInt(start + stride * index)));
  const labels = times(count, draft.freshLabel);
  const join = draft.freshLabel();
  draft.builder.emit({ op: 'switch', type: voidType, operands: [tested, ...cases], labels });
  const allConstant = draft.chance(40);
  const write = (): Value => (allConstant ? draft.constant(type) : draft.operand(type));
  return merge(
    draft,
    join,
    type,
    labels.map((label) => arm(draft, label, join, write)),
  );
}

export const branchPieces: readonly Piece[] = [
  { makes: anyKind, weight: 40, cost: 5, needs: 'branches', emit: conditional },
  { makes: anyKind, weight: 10, cost: 7, needs: 'branches', emit: multiway },
];
