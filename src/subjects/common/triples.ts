import { InputError } from '../../../interp/base/errors.ts';

const triples = [
  'x86_64-linux-gnu',
  'i686-linux-gnu',
  'aarch64-linux-gnu',
  'riscv64-linux-gnu',
  'armv7-linux-gnueabihf',
  'powerpc64le-linux-gnu',
  's390x-linux-gnu',
  'mips-linux-gnu',
  'mipsel-linux-gnu',
  'mips64-linux-gnuabi64',
  'mips64el-linux-gnuabi64',
  'loongarch64-linux-gnu',
  'wasm32-unknown-unknown',
  'nvptx64-nvidia-cuda',
  'amdgcn-amd-amdhsa',
];
const otherNames: Readonly<Record<string, string>> = {
  arm64: 'aarch64',
  ppc64le: 'powerpc64le',
  'x86-64': 'x86_64',
  arm: 'armv7',
  armel: 'arm-linux-gnueabi',
  armhf: 'armv7',
  i386: 'i686',
  systemz: 's390x',
};

export const architectureOf = (triple: string): string => triple.split('-')[0];

/** The GPUs. Their code is read into the IR, and not run. */
export const modelledTargets: readonly string[] = ['nvptx64', 'amdgcn'];
export const isModelled = (triple: string): boolean => modelledTargets.includes(architectureOf(triple));

/** A whole triple stands for itself. With `takesAny`, a word that is not listed is an architecture without a system. */
export function tripleFor(target: string, takesAny = false): string {
  const name = Object.hasOwn(otherNames, target) ? otherNames[target] : target;
  const triple = /^\w[\w.]*(?:-[\w.]*)+$/.test(name) ? name : triples.find((known) => architectureOf(known) === name);
  if (triple === undefined && takesAny && /^\w[\w.]*$/.test(name)) return `${name}-unknown-unknown`;
  if (triple === undefined)
    throw new InputError(
      `unknown target '${target}'; give a whole triple, or one of ${[...triples.map(architectureOf), 'armel'].join(', ')}; --llc with --compile-only takes any`,
    );
  return triple;
}
