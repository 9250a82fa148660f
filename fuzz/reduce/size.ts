import { constraintOf } from '../../interp/ir/constrained.ts';
import { type Instruction, siteOf } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { elementOf, laneCount, type Type } from '../../interp/ir/types.ts';
import { constantLanes, type Value } from '../../interp/ir/values.ts';
import { plainerAtomics } from './atomics.ts';
import { operationRank } from './related-operations.ts';

const typeRanks: Readonly<Record<string, number>> = {
  half: 0,
  bfloat: 1,
  float: 2,
  double: 3,
  i1: 0,
  i32: 1,
  i16: 2,
  i8: 3,
  i64: 4,
};

function typeRank(type: Type): number {
  const element = elementOf(type);
  return element.kind === 'void' || element.kind === 'pointer' ? 0 : (typeRanks[element.text] ?? 5);
}

/** Lanes past the first, and one more for being a vector or aggregate at all. */
const bulk = (type: Type): number =>
  type.kind === 'vector' || type.kind === 'struct' || type.kind === 'array' ? laneCount(type) + 1 : 0;

/** Zero is simplest, then one, then whatever has the fewest bits set. */
function intricacy(value: Value): number {
  if (value.kind !== 'bits') return value.kind === 'zero' ? 0 : 1;
  const one = value.type.kind === 'float' ? value.type.format.one : 1n;
  return value.bits === 0n ? 0 : value.bits === one ? 1 : 1 + value.bits.toString(2).replaceAll('0', '').length;
}

function annotations(instruction: Instruction): number {
  const site = siteOf(instruction);
  const attributes = site
    ? site.attributes.length + site.resultAttributes.length + site.argumentAttributes.flat().length
    : 0;
  const { rounding = 'dynamic', exceptions = 'ignore', signals } = constraintOf(instruction) ?? {};
  const constraints = [constraintOf(instruction), rounding !== 'dynamic', exceptions !== 'ignore', signals].filter(
    Boolean,
  );
  return (
    constraints.length +
    plainerAtomics(instruction).length +
    instruction.flags.length +
    (instruction.metadata?.length ?? 0) +
    attributes +
    Number(site?.tail !== undefined)
  );
}

const sum = <T>(items: readonly T[], measure: (item: T) => number): number =>
  items.reduce((total, item) => total + measure(item), 0);

/**
 * The measures by which one program is smaller than another, the weightiest first. Every candidate is smaller than its
 * program, so reduction ends. The later measures lead programs with one fault to one form: a parameter counts as
 * smaller than a constant, and two parameters as smaller than one that is used twice.
 */
export function sizeOf(program: Program): number[] {
  const { functions, globals } = reachedBy(program);
  const instructions = functions.flatMap(instructionsOf);
  const operands = instructions.flatMap((instruction) => instruction.operands);
  const constants = operands.filter(({ kind }) => kind !== 'local');
  const { parameters } = program.fn;
  const names = new Set(parameters.map(({ name }) => name));
  const parameterUses = operands.flatMap((operand) =>
    operand.kind === 'local' && names.has(operand.name) ? [operand.name] : [],
  );
  const defined = functions.filter(({ blocks }) => blocks.length > 0);
  const values = [...instructions, ...parameters];
  return [
    instructions.length,
    sum(defined, ({ blocks }) => blocks.length) + globals.length + program.module.types.size,
    sum(values, ({ type }) => bulk(type)),
    sum(instructions, annotations) +
      sum(
        defined,
        (fn) => fn.attributes.length + fn.resultAttributes.length + (fn.metadata?.length ?? 0) + fn.linkage.length,
      ) +
      sum(
        defined,
        (fn) => sum(fn.parameters, ({ attributes }) => attributes.length) + Number(fn.placement !== undefined),
      ),
    sum(instructions, operationRank),
    constants.length,
    parameterUses.length - new Set(parameterUses).size,
    parameters.length,
    sum([...values, ...constants], ({ type }) => typeRank(type)),
    sum(constants.flatMap(constantLanes), intricacy),
  ];
}

/** Negative if `a` is the smaller. */
export function compareSizes(a: readonly number[], b: readonly number[]): number {
  return a.map((measure, index) => measure - b[index]).find((gap) => gap !== 0) ?? 0;
}
