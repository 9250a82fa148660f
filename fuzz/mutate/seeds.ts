import {
  byName,
  emptyModule,
  type IrFunction,
  instructionsOf,
  type Program,
  programOf,
} from '../../interp/ir/module.ts';
import { extract, reachedBy } from '../../interp/ir/reach.ts';
import { rename } from '../../interp/ir/rename.ts';
import { Retyper } from '../../interp/ir/retype.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import { intrinsicOperation } from '../../interp/ir/signatures.ts';
import {
  bfloatType,
  doubleType,
  findType,
  floatType,
  halfType,
  i16,
  i32,
  i64,
  type Type,
} from '../../interp/ir/types.ts';
import { isValid } from '../../interp/ir/verify/verifier.ts';
import { workItemQuery } from '../../interp/semantics/work-items.ts';

const typesIn = (program: Program): Type[] =>
  reachedBy(program)
    .functions.flatMap((fn) => [...fn.parameters, ...instructionsOf(fn).flatMap((one) => [one, ...one.operands])])
    .map(({ type }) => type);

const uses = (program: Program, ...wanted: Type[]): boolean =>
  typesIn(program).some((type) => findType(type, (part) => wanted.includes(part)));

/** Programs of many files share one module, so none may bring its own target, debug information or linkage. */
function portable(fn: IrFunction): IrFunction {
  const stripped = mapInstructions(fn, (instruction) => ({ ...instruction, metadata: undefined }));
  const attributes = fn.attributes.filter(({ name }) => !/^"(?:target|tune)-|^optnone$/.test(name));
  return {
    ...stripped,
    attributes,
    metadata: undefined,
    placement: undefined,
    linkage: fn.linkage.filter((word) => word === 'internal'),
  };
}

function withTypes(program: Program, pairs: readonly (readonly [Type, Type])[], opaquePointers = true): Program {
  const changes = new Map(pairs);
  const retyper = new Retyper({
    scalar: (type) => changes.get(type) ?? type,
    structName: () => undefined,
    opaquePointers,
  });
  const { functions, globals } = reachedBy(program);
  // The printer declares the operations anew, at their new types.
  const kept = functions.filter(({ name, blocks }) => blocks.length > 0 || !intrinsicOperation(name));
  const module = {
    ...emptyModule,
    functions: byName(kept.map((fn) => portable(retyper.fn(fn)))),
    globals: byName(globals.map((global) => ({ ...retyper.global(global), placement: undefined }))),
  };
  return programOf(module, program.fn.name) as Program;
}

export const withLiteralStructs = (program: Program): Program => withTypes(program, [], false);

/** A wrong type in the call of an intrinsic that is not in the table would pass our verifier, but not LLVM's. */
const callsFloatIntrinsic = (program: Program): boolean =>
  reachedBy(program).functions.some(
    ({ name }) => name.startsWith('llvm.') && !intrinsicOperation(name) && /[.\d]b?f\d+\b/.test(name),
  );

/**
 * The forms of a user's function that are worth mutating: itself if it uses half or bfloat, and its rewrites into them.
 * A float test becomes a half test, and where it widens to double, the half one widens to float.
 */
export function halfForms(given: Program): Program[] {
  const program = programOf(extract(given.module, [given.fn.name]), given.fn.name) as Program;
  const isShort = uses(program, halfType, bfloatType);
  const own = isShort ? [withTypes(program, [])] : [];
  if (callsFloatIntrinsic(program)) return own.filter(({ module }) => isValid(module));
  const [narrow, wide] = uses(program, floatType) ? [floatType, doubleType] : [doubleType, undefined];
  const into = (format: Type): Program[] => {
    if (isShort)
      return [
        withTypes(program, [
          [halfType, bfloatType],
          [bfloatType, halfType],
        ]),
      ];
    const floats = [[narrow, format], ...(wide ? [[wide, floatType]] : [])] as [Type, Type][];
    // A test that reads a float's bits needs its integers narrowed too.
    const integers: [Type, Type][] = wide
      ? [
          [i32, i16],
          [i64, i32],
        ]
      : [[i64, i16]];
    return [floats, [...floats, integers[0]], [...floats, ...integers]].map((pairs) => withTypes(program, pairs));
  };
  const formats = isShort ? [bfloatType] : uses(program, narrow) ? [halfType, bfloatType] : [];
  return [...own, ...formats.flatMap((format) => into(format).find(({ module }) => isValid(module)) ?? [])].filter(
    ({ module }) => isValid(module),
  );
}

/** The program under a name of its own, with everything that it defines or declares named after it. */
export function named({ module, fn }: Program, name: string): Program {
  const symbols = [...module.functions.keys(), ...module.globals.keys()].filter(
    (symbol) => !symbol.startsWith('llvm.') && !workItemQuery(symbol),
  );
  const renamed = rename(
    module,
    new Map(symbols.map((symbol, index) => [symbol, symbol === fn.name ? name : `${name}.${index}`])),
  );
  return programOf(renamed, name) as Program;
}
