import type { Module, Program } from '../../interp/ir/module.ts';
import { programsOf } from '../../interp/ir/module.ts';
import type { InputShape } from '../../interp/signature/shape.ts';
import { inputShape } from '../../interp/signature/shape.ts';
import type { Compiled, Subject } from '../subjects/common/subject.ts';
import { chunks } from '../system/split-batch.ts';
import { withTemporaryFolders } from '../system/temporary-folder.ts';
import type { Finding } from './finding.ts';
import type { Inputs } from './input-source.ts';
import { listedInputs } from './input-source.ts';
import { runNativeTests } from './native-runs.ts';
import { NativeTest } from './native-test.ts';
import type { JudgeOptions } from './options.ts';
import { judgeStages } from './pipeline.ts';
import type { CheckResult } from './verdict.ts';
import { findingsOf, mergeResults, unlessUnsupported, verdictOnFailure } from './verdict.ts';

/** The code of this many functions is held in memory at once. */
export const functionsAtOnce = 500;

/** The verdict on IR or on a model. */
export function judgeCompiled(
  first: Program,
  { stages, failure }: Compiled,
  pipeline: string | undefined,
  options: JudgeOptions,
): CheckResult {
  const programs = stages.flatMap(({ pass, code }) =>
    code.kind === 'native' ? [] : [{ pass, program: code.program }],
  );
  const model = stages[0]?.code.kind === 'model' ? stages[0].code : undefined;
  const judged: CheckResult =
    programs.length > 0
      ? judgeStages(model?.source ?? first, programs, pipeline, options, model !== undefined)
      : { verdict: 'unchanged', inputs: 0 };
  if (judged.verdict === 'mismatch' || !failure) return judged;
  return verdictOnFailure(failure, judged);
}

/** Compiles the functions in one batch. Each result is made when it is asked for, but for machine code, which is run now. */
export function checkLazily(
  subject: Subject,
  module: Module,
  names: readonly string[],
  options: JudgeOptions,
): Promise<(() => CheckResult)[]> {
  const { givenInputs, detail = 'each-pass', link = (program): Program => program } = options;
  const given = new Map<Program, Inputs[]>();
  const shapesOf = (program: Program): InputShape[] => {
    if (givenInputs) given.set(program, givenInputs(program));
    return given.get(program)?.map(({ shape }) => shape) ?? [inputShape(program)];
  };
  return withTemporaryFolders(async (newFolder) => {
    const all = await subject.compile(module, names, { detail, link, shapesOf, newFolder });
    const tests: NativeTest[] = [];
    const results = programsOf(module, names).map((program, index) => {
      const { pass, code } = all[index].stages[0] ?? {};
      if (code?.kind !== 'native') return () => judgeCompiled(program, all[index], subject.pipeline, options);
      const own = unlessUnsupported(() =>
        code.entries.map(
          (entry, at) => new NativeTest(entry, pass, code.target, options, given.get(entry.layout.program)?.[at]),
        ),
      );
      if (!Array.isArray(own)) return () => own;
      tests.push(...own);
      return () => mergeResults(own.map(({ result }) => result));
    });
    await runNativeTests(tests);
    return results;
  });
}

/** One result for each function, in order. A finding may still come from the batching; `confirmAlone` tells. */
export async function checkTogether(
  subject: Subject,
  module: Module,
  names: readonly string[],
  options: JudgeOptions,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const some of chunks(names, functionsAtOnce))
    results.push(...(await checkLazily(subject, module, some, options)).map((result) => result()));
  if (options.detail !== 'end-to-end' || subject.kind === 'backend') return results;

  // Those that differ are judged again pass by pass, which names the pass.
  const wrong = names.filter((_, index) => results[index].verdict === 'mismatch');
  const again = await checkTogether(subject, module, wrong, { ...options, detail: 'each-pass' });
  return results.map((result) => {
    const second = result.verdict === 'mismatch' ? again.shift() : undefined;
    return second?.verdict === 'mismatch' ? second : result;
  });
}

/** The finding as it is with its function compiled alone; undefined if the function is right then. */
export async function confirmAlone(
  subject: Subject,
  { module, fn }: Program,
  finding: Finding,
  options: JudgeOptions,
): Promise<Finding | undefined> {
  if (!subject.sharesRuns) return finding;
  const searching = { ...options, detail: 'each-pass' } as const;

  const findingsAlone = async (how: JudgeOptions): Promise<Finding[]> =>
    (await checkTogether(subject, module, [fn.name], how)).flatMap(findingsOf);
  const onItsInput = ({ shape, input }: Finding): Promise<Finding[]> =>
    findingsAlone({ ...searching, givenInputs: () => [listedInputs(shape, [input])] });
  let findings = await onItsInput(finding);
  // Alone it may be wrong on another input, which must then stand by itself too.
  const [other] = findings.length > 0 ? [] : await findingsAlone(searching);
  if (other) findings = await onItsInput(other);
  return findings.find(({ pass }) => pass === finding.pass) ?? findings[0];
}

export function unconfirmed({ inputs }: CheckResult): CheckResult {
  return { verdict: 'undecided', inputs, reason: 'they differ only when the subject is given other functions as well' };
}

/** One result for each of these functions of the module, in order, with every finding confirmed. */
export async function checkFunctions(
  subject: Subject,
  module: Module,
  names: readonly string[],
  options: JudgeOptions,
): Promise<CheckResult[]> {
  const results = await checkTogether(subject, module, names, options);
  if (names.length === 1 && subject.kind === 'transform') return results;
  for (const [index, program] of programsOf(module, names).entries()) {
    const result = results[index];
    if (result.verdict !== 'mismatch') continue;
    const findings: Finding[] = [];
    for (const finding of result.findings) {
      const confirmed = await confirmAlone(subject, program, finding, options);
      if (confirmed) findings.push(confirmed);
    }
    results[index] = findings.length > 0 ? { ...result, findings } : unconfirmed(result);
  }
  return results;
}
