import { noAttributes } from '../../interp/ir/attributes.ts';
import { Builder, nameSupply } from '../../interp/ir/builder.ts';
import { type Instruction, isOperation } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { isReduction, type OperationName, operations } from '../../interp/ir/operations.ts';
import { localNames } from '../../interp/ir/printer.ts';
import { substitute } from '../../interp/ir/rewrite.ts';
import {
  elementOf,
  laneCount,
  laneTypes,
  locateMember,
  memberCount,
  memberOf,
  type Type,
} from '../../interp/ir/types.ts';
import { constantLanes, local, poison, type Value } from '../../interp/ir/values.ts';
import { isData } from './cuts.ts';

const widestSplit = 64;
const isSplit = (type: Type): boolean => memberCount(type) > 0 && laneCount(type) <= widestSplit && isData(type);

/** Lane 2 of `%v` is `%v.2`, so that what `%v` held on the failing input can be found for it. */
function lanesOf(value: Value): readonly Value[] {
  if (!isSplit(value.type)) return [value];
  return value.kind === 'local'
    ? laneTypes(value.type).map((type, lane) => local(type, `${value.name}.${lane}`))
    : constantLanes(value);
}

/** The lanes of an instruction that only moves lanes; undefined for any other. */
function movedLanes(instruction: Instruction): readonly Value[] | undefined {
  const { op, type, operands } = instruction;
  if (operands.length === 0 || !isSplit(operands[0].type)) return undefined;
  const [first, second] = operands.map(lanesOf);
  const last = operands[operands.length - 1];
  const index = last.kind === 'bits' && last.bits < first.length ? Number(last.bits) : undefined;
  if (op === 'extractelement' && index !== undefined) return [first[index]];
  if (op === 'insertelement' && index !== undefined) return first.with(index, second[0]);
  if (op === 'shufflevector') {
    return constantLanes(last).map(
      (pick) => (pick.kind === 'bits' && [...first, ...second][Number(pick.bits)]) || poison(elementOf(type)),
    );
  }
  const member =
    op === 'extractvalue' || op === 'insertvalue' ? locateMember(operands[0].type, instruction.indices) : undefined;
  if (!member) return undefined;
  const [start, end] = [member.firstLane, member.firstLane + laneCount(member.type)];
  return op === 'extractvalue' ? first.slice(start, end) : [...first.slice(0, start), ...second, ...first.slice(end)];
}

function isLanewise(instruction: Instruction): boolean {
  const { op, type, operands } = instruction;
  if (op === 'phi' || op === 'select' || op === 'freeze') return true;
  const sameShape = type.kind === 'vector' && laneCount(operands[0]?.type ?? type) === type.length;
  return sameShape && isOperation(instruction) && (op === 'bitcast' || operations[instruction.op].family !== 'move');
}

function assemble(builder: Builder, type: Type, lanes: Value[]): Value {
  if (memberCount(type) === 0) return lanes.shift() ?? poison(type);
  const members = Array.from({ length: memberCount(type) }, (_, index) =>
    assemble(builder, memberOf(type, index) ?? type, lanes),
  );
  return type.kind === 'vector'
    ? builder.gather(members)
    : members.reduce((whole, member, index) => builder.insertValue(whole, member, [index]), poison(type));
}

function takeApart(builder: Builder, value: Value): Value[] {
  if (memberCount(value.type) === 0) return [value];
  return Array.from({ length: memberCount(value.type) }, (_, index) =>
    takeApart(
      builder,
      value.type.kind === 'vector' ? builder.extractElement(value, index) : builder.extractValue(value, [index]),
    ),
  ).flat();
}

/** The function on scalars alone, as far as it can be, returning one lane of its result. */
function scalarised(fn: IrFunction, resultLane: number): IrFunction {
  const builder = new Builder(nameSupply('s', new Set(localNames(fn))));
  const aliases = new Map<string, Value>();
  const whole = (value: Value): Value =>
    isSplit(value.type) && value.kind === 'local' ? assemble(builder, value.type, [...lanesOf(value)]) : value;
  const blocks = fn.blocks.map(({ label, instructions }) => {
    for (const instruction of instructions) {
      const { op, type, operands, name = '', flags } = instruction;
      const results = lanesOf(local(type, name)) as readonly (Value & { readonly name: string })[];
      let lanes = movedLanes(instruction);
      if (op === 'ret') builder.ret(operands[0] && lanesOf(operands[0])[resultLane]);
      else if (isReduction(op) && isSplit(operands[operands.length - 1].type)) {
        const step = operations[op].step as OperationName;
        lanes = [operands.flatMap(lanesOf).reduce((total, lane) => builder.operation(step, [total, lane], { flags }))];
      } else if (!lanes && isSplit(type) && isLanewise(instruction)) {
        for (const [lane, { name, type }] of results.entries()) {
          const parts = operands.map((operand) => lanesOf(operand)[lane] ?? operand);
          builder.instructions.push({
            ...instruction,
            name,
            type,
            operands: parts,
            ...(isOperation(instruction) && { site: undefined }),
          });
        }
      } else if (!lanes) {
        const gathered = operands.map(whole);
        builder.instructions.push({ ...instruction, operands: gathered });
        if (isSplit(type)) lanes = takeApart(builder, local(type, name));
      }
      for (const [lane, value] of (lanes ?? []).entries()) aliases.set(results[lane]?.name, value);
    }
    return builder.finishBlock(label);
  });
  const parameters = fn.parameters.flatMap((parameter) =>
    lanesOf(local(parameter.type, parameter.name)).map((lane) => ({
      ...parameter,
      ...(lane as { name: string; type: Type }),
    })),
  );
  const split = isSplit(fn.resultType);
  const resultType = split ? laneTypes(fn.resultType)[resultLane] : fn.resultType;
  return substitute(
    { ...fn, blocks, parameters, resultType, resultAttributes: split ? noAttributes : fn.resultAttributes },
    aliases,
  );
}

/** One candidate for each lane or field of the result. */
export function* singleLanes(fn: IrFunction): Generator<IrFunction> {
  if (![...fn.parameters, ...instructionsOf(fn)].some(({ type }) => isSplit(type))) return;
  for (let lane = 0; lane < (isSplit(fn.resultType) ? laneCount(fn.resultType) : 1); lane++) yield scalarised(fn, lane);
}
