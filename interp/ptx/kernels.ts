import { type Attribute, findAttribute } from '../ir/attributes.ts';
import type { IrFunction, Program } from '../ir/module.ts';
import { annotationsOf, isKernel } from '../semantics/threads.ts';
import type { PtxFunction } from './syntax.ts';

// What the host relies on when it launches a kernel, and no run shows.

const blockDirectives = ['reqntid', 'maxntid'] as const;
const attributeName = (directive: string): string => `"nvvm.${directive}"`;
const inThreeDimensions = (sizes: readonly (number | undefined)[]): string =>
  [0, 1, 2].map((axis) => sizes[axis] ?? 1).join(',');

/** The signature with the convention of an `.entry`, and its block sizes as LLVM spells them. */
export function withLaunch(signature: IrFunction, { isKernel, directives }: PtxFunction): IrFunction {
  if (!isKernel) return signature;
  const sizes = blockDirectives.flatMap((directive): Attribute[] => {
    const given = directives.get(directive);
    return given ? [{ name: attributeName(directive), argument: inThreeDimensions(given) }] : [];
  });
  return {
    ...signature,
    resultAttributes: [{ name: 'ptx_kernel' }, ...signature.resultAttributes],
    attributes: [...signature.attributes, ...sizes],
  };
}

function blockSize(program: Program, directive: string): string | undefined {
  const stated = findAttribute(program.fn.attributes, attributeName(directive))?.argument;
  const annotations = annotationsOf(program);
  const sizes = stated?.split(',').map(Number) ?? [...'xyz'].map((axis) => annotations.get(directive + axis));
  return sizes.some((size) => size !== undefined) ? inThreeDimensions(sizes) : undefined;
}

/** Why a launch that suits the old program may not suit the PTX. A plain function may stand for any kernel. */
export function launchChange(before: Program, after: Program): string | undefined {
  if (!isKernel(before)) return undefined;
  if (!isKernel(after)) return 'it was a kernel, and is now a .func';
  for (const directive of blockDirectives) {
    const [was, is] = [before, after].map((program) => blockSize(program, directive));
    if (was !== is) return `its .${directive} was ${was ?? 'not given'}, and is now ${is ?? 'not given'}`;
  }
  return undefined;
}
