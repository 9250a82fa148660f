import type { Attachment } from '../../interp/ir/instructions.ts';
import type { IrFunction } from '../../interp/ir/module.ts';
import { i64, type Type } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';
import type { Draft } from './draft/draft.ts';
import { binaryFor } from './draft/emit.ts';
import { elementAt, load, offset, store } from './pieces/memory.ts';

// Kernels whose two pointers may overlap, but for a promise that they do not.

/** The metadata of the accesses through the first pointer and the second. Nodes stand in place, and so need no numbers. */
type Tags = readonly [readonly Attachment[], readonly Attachment[]];
const untagged: Tags = [[], []];

function scopeTags(draft: Draft): Tags {
  const list = (scope: string): string => `!{!{!"${scope}", !{!"rows"}}}`;
  const inside = (scope: string): Attachment => ({ kind: 'alias.scope', node: list(scope) });
  const outside = (scope: string): Attachment => ({ kind: 'noalias', node: list(scope) });
  return draft.pick<Tags>([
    [[inside('out')], [outside('out')]],
    [
      [inside('out'), outside('in')],
      [inside('in'), outside('out')],
    ],
    // These two promise nothing.
    [[inside('out')], [inside('in')]],
    [[inside('out')], [outside('in')]],
  ]);
}

function typeTags(draft: Draft): Tags {
  const char = '!{!"omnipotent char", !{!"Simple C/C++ TBAA"}, i64 0}';
  const [half, short] = ['_Float16', 'short'].map((name) => `!{!"${name}", ${char}, i64 0}`);
  const pair = `!{!"pair", ${half}, i64 0, ${half}, i64 2}`;
  const tag = (base: string, accessed = base, offsetBytes = 0): Attachment[] => [
    { kind: 'tbaa', node: `!{${base}, ${accessed}, i64 ${offsetBytes}}` },
  ];
  return draft.pick<Tags>([
    [tag(half), tag(short)],
    [tag(pair, half), tag(pair, half, 2)],
    // These two may alias.
    [tag(half), tag(char)],
    [tag(pair, half, 2), tag(half)],
  ]);
}

/** Stores to `out` between loads from `from`, which a pass may merge or reorder only if the two are apart. */
function update(draft: Draft, element: Type, [out, from]: readonly Value[], tags: Tags): Value {
  const tagging = <T>(metadata: readonly Attachment[], write: () => T): T => {
    const written = write();
    const { instructions } = draft.builder;
    if (metadata.length > 0) instructions.push(...instructions.splice(-1).map((access) => ({ ...access, metadata })));
    return written;
  };
  const at = (base: Value, index: number): Value => elementAt(draft, base, element, offset(index));
  const read = (side: number, index: number): Value =>
    tagging(tags[side], () => load(draft, element, at([out, from][side], index)));
  const [op, isBroadcast] = [binaryFor(draft, element), draft.chance(50)];
  for (let lane = 0, count = draft.pick([1, 2, 2, 4]); lane < count; lane++) {
    const value = draft.op(op, [
      read(1, isBroadcast ? 0 : lane),
      draft.chance(50) ? read(0, lane) : draft.operand(element),
    ]);
    tagging(tags[0], () => store(draft, value, at(out, lane)));
  }
  return draft.op(binaryFor(draft, element), [read(1, 0), read(0, 0)]);
}

/** Two parameters, or two rows of one. */
function pointers(draft: Draft, element: Type): Value[] {
  const buffer = (): Value => draft.parameter(draft.pointerTo(element));
  if (draft.chance(65)) return [buffer(), buffer()];
  const base = buffer();
  const index = draft.op('and', [draft.input(i64), offset(draft.pick([12, 14, 15]))], { flags: [] });
  // Most inputs have a small index, on which the rows must be apart for anything to be tested.
  return draft.eitherOrder(base, elementAt(draft, base, element, draft.op('xor', [index, offset(8)], { flags: [] })));
}

function callWithRestrict(draft: Draft, element: Type, given: readonly Value[]): Value {
  const body = draft.sibling(draft.between(0, 2));
  const restricted = draft.pick([[0], [1], [0, 1]]);
  const own = given.map(({ type }, at) => body.parameter(type, restricted.includes(at) ? [{ name: 'noalias' }] : []));
  const result = update(body, element, own, untagged);
  const { name, helpers } = draft.unit;
  const fn = body.finish(`${name}.helper${helpers.length}`, result);
  const numbers = fn.parameters.slice(own.length);
  if (numbers.some(({ type }) => type.kind === 'pointer')) draft.decline();
  const helper: IrFunction = {
    ...fn,
    linkage: ['internal'],
    parameters: [...fn.parameters.slice(0, own.length), ...numbers.map((each) => ({ ...each, attributes: [] }))],
    attributes: draft.chance(25) ? [{ name: 'noinline' }] : [],
  };
  helpers.push(helper);
  const call = (operands: readonly Value[]): Value =>
    draft.builder.call(helper, [...operands, ...numbers.map(({ type }) => draft.leaf(type))]);
  // A promise ends with its call, so the second may read what the first wrote.
  return draft.chance(60) ? call(given) : draft.op(binaryFor(draft, element), [call(given), call(given.toReversed())]);
}

export function promisedApart(draft: Draft): Value {
  const { narrow } = draft.profile;
  const given = pointers(draft, narrow);
  if (draft.has('calls') && draft.chance(50)) return callWithRestrict(draft, narrow, given);
  return update(draft, narrow, given, draft.pick([scopeTags, typeTags])(draft));
}
