import { remembering } from '../../base/remembering.ts';
import { calleeName, type Instruction } from '../instructions.ts';
import type { Module } from '../module.ts';

// What the metadata of accesses and loops promises.

const operandCache = remembering((_: Module['metadata']) => new Map<string, readonly string[]>());

/** The operands of a node, which is given by its number or is written in place. */
function operandsOf({ metadata }: Module, node: string): readonly string[] {
  const known = operandCache(metadata);
  const cached = known.get(node);
  if (cached) return cached;
  const text = metadata.get(node) ?? node;
  const operands = [''];
  let depth = 0;
  for (const [token] of text.slice(text.indexOf('{') + 1, text.lastIndexOf('}')).matchAll(/"[^"]*"|[^"{}(),]+|./g)) {
    depth += token === '{' || token === '(' ? 1 : token === '}' || token === ')' ? -1 : 0;
    if (token === ',' && depth === 0) operands.push('');
    else operands[operands.length - 1] += token;
  }
  const found = /^(?:distinct )?! ?\{/.test(text) ? operands.map((each) => each.trim()).filter(Boolean) : [];
  known.set(node, found);
  return found;
}

const isNode = (operand: string | undefined): operand is string => /^! ?[\d{]/.test(operand ?? '');
const numberIn = (operand = ''): number => Number(/-?\d+$/.exec(operand)?.[0] ?? 0);

const nodeOf = ({ metadata }: Instruction, kind: string): string | undefined =>
  metadata?.find((attachment) => attachment.kind === kind)?.node;

/** No chain of types is longer, unless it is a cycle. */
const deepestType = 256;

/** Equal nodes are one node to LLVM, whatever their numbers in the text. */
function uniqued(module: Module, node: string, depth = 0): string {
  const text = module.metadata.get(node) ?? node;
  if (text.startsWith('distinct') || depth > 2) return node;
  const operands = operandsOf(module, node);
  if (operands.includes(node)) return node;
  return operands.map((each) => (isNode(each) ? `(${uniqued(module, each, depth + 1)})` : each)).join();
}

const sameNode = (module: Module, a: string, b: string): boolean =>
  a === b || (operandsOf(module, a)[0] === operandsOf(module, b)[0] && uniqued(module, a) === uniqued(module, b));

interface TypeTag {
  readonly base: string;
  readonly accessed: string;
  readonly offsetBytes: number;
  readonly immutable: boolean;
}

/** In the format of `-new-struct-path-tbaa`, a type begins with its parent and its size. */
const isNewFormat = (operands: readonly string[]): boolean => operands.length >= 3 && isNode(operands[0]);

function typeTag(module: Module, node: string): TypeTag {
  const operands = operandsOf(module, node);
  const [base, accessed, offset] = operands;
  if (!isNode(base)) return { base: node, accessed: node, offsetBytes: 0, immutable: numberIn(offset) !== 0 };
  const immutable = numberIn(operands[isNewFormat(operandsOf(module, base)) ? 4 : 3]) !== 0;
  return { base, accessed: accessed ?? base, offsetBytes: numberIn(offset), immutable };
}

function ancestorsOf(module: Module, type: string): string[] {
  const chain: string[] = [];
  for (let node: string | undefined = type; isNode(node) && chain.length < deepestType; ) {
    chain.push(node);
    const operands = operandsOf(module, node);
    node = operands[isNewFormat(operands) ? 0 : 1];
  }
  return chain;
}

/** Whether `inner` may access a part of what `outer` does; undefined if its type is no part. As in LLVM's analysis. */
function isPartOf(module: Module, outer: TypeTag, inner: TypeTag, common: string): boolean | undefined {
  const same = (a: string, b: string): boolean => sameNode(module, a, b);
  if (same(outer.accessed, outer.base) && same(outer.accessed, common)) return true;
  let { base: type, offsetBytes } = outer;
  for (let depth = 0; isNode(type) && depth < deepestType; depth++) {
    if (same(type, inner.base))
      return offsetBytes === inner.offsetBytes || same(type, outer.accessed) || same(inner.base, inner.accessed);
    const operands = operandsOf(module, type);
    let field = 1;
    while (field + 3 < operands.length && numberIn(operands[field + 3]) <= offsetBytes) field += 2;
    [type, offsetBytes] = [operands[field], offsetBytes - numberIn(operands[field + 1])];
  }
  return undefined;
}

/** Whether two `!tbaa` tags say that their accesses are apart. Undefined for struct paths in the new format. */
export function typesAreApart(module: Module, first: string, second: string): boolean | undefined {
  if (first === second) return false;
  const [a, b] = [typeTag(module, first), typeTag(module, second)];
  const others = ancestorsOf(module, b.accessed);
  const common = ancestorsOf(module, a.accessed).find((type) => others.some((each) => sameNode(module, type, each)));
  if (common === undefined) return false;
  if ([a, b].some(({ base }) => isNewFormat(operandsOf(module, base))))
    return [a, b].some(({ base }) => sameNode(module, base, common)) ? false : undefined;
  return !(isPartOf(module, a, b, common) ?? isPartOf(module, b, a, common) ?? false);
}

/** The scopes of an access, and those that it is apart from. */
export interface ScopeTags {
  /** Equal for equal lists. */
  readonly key: string;
  readonly scopes: readonly string[];
  readonly apartFrom: readonly string[];
}

/** The scopes by which two accesses are apart: one list for each domain that says so. */
export function scopesThatPart(module: Module, first: ScopeTags, second: ScopeTags): string[][] {
  const oneWay = ({ scopes }: ScopeTags, { apartFrom }: ScopeTags): string[][] => {
    const domainOf = (scope: string): string => operandsOf(module, scope)[1];
    return [...new Set(scopes.map(domainOf))]
      .map((domain) => scopes.filter((scope) => domainOf(scope) === domain))
      .filter((own) => own.every((scope) => apartFrom.includes(scope)));
  };
  return [...oneWay(first, second), ...oneWay(second, first)];
}

export const declaresScopes = (instruction: Instruction): boolean =>
  instruction.op === 'call' && calleeName(instruction) === 'llvm.experimental.noalias.scope.decl';

/** The scopes that a call of `llvm.experimental.noalias.scope.decl` begins. */
export function scopesDeclaredBy(module: Module, instruction: Instruction): readonly string[] {
  if (!declaresScopes(instruction)) return [];
  const [list] = instruction.operands;
  return list?.kind === 'verbatim' ? operandsOf(module, list.text) : [];
}

/** A `!tbaa` tag for some bytes of an access. */
interface TypedPart {
  readonly offsetBytes: number;
  readonly sizeBytes: number;
  readonly tag: string;
}

export interface AccessTags {
  readonly types: readonly TypedPart[];
  readonly scoped: ScopeTags | undefined;
  /** That the memory never changes. */
  readonly invariant: boolean;
  /** A kind of metadata that promises something that is not modelled. */
  readonly unmodelled: string | undefined;
}

const unmodelledKinds = ['invariant.group', 'llvm.access.group', 'llvm.mem.parallel_loop_access', 'noalias.addrspace'];
const accessKinds: ReadonlySet<string> = new Set([
  ...['alias.scope', 'invariant.load', 'noalias', 'tbaa', 'tbaa.struct'],
  ...unmodelledKinds,
]);

function typedParts(module: Module, instruction: Instruction): TypedPart[] {
  const [tag, fields] = [nodeOf(instruction, 'tbaa'), nodeOf(instruction, 'tbaa.struct')];
  if (tag) return [{ offsetBytes: 0, sizeBytes: Number.POSITIVE_INFINITY, tag }];
  const list = fields ? operandsOf(module, fields) : [];
  return list.flatMap((tag, at) =>
    at % 3 === 2 && isNode(tag)
      ? [{ offsetBytes: numberIn(list[at - 2]), sizeBytes: numberIn(list[at - 1]), tag }]
      : [],
  );
}

/** Undefined if its metadata promises nothing about memory. */
export function accessTags(module: Module, instruction: Instruction): AccessTags | undefined {
  if (!instruction.metadata?.some(({ kind }) => accessKinds.has(kind))) return undefined;
  const [scopes, apartFrom] = ['alias.scope', 'noalias'].map((kind) => {
    const list = nodeOf(instruction, kind);
    return list ? operandsOf(module, list) : [];
  });
  const types = typedParts(module, instruction);
  const isImmutable = types.length === 1 && typeTag(module, types[0].tag).immutable;
  return {
    types,
    scoped: scopes.length + apartFrom.length > 0 ? { key: `${scopes} ${apartFrom}`, scopes, apartFrom } : undefined,
    invariant: instruction.op === 'load' && (isImmutable || nodeOf(instruction, 'invariant.load') !== undefined),
    unmodelled: unmodelledKinds.find((kind) => nodeOf(instruction, kind)),
  };
}

/** The name and value of each property of the loop that a branch closes. */
function loopProperties(module: Module, instruction: Instruction): (readonly string[])[] {
  const loop = nodeOf(instruction, 'llvm.loop');
  return (loop ? operandsOf(module, loop).filter(isNode) : []).map((property) => operandsOf(module, property));
}

/** Whether a branch closes a loop that has `llvm.loop.mustprogress`. */
export const loopMustProgress = (module: Module, instruction: Instruction): boolean =>
  loopProperties(module, instruction).some(([name]) => name === '!"llvm.loop.mustprogress"');

/** Whether a branch closes a loop that asks to be vectorised, which LLVM takes as leave to reorder its reductions. */
export const loopAllowsReordering = (module: Module, instruction: Instruction): boolean =>
  loopProperties(module, instruction).some(
    ([name, value]) =>
      (name === '!"llvm.loop.vectorize.enable"' && (value === 'i1 true' || numberIn(value) === 1)) ||
      (name === '!"llvm.loop.vectorize.width"' && numberIn(value) > 1),
  );

/** Spells what an instruction's metadata promises, with the nodes numbered as `places` first meets them. */
export function spellPromisingMetadata(module: Module, instruction: Instruction, places: Map<string, number>): string {
  const spell = (node: string, depth: number): string => {
    if (!isNode(node)) return node;
    if (places.has(node) || depth > deepestType) return `!${places.get(node)}`;
    places.set(node, places.size);
    return `{${operandsOf(module, node).map((operand) => spell(operand, depth + 1))}}`;
  };
  const kept = (instruction.metadata ?? []).filter(({ kind }) => accessKinds.has(kind));
  return [
    ...kept.sort((a, b) => (a.kind < b.kind ? -1 : 1)).map(({ kind, node }) => `${kind} ${spell(node, 0)}`),
    ...scopesDeclaredBy(module, instruction).map((scope) => spell(scope, 0)),
    ...(loopMustProgress(module, instruction) ? ['mustprogress'] : []),
  ].join();
}
