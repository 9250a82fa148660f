import type { Feature } from '../../../interp/ir/needs.ts';
import { type OperationName, operations } from '../../../interp/ir/operations.ts';
import {
  elementBits,
  elementOf,
  i1,
  i32,
  i64,
  pointerType,
  structType,
  type Type,
  vectorType,
  voidType,
} from '../../../interp/ir/types.ts';
import { constant, type Value } from '../../../interp/ir/values.ts';
import { drawFlags } from '../draft/flags.ts';
import { times } from '../draft/weights.ts';
import { buffer, offset } from '../pieces/memory.ts';
import type { VectorWriter } from './writer.ts';

/** A program around one kind of vector intrinsic, on floats of this type. */
export interface Template {
  readonly weight: number;
  readonly needs?: Feature;
  /** The first version of LLVM that has its intrinsics under these names, if that is after 19. */
  readonly since?: number;
  /** Whether few back ends compile it, unless they have scalable vectors. */
  readonly isRare?: boolean;
  readonly write: (writer: VectorWriter, element: Type) => Value | undefined;
}

const count = (value: number): Value => constant(i32, BigInt(value));
const ptr = pointerType();
const aligned = (element: Type): { name: string; argument: string }[] => [
  { name: 'align', argument: `${elementBits(element) / 8}` },
];

/** The value itself, or with one more operation on it. */
function used({ draft }: VectorWriter, value: Value): Value {
  return draft.chance(60) ? value : draft.op(draft.pick(['fadd', 'fmul']), [value, draft.source(value.type)]);
}

function reduction(op: OperationName, isPredicated: boolean): Template['write'] {
  return (writer, element) => {
    const { draft } = writer;
    const vector = writer.data(element, isPredicated && draft.chance(30));
    if (!isPredicated)
      return draft.op(op, operations[op].operands.length > 1 ? [draft.input(element), vector] : [vector]);
    const flags = drawFlags(draft.unit.random, draft.profile, op, element);
    const start = draft.chance(70) ? draft.input(element) : draft.constant(element);
    return writer.call(op.replace('vector', 'vp'), element, [start, vector, ...writer.maskAndLength()], [vector.type], {
      flags,
    });
  };
}

const merged: Template['write'] = (writer, element) => {
  const [value, [mask, evl]] = [writer.data(element, true), writer.maskAndLength()];
  return writer.call('vp.merge', value.type, [mask, value, writer.draft.source(value.type), evl], [value.type]);
};

function part(writer: VectorWriter, whole: Value, lanes: number, isScalable: boolean): Value {
  const length = whole.type.kind === 'vector' ? whole.type.length : 0;
  const type = vectorType(lanes, elementOf(whole.type), isScalable);
  const index = offset(lanes * writer.draft.between(0, length / lanes - 1));
  return writer.call('vector.extract', type, [whole, index], [type, whole.type]);
}

const extract: Template['write'] = (writer, element) => {
  const { draft, lanes, isScalable } = writer;
  const half = part(writer, writer.data(element, false, 2 * lanes), lanes, isScalable);
  return used(writer, draft.chance(50) ? half : part(writer, half, draft.pick([2, lanes]), false));
};

const insert: Template['write'] = (writer, element) => {
  const { draft, lanes } = writer;
  const whole = writer.data(element, false, 2 * lanes);
  const piece = draft.chance(50) ? writer.data(element) : draft.input(vectorType(lanes, element));
  const operands = [whole, piece, offset(lanes * draft.between(0, 1))];
  const joined = writer.call('vector.insert', whole.type, operands, [whole.type, piece.type]);
  return draft.chance(60) ? joined : part(writer, joined, lanes, writer.isScalable && draft.chance(50));
};

const reverse: Template['write'] = (writer, element) => {
  const reversed = (value: Value): Value => writer.call('vector.reverse', value.type, [value], [value.type]);
  const value = used(writer, reversed(writer.data(element)));
  return writer.draft.chance(35) ? reversed(value) : value;
};

const splice: Template['write'] = (writer, element) => {
  const { draft, lanes } = writer;
  const [a, b, by] = [writer.data(element), writer.data(element), draft.between(-lanes, lanes - 1)];
  const stem = draft.profile.llvmVersion < 22 ? 'vector.splice' : `vector.splice.${by < 0 ? 'right' : 'left'}`;
  return used(writer, writer.call(stem, a.type, [a, b, count(stem === 'vector.splice' ? by : Math.abs(by))], [a.type]));
};

const interleave: Template['write'] = (writer, element) => {
  const type = writer.vectorOf(element, 2 * writer.lanes);
  return writer.call('vector.interleave2', type, [writer.data(element), writer.data(element)], [type]);
};

const deinterleave: Template['write'] = (writer, element) => {
  const { draft } = writer;
  const [whole, half] = [writer.data(element, false, 2 * writer.lanes), writer.vectorOf(element)];
  const pair = writer.call('vector.deinterleave2', structType([half, half]), [whole], [whole.type]);
  const field = (index: number): Value => draft.builder.extractValue(pair, [index]);
  return draft.chance(50) ? field(draft.between(0, 1)) : draft.op('fsub', [field(0), field(1)]);
};

const steps: Template['write'] = (writer, element) => {
  const { draft } = writer;
  const type = writer.vectorOf(i32);
  const stem = draft.profile.llvmVersion < 22 ? 'experimental.stepvector' : 'stepvector';
  const scaled = draft.op(draft.pick(['add', 'mul']), [
    writer.call(stem, type, [], [type]),
    writer.splat(draft.operand(i32)),
  ]);
  return used(writer, draft.cast(draft.pick(['sitofp', 'uitofp']), scaled, element));
};

const lane: Template['write'] = (writer, element) => {
  const { draft } = writer;
  const index = (): Value =>
    draft.chance(50) ? count(draft.between(0, writer.lanes - 1)) : draft.op('sub', [writer.length(), count(1)]);
  const vector = draft.op('insertelement', [writer.data(element), draft.operand(element), index()]);
  return draft.chance(50) ? vector : draft.op('extractelement', [used(writer, vector), index()]);
};

/** Loads from one buffer, and stores the result in another. */
function throughMemory(
  load: (writer: VectorWriter, type: Type, address: Value) => Value,
  store: (writer: VectorWriter, value: Value, address: Value) => void,
): Template['write'] {
  return (writer, element) => {
    const { draft } = writer;
    const value = used(writer, load(writer, writer.vectorOf(element), buffer(draft, element)));
    return draft.chance(40) ? value : void store(writer, value, buffer(draft, element));
  };
}

const stepped = ({ draft }: VectorWriter, type: Type, base: Value): Value =>
  draft.builder.elementPointer(type, [base, offset(draft.between(0, 2))]);

const plainAccess = throughMemory(
  (writer, type, address) => writer.draft.builder.load(type, stepped(writer, type, address), elementBits(type) / 8),
  (writer, value, address) =>
    writer.draft.builder.store(value, stepped(writer, value.type, address), elementBits(value.type) / 8),
);

const loading = (type: Type): { argumentAttributes: ReturnType<typeof aligned>[] } => ({
  argumentAttributes: [aligned(type)],
});
const storing = (type: Type): ReturnType<typeof loading> => ({ argumentAttributes: [[], aligned(type)] });

const predicatedAccess = throughMemory(
  (writer, type, address) =>
    writer.call('vp.load', type, [address, ...writer.maskAndLength()], [type, ptr], loading(type)),
  (writer, value, address) =>
    writer.call(
      'vp.store',
      voidType,
      [value, address, ...writer.maskAndLength()],
      [value.type, ptr],
      storing(value.type),
    ),
);

const strideOf = ({ draft }: VectorWriter, type: Type): Value => offset((draft.between(1, 3) * elementBits(type)) / 8);

const stridedAccess = throughMemory(
  (writer, type, address) => {
    const operands = [address, strideOf(writer, type), ...writer.maskAndLength()];
    return writer.call('experimental.vp.strided.load', type, operands, [type, ptr, i64], loading(type));
  },
  (writer, value, address) => {
    const operands = [value, address, strideOf(writer, value.type), ...writer.maskAndLength()];
    writer.call('experimental.vp.strided.store', voidType, operands, [value.type, ptr, i64], storing(value.type));
  },
);

function scattered(writer: VectorWriter, type: Type, base: Value): Value {
  const { draft } = writer;
  const indices = draft.op('and', [draft.source(writer.vectorOf(i32)), writer.splat(count(15))], { flags: [] });
  return draft.builder.elementPointer(elementOf(type), [base, indices]);
}

const spreadAccess = throughMemory(
  (writer, type, base) => {
    const addresses = scattered(writer, type, base);
    return writer.call(
      'vp.gather',
      type,
      [addresses, ...writer.maskAndLength()],
      [type, addresses.type],
      loading(type),
    );
  },
  (writer, value, base) => {
    const addresses = scattered(writer, value.type, base);
    const operands = [value, addresses, ...writer.maskAndLength()];
    writer.call('vp.scatter', voidType, operands, [value.type, addresses.type], storing(value.type));
  },
);

const expandingLoad: Template['write'] = (writer, element) => {
  const rest = writer.data(element);
  const operands = [buffer(writer.draft, element), writer.mask(), rest];
  return writer.call('masked.expandload', rest.type, operands, [rest.type], loading(element));
};

const compressingStore: Template['write'] = (writer, element) => {
  const value = writer.data(element);
  const operands = [value, buffer(writer.draft, element), writer.mask()];
  writer.call('masked.compressstore', voidType, operands, [value.type], storing(element));
  return undefined;
};

export const templates = {
  lanewise: { weight: 20, write: (writer, element) => writer.data(writer.draft.chance(80) ? element : i1) },
  vp: { weight: 14, write: (writer, element) => writer.data(element, true) },
  'vp.merge': { weight: 8, write: merged },
  ...Object.fromEntries(
    (['fadd', 'fmul', 'fmin', 'fmax', 'fminimum', 'fmaximum'] as const).flatMap((step): [string, Template][] => {
      const op = `vector.reduce.${step}` as const;
      const weight = step === 'fadd' ? 4 : 1;
      return [
        [op, { weight, write: reduction(op, false) }],
        [`vp.reduce.${step}`, { weight, write: reduction(op, true) }],
      ];
    }),
  ),
  'vector.extract': { weight: 6, write: extract },
  'vector.insert': { weight: 5, write: insert },
  'vector.reverse': { weight: 4, write: reverse },
  'vector.splice': { weight: 4, write: splice },
  'vector.interleave2': { weight: 3, write: interleave },
  'vector.deinterleave2': { weight: 3, write: deinterleave },
  stepvector: { weight: 3, write: steps },
  insertelement: { weight: 3, write: lane },
  'vector.compress': {
    weight: 2,
    write: (writer, element) => {
      const [value, rest] = times(2, () => writer.data(element));
      return writer.call('experimental.vector.compress', value.type, [value, writer.mask(), rest], [value.type]);
    },
    since: 22,
  },
  'vector.extract.last.active': {
    weight: 2,
    since: 22,
    write: (writer, element) => {
      const operands = [writer.data(element), writer.mask(), writer.draft.operand(element)];
      return writer.call('experimental.vector.extract.last.active', element, operands, [operands[0].type]);
    },
  },
  'cttz.elts': {
    weight: 2,
    write: (writer) => {
      const operands = [writer.mask(), constant(i1, BigInt(writer.draft.chance(30)))];
      return writer.call('experimental.cttz.elts', i32, operands, [i32, operands[0].type]);
    },
  },
  'vp.reverse': {
    weight: 2,
    isRare: true,
    write: (writer, element) => {
      const value = writer.data(element);
      return writer.call('experimental.vp.reverse', value.type, [value, ...writer.maskAndLength()], [value.type]);
    },
  },
  'vp.splice': {
    weight: 2,
    isRare: true,
    write: (writer, element) => {
      const [[a, b], by] = [
        times(2, () => writer.data(element)),
        writer.draft.between(-writer.lanes, writer.lanes - 1),
      ];
      const [mask, evl] = writer.maskAndLength();
      return writer.call('experimental.vp.splice', a.type, [a, b, count(by), mask, writer.length(), evl], [a.type]);
    },
  },
  load: { weight: 4, needs: 'memory', write: plainAccess },
  'vp.load': { weight: 4, needs: 'memory', write: predicatedAccess },
  'vp.strided.load': { weight: 2, needs: 'memory', isRare: true, write: stridedAccess },
  'vp.gather': { weight: 2, needs: 'memory', write: spreadAccess },
  'masked.expandload': { weight: 2, needs: 'memory', write: expandingLoad },
  'masked.compressstore': { weight: 2, needs: 'memory', write: compressingStore },
} as const satisfies Record<string, Template>;
