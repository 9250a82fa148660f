import type { LaneOperationName } from '../ir/operations.ts';
import { unmangled } from './callees.ts';
import { dppSource, ptxSource, type Source, swizzleSource } from './lane-sources.ts';

// The functions by which threads wait for each other and exchange values.

/**
 * Which threads take part:
 * - `block`, `sub-group`: all of them, at the same call;
 * - `barrier`: those of the block that have not ended, at any call that names the same barrier;
 * - `mask`: the lanes of the warp that the first operand names and that have not ended, at any call of the same kind;
 * - `converged`: the lanes of the warp that come to this call together.
 */
type Party = 'block' | 'sub-group' | 'barrier' | 'mask' | 'converged';

/** One of those threads, with the operands that `Collective.decided` names. A `lane` counts within the party's scope. */
export interface Member {
  readonly lane: number;
  readonly operands: readonly bigint[];
}

/** Each thread gets another's operand `valueAt`. */
export interface Shuffle {
  readonly kind: 'shuffle';
  readonly valueAt: number;
  readonly source: (self: Member, members: readonly Member[], warpSize: number) => Source;
  /** What a lane that takes no part gives; by default undef. */
  readonly ifAbsent?: (self: Member) => Source;
  readonly fallbackAt?: number;
}

/** Each thread gets a fold of the operand `valueAt`: of all, or of those up to it or before it. */
export interface Reduction {
  readonly kind: 'reduction';
  readonly valueAt: number;
  readonly op: LaneOperationName;
  readonly scan?: 'inclusive' | 'exclusive';
}

/** Integers that follow from the decided operands of all. */
interface Vote {
  readonly kind: 'vote';
  readonly result: (members: readonly Member[], self: Member) => readonly bigint[];
}

export interface Collective {
  readonly party: Party;
  /** Calls of one kind meet each other. */
  readonly kind: string;
  /** The positions of the operands that must be plain integers. */
  readonly decided: readonly number[];
  /** Whether all threads must give the same for those. */
  readonly isUniform?: boolean;
  /** For a named barrier: whether its second operand is the number of threads that it waits for. */
  readonly isCounted?: boolean;
  /** Whether it orders the accesses to memory of those who take part: all, or as OpenCL's flags in operand 0 say. */
  readonly orders?: 'all' | 'by-flags';
  readonly exchange?: Shuffle | Reduction | Vote;
}

type Rule = readonly [pattern: RegExp, meaning: (...groups: string[]) => Omit<Collective, 'kind'>];

const maskOf = (members: readonly Member[]): bigint =>
  members.reduce((mask, { lane }) => mask | (1n << BigInt(lane)), 0n);
const lastOf = ({ operands }: Member): bigint => operands[operands.length - 1];
const vote = (result: Vote['result']): Vote => ({ kind: 'vote', result });

/** On the last of the decided operands. */
function poll(name: string): Vote {
  return vote((members) => {
    const ayes = members.filter((member) => lastOf(member) !== 0n);
    if (name === 'ballot') return [maskOf(ayes)];
    if (name === 'popc') return [BigInt(ayes.length)];
    const [all, any] = [ayes.length === members.length, ayes.length > 0];
    return [BigInt(name === 'uni' ? all || !any : name === 'all' || name === 'and' ? all : any)];
  });
}

const shuffle = (valueAt: number, source: Shuffle['source'], more: Partial<Shuffle> = {}): Shuffle => ({
  kind: 'shuffle',
  valueAt,
  source,
  ...more,
});

/** `number` is `f`, `u`, or anything else for a signed integer. */
function reduction(valueAt: number, name: string, number: string, scan?: string): Reduction {
  const isExtreme = name === 'min' || name === 'max';
  const onIntegers = isExtreme ? `${number === 'u' ? 'u' : 's'}${name}` : name;
  const op = number === 'f' ? (isExtreme ? `${name}num` : `f${name}`) : onIntegers;
  return { kind: 'reduction', valueAt, op: op as LaneOperationName, scan: scan as Reduction['scan'] };
}

const upTo = (count: number): number[] => [...Array(count).keys()];

function namedBarrier(aligned: string | undefined, isCounted: boolean, polled?: string): Omit<Collective, 'kind'> {
  return {
    party: aligned && !isCounted ? 'block' : 'barrier',
    decided: upTo(1 + Number(isCounted) + Number(polled !== undefined)),
    isCounted,
    orders: 'all',
    exchange: polled === undefined ? undefined : poll(polled),
  };
}

const plainBarrier = (): Omit<Collective, 'kind'> => ({ party: 'block', decided: [], orders: 'all' });

const nvvm: readonly Rule[] = [
  [/^barrier0$/, plainBarrier],
  [/^barrier0\.(popc|and|or)$/, (name) => ({ ...plainBarrier(), decided: [0], exchange: poll(name) })],
  [/^(?:bar\.sync|barrier\.n)$/, () => namedBarrier('aligned', false)],
  [/^barrier\.sync$/, () => namedBarrier(undefined, false)],
  [/^barrier(?:\.sync\.cnt)?$/, () => namedBarrier(undefined, true)],
  [
    /^barrier\.cta\.(?:sync|red\.(popc|and|or))(\.aligned)?(?:\.(all|count))?$/,
    (polled, aligned, who) => namedBarrier(aligned, who !== 'all', polled),
  ],
  [/^bar\.warp\.sync$/, () => ({ party: 'mask', decided: [0], orders: 'all' })],
  [
    /^shfl\.(sync\.)?(up|down|bfly|idx)\.[if]32p?$/,
    (sync, mode) => ({
      party: sync ? 'mask' : 'converged',
      decided: sync ? [0, 2, 3] : [1, 2],
      exchange: shuffle(sync ? 1 : 0, ({ lane, operands }) =>
        ptxSource(mode, lane, Number(operands.at(-2)), Number(operands.at(-1))),
      ),
    }),
  ],
  [
    /^vote\.(all|any|uni|ballot)(\.sync)?$/,
    (name, sync) => ({ party: sync ? 'mask' : 'converged', decided: sync ? [0, 1] : [0], exchange: poll(name) }),
  ],
  [/^activemask$/, () => ({ party: 'converged', decided: [], exchange: vote((members) => [maskOf(members)]) })],
  [
    /^match\.(any|all)\.sync\.i(?:32|64)p?$/,
    (name) => ({
      party: 'mask',
      decided: [0, 1],
      exchange: vote((members, self) => {
        const alike = members.filter((member) => lastOf(member) === lastOf(self));
        if (name === 'any') return [maskOf(alike)];
        return alike.length === members.length ? [maskOf(alike), 1n] : [0n, 0n];
      }),
    }),
  ],
  [
    /^redux\.sync\.(u?)(add|min|max|and|or|xor)$/,
    (number, name) => ({ party: 'mask', decided: [1], exchange: reduction(0, name, number) }),
  ],
];

function dpp(valueAt: number): Omit<Collective, 'kind'> {
  const outside = ({ operands }: Member): Source => (operands[3] ? 'zero' : 'fallback');
  const source: Shuffle['source'] = (self, _, waveSize) => {
    const [control, rows, banks] = self.operands.map(Number);
    const isEnabled = (rows >> (self.lane >> 4)) & (banks >> ((self.lane >> 2) & 3)) & 1;
    return isEnabled ? (dppSource(self.lane, control, waveSize) ?? outside(self)) : 'fallback';
  };
  return {
    party: 'converged',
    decided: upTo(4).map((at) => valueAt + 1 + at),
    exchange: shuffle(valueAt, source, { ifAbsent: outside, fallbackAt: valueAt === 1 ? 0 : undefined }),
  };
}

const inWave = (
  decided: readonly number[],
  exchange: Collective['exchange'],
  isUniform = false,
): Omit<Collective, 'kind'> => ({
  party: 'converged',
  decided,
  exchange,
  isUniform,
});
const zeroIfAbsent: Partial<Shuffle> = { ifAbsent: () => 'zero' };
const laneNamed = (self: Member, waveSize: number): number => Number(lastOf(self)) & (waveSize - 1);

const amdgcn: readonly Rule[] = [
  [/^s\.barrier$/, plainBarrier],
  [/^wave\.barrier$/, () => ({ party: 'converged', decided: [], orders: 'all' })],
  [/^ballot(?:\.i\d+)?$/, () => inWave([0], poll('ballot'))],
  [
    /^readfirstlane\b/,
    () =>
      inWave(
        [],
        shuffle(0, (_, [first]) => first.lane),
      ),
  ],
  [
    /^readlane\b/,
    () =>
      inWave(
        [1],
        shuffle(0, (self, _, size) => laneNamed(self, size)),
        true,
      ),
  ],
  [
    /^writelane\b/,
    () =>
      inWave(
        [1],
        shuffle(0, (self, _, size) => (self.lane === laneNamed(self, size) ? 'own' : 'fallback'), { fallbackAt: 2 }),
        true,
      ),
  ],
  [
    /^ds\.bpermute$/,
    () =>
      inWave(
        [0],
        shuffle(1, (self, _, size) => (Number(lastOf(self)) >>> 2) % size, zeroIfAbsent),
      ),
  ],
  [
    /^ds\.swizzle$/,
    () =>
      inWave(
        [1],
        shuffle(0, (self) => swizzleSource(self.lane, Number(lastOf(self))), zeroIfAbsent),
      ),
  ],
  [/^update\.dpp\b/, () => dpp(1)],
  [/^mov\.dpp\b/, () => dpp(0)],
  [/^wave\.reduce\.([uf]?)(add|min|max|and|or|xor)\b/, (number, name) => inWave([], reduction(0, name, number))],
];

/** From the first parameter in a mangled name. */
const numberIn = (parameters: string): string =>
  /^(?:Dv\d+_)?(?:Dh|[fd])/.test(parameters) ? 'f' : /^(?:Dv\d+_)?[htjm]/.test(parameters) ? 'u' : 's';

const scopeParty = (scope: string): Party => (scope === 'work' ? 'block' : 'sub-group');
const offsetSources: Readonly<Record<string, (lane: number, operand: number) => number>> = {
  '': (_, operand) => operand,
  _xor: (lane, operand) => lane ^ operand,
  _up: (lane, operand) => lane - operand,
  _down: (lane, operand) => lane + operand,
};

/** Matched against the name, a space and the mangled parameters. */
const opencl: readonly Rule[] = [
  [/^(?:barrier|work_group_barrier) j/, () => ({ party: 'block', decided: [0], orders: 'by-flags' })],
  [/^sub_group_barrier j/, () => ({ party: 'sub-group', decided: [0], orders: 'by-flags' })],
  [
    /^(work|sub)_group_(all|any) i$/,
    (scope, name) => ({ party: scopeParty(scope), decided: [0], exchange: poll(name) }),
  ],
  [
    /^(work|sub)_group_(non_uniform_)?(?:reduce|scan_(inclusive|exclusive))_(add|min|max) (.*)$/,
    (scope, some, scan, name, parameters) => ({
      party: some ? 'converged' : scopeParty(scope),
      decided: [],
      exchange: reduction(0, name, numberIn(parameters), scan),
    }),
  ],
  [
    /^(work|sub)_group_broadcast (?:Dv\d+_)?(?:Dh|\w)[jm]$/,
    (scope) => ({
      party: scopeParty(scope),
      decided: [1],
      isUniform: true,
      exchange: shuffle(0, (self) => Number(lastOf(self))),
    }),
  ],
  [
    /^(?:intel_)?sub_group_shuffle(|_xor|_up|_down) (?:Dv\d+_)?(?:Dh|\w)j$/,
    (mode) =>
      inWave(
        [1],
        shuffle(0, (self) => offsetSources[mode](self.lane, Number(lastOf(self)))),
      ),
  ],
  [
    /^sub_group_elect v$/,
    () =>
      inWave(
        [],
        vote(([first], self) => [BigInt(first === self)]),
      ),
  ],
];

const others: readonly Rule[] = [
  [/^__syncthreads$/, plainBarrier],
  [/^barrier$/, plainBarrier],
  [/^__ockl_wfred_(add|min|max|and|or|xor)_([fiu])\d+$/, (name, number) => inWave([], reduction(0, name, number))],
];

/** The meaning of a function without a body, if it is a collective that is modelled. */
export function collectiveNamed(callee: string): Collective | undefined {
  const [, target, intrinsic] = /^llvm\.(nvvm|amdgcn)\.(.*)$/.exec(callee) ?? [];
  const overload = unmangled(callee);
  const [rules, name] = target
    ? [target === 'nvvm' ? nvvm : amdgcn, intrinsic]
    : overload
      ? [opencl, overload]
      : [others, callee];
  for (const [pattern, meaning] of rules) {
    const match = pattern.exec(name);
    if (match) return { ...meaning(...match.slice(1)), kind: name.replace(/\.[if]\d+p?$/, '') };
  }
  return undefined;
}
