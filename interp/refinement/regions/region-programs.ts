import { type Attribute, spellAttribute } from '../../ir/attributes.ts';
import { Builder, nameSupply, plainFunction } from '../../ir/builder.ts';
import { type Flag, isRewriteFlag } from '../../ir/flags.ts';
import { isDenormalAttribute } from '../../ir/float-environment.ts';
import { layoutOf } from '../../ir/layout.ts';
import { byName, emptyModule, type Program } from '../../ir/module.ts';
import { laneCount } from '../../ir/types.ts';
import { local, poison, type Value } from '../../ir/values.ts';
import type { Region } from './cuts.ts';
import { spellConstant, type Template, type Term } from './terms.ts';

/** A region as two functions of its inputs. */
export interface RegionPrograms {
  /** Equal for two regions that are the same but for names. */
  readonly key: string;
  /** The input that each parameter takes. */
  readonly inputs: readonly Term[];
  readonly before: Program;
  readonly after: Program;
}

export interface RegionForm {
  /** The inputs that are poison, and so no parameters. */
  readonly poisoned?: readonly Term[];
  /** Whether the old side loses its rewrite flags, which leaves it a behaviour that it has. */
  readonly isExact?: boolean;
}

function emit(builder: Builder, { instruction, lane }: Template, flags: readonly Flag[], lanes: Value[]): Value {
  const operands = instruction.operands.map(({ type }) =>
    type.kind === 'vector' ? builder.gather(lanes.splice(0, laneCount(type))) : (lanes.shift() as Value),
  );
  const result = builder.emit({ ...instruction, operands, flags });
  if (result.type.kind === 'struct') return builder.extractValue(result, [lane]);
  return result.type.kind === 'vector' ? builder.extractElement(result, lane) : result;
}

/** The inputs in the order in which the two sides first use them, so that where a region stands does not matter. */
function orderedInputs({ old, made, before, after, inputs, standsFor }: Region): Term[] {
  const usedBy = (operations: readonly Term[], result: Term): Term[] => [
    ...operations.flatMap(({ operands }) => operands),
    result,
  ];
  const used = [...usedBy(before, old), ...usedBy(after, made).map((term) => standsFor.get(term) ?? term)];
  const all = new Set(inputs);
  return [...new Set(used)].filter((term) => all.has(term));
}

/** One side of a region. `sourceOf` gives the input that a term stands for, or else the term. */
interface Side {
  readonly operations: readonly Term[];
  readonly result: Term;
  readonly host: Program;
  readonly flagsOf: (term: Term) => readonly Flag[];
  readonly sourceOf: (term: Term) => Term;
}

function programOf({ operations, result, host, flagsOf, sourceOf }: Side, inputs: readonly Term[]): Program {
  const parameters = inputs.map(({ type, attributes = [] as Attribute[] }, at) => ({
    name: `x${at}`,
    type,
    attributes,
  }));
  const builder = new Builder(nameSupply('t'));
  const values = new Map<Term, Value>(inputs.map((input, at) => [input, local(input.type, parameters[at].name)]));
  const read = (term: Term): Value =>
    values.get(term) ?? values.get(sourceOf(term)) ?? term.constant ?? poison(term.type);
  for (const term of operations)
    values.set(term, emit(builder, term.template as Template, flagsOf(term), term.operands.map(read)));
  builder.ret(read(result));
  const fn = {
    ...plainFunction('region', result.type, parameters, [builder.finishBlock('entry')]),
    attributes: host.fn.attributes.filter(isDenormalAttribute),
  };
  const dataLayout = layoutOf(host.module).bigEndian ? 'E' : undefined;
  return { fn, module: { ...emptyModule, dataLayout, maxUlp: host.module.maxUlp, functions: byName([fn]) } };
}

/** All that `programOf` makes a function from. */
function spellSide({ operations, result, host, flagsOf, sourceOf }: Side, inputs: readonly Term[]): string {
  const places = new Map<Term, number>();
  let count = 0;
  for (const input of inputs) places.set(input, count++);
  const spell = (term: Term): number | string =>
    places.get(term) ?? places.get(sourceOf(term)) ?? spellConstant(term.constant ?? poison(term.type));
  const modes = host.fn.attributes.filter(isDenormalAttribute).map(spellAttribute);
  let text = `${layoutOf(host.module).bigEndian} ${host.module.maxUlp} ${modes}\n`;
  for (const term of operations) {
    text += `${(term.template as Template).key} ${flagsOf(term)} ${term.operands.map(spell)}\n`;
    places.set(term, count++);
  }
  return `${text}${spell(result)}`;
}

/** Most regions have been decided before, so the functions are made only if they are asked for. */
class LazyRegionPrograms implements RegionPrograms {
  readonly key: string;
  readonly inputs: readonly Term[];
  private readonly sides: readonly Side[];
  private readonly made: Program[] = [];

  constructor(inputs: readonly Term[], sides: readonly Side[]) {
    this.inputs = inputs;
    this.sides = sides;
    const parameters = inputs.map(({ type, attributes = [] }) => `${type.text} ${attributes.map(spellAttribute)}`);
    this.key = [parameters.join(';'), ...sides.map((side) => spellSide(side, inputs))].join('\n\n');
  }

  get before(): Program {
    return this.program(0);
  }

  get after(): Program {
    return this.program(1);
  }

  private program(side: number): Program {
    this.made[side] ??= programOf(this.sides[side], this.inputs);
    return this.made[side];
  }
}

/** `hosts` are the programs that the region is part of, whose denormal modes and byte order it keeps. */
export function regionPrograms(
  region: Region,
  hosts: readonly [before: Program, after: Program],
  { poisoned = [], isExact = false }: RegionForm = {},
): RegionPrograms {
  const inputs = orderedInputs(region).filter((input) => !poisoned.includes(input));
  const before: Side = {
    operations: region.before,
    result: region.old,
    host: hosts[0],
    flagsOf: ({ flags }) => (isExact ? flags.filter((flag) => !isRewriteFlag(flag)) : flags),
    sourceOf: (term) => term,
  };
  const after: Side = {
    operations: region.after,
    result: region.made,
    host: hosts[1],
    flagsOf: ({ flags }) => flags,
    sourceOf: (term) => region.standsFor.get(term) ?? term,
  };
  return new LazyRegionPrograms(inputs, [before, after]);
}
