import { InputError } from '../../../interp/base/errors.ts';
import type { TargetRules } from '../common/subject.ts';
import { architectureOf, modelledTargets } from '../common/triples.ts';
import { vsxFault } from './emulator-faults.ts';
import { aarch64Demands, type Demands, mipsDemands, riscvDemands } from './extensions.ts';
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
  /** What clang needs, to compile that library and to link. */
  readonly clangFlags?: readonly string[];
  /** Set if Debian has no C library for it, so that `runtime/freestanding` takes its place. */
  readonly isFreestanding?: boolean;
  /** What llc needs to match the C library. The user's own flags come after these. */
  readonly llcFlags?: readonly string[];
  /** More of them, unless the user names a processor. */
  readonly baselineFlags?: readonly string[];
  /** From this version of LLVM on, half and bfloat usually go to the conversion helpers in float registers. */
  readonly floatHelpersSince?: number;
  /** Node's name for a machine that runs it natively. */
  readonly host?: string;
  /** The same for one whose kernel may run it too, which is tried before qemu. */
  readonly compatibleHost?: string;
  readonly ownNans?: TargetRules['ownNans'];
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

/** Debian's libraries for MIPS are position-independent, and have the old encoding of NaNs. */
const mips = (name: string, is64: boolean): Target => ({
  name,
  triples: new RegExp(`^${name}(?!.*abin32)${linuxOrBare}`),
  clangTriple: `${name}-linux-${is64 ? 'gnuabi64' : 'gnu'}`,
  clangFlags: ['-Wl,-z,execstack'],
  llcFlags: is64 ? ['-relocation-model=pic'] : [],
  ownNans: 'inverted',
  emulator: { command: `qemu-${name}`, processors: [is64 ? 'mips64dspr2' : '74Kf'], demands: mipsDemands },
  packages: crossPackages(name),
});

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
    name: 'i686',
    triples: new RegExp(`^i[3-6]86${linuxOrBare}`),
    clangTriple: 'i686-linux-gnu',
    // Our own functions must round each step.
    clangFlags: ['-msse2', '-mfpmath=sse'],
    floatHelpersSince: 15,
    compatibleHost: 'x64',
    emulator: { command: 'qemu-i386', processors: ['max'] },
    packages: crossPackages('i386'),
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
    name: 'armel',
    triples: /^(?:arm|thumb)(?!v8\.1m)(?:v[4-8][\w.]*)?(?<!eb)(?:-(?:arm|none|unknown|linux|))*-(?:gnu|musl)?eabi$/,
    clangTriple: 'arm-linux-gnueabi',
    emulator: { command: 'qemu-arm', processors: ['max'] },
    packages: crossPackages('armel'),
  },
  {
    name: 'powerpc64le',
    triples: new RegExp(`^(?:powerpc|ppc)64le${linuxOrBare}`),
    clangTriple: 'powerpc64le-linux-gnu',
    emulator: { command: 'qemu-ppc64le', processors: ['power10', 'power9'], fault: vsxFault },
    packages: crossPackages('ppc64el'),
  },
  {
    name: 's390x',
    triples: /^(?:s390x|systemz)(?:-.*linux.*|(?:-(?:unknown|none|ibm|elf|))+)$/,
    clangTriple: 's390x-linux-gnu',
    floatHelpersSince: 21,
    emulator: { command: 'qemu-s390x', processors: ['max'] },
    packages: crossPackages('s390x'),
  },
  ...['mips', 'mipsel'].map((name) => mips(name, false)),
  ...['mips64', 'mips64el'].map((name) => mips(name, true)),
  {
    name: 'loongarch64',
    triples: new RegExp(`^loongarch64(?!.*(?:sf|f32)$)${linuxOrBare}`),
    clangTriple: 'loongarch64-linux-gnu',
    clangFlags: ['-mno-lsx', '-ffreestanding', '-fno-math-errno', '-nostdlib'],
    isFreestanding: true,
    llcFlags: ['-mattr=+d'],
    // qemu has the vector extensions only from 8.1 on.
    baselineFlags: ['-mattr=-lsx'],
    floatHelpersSince: 21,
    emulator: { command: 'qemu-loongarch64', processors: ['max', 'la464'] },
    packages: [],
  },
  {
    name: 'wasm32',
    triples: /^wasm32-/,
    clangTriple: 'wasm32-wasi',
    packages: ['wasi-libc', 'libclang-rt-22-dev-wasm32'],
    firstSpecialAddressSpace: 1,
  },
];

/** For the functions that `runtime/math.c` puts in place of the libraries' own. */
export const wrappingFlag = '-Wl,--wrap=fma,--wrap=__aeabi_dadd,--wrap=__aeabi_dsub';

export const isNative = ({ host }: Target): boolean => host === process.arch && process.platform === 'linux';

/** The Debian packages with its C library and compiler support library, on this machine. */
export const librariesOf = (target: Target): readonly string[] =>
  isNative(target) ? ['libc6-dev', 'libgcc-12-dev'] : target.packages;

export function hostTarget(): Target {
  const native = targets.find(isNative);
  if (!native) throw new InputError(`--llc needs --target on this machine (${process.platform}, ${process.arch})`);
  return native;
}

export const findTarget = (triple: string): Target | undefined => targets.find(({ triples }) => triples.test(triple));

export function targetFor(triple: string): Target {
  const target = findTarget(triple);
  // Linux implies some features of RISC-V. Without a system, only the user's flags count.
  if (target)
    return target.name !== 'riscv64' || triple.includes('linux') ? target : { ...target, llcFlags: undefined };
  const names = [...targets.map(({ name }) => name), ...modelledTargets];
  const hint = names.includes(architectureOf(triple)) ? ', with the ABI of Linux where that applies' : '';
  throw new InputError(
    `cannot run code for ${triple}: --llc runs ${names.join(', ')}${hint}; --run-cmd runs others, ` +
      'and --compile-only looks for crashes on any',
  );
}

const optionOf = (flag: string): string => flag.replace(/^-+|=.*/g, '');

/** Features add up, but llc takes other options only once. */
export function flagsFor({ llcFlags = [], baselineFlags = [] }: Target, own: readonly string[]): string[] {
  const given = own.map(optionOf);
  const isNeeded = (flag: string): boolean =>
    !own.includes(flag) && (optionOf(flag) === 'mattr' || !given.includes(optionOf(flag)));
  return [...[...llcFlags, ...(given.includes('mcpu') ? [] : baselineFlags)].filter(isNeeded), ...own];
}
