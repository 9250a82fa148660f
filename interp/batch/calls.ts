import { Unsupported } from '../base/errors.ts';
import { type Attribute, hasAttribute } from '../ir/attributes.ts';
import { rewriteFlags } from '../ir/flags.ts';
import { type Call, calleeName } from '../ir/instructions.ts';
import { type IrFunction, instructionsOf, type Module } from '../ir/module.ts';
import { sameType } from '../ir/types.ts';
import { valueRules } from '../ir/value-rules.ts';
import { mark } from './marks.ts';
import type { Plan } from './plan.ts';
import { type PlannedBlock, runBlocks } from './schedule.ts';
import { andNot, hasBits } from './simd.ts';
import { type Column, workspace } from './workspace.ts';

const maxInlinedInstructions = 4000;
const maxDepth = 32;

/** The calling convention, and how the result is passed. */
const protocol = (attributes: readonly Attribute[]): string =>
  attributes.flatMap((attribute) => (valueRules([attribute]) ? [] : [attribute.name, attribute.argument])).join();

/** Decides which calls of one program are planned in place. */
export class Inliner {
  private readonly callers: IrFunction[] = [];
  private instructions = 0;

  inline<T>(module: Module, call: Call, planCallee: (callee: IrFunction) => T): T {
    const callee = module.functions.get(calleeName(call) ?? '');
    if (!callee?.blocks.length) throw new Unsupported('a call of a function with no body');
    const { parameters, resultType, resultAttributes } = callee;
    const plain =
      sameType(call.type, resultType) &&
      call.operands.length === parameters.length &&
      parameters.every(
        ({ type, attributes }, at) => sameType(type, call.operands[at].type) && !hasAttribute(attributes, 'byval'),
      ) &&
      protocol(call.site.resultAttributes) === protocol(resultAttributes) &&
      !rewriteFlags.some((flag) => call.flags.includes(flag));
    this.instructions += instructionsOf(callee).length;
    const endless = this.callers.includes(callee) || this.callers.length === maxDepth;
    if (!plain || endless || this.instructions > maxInlinedInstructions)
      throw new Unsupported(`a call of @${callee.name}`);
    this.callers.push(callee);
    const planned = planCallee(callee);
    this.callers.pop();
    return planned;
  }
}

/** Runs a callee's blocks. The inputs that entered go on afterwards, unless they met UB or were given up. */
export function enter(plan: Plan, blocks: readonly PlannedBlock[]): void {
  if (blocks.length === 1) {
    for (const step of blocks[0].steps) plan.add(step);
    return;
  }
  const entered = plan.column();
  const run = (active: Column, saved: Column): void => {
    workspace().copyMask(active, saved);
    runBlocks(plan, blocks);
  };
  plan.add({ run, columns: [plan.active, entered], nested: blocks.map(({ steps }) => steps), cost: 1 });
  const stopped = mark.ub | mark.gaveUp;
  plan.compute('resume', [[entered], [plan.status]], (mask, status) => [andNot(mask, hasBits(status, stopped))], [
    [plan.active],
  ]);
}
