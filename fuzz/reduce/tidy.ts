import { ControlFlow, successorsOf } from '../../interp/ir/cfg.ts';
import { type Instruction, usesOf } from '../../interp/ir/instructions.ts';
import { type Block, type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { incomingValue } from '../../interp/ir/phis.ts';
import { isRemovable, mapInstructions, substitute, withoutDeadCode } from '../../interp/ir/rewrite.ts';
import type { Value } from '../../interp/ir/values.ts';
import { isPureVectorCall } from '../../interp/ir/vector-intrinsics.ts';
import { isPureTargetCall } from '../../interp/target-calls/origins.ts';

/** Drops the blocks that cannot be reached, and what phis say of edges that are gone. */
function withoutLostEdges(fn: IrFunction): IrFunction {
  const flow = new ControlFlow(fn);
  const forwarded = new Map<string, Value>();
  const blocks = fn.blocks.flatMap(({ label, instructions }, index): Block[] => {
    if (flow.rank[index] < 0) return [];
    const labels = flow.predecessors[index].filter((from) => flow.rank[from] >= 0).map((from) => fn.blocks[from].label);
    const mend = (instruction: Instruction): Instruction[] => {
      if (instruction.op !== 'phi') return [instruction];
      const operands = labels.map((from) => incomingValue(instruction, from));
      if (labels.length === 1) forwarded.set(instruction.name ?? '', operands[0]);
      return labels.length === 1 ? [] : [{ ...instruction, labels, operands }];
    };
    return [{ label, instructions: instructions.flatMap(mend) }];
  });
  return substitute({ ...fn, blocks }, forwarded);
}

/** Joins each block to the one before it, where neither leads anywhere else. */
function withBlocksJoined(fn: IrFunction): IrFunction {
  const flow = new ControlFlow(fn);
  const absorbs = (index: number): boolean =>
    flow.successors[index].length === 1 && flow.predecessors[flow.successors[index][0]].length === 1;
  const absorbed = new Set(flow.order.filter(absorbs).map((index) => flow.successors[index][0]));
  const heads = new Map<string, string>();
  const blocks = fn.blocks.flatMap(({ label, instructions }, first): Block[] => {
    if (absorbed.has(first)) return [];
    const joined = [...instructions];
    for (let last = first; absorbs(last); ) {
      last = flow.successors[last][0];
      joined.pop();
      for (const instruction of fn.blocks[last].instructions) joined.push(instruction);
      heads.set(fn.blocks[last].label, label);
    }
    return [{ label, instructions: joined }];
  });
  return mapInstructions({ ...fn, blocks }, (instruction) =>
    instruction.op === 'phi'
      ? { ...instruction, labels: instruction.labels.map((label) => heads.get(label) ?? label) }
      : instruction,
  );
}

/** Clears away what an edit has made pointless. */
export function tidy(fn: IrFunction): IrFunction {
  const flat = fn.blocks.length === 1 && successorsOf(fn.blocks[0]).length === 0;
  return withoutDeadCode(
    flat ? fn : withBlocksJoined(withoutLostEdges(fn)),
    (one) => isRemovable(one) || isPureTargetCall(one) || isPureVectorCall(one),
  );
}

export function withoutUnusedParameters(fn: IrFunction): IrFunction {
  const used = new Set(
    instructionsOf(fn).flatMap((instruction) =>
      usesOf(instruction).map((value) => value.kind === 'local' && value.name),
    ),
  );
  return { ...fn, parameters: fn.parameters.filter(({ name }) => used.has(name)) };
}
