import { Unsupported } from '../../../interp/base/errors.ts';
import { asWritten, isDefined, mapBodies, type Program } from '../../../interp/ir/module.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { defaultModes } from '../../../interp/semantics/rounding-mode.ts';
import { requireSupport, unsupportedAsWritten } from '../../../interp/semantics/support.ts';
import { whyThreadsTalk } from '../../../interp/semantics/threads.ts';
import { ToolFailure } from '../../system/errors.ts';
import { CallLayout } from '../native/call-layout.ts';
import type { NativeEntry } from '../native/entries.ts';
import { loadEntries } from '../native/entries.ts';
import { heedsModes, withTargetModes } from '../native/environment.ts';
import { isBigEndian, type Machine } from '../native/machine.ts';
import { requireRunnable, retarget } from '../native/retarget.ts';
import { withStubs } from '../native/stubs.ts';
import { atVscale, formsFor } from '../native/vector-lengths.ts';
import { requireOwnAssembly, requirePortableBuiltins } from './portable-builtins.ts';
import type { Compiled, CompileRequest, TargetRules } from './subject.ts';
import { declined, failedIn } from './subject.ts';

/** A crash is no finding against a function that compiles without our caller, and the bodies that we give its callees. */
async function unlessOurs(failure: ToolFailure, machine: Machine, original: Program): Promise<ToolFailure> {
  const { kind, reason, symbol, company } = failure;
  if (kind !== 'crash' || company || reason.startsWith('timed out') || !machine.compiles) return failure;
  const { module } = retarget(asWritten(original), machine);
  const getsBodies = [...module.functions.values()].some((fn) => !isDefined(fn) && !fn.name.startsWith('llvm.'));
  // Then the tool has named one of the user's own functions.
  if (symbol && !getsBodies) return failure;
  const visible = mapBodies(module, (fn) => ({ ...fn, linkage: [] }));
  if (!(await machine.compiles(printModule(visible)))) return failure;
  return new ToolFailure('unsupported', `it compiles alone, but not with the code that runs it: ${reason}`);
}

/** What a machine makes of these functions of a module. */
export async function compileNative(
  machine: Machine,
  target: TargetRules,
  programs: readonly Program[],
  { link, shapesOf, newFolder }: CompileRequest,
): Promise<Compiled[]> {
  const modes = (programs.some(heedsModes) && (await machine.modes?.())) || defaultModes;
  const layouts = programs.map((original) => {
    try {
      const given = link(original);
      // To repeat a finding, the program is given as the reference ran it.
      const { program: linked = given, vscale: only } = given.module.fixedFrom ?? {};
      const unmodelled = unsupportedAsWritten(linked);
      if (unmodelled) return unmodelled;
      const talk = whyThreadsTalk(linked);
      if (talk) throw new Unsupported(`threads that talk to each other (${talk}) on a processor`);
      requirePortableBuiltins(linked);
      const program = withTargetModes(withStubs(retarget(linked, machine), machine), modes);
      requireOwnAssembly(program);
      const forms = formsFor(program, machine, only);
      requireSupport(forms[0].program);
      requireRunnable(forms[0].program, machine);
      const shapes = shapesOf(forms.map((form) => form.program));
      if (shapes.flat().length === 0) throw new Unsupported('inputs that fit no length at which the code can be run');
      return forms.flatMap((form, at) =>
        shapes[at].map((shape) => ({
          layout: new CallLayout(form.program, shape, isBigEndian(machine)),
          vscales: form.vscales,
        })),
      );
    } catch (error) {
      if (error instanceof Unsupported) return error.message;
      throw error;
    }
  });
  const loaded = await loadEntries(
    machine,
    layouts.flatMap((own) => (Array.isArray(own) ? own.map(({ layout }) => layout) : [])),
    newFolder,
  );
  const compiledOf = async (original: Program, own: (typeof layouts)[number]): Promise<Compiled> => {
    if (typeof own === 'string') return declined(own);
    const entries = loaded.splice(0, own.length);
    const failure = entries.find((entry) => entry instanceof ToolFailure);
    if (failure) return failedIn(machine.pipeline, await unlessOurs(failure, machine, original));
    const sized = (entries as NativeEntry[]).flatMap((entry, at) =>
      own[at].vscales.map((vscale) => atVscale(entry, machine, vscale)),
    );
    return { stages: [{ pass: machine.pipeline, code: { kind: 'native', entries: sized, target } }] };
  };
  const compiled: Compiled[] = [];
  for (const [at, own] of layouts.entries()) compiled.push(await compiledOf(programs[at], own));
  return compiled;
}
