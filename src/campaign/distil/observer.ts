import { named } from '../../../fuzz/mutate/seeds.ts';
import { fingerprint } from '../../../interp/ir/fingerprint.ts';
import { calleeName } from '../../../interp/ir/instructions.ts';
import { mergeModules } from '../../../interp/ir/merge.ts';
import { type IrFunction, instructionsOf, type Program } from '../../../interp/ir/module.ts';
import { quick } from '../../../interp/refinement/effort.ts';
import { unsupportedReason } from '../../../interp/semantics/support.ts';
import { linker } from '../../builtins/linker.ts';
import { functionsAtOnce } from '../../check/check.ts';
import { searchedShape } from '../../check/input-source.ts';
import type { Subject } from '../../subjects/common/subject.ts';
import { digestOf } from '../../system/outputs.ts';
import { chunks } from '../../system/split-batch.ts';
import { withTemporaryFolders } from '../../system/temporary-folder.ts';
import { Feedback } from '../feedback.ts';

/** Equal programs have one id. */
export interface Identified extends Program {
  readonly id: string;
}

export const identified = (program: Program): Identified => ({ ...program, id: digestOf(fingerprint(program)) });

/** Those that stay calls, since the table of operations lacks them at these types. */
const intrinsicsIn = (fn: IrFunction): string[] =>
  instructionsOf(fn)
    .map((one) => (one.op === 'call' && calleeName(one)) || '')
    .filter((name) => name.startsWith('llvm.'));

/**
 * Compiles programs for the rewrites that they show, each once. Nothing is run or judged, and a program on which the
 * subject crashes looks like one that it leaves alone, so no choice can rest on whether a program fails.
 */
export class Observer {
  private readonly subject: Subject;
  private readonly shown = new Map<string, readonly string[]>();
  private readonly unmodelled = new Set<string>();
  private readonly link = linker([]);

  constructor(subject: Subject) {
    this.subject = subject;
  }

  get compiled(): number {
    return this.shown.size;
  }

  /** For a program that has been observed. */
  rewritesOf({ id }: Identified): readonly string[] {
    return this.shown.get(id) ?? [];
  }

  /** Whether the subject turns it into something that cannot be run here. In a gate, that would be a shortfall. */
  isBeyondModel({ id }: Identified): boolean {
    return this.unmodelled.has(id);
  }

  async observe(programs: readonly Identified[]): Promise<void> {
    const unseen = new Map(programs.filter(({ id }) => !this.shown.has(id)).map((program) => [program.id, program]));
    for (const some of chunks([...unseen.values()], functionsAtOnce)) {
      const names = some.map((_, at) => `f${at}`);
      const module = mergeModules(some.map((program, at) => named(program, names[at]).module));
      const feedback = new Feedback(this.subject);
      const all = await withTemporaryFolders((newFolder) =>
        feedback.subject.compile(module, names, {
          detail: 'each-pass',
          link: this.link,
          shapesOf: (program) => [searchedShape([program], quick)],
          newFolder,
        }),
      );
      for (const [at, { id, fn }] of some.entries()) {
        this.shown.set(id, feedback.rewritesOf(names[at]));
        const isBeyond = (made: Program): boolean =>
          !!unsupportedReason(this.link(made)) || intrinsicsIn(made.fn).some((one) => !intrinsicsIn(fn).includes(one));
        if (all[at].stages.some(({ code }) => code.kind === 'ir' && isBeyond(code.program))) this.unmodelled.add(id);
      }
    }
  }
}
