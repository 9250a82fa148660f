import type { Attribute } from '../../ir/attributes.ts';
import { Builder, nameSupply, plainFunction } from '../../ir/builder.ts';
import { fingerprint } from '../../ir/fingerprint.ts';
import { type Flag, isRewriteFlag } from '../../ir/flags.ts';
import { isDenormalAttribute } from '../../ir/float-environment.ts';
import { layoutOf } from '../../ir/layout.ts';
import { byName, emptyModule, type Program } from '../../ir/module.ts';
import { laneCount } from '../../ir/types.ts';
import { local, poison, type Value } from '../../ir/values.ts';
import type { Region } from './cuts.ts';
import type { Template, Term } from './terms.ts';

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

/** `hosts` are the programs that the region is part of, whose denormal modes and byte order it keeps. */
export function regionPrograms(
  region: Region,
  hosts: readonly [before: Program, after: Program],
  { poisoned = [], isExact = false }: RegionForm = {},
): RegionPrograms {
  const inputs = orderedInputs(region).filter((input) => !poisoned.includes(input));
  const parameters = inputs.map(({ type, attributes = [] as Attribute[] }, at) => ({
    name: `x${at}`,
    type,
    attributes,
  }));
  const sideOf = (isOld: boolean, operations: readonly Term[], result: Term, host: Program): Program => {
    const builder = new Builder(nameSupply('t'));
    const values = new Map<Term, Value>(inputs.map((input, at) => [input, local(input.type, parameters[at].name)]));
    const read = (term: Term): Value => {
      const source = isOld ? term : (region.standsFor.get(term) ?? term);
      return values.get(term) ?? values.get(source) ?? term.constant ?? poison(term.type);
    };
    for (const term of operations) {
      const flags = isOld && isExact ? term.flags.filter((flag) => !isRewriteFlag(flag)) : term.flags;
      values.set(term, emit(builder, term.template as Template, flags, term.operands.map(read)));
    }
    builder.ret(read(result));
    const fn = {
      ...plainFunction('region', result.type, parameters, [builder.finishBlock('entry')]),
      attributes: host.fn.attributes.filter(isDenormalAttribute),
    };
    const dataLayout = layoutOf(host.module).bigEndian ? 'E' : undefined;
    return { fn, module: { ...emptyModule, dataLayout, maxUlp: host.module.maxUlp, functions: byName([fn]) } };
  };
  const before = sideOf(true, region.before, region.old, hosts[0]);
  const after = sideOf(false, region.after, region.made, hosts[1]);
  return { key: `${fingerprint(before)}\n\n${fingerprint(after)}\n${before.module.maxUlp}`, inputs, before, after };
}
