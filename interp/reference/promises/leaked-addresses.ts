import { remembering } from '../../base/remembering.ts';
import type { Instruction } from '../../ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../ir/module.ts';
import { undefinedBehaviour } from '../machine.ts';
import type { Action, FunctionScope } from '../scope.ts';
import { mayBreak } from './accesses.ts';
import { basesOf } from './argument.ts';

const usersIn = remembering((fn: IrFunction) => {
  const users = new Map<string, Instruction[]>();
  for (const instruction of instructionsOf(fn)) {
    for (const operand of instruction.operands) {
      if (operand.kind !== 'local') continue;
      if (!users.has(operand.name)) users.set(operand.name, []);
      users.get(operand.name)?.push(instruction);
    }
  }
  return users;
});

/** Whether the result, or a number computed from it, is returned, stored or passed on. */
function flowsOut(fn: IrFunction, source: Instruction): boolean {
  const reached = new Set([source]);
  for (const { name } of reached) {
    for (const user of usersIn(fn).get(name ?? '') ?? []) {
      if (user.op === 'ret' || user.op === 'store' || user.op === 'call') return true;
      // The vectoriser compares addresses to choose between two loops that do the same.
      if (user.op !== 'icmp' && user.op !== 'getelementptr') reached.add(user);
    }
  }
  return false;
}

/** Holds a `ptrtoint`, or a comparison of pointers, to `captures`. Undefined if its result stays in the function. */
export function leakCheck(scope: FunctionScope, instruction: Instruction): Action | undefined {
  if (!flowsOut(scope.fn, instruction)) return undefined;
  const isReturned =
    usersIn(scope.fn)
      .get(instruction.name ?? '')
      ?.some(({ op }) => op === 'ret') === true;
  const isWhole = isReturned && instruction.op !== 'icmp' && scope.fn.blocks.length === 1;
  const places = instruction.operands.flatMap((operand) => scope.read(operand));
  return (frame, machine) => {
    for (const { promises, name } of places.flatMap((place) => basesOf(frame[place]))) {
      if (promises.captures.elsewhere !== 'nothing') continue;
      const reason = `the address of ${name} is captured`;
      if (isWhole && machine.depth === 1) undefinedBehaviour(reason);
      mayBreak(machine, reason);
    }
  };
}
