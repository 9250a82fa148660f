import { pick } from '../../../fuzz/random.ts';
import { allFlags } from '../../../interp/ir/flags.ts';
import { isOperation } from '../../../interp/ir/instructions.ts';
import { instructionsOf, withFunctions } from '../../../interp/ir/module.ts';
import { operations } from '../../../interp/ir/operations.ts';
import { mapInstructions } from '../../../interp/ir/rewrite.ts';
import { formatOf } from '../../../interp/ir/types.ts';
import { edgyBits } from './support.ts';

function toggleFlag(random, { op, type, flags }) {
  const permitted = op === 'select' && !formatOf(type) ? [] : operations[op].flags;
  if (permitted.length === 0) return undefined;
  const toggled = pick(random, permitted);
  return { flags: allFlags.filter((flag) => flags.includes(flag) !== (flag === toggled)) };
}

function swapOperands(_, { op, operands }) {
  const [a, b] = operands.slice(-2);
  const swappable = b && a.type.text === b.type.text && a.kind === 'local' && op !== 'shufflevector';
  return swappable ? { operands: [...operands.slice(0, -2), b, a] } : undefined;
}

function changeConstant(random, { operands }) {
  const at = operands.findIndex(({ kind }) => kind === 'bits');
  if (at < 0) return undefined;
  return { operands: operands.with(at, { ...operands[at], bits: edgyBits(random, operands[at].type) }) };
}

/** The program with one flag, constant or order of operands changed; undefined if it has none. */
export function mutated(random, { module, fn }) {
  const changes = instructionsOf(fn)
    .filter(isOperation)
    .flatMap((site) => [toggleFlag, swapOperands, changeConstant].map((change) => [site, change(random, site)]))
    .filter(([, change]) => change);
  if (changes.length === 0) return undefined;
  const [site, change] = pick(random, changes);
  const changed = mapInstructions(fn, (instruction) => (instruction === site ? { ...site, ...change } : instruction));
  return { fn: changed, module: withFunctions(module, [changed]) };
}
