import { chunks } from '../../interp/base/lists.ts';
import { extract } from '../../interp/ir/extract.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import type { Module, Program } from '../../interp/ir/module.ts';
import { isVisible, programsOf } from '../../interp/ir/module.ts';
import { operations } from '../../interp/ir/operations.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { mayReflect } from '../../interp/nvvm/reflect.ts';
import { briefly } from '../../interp/refinement/effort.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import { isMain } from '../../interp/signature/start-input.ts';
import { internalizes } from '../subjects/common/exported-variables.ts';
import { type Compiled, declined, type Subject } from '../subjects/common/subject.ts';
import type { NativeEntry } from '../subjects/native/entries.ts';
import { withTemporaryFolders } from '../system/temporary-folder.ts';
import { Confirmer, type Retry } from './confirm.ts';
import { failureWithStubs, unlessFailed } from './failing-main.ts';
import { type Inputs, searchedShape } from './input-source.ts';
import { interfaceChange, withChangeBlamed } from './interface.ts';
import { inputsFromMain, longMain, startInputs, withoutTypeTags } from './main-run.ts';
import { runNativeTests } from './native-runs.ts';
import { NativeTest } from './native-test.ts';
import { refinedInstructions, withApproximationBlamed } from './new-approximation.ts';
import type { JudgeOptions } from './options.ts';
import { judgeStages } from './pipeline.ts';
import { inputsAtEachLength, mergedOnUnits } from './vector-lengths.ts';
import type { CheckResult } from './verdict.ts';
import { unlessUnsupported, verdictOnFailure } from './verdict.ts';

/** The code of this many functions is held in memory at once. */
export const functionsAtOnce = 500;

const isOnlyInternalized = (first: Program, { module, fn }: Program): boolean =>
  !isVisible(fn) && fingerprint({ module, fn: { ...fn, linkage: first.fn.linkage } }) === fingerprint(first);

/** The verdict on IR or on a model. */
export function judgeCompiled(
  first: Program,
  { stages, failure, isOnlyCompiled }: Compiled,
  pipeline: string | undefined,
  options: JudgeOptions,
): CheckResult {
  if (isOnlyCompiled) return { verdict: 'compiled', inputs: 0 };
  const may = { internalizes: internalizes(pipeline), isPartial: true };
  const programs = stages.flatMap(({ pass, code }) =>
    code.kind === 'native' || (may.internalizes && isOnlyInternalized(first, code.program))
      ? []
      : [{ pass, program: code.program }],
  );
  const model = stages[0]?.code.kind === 'model' ? stages[0].code : undefined;
  const judged: CheckResult =
    programs.length > 0
      ? judgeStages(model?.source ?? first, programs, pipeline, options, model !== undefined)
      : { verdict: 'unchanged', inputs: 0 };
  if (judged.verdict === 'mismatch') return judged;
  if (failure) return verdictOnFailure(failure, judged);
  if (model) return withApproximationBlamed(judged, refinedInstructions);
  const last = programs.at(-1)?.program;
  return withChangeBlamed(judged, last && interfaceChange(first, last, may));
}

/** The options, with `__nvvm_reflect` answered as the subject answers it. */
function withSubjectsAnswers({ reflection }: Subject, module: Module, options: JudgeOptions): JudgeOptions {
  const { link } = options;
  if (!link || !reflection || !mayReflect(module)) return options;
  return { ...options, link: (program) => link(program, reflection) };
}

/** To an older LLVM these intrinsics are unknown functions, and no back end can pass metadata to a function. */
function unlessTooNew({ module, fn }: Program, compiled: Compiled, { llvmVersion }: Subject): Compiled {
  const { since = 0 } = operations['convert.to.arbitrary.fp'];
  if (compiled.failure?.kind !== 'crash' || (llvmVersion ?? since) >= since) return compiled;
  // The text also shows a call whose format is not modelled.
  const unknown = /(?<=@)llvm\.convert\.\w+\.arbitrary\.fp/.exec(printModule(extract(module, [fn.name])));
  return unknown ? declined(`LLVM ${llvmVersion} has no ${unknown[0]}`) : compiled;
}

/** Compiles the functions in one batch. Each result is made when it is asked for, but for machine code, which is run now. */
export function checkLazily(
  subject: Subject,
  module: Module,
  names: readonly string[],
  asked: JudgeOptions,
): Promise<(() => CheckResult)[]> {
  const options = { ...withSubjectsAnswers(subject, module, asked), vscaleRange: subject.vscaleRange };
  const { givenInputs, detail = 'each-pass' } = options;
  const link = (program: Program): Program => {
    const linked = options.link?.(program) ?? program;
    return !givenInputs && longMain(program, options)?.typeClash ? withoutTypeTags(linked) : linked;
  };
  const hasOneInput = ({ fn }: Program): boolean => !givenInputs && !!longMain({ module, fn }, options);
  // Undefined stands for the search.
  const given = new Map<Program, (Inputs | undefined)[]>();
  const inputsOf = (program: Program): (Inputs | undefined)[] =>
    hasOneInput(program)
      ? [startInputs(program)]
      : [
          undefined,
          ...(isMain(program.fn)
            ? [{ ...startInputs(program), isExtra: true }]
            : inputsFromMain(module, program, options)),
        ];
  const shapesOf = (forms: readonly Program[]): InputShape[][] =>
    (givenInputs ? inputsAtEachLength(forms, givenInputs) : forms.map(inputsOf)).map((all, at) => {
      given.set(forms[at], all);
      return all.map((inputs) => inputs?.shape ?? searchedShape([forms[at]], options.effort));
    });
  const givenFor = (entry: NativeEntry, all: readonly NativeEntry[]): Inputs | undefined => {
    const { program } = entry.layout;
    const alike = all.filter(({ layout, vscale }) => layout.program === program && vscale === entry.vscale);
    return given.get(program)?.[alike.indexOf(entry)];
  };
  return withTemporaryFolders(async (newFolder) => {
    const all = await subject.compile(module, names, { detail, link, shapesOf, newFolder });
    const tests: NativeTest[] = [];
    const brief = { ...options, effort: briefly(options.effort) };
    const results = programsOf(module, names).map((program, index) => {
      const { pass, code } = all[index].stages[0] ?? {};
      const how = options.brief?.has(program.fn.name) ? brief : options;
      const judge = (): CheckResult =>
        judgeCompiled(program, unlessTooNew(program, all[index], subject), subject.pipeline, how);
      const decided = givenInputs ? undefined : options.decided;
      if (code?.kind !== 'native')
        return decided ? () => decided.resultOf(program, all[index], how.effort, judge) : judge;
      const own = unlessUnsupported(() =>
        code.entries.map((entry) => new NativeTest(entry, pass, code.target, how, givenFor(entry, code.entries))),
      );
      if (!Array.isArray(own)) return () => own;
      tests.push(...own);
      const run = code.entries[0].layout.program;
      const failure = hasOneInput(run) ? failureWithStubs(run, options.effort.maxSteps) : undefined;
      const units = code.entries.map(({ vscale }) => (vscale === undefined ? undefined : { vscale }));
      return () =>
        unlessFailed(
          mergedOnUnits(
            own.map(({ result }) => result),
            units,
          ),
          failure,
        );
    });
    await runNativeTests(tests);
    subject.watched?.insistUnchanged();
    return results;
  });
}

/** The mismatch of a pipeline's two ends, as judging each pass shows it if that does. */
function withPassNamed(ends: CheckResult, eachPass: CheckResult | undefined): CheckResult {
  if (ends.verdict !== 'mismatch') return ends;
  if (eachPass?.verdict === 'mismatch') return eachPass;
  return { ...ends, findings: ends.findings.map((finding) => ({ ...finding, endToEnd: true })) };
}

const judgesEnds = ({ kind }: Subject, { detail }: JudgeOptions): boolean =>
  detail === 'end-to-end' && kind === 'transform';

/** Where only the ends of a pipeline were judged, the functions that are wrong are judged again pass by pass. */
async function withPassesNamed(
  subject: Subject,
  module: Module,
  names: readonly string[],
  options: JudgeOptions,
  results: CheckResult[],
): Promise<CheckResult[]> {
  if (!judgesEnds(subject, options)) return results;
  const wrong = names.filter((_, index) => results[index].verdict === 'mismatch');
  const again = await checkTogether(subject, module, wrong, { ...options, detail: 'each-pass' });
  return results.map((result) => (result.verdict === 'mismatch' ? withPassNamed(result, again.shift()) : result));
}

/** One result for each function, in order. A failure may need the others; a `Confirmer` tells. */
export async function checkTogether(
  subject: Subject,
  module: Module,
  names: readonly string[],
  options: JudgeOptions,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const some of chunks(names, functionsAtOnce))
    results.push(...(await checkLazily(subject, module, some, options)).map((result) => result()));
  return withPassesNamed(subject, module, names, options, results);
}

/** For the results that `checkTogether` gave on these functions. */
export function confirmerFor(
  subject: Subject,
  module: Module,
  names: readonly string[],
  options: JudgeOptions,
): Confirmer {
  const retry: Retry = async (within, together, name, how) => {
    const once = async (detail: JudgeOptions['detail']): Promise<CheckResult> =>
      (await checkLazily(subject, within, together, { ...how, detail }))[together.indexOf(name)]();
    const result = await once(how.detail);
    const lacksPass = judgesEnds(subject, how) && result.verdict === 'mismatch';
    return lacksPass ? withPassNamed(result, await once('each-pass')) : result;
  };
  return new Confirmer(retry, { module, names, options, isTransform: subject.kind === 'transform' });
}

/** Functions that go to the subject together, and can then be judged some at a time. */
export class BatchCheck {
  private readonly subject: Subject;
  private readonly module: Module;
  private readonly names: readonly string[];
  private readonly options: JudgeOptions;
  private compiled: Promise<(() => CheckResult)[]> | undefined;

  constructor(subject: Subject, module: Module, names: readonly string[], options: JudgeOptions) {
    this.subject = subject;
    this.module = module;
    this.names = names;
    this.options = options;
  }

  /** Compiles now what `resultsOf` would. An error waits for that. */
  async prepare(): Promise<void> {
    if (this.subject.sharesRuns) await this.lazily().catch(() => {});
  }

  /** One result for each of these functions, in order, with every failure confirmed. */
  async resultsOf(some: readonly string[]): Promise<CheckResult[]> {
    const { subject, module, names, options } = this;
    if (!subject.sharesRuns) return checkTogether(subject, module, some, options);
    const all = await this.lazily();
    const judged = some.map((name) => all[names.indexOf(name)]());
    const results = await withPassesNamed(subject, module, some, options, judged);
    if (names.length === 1 && subject.kind === 'transform') return results;
    const confirmer = confirmerFor(subject, module, names, options);
    for (const [index, program] of programsOf(module, some).entries())
      results[index] = await confirmer.confirm(program, results[index]);
    return results;
  }

  private lazily(): Promise<(() => CheckResult)[]> {
    this.compiled ??= checkLazily(this.subject, this.module, this.names, this.options);
    return this.compiled;
  }
}

/** One result for each of these functions of the module, in order, with every failure confirmed. */
export async function checkFunctions(
  subject: Subject,
  module: Module,
  names: readonly string[],
  options: JudgeOptions,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const some of chunks(names, functionsAtOnce))
    results.push(...(await new BatchCheck(subject, module, some, options).resultsOf(some)));
  return results;
}
