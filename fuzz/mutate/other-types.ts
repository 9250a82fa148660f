import type { Random } from 'fast-check';
import { isOperation, siteOf } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program, withFunctions } from '../../interp/ir/module.ts';
import { operations } from '../../interp/ir/operations.ts';
import { Retyper } from '../../interp/ir/retype.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import {
  bfloatType,
  doubleType,
  elementOf,
  floatType,
  halfType,
  i1,
  i16,
  isNumber,
  type Type,
  vectorType,
} from '../../interp/ir/types.ts';
import { aggregate, membersOf, type Value } from '../../interp/ir/values.ts';
import type { Profile } from '../generator/draft/profile.ts';
import { chance, pick } from '../random.ts';

/** Changes the types of a whole program. Undefined if it does not apply. The result may be invalid. */
export type Retyping = (random: Random, profile: Profile, program: Program) => Program | undefined;

const typesIn = ({ fn }: Program): Type[] =>
  instructionsOf(fn).flatMap(({ type, operands }) => [type, ...operands.map((operand) => operand.type)]);

/** What a function calls or shares would have to change with it, and so would an attribute such as `zeroext`. */
function standsAlone({ module, fn }: Program): boolean {
  const sites = instructionsOf(fn).flatMap((one) => siteOf(one) ?? []);
  const attributes = [
    fn.resultAttributes,
    ...fn.parameters.map(({ type, attributes }) => (type.kind === 'pointer' ? [] : attributes)),
    ...sites.flatMap(({ resultAttributes, argumentAttributes }) => [resultAttributes, ...argumentAttributes]),
  ];
  return (
    module.functions.size + module.globals.size + module.types.size === 1 &&
    attributes.flat().every(({ name }) => name === 'noundef' || name === 'nofpclass')
  );
}

const isShort = (type: Type): boolean => type === halfType || type === bfloatType;

/** The formats and integer widths of a program, if they can be changed. */
export const elementsIn = (program: Program): Type[] =>
  standsAlone(program)
    ? [...new Set(typesIn(program).map(elementOf))].filter((type) => isNumber(type) && type !== i1)
    : [];

export function withElements(program: Program, changes: ReadonlyMap<Type, Type>): Program {
  const fn = new Retyper({ scalar: (type) => changes.get(type) ?? type }).fn(program.fn);
  return { module: withFunctions(program.module, [fn]), fn };
}

/** One format or integer width in place of another, or two exchanged. A 16-bit format stays in the program. */
export const otherFormat: Retyping = (random, profile, program) => {
  const present = elementsIn(program);
  if (present.length === 0) return undefined;
  const from = pick(random, present);
  const others: readonly Type[] =
    from.kind === 'float' ? [halfType, bfloatType, floatType, doubleType] : [i16, ...profile.integers];
  const to = pick(random, others);
  const changes = new Map([[from, to]]);
  if (present.includes(to) && chance(random, 70)) changes.set(to, from);
  if (from === to || !present.some((type) => isShort(changes.get(type) ?? type))) return undefined;
  return withElements(program, changes);
};

export const otherLanes: Retyping = (random, profile, program) => {
  const hasVectors = typesIn(program).some(({ kind }) => kind === 'vector');
  return withLanes(program, hasVectors && chance(random, 50) ? undefined : profile.lanes);
};

/** A program that works lane by lane, on this number of lanes or on scalars. */
export function withLanes(program: Program, lanes: number | undefined): Program | undefined {
  const { fn: old } = program;
  const isLanewise = instructionsOf(old).every(
    (one) =>
      one.op === 'ret' ||
      (isOperation(one) && !operations[one.op].picksLanes && operations[one.op].family !== 'reduction'),
  );
  if (!isLanewise || !standsAlone(program)) return undefined;
  const shaped = (type: Type): Type => {
    const element = elementOf(type);
    return lanes && isNumber(element) ? vectorType(lanes, element) : element;
  };
  const reshaped = (value: Value): Value => {
    const type = shaped(value.type);
    if (value.kind === 'local') return { ...value, type };
    const members = membersOf(value) ?? [value];
    if (type.kind !== 'vector') return members[0];
    return aggregate(
      type,
      Array.from({ length: type.length }, (_, lane) => members[lane % members.length]),
    );
  };
  const body = mapInstructions(old, (one) => {
    const slots = isOperation(one) ? operations[one.op].operands : [];
    const staysScalar = (at: number): boolean =>
      slots[at] === 'N' || slots[at] === 'exponent' || slots[at]?.startsWith('#');
    const operands = one.operands.map((operand, at) => (staysScalar(at) ? operand : reshaped(operand)));
    return { ...one, type: shaped(one.type), operands };
  });
  const parameters = old.parameters.map((parameter) => ({ ...parameter, type: shaped(parameter.type) }));
  const fn = { ...body, parameters, resultType: shaped(old.resultType) };
  return { module: withFunctions(program.module, [fn]), fn };
}
