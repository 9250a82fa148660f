import { findAttribute } from '../attributes.ts';
import { plainCallSite } from '../instructions.ts';
import type { OperationName } from '../operations.ts';
import { mangle } from '../signatures.ts';
import { elementOf, i8, i64, pointerType, type Type, vectorType, voidType } from '../types.ts';
import { globalAddress, poison, type Value } from '../values.ts';
import { type Expansion, type LaneBuilder, lengthOf } from './lane-builder.ts';

interface Place {
  /** A pointer, or a vector of one for each lane. */
  readonly address: Value;
  readonly alignBytes: number;
  readonly mask: Value;
}

/** A call of `llvm.masked.*`, which both engines run, with the promises that the given call makes. */
function access(builder: LaneBuilder, { address, alignBytes, mask }: Place, data: Value, stores: boolean): Value {
  if (data.type.kind !== 'vector' || lengthOf(data) !== lengthOf(mask)) builder.malformed();
  if (builder.layout.packsBits(data.type)) builder.refuse('on lanes that are not whole bytes');
  const isSpread = address.type.kind === 'vector';
  const kind = stores ? (isSpread ? 'scatter' : 'store') : isSpread ? 'gather' : 'load';
  const aligned = [{ name: 'align', argument: String(alignBytes) }];
  return builder.emit({
    op: 'call',
    type: stores ? voidType : data.type,
    operands: stores ? [data, address, mask] : [address, mask, data],
    callee: globalAddress(pointerType(), `llvm.masked.${kind}.${mangle(data.type)}.${mangle(address.type)}`),
    site: { ...plainCallSite, argumentAttributes: stores ? [[], aligned] : [aligned] },
    metadata: builder.given.metadata,
  });
}

const load = (builder: LaneBuilder, place: Place, rest = poison(builder.given.type)): Value =>
  access(builder, place, rest, false);
const store = (builder: LaneBuilder, place: Place, data: Value): undefined => void access(builder, place, data, true);

function statedAlignment({ given }: LaneBuilder, position: number): number | undefined {
  const stated = findAttribute(given.site.argumentAttributes[position] ?? [], 'align');
  return stated && Number(stated.argument);
}

/** What a call loads or stores, as it was written, and the position of its address. */
const accessedBy = ({ written }: LaneBuilder): [data: Type, position: number] =>
  written.type.kind === 'void' ? [written.operands[0].type, 1] : [written.type, 0];

/** The stated alignment is that of the first element, and the others have no more than their size gives them. */
function elementAlignment(builder: LaneBuilder, unstated: number): number {
  const [data, position] = accessedBy(builder);
  const sizeBytes = builder.layout.allocSize(elementOf(data));
  return Math.min(statedAlignment(builder, position) ?? unstated, sizeBytes & -sizeBytes);
}

function predicated(builder: LaneBuilder, [address, mask, evl]: readonly Value[]): Place {
  const [data, position] = accessedBy(builder);
  const natural = builder.layout.alignment(address.type.kind === 'vector' ? elementOf(data) : data);
  return { address, alignBytes: statedAlignment(builder, position) ?? natural, mask: builder.enabled(mask, evl) };
}

function strided(builder: LaneBuilder, [base, stride, mask, evl]: readonly Value[]): Place {
  const length = lengthOf(mask);
  const strides = builder.splat(builder.resized(stride, i64, true), length);
  const address = builder.elementPointer(i8, [base, builder.operation('mul', [builder.steps(length, i64), strides])]);
  const natural = builder.layout.alignment(elementOf(accessedBy(builder)[0]));
  return { address, alignBytes: elementAlignment(builder, natural), mask: builder.enabled(mask, evl) };
}

function packed(builder: LaneBuilder, base: Value, mask: Value): Place {
  const address = builder.elementPointer(elementOf(accessedBy(builder)[0]), [base, builder.countsBefore(mask)]);
  return { address, alignBytes: elementAlignment(builder, 1), mask };
}

/** One lane after another, since several may update one place. */
export function histogram(
  builder: LaneBuilder,
  op: OperationName,
  [addresses, amount, mask]: readonly Value[],
): undefined {
  const [amounts, none] = [builder.splat(amount, 1), poison(vectorType(1, amount.type))];
  for (let lane = 0; lane < lengthOf(mask); lane++) {
    const [address, enabled] = [addresses, mask].map((vector) => builder.pick(vector, 1, () => lane));
    const place = { address, alignBytes: statedAlignment(builder, 0) ?? 1, mask: enabled };
    store(builder, place, builder.operation(op, [load(builder, place, none), amounts]));
  }
}

const predicatedLoad: Expansion = (builder, operands) => load(builder, predicated(builder, operands));
const predicatedStore: Expansion = (builder, [data, ...rest]) => store(builder, predicated(builder, rest), data);

/** The intrinsics that load or store. */
export const accesses = {
  'vp.load': predicatedLoad,
  'vp.gather': predicatedLoad,
  'vp.store': predicatedStore,
  'vp.scatter': predicatedStore,
  'vp.strided.load': (builder, operands) => load(builder, strided(builder, operands)),
  'vp.strided.store': (builder, [data, ...rest]) => store(builder, strided(builder, rest), data),
  'masked.expandload': (builder, [base, mask, rest]) => load(builder, packed(builder, base, mask), rest),
  'masked.compressstore': (builder, [data, base, mask]) => store(builder, packed(builder, base, mask), data),
} satisfies Record<string, Expansion>;
