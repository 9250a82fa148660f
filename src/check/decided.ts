import { BoundedMemo } from '../../interp/base/bounded-memo.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { printFunction } from '../../interp/ir/printer.ts';
import { referencesOf } from '../../interp/ir/references.ts';
import type { Effort } from '../../interp/refinement/effort.ts';
import type { Compiled } from '../subjects/common/subject.ts';
import type { CheckResult } from './verdict.ts';

const keptBytes = 2 ** 25;
/** A longer program is seldom made twice. */
const mostInstructions = 8;

/** All that the program's meaning depends on. Undefined if that is more than its own text. */
function textOf({ module, fn }: Program, name: string): string | undefined {
  const { symbols, nodes, types } = referencesOf(fn);
  if (fn.name !== name || symbols.size + nodes.size + types.size > 0) return undefined;
  return `${module.triple} ${module.dataLayout}\n${printFunction({ ...fn, name: 'f' })}`;
}

function keyOf(first: Program, { stages, failure }: Compiled, { limitSteps }: Effort): string | undefined {
  if (failure || stages.length === 0 || instructionsOf(first.fn).length > mostInstructions) return undefined;
  const programs = [first, ...stages.map(({ code }) => (code.kind === 'ir' ? code.program : undefined))];
  const texts = programs.map((program) => program && textOf(program, first.fn.name));
  return texts.includes(undefined) ? undefined : [limitSteps, ...stages.map(({ pass }) => pass), ...texts].join('\n');
}

/**
 * The verdicts on small programs that were compiled right, for one campaign, whose options do not change but for the
 * reference's limit. The subject still compiles a program that comes again, and only the same output is spared the search.
 */
export class DecidedPrograms {
  private readonly results = new BoundedMemo<CheckResult>(keptBytes);

  resultOf(first: Program, compiled: Compiled, effort: Effort, judge: () => CheckResult): CheckResult {
    const key = keyOf(first, compiled, effort);
    if (key === undefined) return judge();
    const result = this.results.peek(key) ?? judge();
    return result.verdict === 'proved' || result.verdict === 'passed' ? this.results.get(key, () => result) : result;
  }
}
