import type { Attribute } from '../ir/attributes.ts';
import { plainFunction } from '../ir/builder.ts';
import type { IrFunction, Parameter } from '../ir/module.ts';
import {
  arrayType,
  i8,
  intType,
  isNumber,
  pointerType,
  type ScalarType,
  structType,
  type Type,
  vectorType,
  voidType,
} from '../ir/types.ts';
import type { Layouts } from './layouts.ts';
import type { PtxFunction, Variable } from './syntax.ts';

/** A larger parameter is passed in memory. */
const mostBitsInRegisters = 512;

/**
 * PTX no longer says which pointers were `__restrict__`, or how well their types were aligned. A compiler may have
 * counted on either, so each buffer is taken to stand apart, and to be aligned for the widest access.
 */
const bufferAttributes: readonly Attribute[] = [{ name: 'noalias' }, { name: 'align', argument: '32' }];

function scalarsOf(variable: Variable, layouts: Layouts, isKernel: boolean): ScalarType[] {
  const { element, widthBits } = variable;
  if (widthBits <= 8) return [intType(widthBits || 8)];
  // A `.func` passes a narrower scalar in 32 bits.
  const isPromoted = !isKernel && element.widthBits === 32 && widthBits === 32;
  const usedBits = (isPromoted && [8, 16].find((bits) => bits === layouts.extentOf(variable))) || widthBits;
  const unit = [64, 32, 16, 8].find((bits) => usedBits % bits === 0 && bits <= 8 * variable.alignBytes) ?? 8;
  const written = element.widthBits === unit ? element : intType(unit);
  return layouts.typesAt(variable, new Array<ScalarType>(usedBits / unit).fill(written));
}

function typeOf(scalars: readonly ScalarType[]): Type {
  const [first] = scalars;
  if (scalars.length === 1) return first;
  const isUniform = isNumber(first) && scalars.every((type) => type === first);
  return isUniform ? vectorType(scalars.length, first) : structType(scalars, true);
}

/** The signature that the uses of a function's parameters suggest. The inputs are made for that of the `outermost`. */
export function inferredSignature(fn: PtxFunction, layouts: Layouts, isOutermost: boolean): IrFunction {
  const parameterOf = (variable: Variable): Parameter => {
    const { name, widthBits, alignBytes } = variable;
    const scalars = widthBits > mostBitsInRegisters ? undefined : scalarsOf(variable, layouts, fn.isKernel);
    // A pointer among the inputs can be a parameter or lie in memory, but not be a member.
    const hidesPointer = isOutermost && scalars && scalars.length > 1 && !scalars.every(isNumber);
    if (!scalars || hidesPointer) {
      const attributes = [
        { name: 'byval', type: arrayType(widthBits / 8, i8) },
        { name: 'align', argument: `${alignBytes}` },
      ];
      return { name, type: pointerType(), attributes };
    }
    const type = typeOf(scalars);
    if (type.kind === 'pointer') return { name, type, attributes: isOutermost ? bufferAttributes : [] };
    return { name, type, attributes: type.kind === 'int' && layouts.isSigned(variable) ? [{ name: 'signext' }] : [] };
  };
  const [result] = fn.results;
  const resultType = result ? typeOf(scalarsOf(result, layouts, false)) : voidType;
  return {
    ...plainFunction(fn.name, resultType, fn.parameters.map(parameterOf)),
    linkage: fn.body && !isOutermost ? ['internal'] : [],
  };
}
