import { type Attribute, conventionOf, findAttribute } from '../ir/attributes.ts';
import type { IrFunction, Program } from '../ir/module.ts';
import { spellName } from '../ir/names.ts';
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

/** What `!nvvm.annotations` says of the function, as LLVM did before it had attributes for that. */
function annotationsOf({ module: { metadata }, fn }: Program): Map<string, number> {
  const nodes = (metadata.get('!nvvm.annotations')?.match(/!\d+/g) ?? []).map((name) => metadata.get(name) ?? '');
  const own = nodes.filter((node) => node.includes(`@${spellName(fn.name)},`));
  const pairs = own.flatMap((node) => [...node.matchAll(/!"(\w+)",\s*i32 (\d+)/g)]);
  return new Map(pairs.map(([, key, value]) => [key, Number(value)]));
}

const isKernel = (program: Program): boolean =>
  /^(?:ptx_kernel|cc71)$/.test(conventionOf(program.fn.resultAttributes)) || annotationsOf(program).get('kernel') === 1;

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
