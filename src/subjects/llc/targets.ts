import { InputError } from '../../../interp/base/errors.ts';
import type { TargetRules } from '../common/subject.ts';
import { architectureOf } from '../common/triples.ts';
import { vsxFault } from './emulator-faults.ts';
import { aarch64Demands, type Demands, riscvDemands } from './extensions.ts';
import type { Llc } from './llc.ts';

/** How qemu runs a target's code. */
export interface Emulation {
  readonly command: string;
  /** The processors to ask it for, the most able first. */
  readonly processors: readonly string[];
  readonly demands?: (llc: Llc) => Promise<Demands>;
  readonly fault?: TargetRules['emulatorFault'];
}

/** How to link and run what llc emits for one kind of processor. */
export interface Target {
  readonly name: string;
  /** The triples whose code it runs. */
  readonly triples: RegExp;
  /** For our run-time library. */
  readonly clangTriple: string;
  /** What llc needs to match the C library. The user's own flags come after these. */
  readonly llcFlags?: readonly string[];
  /** From this version of LLVM on, half and bfloat usually go to the conversion helpers in float registers. */
  readonly floatHelpersSince?: number;
  /** Node's name for a machine that runs it natively. */
  readonly host?: string;
  /** Without one, it is WebAssembly and runs in Node. */
  readonly emulator?: Emulation;
  /** The Debian packages with its C library and compiler support library, on a machine of another kind. */
  readonly packages: readonly string[];
  /** Address spaces from this one up are not plain memory. */
  readonly firstSpecialAddressSpace?: number;
}

/** The rest of a triple for Linux or for no system, which has the same ABI, and objects in ELF. */
const linuxOrBare =
  '(?=-)(?!.*(?:x32|ilp32))(?:-.*linux.*|(?:-(?:unknown|none|pc|arm|elf|gnu|eabi|gnueabi|eabihf|))+)$';

const crossPackages = (arch: string): string[] => [`libc6-dev-${arch}-cross`, `libgcc-12-dev-${arch}-cross`];

export const targets: readonly Target[] = [
  {
    name: 'x86_64',
    triples: new RegExp(`^x86_64${linuxOrBare}`),
    clangTriple: 'x86_64-linux-gnu',
    floatHelpersSince: 15,
    host: 'x64',
    emulator: { command: 'qemu-x86_64', processors: ['max'] },
    packages: crossPackages('amd64'),
    firstSpecialAddressSpace: 256,
  },
  {
    name: 'aarch64',
    triples: new RegExp(`^(?:aarch64|arm64)${linuxOrBare}`),
    clangTriple: 'aarch64-linux-gnu',
    floatHelpersSince: 0,
    host: 'arm64',
    emulator: { command: 'qemu-aarch64', processors: ['max'], demands: aarch64Demands },
    packages: crossPackages('arm64'),
    firstSpecialAddressSpace: 256,
  },
  {
    name: 'riscv64',
    triples: new RegExp(`^riscv64${linuxOrBare}`),
    clangTriple: 'riscv64-linux-gnu',
    llcFlags: ['-mattr=+m,+a,+f,+d,+c', '-target-abi=lp64d'],
    floatHelpersSince: 17,
    emulator: { command: 'qemu-riscv64', processors: ['rv64,Zfh=true', 'max', 'rv64'], demands: riscvDemands },
    packages: crossPackages('riscv64'),
  },
  {
    name: 'armv7',
    triples:
      /^(?:arm|thumb)v[78](?:[\w.]*(?<!eb)-.*linux.*hf|(?:(?:\.\d)?a)?(?:-(?:arm|none|unknown|))*-(?:gnu)?eabihf)$/,
    clangTriple: 'arm-linux-gnueabihf',
    emulator: { command: 'qemu-arm', processors: ['max'] },
    packages: crossPackages('armhf'),
  },
  {
    name: 'powerpc64le',
    triples: new RegExp(`^(?:powerpc|ppc)64le${linuxOrBare}`),
    clangTriple: 'powerpc64le-linux-gnu',
    emulator: { command: 'qemu-ppc64le', processors: ['power10', 'power9'], fault: vsxFault },
    packages: crossPackages('ppc64el'),
  },
  {
    name: 'wasm32',
    triples: /^wasm32-/,
    clangTriple: 'wasm32-wasi',
    packages: ['wasi-libc', 'libclang-rt-22-dev-wasm32'],
    firstSpecialAddressSpace: 1,
  },
];

export const isNative = ({ host }: Target): boolean => host === process.arch && process.platform === 'linux';

export function hostTarget(): Target {
  const native = targets.find(isNative);
  if (!native) throw new InputError(`--llc needs --target on this machine (${process.platform}, ${process.arch})`);
  return native;
}

export function targetFor(triple: string): Target {
  const target = targets.find(({ triples }) => triples.test(triple));
  // Linux implies some features. Without a system, only the user's flags count.
  if (target) return triple.includes('linux') ? target : { ...target, llcFlags: undefined };
  const names = [...targets.map(({ name }) => name), 'nvptx64'];
  const hint = names.includes(architectureOf(triple)) ? ', with the ABI of Linux where that applies' : '';
  throw new InputError(`cannot run code for ${triple}: --llc runs ${names.join(', ')}${hint}; --run-cmd runs others`);
}

const optionOf = (flag: string): string => flag.replace(/^-+|=.*/g, '');

/** Features add up, but llc takes other options only once. */
export function flagsFor({ llcFlags = [] }: Target, own: readonly string[]): string[] {
  const given = own.map(optionOf);
  const isNeeded = (flag: string): boolean =>
    !own.includes(flag) && (optionOf(flag) === 'mattr' || !given.includes(optionOf(flag)));
  return [...llcFlags.filter(isNeeded), ...own];
}
