import { Unsupported } from '../../../interp/base/errors.ts';
import type { Program } from '../../../interp/ir/module.ts';
import { requireSupport } from '../../../interp/semantics/support.ts';
import { whyThreadsTalk } from '../../../interp/semantics/threads.ts';
import { ToolFailure } from '../../system/errors.ts';
import { CallLayout } from '../native/call-layout.ts';
import type { NativeEntry } from '../native/entries.ts';
import { loadEntries } from '../native/entries.ts';
import type { Machine } from '../native/machine.ts';
import { requireRunnable, retarget } from '../native/retarget.ts';
import { withStubs } from '../native/stubs.ts';
import { requireOwnAssembly, requirePortableBuiltins } from './portable-builtins.ts';
import type { Compiled, CompileRequest, TargetRules } from './subject.ts';
import { declined, failedIn } from './subject.ts';

/** What a machine makes of these functions of a module. */
export async function compileNative(
  machine: Machine,
  target: TargetRules,
  programs: readonly Program[],
  { link, shapesOf, newFolder }: CompileRequest,
): Promise<Compiled[]> {
  const layouts = programs.map((original) => {
    try {
      const linked = link(original);
      requireSupport(linked);
      const talk = whyThreadsTalk(linked);
      if (talk) throw new Unsupported(`threads that talk to each other (${talk}) on a processor`);
      requirePortableBuiltins(linked);
      const program = withStubs(retarget(linked, machine), machine);
      requireOwnAssembly(program);
      requireRunnable(program, machine);
      return shapesOf(program).map((shape) => new CallLayout(program, shape));
    } catch (error) {
      if (error instanceof Unsupported) return error.message;
      throw error;
    }
  });
  const loaded = await loadEntries(machine, layouts.filter((own) => Array.isArray(own)).flat(), newFolder);
  return layouts.map((own): Compiled => {
    if (typeof own === 'string') return declined(own);
    const entries = loaded.splice(0, own.length);
    const failure = entries.find((entry) => entry instanceof ToolFailure);
    if (failure) return failedIn(machine.pipeline, failure);
    return {
      stages: [{ pass: machine.pipeline, code: { kind: 'native', entries: entries as NativeEntry[], target } }],
    };
  });
}
