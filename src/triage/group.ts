import { createHash } from 'node:crypto';
import type { Instruction } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { extract, reachedBy } from '../../interp/ir/reach.ts';
import { elementOf } from '../../interp/ir/types.ts';
import type { Finding } from '../harness/finding.ts';
import { type Evidence, evidenceOf } from '../report/result.ts';
import { causeOf } from './cause.ts';

/** One program that shows a fault. */
export interface Example extends Partial<Evidence> {
  readonly verdict: 'mismatch' | 'crash';
  /** The suspected operation and its element types. */
  readonly operation?: string;
  /** The campaign's program that it comes from. */
  readonly program: number;
  /** Examples are compared by these numbers, in order. The smallest is kept. */
  readonly rank: readonly number[];
  /** The text of each file in the finding's folder. */
  readonly files: Readonly<Record<string, string>>;
}

/** Findings with one cause. */
export interface Group {
  readonly id: string;
  readonly count: number;
  readonly example: Example;
}

export const programText = ({ module, fn }: Program): string => printModule(extract(module, [fn.name]));

const allInstructions = (program: Program): Instruction[] => reachedBy(program).functions.flatMap(instructionsOf);

/** `fma half`, `fptrunc double to half`. */
function describeOperation({ op, type, operands }: Instruction): string {
  const [from, to] = [operands.at(op === 'select' ? 1 : 0)?.type ?? type, type].map((part) => elementOf(part).text);
  return from === to || to === 'void' || to === 'i1' ? `${op} ${from}` : `${op} ${from} to ${to}`;
}

/** The last operation that the pass removed or changed the flags of, since a rewrite starts from its root. */
function changedOperation({ before, after }: Finding): Instruction | undefined {
  const key = (instruction: Instruction): string => `${describeOperation(instruction)} ${instruction.flags}`;
  const kept = after ? allInstructions(after).map(key) : [];
  return allInstructions(before).findLast((instruction) => {
    const index = kept.indexOf(key(instruction));
    if (index >= 0) kept.splice(index, 1);
    return index < 0;
  });
}

function rankOf(program: Program, index: number): number[] {
  const instructions = allInstructions(program);
  return [Number(instructions.some(({ type }) => type.kind === 'vector')), instructions.length, index];
}

function groupOf(example: Example): Group {
  const { verdict, pass, class: kind, operation, reason } = example;
  const key = JSON.stringify([pass, kind ?? verdict, verdict === 'crash' ? reason : operation]);
  return { id: createHash('sha256').update(key).digest('hex').slice(0, 10), count: 1, example };
}

export function mismatchGroup(finding: Finding, original: Program, index: number): Group {
  const cause = causeOf(finding);
  const suspect = cause.sites[0] ?? changedOperation(finding);
  return groupOf({
    verdict: 'mismatch',
    ...evidenceOf(finding, cause),
    operation: suspect && describeOperation(suspect),
    program: index,
    rank: rankOf(finding.before, index),
    files: {
      'before.ll': programText(finding.before),
      ...(finding.after && { 'after.ll': programText(finding.after) }),
      'original.ll': programText(original),
    },
  });
}

export function crashGroup(
  pass: string | undefined,
  reason: string | undefined,
  original: Program,
  index: number,
): Group {
  const text = programText(original);
  return groupOf({
    verdict: 'crash',
    pass,
    reason,
    program: index,
    rank: rankOf(original, index),
    files: { 'before.ll': text, 'original.ll': text },
  });
}

/** The order in which groups are added does not matter. */
export function addGroup(groups: Map<string, Group>, group: Group): void {
  const known = groups.get(group.id);
  const gap = known?.example.rank.map((value, index) => value - group.example.rank[index]).find(Boolean) ?? 1;
  groups.set(group.id, {
    id: group.id,
    count: group.count + (known?.count ?? 0),
    example: known && gap < 0 ? known.example : group.example,
  });
}
