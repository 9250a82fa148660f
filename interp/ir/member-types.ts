import { elementOf, memberOf, pointerType, type Type, withElement } from './types.ts';
import { constantLanes, type Value } from './values.ts';

/** The type that the indices of `extractvalue` or `insertvalue` select, or undefined if they select nothing. */
export function selectedMember(type: Type, indices: readonly number[]): Type | undefined {
  let current: Type | undefined = indices.length > 0 ? type : undefined;
  for (const index of indices) current = current && current.kind !== 'vector' ? memberOf(current, index) : undefined;
  return current;
}

function steppedInto(type: Type, index: Value): Type | undefined {
  if (type.kind === 'array' || type.kind === 'vector') return type.element;
  if (type.kind !== 'struct' || elementOf(index.type).text !== 'i32') return undefined;
  const lanes = constantLanes(index).map((lane) => (lane.kind === 'bits' ? Number(lane.bits) : -1));
  return lanes.every((lane) => lane === lanes[0]) ? type.fields[lanes[0]] : undefined;
}

/** The result type of a `getelementptr`, or why it has none. */
export function elementPointerType(indexed: Type, operands: readonly Value[]): Type | string {
  const pointer = operands.length > 0 ? elementOf(operands[0].type) : undefined;
  if (pointer?.kind !== 'pointer') return 'getelementptr needs a pointer as its base';
  let shape = operands[0].type;
  let reached = indexed;
  for (let position = 1; position < operands.length; position++) {
    const { type } = operands[position];
    if (elementOf(type).kind !== 'int') return `getelementptr needs an integer index where it has ${type.text}`;
    if (type.kind === 'vector') {
      if (shape.kind === 'vector' && shape.length !== type.length) {
        return `getelementptr mixes the shapes of ${shape.text} and ${type.text}`;
      }
      shape = type;
    }
    const member = position === 1 ? reached : steppedInto(reached, operands[position]);
    if (!member) return `index ${position} of getelementptr selects nothing in ${reached.text}`;
    reached = member;
  }
  return withElement(shape, pointer.pointee ? pointerType(pointer.addressSpace, reached) : pointer);
}
