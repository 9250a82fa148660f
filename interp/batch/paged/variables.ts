import { Unsupported } from '../../base/errors.ts';
import { type Alloca, calleeName, type Instruction } from '../../ir/instructions.ts';
import { layoutOf } from '../../ir/layout.ts';
import { memoryIntrinsic } from '../../ir/memory-intrinsics.ts';
import { instructionsOf, type Program } from '../../ir/module.ts';
import { stackAlignment } from '../../ir/promises/stack-alignment.ts';
import { elementOf, type NumberType, type Type } from '../../ir/types.ts';
import { valueRules } from '../../ir/value-rules.ts';
import { giveUpWhere } from '../guards.ts';
import { mark } from '../marks.ts';
import { assign, snapshot, variable } from '../moves.ts';
import type { Plan } from '../plan.ts';
import { hasBits } from '../simd.ts';
import type { BatchLanes } from '../values.ts';
import type { AccessClass, AccessClasses } from './access-classes.ts';

/** In a variable's marks, it says that its lifetime is over. */
const deadMark = mark.gaveUp;

const lifetimeIn = (instruction: Instruction): string | undefined =>
  instruction.op === 'call' ? /^lifetime\.(\w+)/.exec(memoryIntrinsic(calleeName(instruction)) ?? '')?.[1] : undefined;

function isWholeBytes(type: Type): boolean {
  const element = elementOf(type);
  return (
    element.kind === 'pointer' || element.kind === 'float' || (element.kind === 'int' && element.widthBits % 8 === 0)
  );
}

export interface AllocaUse {
  /** Whether it is only ever loaded and stored whole, and its address goes nowhere. */
  isVariable: boolean;
  startsDead: boolean;
  mayDie: boolean;
}

/** How each alloca of a function is used, by its name. */
export function allocaUses({ module, fn }: Program): Map<string, AllocaUse> {
  const instructions = instructionsOf(fn);
  const allocas = new Map<string, Alloca>();
  const uses = new Map<string, AllocaUse>();
  for (const each of instructions) {
    if (each.op !== 'alloca' || each.name === undefined) continue;
    allocas.set(each.name, each);
    uses.set(each.name, {
      isVariable: each.operands.length === 0 && isWholeBytes(each.allocated),
      startsDead: false,
      mayDie: false,
    });
  }
  const layout = layoutOf(module);
  const isPlain = (user: Instruction, at: number, alloca: Alloca): boolean => {
    if (user.op === 'call') {
      const rules = valueRules(user.site.argumentAttributes[at] ?? []);
      return lifetimeIn(user) !== undefined && (!rules || (rules.align === 1 && rules.dereferenceable === 0));
    }
    if ((user.op !== 'load' && user.op !== 'store') || at !== user.operands.length - 1) return false;
    const type = user.op === 'load' ? user.type : user.operands[0].type;
    return (
      type.text === alloca.allocated.text && (user.align ?? layout.alignment(type)) <= stackAlignment(layout, alloca)
    );
  };
  for (const user of allocas.size > 0 ? instructions : []) {
    for (const [at, operand] of user.operands.entries()) {
      const use = operand.kind === 'local' && uses.get(operand.name);
      if (!use) continue;
      use.isVariable &&= isPlain(user, at, allocas.get(operand.name) as Alloca);
      use.startsDead ||= lifetimeIn(user) === 'start';
      use.mayDie ||= lifetimeIn(user) !== undefined;
    }
  }
  return uses;
}

/** An alloca that is held in columns, as nearly all those of unoptimised code can be. */
export class StackVariable {
  private readonly plan: Plan;
  private readonly lanes: BatchLanes;
  private readonly mayDie: boolean;
  private readonly classes = new Set<AccessClass>();

  constructor(plan: Plan, types: readonly NumberType[], { startsDead, mayDie }: AllocaUse) {
    this.plan = plan;
    this.lanes = types.map((type) => variable(plan, type));
    this.mayDie = mayDie;
    this.setLive(!startsDead);
  }

  setLive(live: boolean): void {
    const { plan } = this;
    for (const lane of this.lanes)
      assign(plan, lane, plan.constant(lane.type, 0n, live ? mark.undef : deadMark), plan.active);
  }

  noteAccess(classes: readonly AccessClass[], all: AccessClasses): void {
    for (const own of classes) {
      if (this.classes.has(own)) continue;
      if ([...this.classes.add(own)].some((other) => all.areApart(own, other)))
        throw new Unsupported('accesses that are promised to be apart, which only the reference follows');
    }
    if (this.mayDie)
      giveUpWhere(this.plan, 'dead variable', [this.lanes[0].marks.columns], (marks) => hasBits(marks, deadMark));
  }

  load(): BatchLanes {
    return this.lanes.map((lane) => snapshot(this.plan, lane));
  }

  store(lanes: BatchLanes): void {
    for (const [at, lane] of lanes.entries()) assign(this.plan, this.lanes[at], lane, this.plan.active);
  }
}
