import { type FloatType, fp80Type, fp128Type, intType, type Type, withElement } from '../../interp/ir/types.ts';
import type { Value } from '../../interp/ir/values.ts';
import type { Draft } from './draft/draft.ts';
import { arithmetic, convert, narrowerFloat } from './draft/emit.ts';
import type { GeneratorOptions } from './draft/options.ts';
import { anyOf, expression, flaggedIdioms, type Outline, shaped } from './outlines.ts';
import { floatTablePieces } from './pieces/table.ts';

/** The targets whose libraries have the arithmetic of each format. */
const triples = {
  fp128: /^(?:x86_64|i\d86|aarch64|arm64|riscv64|s390x|mips64|p(?:ower)?pc64le|wasm)/,
  x86_fp80: /^(?:x86_64|i\d86)/,
} as const;

/** A wide value that is narrowed, at once or in two steps, which rounds twice and must stay so. */
function narrowed(draft: Draft, value: Value): Value {
  const first = convert(
    draft,
    value,
    draft.chance(50) ? draft.narrowLike(value.type) : narrowerFloat(draft, value.type),
  );
  return draft.chance(70) ? first : convert(draft, first, draft.narrowLike(value.type));
}

/** Arithmetic that only looks wide, which compilers narrow where they think that it rounds alike. */
function promoted(draft: Draft, type: Type): Value {
  const source = narrowerFloat(draft, type);
  const widened = (): Value =>
    convert(draft, draft.input(draft.chance(80) ? source : narrowerFloat(draft, type)), type);
  const operands = draft.eitherOrder(widened(), draft.chance(75) ? widened() : draft.constant(type));
  return convert(draft, draft.op(draft.pick(arithmetic), operands), source);
}

function withLongInteger(draft: Draft, type: Type): Value {
  const integer = withElement(type, intType(draft.pick([64, 65, 113, 128, 128])));
  if (draft.chance(40)) return convert(draft, draft.input(type), integer);
  const value = convert(draft, draft.input(integer), type);
  return draft.chance(50) ? value : narrowed(draft, value);
}

function outlinesOf(wide: FloatType, feature: keyof typeof triples): Outline[] {
  const needs = [feature];
  const of =
    (write: (draft: Draft, type: Type) => Value): Outline['write'] =>
    (draft) =>
      write(draft, shaped(draft, wide));
  return [
    { weight: 5, budget: [0, 2], needs, write: of((draft, type) => narrowed(draft, draft.rest(type))) },
    { weight: 3, budget: [0, 0], needs, write: of(promoted) },
    {
      weight: 1,
      budget: [0, 0],
      needs,
      write: of((draft, type) => convert(draft, draft.input(draft.narrowLike(type)), type)),
    },
    { weight: 1, budget: [0, 0], needs: [feature, 'odd-widths'], write: of(withLongInteger) },
    { weight: 3, budget: [0, 1], needs, write: (draft) => anyOf(draft, floatTablePieces) },
    { weight: 3, budget: [0, 1], needs, write: (draft) => anyOf(draft, flaggedIdioms) },
    { weight: 2, budget: [2, 6], needs, write: expression },
  ];
}

const outlines = { fp128: outlinesOf(fp128Type, 'fp128'), x86_fp80: outlinesOf(fp80Type, 'x86_fp80') };

/** Programs with a format that is wider than double. A runner that names no target gets none. */
export const wideOutlines = ({ triple, portable }: GeneratorOptions): Outline[] =>
  (['fp128', 'x86_fp80'] as const).flatMap((name) =>
    (triple ? triples[name].test(triple) : !portable) ? outlines[name] : [],
  );
