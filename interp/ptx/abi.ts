import { Unsupported } from '../base/errors.ts';
import { type Attribute, hasAttribute } from '../ir/attributes.ts';
import { DataLayout } from '../ir/layout.ts';
import { findType, isNumber, memberCount, memberOf, scalarBits, type Type } from '../ir/types.ts';
import { type Value, zero } from '../ir/values.ts';
import type { Emitter } from './emitter.ts';
import type { Variable } from './syntax.ts';
import { junk, overwrite, padded, slice, type Word, widthOf, wordOf } from './words.ts';

/** The IR function's own signature is what the model lacks, whatever the PTX holds. */
export class UnsupportedSignature extends Unsupported {}

/** What llc uses for nvptx64, whatever a module says. */
export const ptxDataLayout = 'e-i64:64-i128:128-v16:16-v32:32-n16:32:64';
const ptxLayout: DataLayout = new DataLayout(ptxDataLayout);

export const isScalar = (type: Type): boolean => isNumber(type) || type.kind === 'pointer';

/** Each member of a vector, array or struct, and the bit at which it starts in a parameter. */
function members(type: Type): { readonly member: Type; readonly start: number }[] {
  if (type.kind !== 'vector' && type.kind !== 'array' && type.kind !== 'struct')
    throw new UnsupportedSignature(`the type ${type.text}`);
  // The versions of llc disagree on where the lanes of other widths lie.
  if (type.kind === 'vector' && ![1, 8, 16, 32, 64, 128].includes(scalarBits(type.element)))
    throw new UnsupportedSignature(`${type.text} as a PTX parameter`);
  return Array.from({ length: memberCount(type) }, (_, index) => {
    const member = memberOf(type, index) as Type;
    const offsetBytes =
      type.kind === 'struct' ? ptxLayout.fieldOffset(type, index) : index * ptxLayout.allocSize(member);
    return { member, start: 8 * offsetBytes };
  });
}

function requireRoom(variable: Variable, end: number, type: Type): void {
  // llc declares too little for a vector of i1, whose lanes it puts a byte apart.
  const hasBitLanes = findType(type, (part) => part.kind === 'vector' && scalarBits(part.element) === 1);
  if (end > variable.widthBits && !hasBitLanes)
    throw new Unsupported(`a PTX parameter of ${variable.widthBits / 8} bytes for the type ${type.text}`);
}

/** The contents of a `.param` that holds this value. Its padding is junk. */
export function pack(emitter: Emitter, whole: Value, variable: Variable, attributes: readonly Attribute[]): Word {
  if (isScalar(whole.type)) {
    requireRoom(variable, scalarBits(whole.type), whole.type);
    return emitter.fit(wordOf(whole), variable.widthBits, hasAttribute(attributes, 'signext'));
  }
  let word = junk(variable.widthBits);
  const place = (value: Value, at: number): void => {
    if (isScalar(value.type)) {
      const bytes = emitter.fit(wordOf(value), 8 * ptxLayout.storeSize(value.type));
      requireRoom(variable, at + widthOf(bytes), whole.type);
      word = overwrite(word, at, bytes);
      return;
    }
    for (const [index, { start }] of members(value.type).entries()) {
      const member =
        value.type.kind === 'vector' ? emitter.extractElement(value, index) : emitter.extractValue(value, [index]);
      place(member, at + start);
    }
  };
  place(whole, 0);
  return word;
}

/** The value that a `.param` holds. Padding, and the bits above a narrow integer, are not read. */
export function unpack(emitter: Emitter, word: Word, variable: Variable, whole: Type): Value {
  const valueAt = (type: Type, at: number): Value => {
    if (isScalar(type)) {
      requireRoom(variable, at + scalarBits(type), whole);
      return emitter.read(slice(padded(word, at + scalarBits(type)), at, scalarBits(type)), type);
    }
    return members(type).reduce((built, { member, start }, index) => {
      const value = valueAt(member, at + start);
      return type.kind === 'vector'
        ? emitter.insertElement(built, value, index)
        : emitter.insertValue(built, value, [index]);
    }, zero(type));
  };
  return valueAt(whole, 0);
}
