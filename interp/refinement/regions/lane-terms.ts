import { gcd } from '../../base/integers.ts';
import { remembering, rememberingLocally } from '../../base/remembering.ts';
import { type Attribute, spellAttribute } from '../../ir/attributes.ts';
import { constraintOf } from '../../ir/constrained.ts';
import { swappedPredicate } from '../../ir/flags.ts';
import { type Instruction, isOperation, type Operation, plainCallSite } from '../../ir/instructions.ts';
import { attachedNode, emptyModule, type Module } from '../../ir/module.ts';
import { operations } from '../../ir/operations.ts';
import {
  elementBits,
  elementOf,
  findType,
  laneCount,
  laneTypes,
  locateMember,
  structType,
  type Type,
  vectorType,
} from '../../ir/types.ts';
import { metadataAttributes, valueRules } from '../../ir/value-rules.ts';
import { constantLanes, poison, roundingModeOf, type Value } from '../../ir/values.ts';
import type { Template, Term, TermGraph } from './terms.ts';

// Splits instructions into one term for each lane. Moving a lane makes no term.

export const holdsOnlyNumbers = (type: Type): boolean =>
  !findType(
    type,
    (part) => !/^(?:int|float|vector|array|struct)$/.test(part.kind) || ('scalable' in part && part.scalable),
  );

export const isPlainConstant = (value: Value): boolean =>
  holdsOnlyNumbers(value.type) && constantLanes(value).every(({ kind }) => /^(?:bits|undef|poison)$/.test(kind));

const isTermOperand = (value: Value): boolean =>
  value.kind === 'local' ? holdsOnlyNumbers(value.type) : isPlainConstant(value) || roundingModeOf(value) !== undefined;

/** Whether the instruction makes numbers from numbers, with lanes that go to fixed places. */
export function hasTerms(instruction: Instruction): boolean {
  const { op, type, operands } = instruction;
  const isMember = op === 'extractvalue' || op === 'insertvalue';
  if (constraintOf(instruction)) return false;
  if (!(isMember || isOperation(instruction)) || !holdsOnlyNumbers(type) || !operands.every(isTermOperand))
    return false;
  return isMember || !operations[op as Operation['op']].picksLanes || operands[operands.length - 1].kind !== 'local';
}

/** What a call site or metadata says of the result, then of each operand. */
function attributesOf(module: Module, instruction: Operation): (readonly Attribute[])[] {
  const { site = plainCallSite, operands } = instruction;
  const result = [...site.resultAttributes, ...metadataAttributes(module, instruction)];
  return [result, ...operands.map((_, index) => site.argumentAttributes[index] ?? [])];
}

/** Whether an instruction that `hasTerms` has UB on some operands. */
export function mayHaveUb(module: Module, instruction: Instruction): boolean {
  if (!isOperation(instruction)) return false;
  const { divides } = operations[instruction.op];
  const isSafe = (lane: Value): boolean =>
    lane.kind === 'bits' &&
    lane.bits !== 0n &&
    (divides === 'unsigned' || BigInt.asIntN(lane.type.widthBits, lane.bits) !== -1n);
  if (divides && !constantLanes(instruction.operands[1]).every(isSafe)) return true;
  const all = [...attributesOf(module, instruction).flat(), ...(instruction.site?.attributes ?? [])];
  return valueRules(all)?.noundef === true || all.some(({ name }) => name === 'returned' || name === 'noreturn');
}

function templateOf(module: Module, original: Operation, type: Type, types: readonly Type[], lane: number): Template {
  const { op, flags, predicate } = original;
  const [resultAttributes, ...argumentAttributes] = attributesOf(module, original);
  const isPlain = [resultAttributes, ...argumentAttributes].every((list) => list.length === 0);
  const site = isPlain ? undefined : { ...plainCallSite, resultAttributes, argumentAttributes };
  const accuracy = attachedNode(module, original, 'fpmath');
  const metadata = accuracy === undefined ? undefined : [{ kind: 'fpmath', node: accuracy }];
  const instruction = { op, name: '', type, flags, predicate, operands: types.map(poison), site, metadata };
  const promises = site ? [resultAttributes, ...argumentAttributes].map((list) => list.map(spellAttribute)) : [];
  const rest = `${type.text} ${types.map(({ text }) => text)} ${lane} ${promises.join(';')} ${accuracy ?? ''}`;
  const key = `${op} ${predicate ?? ''} ${rest}`;
  const swapped = predicate
    ? `${op} ${swappedPredicate(predicate)} ${rest}`
    : operations[op].commutes
      ? key
      : undefined;
  return { key, instruction, lane, swappedKey: site ? undefined : swapped };
}

type Lanes = readonly Term[];
type Splitter = (graph: TermGraph, operands: readonly Lanes[], block?: number) => Lanes;

const someOf = (count: number, element: Type): Type => (count === 1 ? element : vectorType(count, element));

/** Each lane of the result comes from the fewest lanes of the operand that end where one of the result does. */
function splitBitcast(module: Module, instruction: Operation): Splitter {
  const [from, to] = [instruction.operands[0].type, instruction.type].map(elementOf);
  if (from.text === to.text) return (_, [lanes]) => lanes;
  const common = gcd(elementBits(from), elementBits(to));
  const [taken, made] = [elementBits(to) / common, elementBits(from) / common];
  const templates = Array.from({ length: made }, (_, lane) =>
    templateOf(module, instruction, someOf(made, to), [someOf(taken, from)], lane),
  );
  return (graph, [lanes], block) =>
    Array.from({ length: laneCount(instruction.type) }, (_, lane) => {
      const start = Math.floor(lane / made) * taken;
      return graph.operation(templates[lane % made], to, lanes.slice(start, start + taken), block);
    });
}

function splitLanewise(module: Module, instruction: Operation): Splitter {
  const { op, type, operands } = instruction;
  const results = laneTypes(type);
  const isMove = op === 'select' || op === 'freeze';
  const fields = type.kind === 'struct' && !isMove ? type.fields.map(elementOf) : undefined;
  const length = results.length / (fields?.length ?? 1);
  const templates = new Map<string, Template>();
  const templateFor = (result: Type, field: number): Template => {
    const types = operands.map((operand, at) =>
      isMove && (at > 0 || op === 'freeze') ? result : elementOf(operand.type),
    );
    const key = `${result.text} ${field}`;
    const template =
      templates.get(key) ?? templateOf(module, instruction, fields ? structType(fields) : result, types, field);
    templates.set(key, template);
    return template;
  };
  const byLane = results.map((result, lane) => templateFor(result, Math.floor(lane / length)));
  return (graph, given, block) =>
    results.map((result, lane) => {
      const own = given.map((lanes) => lanes[lane % length] ?? lanes[0]);
      return graph.operation(byLane[lane], result, own, block);
    });
}

function splitterFor(module: Module, instruction: Instruction): Splitter {
  const { type, operands } = instruction;
  if (instruction.op === 'extractvalue' || instruction.op === 'insertvalue') {
    const { firstLane, type: member } = locateMember(operands[0].type, instruction.indices) ?? { firstLane: 0, type };
    return (_, [whole, part]) =>
      part ? whole.toSpliced(firstLane, part.length, ...part) : whole.slice(firstLane, firstLane + laneCount(member));
  }
  const operation = instruction as Operation;
  const places = (): number[] =>
    constantLanes(operands[operands.length - 1]).map((lane) => (lane.kind === 'bits' ? Number(lane.bits) : Number.NaN));
  const missing = (graph: TermGraph): Term => graph.constant(poison(elementOf(type)));
  switch (operation.op) {
    case 'extractelement': {
      const [place] = places();
      return (graph, [lanes]) => [lanes[place] ?? missing(graph)];
    }
    case 'insertelement': {
      const [place] = places();
      return (graph, [lanes, [lane]]) =>
        place < lanes.length ? lanes.with(place, lane) : lanes.map(() => missing(graph));
    }
    case 'shufflevector': {
      const mask = places();
      return (graph, [a, b]) => mask.map((place) => a[place] ?? b[place - a.length] ?? missing(graph));
    }
    case 'bitcast':
      return splitBitcast(module, operation);
  }
  if (operations[operation.op].family !== 'reduction') return splitLanewise(module, operation);
  const types = operands.map((operand) => operand.type);
  const template = templateOf(module, operation, type, types, 0);
  return (graph, given, block) => [graph.operation(template, type, given.flat(), block)];
}

const splitters = remembering((module: Module) => rememberingLocally((each: Instruction) => splitterFor(module, each)));

/** The lanes of the result of an instruction that `hasTerms`. */
export const splitter = (module: Module, instruction: Instruction): Splitter => splitters(module)(instruction);

export function bitcastOf(graph: TermGraph, lanes: Lanes, from: Type, to: Type): Lanes {
  return splitBitcast(emptyModule, { op: 'bitcast', name: '', type: to, operands: [poison(from)], flags: [] })(graph, [
    lanes,
  ]);
}
