import type { Operation } from '../../interp/ir/instructions.ts';
import { isReduction, type OperationName, reductions } from '../../interp/ir/operations.ts';
import { elementBits, elementOf, halfType, isNumber, laneCount, type NumberType } from '../../interp/ir/types.ts';
import { smallFormatOf } from '../../interp/ir/values.ts';
import { type Graph, type Node, type NodeKind, truthTable, unknown } from './graph.ts';
import { smallFormatList } from './numbers.ts';
import { asNode, type TracedLane } from './traced-memory.ts';

/** The operations that each kind of node stands for, at least for most operands. The rest give unknown values. */
const modelled: readonly (readonly [NodeKind, ...OperationName[]])[] = [
  ['add', 'fadd', 'add', 'sadd.sat', 'uadd.sat'],
  ['sub', 'fsub', 'sub', 'ssub.sat', 'usub.sat'],
  ['mul', 'fmul', 'mul'],
  ['div', 'fdiv', 'sdiv', 'udiv'],
  ['rem', 'frem', 'srem', 'urem'],
  ['fma', 'fma', 'fmuladd'],
  ['sqrt', 'sqrt'],
  ['neg', 'fneg'],
  ['abs', 'fabs', 'abs'],
  ['copysign', 'copysign'],
  ['convert', 'fpext', 'fptrunc', 'fptrunc.round', 'sitofp', 'sext', 'trunc'],
  ['convert', 'fptosi', 'fptoui', 'fptosi.sat', 'fptoui.sat', 'lround', 'llround', 'lrint', 'llrint'],
  ['unsigned', 'uitofp', 'zext'],
  ['floor', 'floor'],
  ['ceil', 'ceil'],
  ['trunc', 'ftrunc'],
  ['nearest', 'round', 'roundeven', 'rint', 'nearbyint'],
  ['min', 'minnum', 'minimum', 'minimumnum', 'smin', 'umin'],
  ['max', 'maxnum', 'maximum', 'maximumnum', 'smax', 'umax'],
  ['scale', 'ldexp', 'shl'],
  ['unscale', 'lshr', 'ashr'],
  ['and', 'and'],
  ['or', 'or'],
  ['xor', 'xor'],
  ['compare', 'fcmp', 'icmp'],
];
const kinds = new Map(modelled.flatMap(([kind, ...names]) => names.map((name) => [name, kind] as const)));

type Operands = readonly (readonly TracedLane[])[];

function laneResult(
  graph: Graph,
  { op, predicate, operands }: Operation,
  type: NumberType,
  a: Node,
  b?: Node,
  c?: Node,
): Node {
  const small = operands[1] && smallFormatOf(operands[1]);
  if (small)
    return graph.operation(
      type.kind === 'int' ? 'encode' : 'decode',
      type,
      a,
      undefined,
      undefined,
      smallFormatList.indexOf(small),
    );
  if (op === 'convert.to.fp16') return graph.bitcast(graph.operation('convert', halfType, a), type);
  if (op === 'convert.from.fp16') return graph.operation('convert', type, graph.bitcast(a, halfType));
  if (op === 'trunc') {
    // This is how a front end unpacks lanes that were passed in one integer.
    const isShifted = a.kind === 'unscale' && a.a && a.b?.kind === 'constant' && a.b.value >= 0;
    const part = isShifted ? graph.bitcast(a.a, type, a.b.value) : graph.bitcast(a, type);
    if (part !== unknown) return part;
  }
  const kind = kinds.get(op);
  if (!kind) return unknown;
  if (kind === 'abs' || kind === 'convert') return graph.operation(kind, type, a);
  return graph.operation(kind, type, a, b, c, predicate ? truthTable(predicate, op === 'fcmp') : 0);
}

/** The lanes of an operation's result. A lane that is missing, here or in an operand, is unknown. */
export function traceOperation(graph: Graph, instruction: Operation, operands: Operands): readonly TracedLane[] {
  const { op } = instruction;
  const [first, second, third] = operands;
  const type = elementOf(instruction.type);
  const each = (lane: (index: number) => TracedLane | undefined): TracedLane[] => {
    const lanes: TracedLane[] = [];
    for (let index = 0, count = laneCount(instruction.type); index < count; index++) lanes.push(lane(index) ?? unknown);
    return lanes;
  };
  switch (op) {
    case 'freeze':
    case 'canonicalize':
    case 'arithmetic.fence':
    case 'expect':
    case 'addrspacecast':
      return first;
    case 'extractelement':
      return [first[graph.assumeIndex(asNode(second[0]))] ?? unknown];
    case 'insertelement': {
      const replaced = graph.assumeIndex(asNode(third[0]));
      return each((lane) => (lane === replaced ? second[0] : first[lane]));
    }
    case 'shufflevector': {
      const length = laneCount(instruction.operands[0].type);
      return each((lane) => {
        const source = asNode(third[lane]).value;
        return source < length ? first[source] : second[source - length];
      });
    }
    case 'select':
      return each((lane) => {
        const condition = asNode(first[instruction.operands[0].type.kind === 'vector' ? lane : 0]);
        return choose(graph, second[lane], third[lane], condition);
      });
    case 'bitcast': {
      if (!isNumber(type)) return first;
      const sourceBits = elementBits(instruction.operands[0].type);
      return each((lane) => {
        const start = lane * type.widthBits;
        return graph.bitcast(asNode(first[Math.floor(start / sourceBits)]), type, start % sourceBits);
      });
    }
  }
  if (!isNumber(type)) return [];
  if (isReduction(op)) {
    const kind = kinds.get(reductions[op].step);
    const lanes = operands.flat().map(asNode);
    return kind && lanes.length > 0 ? [lanes.reduce((total, lane) => graph.operation(kind, type, total, lane))] : [];
  }
  return each((lane) =>
    laneResult(
      graph,
      instruction,
      type,
      asNode(first[lane]),
      second && asNode(second[lane]),
      third && asNode(third[lane]),
    ),
  );
}

/** One of two lanes: by the condition if there is one. Of two addresses, the first is taken. */
export function choose(
  graph: Graph,
  first: TracedLane = unknown,
  second: TracedLane = unknown,
  condition: Node = unknown,
): TracedLane {
  if (condition !== unknown && condition.kind === 'constant') return condition.value === 0 ? second : first;
  const [a, b] = [asNode(first), asNode(second)];
  if (a !== first || b === unknown || a === b) return first;
  if (a === unknown) return b;
  return condition === unknown
    ? graph.operation('either', a.type, a, b)
    : graph.operation('select', a.type, a, b, condition);
}
