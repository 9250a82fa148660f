import type { Program } from '../../interp/ir/module.ts';
import { elementOf } from '../../interp/ir/types.ts';
import type { CheckResult } from '../check/verdict.ts';
import { allInstructions } from '../triage/signature.ts';

export type Counts = Map<string, number>;

export function addCount(counts: Counts, key: string, amount = 1): void {
  counts.set(key, (counts.get(key) ?? 0) + amount);
}

export const coverageKinds = ['operations', 'types', 'changed', 'decided'] as const;

/**
 * How many programs that were decided had each operation and each type; how many programs each pass changed, and for
 * how many of those the change was decided.
 */
export type Coverage = Record<(typeof coverageKinds)[number], Counts>;

export const emptyCoverage = (): Coverage => ({
  operations: new Map(),
  types: new Map(),
  changed: new Map(),
  decided: new Map(),
});

export function cover(coverage: Coverage, program: Program, { verdict, changes = [] }: CheckResult): void {
  const add = (counts: Counts, keys: readonly string[]): void => {
    for (const key of new Set(keys)) addCount(counts, key);
  };
  add(
    coverage.changed,
    changes.map(({ pass }) => pass),
  );
  add(
    coverage.decided,
    changes.flatMap(({ pass, decided }) => (decided ? [pass] : [])),
  );
  if (verdict !== 'proved' && verdict !== 'passed' && verdict !== 'mismatch') return;
  const instructions = allInstructions(program);
  add(
    coverage.operations,
    instructions.map(({ op }) => op),
  );
  const types = instructions.flatMap(({ type, operands }) => [type, ...operands.map((operand) => operand.type)]);
  add(
    coverage.types,
    types.flatMap((type) => {
      const element = elementOf(type);
      const name = element.kind === 'float' ? element.text : element.kind === 'int' ? 'integer' : element.kind;
      return name === 'void' || name === 'other' ? [] : [type.kind === 'vector' ? `vector of ${name}` : name];
    }),
  );
}
