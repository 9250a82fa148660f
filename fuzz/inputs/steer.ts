import { elementOf, isNumber, laneCount, type NumberType } from '../../interp/ir/types.ts';
import { conesOf, type Term } from '../../interp/refinement/regions/terms.ts';
import { type Input, InputBatch, type InputSlot, inputKind, wordsPerValue } from '../../interp/signature/inputs.ts';
import { shuffle } from './aim.ts';
import { FastRandom } from './fast-random.ts';
import { Graph, type Node, unknown } from './graph.ts';
import { numberOfBits, readNumber, writeNumber } from './numbers.ts';
import { Solver } from './solver.ts';
import { fillRandom } from './styles.ts';
import { asNode } from './traced-memory.ts';
import { traceOperation } from './traced-operations.ts';

/** A place in a run at which some values are wanted. */
export interface Target {
  /** An input whose run gets there. */
  readonly base: Input;
  readonly terms: readonly Term[];
  /** Each row has a value for each of the terms. */
  readonly wanted: InputBatch;
}

/** How many rows of wanted values are tried for one input, until one is met exactly. */
const tries = 6;

function nodesOf(
  terms: readonly Term[],
  slots: readonly InputSlot[],
  slotOf: ReadonlyMap<Term, number>,
): Map<Term, Node> {
  const graph = new Graph(slots);
  const nodes = new Map<Term, Node>();
  const nodeFor = (term: Term): Node => {
    const { constant, template } = term;
    if (constant)
      return constant.kind === 'bits'
        ? graph.constant(constant.type, numberOfBits(constant.type, constant.bits))
        : unknown;
    if (!template) return graph.slot(slotOf.get(term) as number);
    const lanes = term.operands.map((operand) => nodes.get(operand) ?? unknown);
    const { instruction, lane } = template;
    const operands = instruction.operands.map(({ type }) => lanes.splice(0, laneCount(type)));
    return isNumber(elementOf(instruction.type)) ? asNode(traceOperation(graph, instruction, operands)[lane]) : unknown;
  };
  for (const term of conesOf(terms)) nodes.set(term, nodeFor(term));
  return nodes;
}

/**
 * The integers stay, as they choose the path. The floats are mostly made zeros or ones, which leave a wrong value as it
 * is on its way through later sums and products.
 */
function fillAround(batch: InputBatch, from: number, to: number, base: Input, rng: FastRandom): void {
  const quarter = (count: number): number => from + Math.floor(((to - from) * count) / 4);
  for (const [slot, { type, choices }] of batch.slots.entries()) {
    const [column, stride] = [batch.columns[slot], wordsPerValue(type)];
    batch.set(slot, from, base[slot]);
    for (let row = from + 1; row < to; row++) column.copyWithin(row * stride, from * stride, (from + 1) * stride);
    if (type.kind !== 'float' || choices) continue;
    fillRandom({ batch, from: quarter(1), to: quarter(2) }, slot, 'moderate', rng, 0);
    for (let row = quarter(2); row < to; row++) writeNumber(column, row * stride, type, row < quarter(3) ? 0 : 1);
  }
}

/** `each` inputs for each target, on which its terms have wanted values, or values near them. */
export function steeredInputs(
  slots: readonly InputSlot[],
  slotOf: ReadonlyMap<Term, number>,
  targets: readonly Target[],
  each: number,
): InputBatch {
  const batch = new InputBatch(slots, each * targets.length);
  batch.kinds = new Uint8Array(batch.count).fill(inputKind.aimed);
  const rng = new FastRandom(each);
  const solver = new Solver(rng);
  const nodes = nodesOf(
    targets.flatMap(({ terms }) => terms),
    slots,
    slotOf,
  );
  const steer = ({ terms, wanted }: Target, at: number, from: number, row: number): boolean => {
    const term = terms[at];
    const [node, slot, type] = [nodes.get(term) ?? unknown, slotOf.get(term), term.type as NumberType];
    const value = readNumber(wanted.columns[at], from * wordsPerValue(type), type);
    if (slot === undefined || !solver.isFree(node)) return Object.is(solver.steer(node, value), value);
    // The solver knows only numbers, so a slot is given its bits.
    batch.set(slot, row, wanted.get(at, from));
    return Object.is(solver.read(node), value);
  };
  for (const [index, target] of targets.entries()) {
    fillAround(batch, index * each, (index + 1) * each, target.base, rng);
    const order = [...target.terms.keys()];
    for (let row = index * each; row < (index + 1) * each; row++) {
      for (let left = tries, isMet = false; left > 0 && !isMet; left--) {
        const from = left === tries ? row % target.wanted.count : rng.below(target.wanted.count);
        solver.begin(batch, row);
        isMet = shuffle(order, rng).filter((at) => !steer(target, at, from, row)).length === 0;
      }
    }
  }
  return batch;
}
