import { type Specimen, standsAlone } from '../../../fuzz/distil/specimen.ts';
import { chunks } from '../../../interp/base/lists.ts';
import { calleeName } from '../../../interp/ir/instructions.ts';
import { byName, emptyModule, type IrFunction, instructionsOf, type Program } from '../../../interp/ir/module.ts';
import { quick } from '../../../interp/refinement/effort.ts';
import { unsupportedReason } from '../../../interp/semantics/support.ts';
import { linker } from '../../builtins/linker.ts';
import { functionsAtOnce } from '../../check/check.ts';
import { searchedShape } from '../../check/input-source.ts';
import type { Compiled, Subject } from '../../subjects/common/subject.ts';
import { withTemporaryFolders } from '../../system/temporary-folder.ts';

/** What a transform made of a program. */
export interface Observed extends Specimen {
  /** Undefined if it left the program alone. */
  readonly after?: IrFunction;
  /** Whether that cannot be run here. In a gate, that would be a shortfall. */
  readonly isBeyondModel?: boolean;
}

const link = linker([]);

/** Compiles these functions, as `f0`, `f1` and so on. */
export function compileAll(subject: Subject, functions: readonly IrFunction[]): Promise<Compiled[]> {
  const named = byName(functions.map((fn, at) => ({ ...fn, name: `f${at}` })));
  return withTemporaryFolders((newFolder) =>
    subject.compile({ ...emptyModule, functions: named }, [...named.keys()], {
      detail: 'end-to-end',
      link,
      shapesOf: (forms) => forms.map((program) => [searchedShape([program], quick)]),
      newFolder,
    }),
  );
}

/** An intrinsic stays a call if the table of operations lacks it at these types. */
const isBeyondModel = (made: Program): boolean =>
  instructionsOf(made.fn).some((one) => one.op === 'call' && calleeName(one)?.startsWith('llvm.')) ||
  !!unsupportedReason(standsAlone(made.fn) ? made : link(made));

/** The same few parts are cut from many programs. */
const mostRemembered = 20_000;

/**
 * Compiles programs for what becomes of them. Nothing is run or judged, and a program on which the subject crashes
 * looks like one that it leaves alone, so no choice can rest on whether a program fails.
 */
export class Observer {
  compiled = 0;
  private readonly subject: Subject;
  private readonly known = new Map<string, Observed>();

  constructor(subject: Subject) {
    this.subject = subject;
  }

  async observe(programs: readonly Specimen[]): Promise<Observed[]> {
    const { known } = this;
    if (known.size > mostRemembered) known.clear();
    const unseen = new Map(programs.filter(({ text }) => !known.has(text)).map((one) => [one.text, one]));
    this.compiled += unseen.size;
    for (const some of chunks([...unseen.values()], functionsAtOnce)) {
      const all = await compileAll(
        this.subject,
        some.map(({ fn }) => fn),
      );
      for (const [at, { fn, text }] of some.entries()) {
        const code = all[at].stages.at(-1)?.code;
        const made = code?.kind === 'ir' ? code.program : undefined;
        known.set(text, { fn, text, after: made?.fn, isBeyondModel: made && isBeyondModel(made) });
      }
    }
    return programs.map(({ text }) => known.get(text) as Observed);
  }

  async observeEach(lists: readonly (readonly Specimen[])[]): Promise<Observed[][]> {
    const all = await this.observe(lists.flat());
    let next = 0;
    return lists.map((list) => list.map(() => all[next++]));
  }
}
