import { mnemonicsIn, pairingsOf, showsPairings } from '../../fuzz/feedback/pairings.ts';
import { rewritesBetween } from '../../fuzz/feedback/rewrites.ts';
import { InputError } from '../../interp/base/errors.ts';
import { extract } from '../../interp/ir/extract.ts';
import { type IrFunction, type Module, programsOf } from '../../interp/ir/module.ts';
import type { Compiled, Subject } from '../subjects/common/subject.ts';
import { SubjectCrash } from '../system/errors.ts';

function rewritesIn(first: IrFunction, { stages }: Compiled): string[] {
  let before = first;
  const all = stages.flatMap(({ pass, code }) => {
    if (code.kind !== 'ir') return [];
    const found = rewritesBetween(before, code.program.fn);
    before = code.program.fn;
    return found.map((rewrite) => (pass === undefined ? rewrite : `${pass}: ${rewrite}`));
  });
  return [...new Set(all)];
}

/** Notes what a subject does to the functions that it compiles: the rewrites of each pass, or a back end's pairings. */
export class Feedback {
  /** Check or compile the programs with this one. Only its first sight of a function counts. */
  readonly subject: Subject;
  private readonly shown = new Map<string, readonly string[]>();

  constructor(subject: Subject) {
    const compile: Subject['compile'] = async (module, names, request) => {
      const all = await subject.compile(module, names, request);
      const lowered: string[] = [];
      for (const [at, { fn }] of programsOf(module, names).entries()) {
        if (this.shown.has(fn.name)) continue;
        this.shown.set(fn.name, rewritesIn(fn, all[at]));
        if (subject.outputName && !all[at].failure && showsPairings(fn)) lowered.push(fn.name);
      }
      await this.notePairings(module, lowered);
      return all;
    };
    this.subject = { ...subject, compile };
  }

  /** Each begins with its pass or back end: `instcombine: fsub(fneg) => fadd`, `llc x86_64: fadd with addss`. */
  rewritesOf(name: string): readonly string[] {
    return this.shown.get(name) ?? [];
  }

  /** The code that is run is an object file, so the short functions are compiled once more, to assembly. */
  private async notePairings(module: Module, names: readonly string[]): Promise<void> {
    if (names.length === 0) return;
    let assembly: string;
    try {
      assembly = await this.subject.apply({ ...extract(module, names), source: undefined });
    } catch (error) {
      if (!(error instanceof SubjectCrash || error instanceof InputError)) throw error;
      // What a function shows must not depend on the others in its chunk.
      if (names.length === 1) return;
      await this.notePairings(module, names.slice(0, names.length >> 1));
      return this.notePairings(module, names.slice(names.length >> 1));
    }
    for (const [name, mnemonics] of mnemonicsIn(assembly, names)) {
      const pairings = pairingsOf(module.functions.get(name) as IrFunction, mnemonics);
      this.shown.set(
        name,
        pairings.map((pairing) => `${this.subject.pipeline}: ${pairing}`),
      );
    }
  }
}
