import { intConstant, logicOpcodes, type Vector } from './simd.ts';

interface Folded {
  readonly vector: Vector;
  /** The bits that may be set in some 32-bit lane, and those that are set in all. */
  readonly possible: number;
  readonly certain: number;
}

const zero: Folded = { vector: intConstant(0)[0], possible: 0, certain: 0 };

function foldConstant(vector: Vector, bytes: readonly number[]): Folded {
  const words = [...new Int32Array(Uint8Array.from(bytes).buffer)];
  return { vector, possible: words.reduce((a, b) => a | b), certain: words.reduce((a, b) => a & b) };
}

const covers = (a: Folded, b: Folded): boolean => (b.possible & ~a.certain) === 0;

function foldInstruction(vector: Vector, opcode: number, [a, b, mask]: readonly Folded[]): Folded {
  const known = (possible: number, certain: number): Folded => {
    if (possible === certain) return { vector: intConstant(possible)[0], possible, certain };
    return { vector, possible, certain };
  };
  switch (opcode) {
    case logicOpcodes.and:
      return covers(a, b) ? b : covers(b, a) ? a : known(a.possible & b.possible, a.certain & b.certain);
    case logicOpcodes.or:
      return covers(a, b) ? a : covers(b, a) ? b : known(a.possible | b.possible, a.certain | b.certain);
    case logicOpcodes.andNot:
      return (a.possible & b.possible) === 0 ? a : known(a.possible & ~b.certain, a.certain & ~b.possible);
    case logicOpcodes.select:
      return mask.certain === -1 ? a : known(a.possible | b.possible, a.certain & b.certain);
    case logicOpcodes.differs:
      if ((a.certain & ~b.possible) !== 0) return known(-1, -1);
      return (a.possible | b.possible) === 0 ? zero : known(-1, 0);
    default:
      return known(-1, 0);
  }
}

/** The same expression without the logic that known bits make needless. Most marks are the same for every input. */
export function foldMarks(expression: Vector): Vector {
  const done = new Map<Vector, Folded>();
  function fold(node: Vector): Folded {
    if (node.kind === 'column') return { vector: node, possible: -1, certain: 0 };
    let folded = done.get(node);
    if (folded) return folded;
    if (node.kind === 'constant') folded = foldConstant(node, node.bytes);
    else {
      const operands = node.operands.map(fold);
      const rebuilt = { ...node, operands: operands.map(({ vector }) => vector) };
      folded = foldInstruction(rebuilt, node.code.length === 2 ? node.code[1] : -1, operands);
    }
    done.set(node, folded);
    return folded;
  }
  return fold(expression).vector;
}
