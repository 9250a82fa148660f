import type { Predicate } from './flags.ts';
import { calleeName, type Instruction } from './instructions.ts';
import { isOperationName, type OperationName, operations } from './operations.ts';
import type { Value } from './values.ts';

/**
 * Each operand is one letter: `v` a vector, `w` one of the first vector's type, `m` a mask, `n` an integer, `#` a constant
 * integer, `p` a pointer, `q` a vector of pointers, `x` anything.
 */
const signatures = {
  vscale: '',
  stepvector: '',
  'get.active.lane.mask': 'nn',
  'get.vector.length': 'n##',
  'cttz.elts': 'v#',
  'vector.reverse': 'v',
  'vector.extract': 'v#',
  'vector.insert': 'vv#',
  'vector.splice': 'vw#',
  'vector.splice.left': 'vw#',
  'vector.splice.right': 'vw#',
  'vector.compress': 'vmw',
  'vector.extract.last.active': 'vmx',
  'vector.match': 'vvm',
  'vector.partial.reduce.add': 'vv',
  'vector.partial.reduce.fadd': 'vv',
  'vp.select': 'mvwn',
  'vp.merge': 'mvwn',
  'vp.splat': 'xmn',
  'vp.reverse': 'vmn',
  'vp.splice': 'vw#mnn',
  'vp.cttz.elts': 'v#mn',
  'vp.load': 'pmn',
  'vp.store': 'vpmn',
  'vp.gather': 'qmn',
  'vp.scatter': 'vqmn',
  'vp.strided.load': 'pnmn',
  'vp.strided.store': 'vpnmn',
  'masked.expandload': 'pmv',
  'masked.compressstore': 'vpm',
} as const;

export type NamedVectorIntrinsic = keyof typeof signatures;

/** An intrinsic that is defined by plain operations on vectors of fixed length. */
export type VectorIntrinsic = { readonly stem: string; readonly operands: string } & (
  | { readonly kind: 'named'; readonly stem: NamedVectorIntrinsic }
  | { readonly kind: 'interleave' | 'deinterleave'; readonly factor: number }
  | { readonly kind: 'predicated' | 'predicated-reduction' | 'reduction' | 'histogram'; readonly op: OperationName }
);

const typeSuffixes = /(?:\.(?:(?:nx)?v\d\w+|p\d\w*|i\d+|b?f\d+|ppcf128))*$/;

function predicated(stem: string): VectorIntrinsic | undefined {
  const name = stem.slice('vp.'.length);
  const op = name.startsWith('reduce.') ? `vector.${name}` : name === 'roundtozero' ? 'ftrunc' : name;
  if (!isOperationName(op)) return undefined;
  const { family, operands, result, predicates } = operations[op];
  if (family === 'reduction') return { kind: 'predicated-reduction', stem, op, operands: 'xvmn' };
  if (result.length > 1 || (family === 'move' && op !== 'ptrtoint' && op !== 'inttoptr')) return undefined;
  const own = operands.map((slot) => (slot.startsWith('#') ? '#' : 'v')).join('');
  return { kind: 'predicated', stem, op, operands: `${own}${predicates ? 'x' : ''}mn` };
}

function intrinsicOf(stem: string): VectorIntrinsic | undefined {
  if (Object.hasOwn(signatures, stem)) {
    const named = stem as NamedVectorIntrinsic;
    return { kind: 'named', stem: named, operands: signatures[named] };
  }
  if (stem.startsWith('vp.')) return predicated(stem);
  const [, parts, factor] = /^vector\.(de)?interleave([2-8])$/.exec(stem) ?? [];
  if (parts) return { kind: 'deinterleave', stem, factor: Number(factor), operands: 'v' };
  if (factor) return { kind: 'interleave', stem, factor: Number(factor), operands: 'v'.padEnd(Number(factor), 'w') };
  const [, update] = /^vector\.histogram\.(add|uadd\.sat|umax|umin)$/.exec(stem) ?? [];
  if (update) return { kind: 'histogram', stem, op: update as OperationName, operands: 'qnm' };
  // LLVM still upgrades the names that the reductions had while they were experimental.
  const op = stem.replace('.v2.', '.');
  if (!op.startsWith('vector.reduce.') || !isOperationName(op)) return undefined;
  return { kind: 'reduction', stem, op, operands: operations[op].operands.length > 1 ? 'xv' : 'v' };
}

const known = new Map<string, VectorIntrinsic | undefined>();

/** What a callee names, whatever its suffixes, and whether or not it is spelled as experimental. */
export function vectorIntrinsicNamed(callee: string): VectorIntrinsic | undefined {
  if (!callee.startsWith('llvm.')) return undefined;
  if (!known.has(callee))
    known.set(callee, intrinsicOf(callee.replace(/^llvm\.(?:experimental\.)?/, '').replace(typeSuffixes, '')));
  return known.get(callee);
}

export const vectorIntrinsicOf = (instruction: Instruction): VectorIntrinsic | undefined =>
  instruction.op === 'call' ? vectorIntrinsicNamed(calleeName(instruction) ?? '') : undefined;

/** Whether it is a vector intrinsic that writes no memory. */
export const isPureVectorCall = (instruction: Instruction): boolean =>
  instruction.type.kind !== 'void' && vectorIntrinsicOf(instruction) !== undefined;

/** The predicate that a metadata operand names. */
export const predicateIn = (value: Value): Predicate | undefined =>
  value.kind === 'verbatim' ? (/"(\w+)"/.exec(value.text)?.[1] as Predicate | undefined) : undefined;

/** Why LLVM would refuse a call for an operand that must be a constant, if it would. */
export function immediateProblem(call: Instruction): string | undefined {
  const { stem, operands = '' } = vectorIntrinsicOf(call) ?? {};
  const at = call.operands.findIndex(
    ({ kind, type }, index) => operands[index] === '#' && type.kind === 'int' && kind !== 'bits',
  );
  return at < 0 ? undefined : `operand ${at + 1} of llvm.${stem} must be a constant`;
}
