import { type Instruction, isOperation } from '../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import { traitsOf } from '../../interp/ir/operations.ts';
import { spellTyped } from '../../interp/ir/print-value.ts';
import type { Value } from '../../interp/ir/values.ts';

// Nothing rests on these regions but the choice of programs, so they are found without simulation or proof.

const nameOf = (value: Value): string | undefined => (value.kind === 'local' ? value.name : undefined);
const sortedSet = (words: readonly string[]): string[] => [...new Set(words)].sort();

/** Leaves out which locals it reads, so that the users of a replaced value do not count as changed. */
function spelling(instruction: Instruction): string {
  const { op, type, flags, operands } = instruction;
  const constants = operands.filter(({ kind }) => kind === 'bits' || kind === 'aggregate');
  const predicate = 'predicate' in instruction ? instruction.predicate : undefined;
  return `${op} ${predicate} ${flags.toSorted()} ${type.text} ${constants.map((value) => spellTyped(value))}`;
}

/** The instructions of each side that the other lacks. Among equal ones, those with one name are paired first. */
function unmatched(sides: readonly (readonly Instruction[])[]): Instruction[][] {
  let [old, made] = sides.map((side) => side.map((instruction) => ({ instruction, text: spelling(instruction) })));
  for (const byName of [true, false]) {
    const keyOf = ({ instruction, text }: (typeof old)[number]): string => (byName ? instruction.name + text : text);
    const without = (side: typeof old, other: typeof old): typeof old => {
      const spare = new Map<string, number>();
      for (const key of other.map(keyOf)) spare.set(key, (spare.get(key) ?? 0) + 1);
      return side.filter((one) => {
        const left = spare.get(keyOf(one)) ?? 0;
        spare.set(keyOf(one), left - 1);
        return left <= 0;
      });
    };
    [old, made] = [without(old, made), without(made, old)];
  }
  return [old, made].map((side) => side.map(({ instruction }) => instruction));
}

/** One side of a difference. */
class Changed {
  /** Those that no other changed instruction reads. */
  readonly roots: Instruction[];
  private readonly byName: Map<string | undefined, Instruction>;

  constructor(instructions: readonly Instruction[]) {
    this.byName = new Map(instructions.flatMap((one) => (one.name === undefined ? [] : [[one.name, one]])));
    const read = new Set(instructions.flatMap((one) => (one.op === 'phi' ? [] : this.sourcesOf(one))));
    this.roots = instructions.filter((one) => !read.has(one));
  }

  sourcesOf({ operands }: Instruction): Instruction[] {
    return operands.flatMap((operand) => this.byName.get(nameOf(operand)) ?? []);
  }

  /** The instruction, and the changed ones that it depends on. */
  coneOf(root: Instruction): Instruction[] {
    const cone = new Set([root]);
    for (const one of cone) for (const source of this.sourcesOf(one)) cone.add(source);
    return [...cone];
  }

  /** The operation and the changed ones that it reads. Any more would make each dead expression a rewrite of its own. */
  patternOf(root: Instruction): string {
    const sources = sortedSet(this.sourcesOf(root).map(({ op }) => op));
    return sources.length > 0 ? `${root.op}(${sources})` : root.op;
  }
}

/** An operation that changed by itself is told apart by which operands are constants. */
function oldPatternOf(old: Changed, root: Instruction): string {
  const { op, operands } = root;
  if (old.sourcesOf(root).length > 0 || !isOperation(root)) return old.patternOf(root);
  const words = operands.map(({ kind }): string => (kind === 'local' ? 'x' : 'C'));
  if (traitsOf(op).commutes) words.unshift(...words.splice(0, 2).sort());
  return `${op}(${words})`;
}

const readBy = (cone: readonly Instruction[]): string[] =>
  cone.flatMap(({ operands }) => operands.flatMap((operand) => nameOf(operand) ?? []));

/**
 * Each region in which two versions of a function differ, without names, types, predicates and the values of constants:
 * `fsub(fneg) => fadd`. A flag is named only if no old instruction of the region had it.
 */
export function rewritesBetween(before: IrFunction, after: IrFunction): string[] {
  const [old, made] = unmatched([before, after].map(instructionsOf)).map((side) => new Changed(side));
  const [oldRoots, newRoots] = [old, made].map(({ roots }) => roots.filter(({ op }) => op !== 'ret'));
  const unpaired = new Set(newRoots);
  const rewrites = oldRoots.map((root) => {
    const cone = old.coneOf(root);
    const inputs = new Set(readBy(cone));
    const heir =
      newRoots.find(({ name, op }) => name === root.name && (name !== undefined || op === root.op)) ??
      [...unpaired].find((one) => readBy(made.coneOf(one)).some((name) => inputs.has(name)));
    if (!heir) return `${oldPatternOf(old, root)} => nothing`;
    unpaired.delete(heir);
    const gained = heir.flags.filter((flag) => !cone.some(({ flags }) => flags.includes(flag)));
    return [oldPatternOf(old, root), '=>', made.patternOf(heir), ...gained.toSorted()].join(' ');
  });
  return sortedSet([...rewrites, ...[...unpaired].map(({ op }) => `nothing => ${op}`)]);
}
