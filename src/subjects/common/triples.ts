import { InputError } from '../../../interp/base/errors.ts';

const triples = [
  'x86_64-linux-gnu',
  'aarch64-linux-gnu',
  'riscv64-linux-gnu',
  'armv7-linux-gnueabihf',
  'powerpc64le-linux-gnu',
  'wasm32-unknown-unknown',
  'nvptx64-nvidia-cuda',
  'amdgcn-amd-amdhsa',
];
const otherNames: Readonly<Record<string, string>> = {
  arm64: 'aarch64',
  ppc64le: 'powerpc64le',
  'x86-64': 'x86_64',
  arm: 'armv7',
};

export const architectureOf = (triple: string): string => triple.split('-')[0];

/** A whole triple stands for itself. */
export function tripleFor(target: string): string {
  const name = Object.hasOwn(otherNames, target) ? otherNames[target] : target;
  const triple = /^\w[\w.]*(?:-[\w.]*)+$/.test(name) ? name : triples.find((known) => architectureOf(known) === name);
  if (triple === undefined)
    throw new InputError(
      `unknown target '${target}'; give a whole triple, or one of ${triples.map(architectureOf).join(', ')}`,
    );
  return triple;
}
