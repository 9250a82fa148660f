import { isVisible, type Module, type Program, programOf } from '../../interp/ir/module.ts';
import { spellName } from '../../interp/ir/names.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { fewestNeeded } from '../system/company.ts';
import type { Finding } from './finding.ts';
import { listedInputs } from './input-source.ts';
import type { JudgeOptions } from './options.ts';
import { type CheckResult, findingsOf } from './verdict.ts';

/** Compiles these functions of the module together, and gives the result of one of them. */
export type Retry = (
  module: Module,
  names: readonly string[],
  name: string,
  options: JudgeOptions,
) => Promise<CheckResult>;

/** Functions that went to the subject together. */
export interface CheckedBatch {
  readonly module: Module;
  readonly names: readonly string[];
  readonly options: JudgeOptions;
  readonly isTransform: boolean;
}

const onInputOf = ({ pass, shape, input }: Finding, options: JudgeOptions): JudgeOptions => ({
  ...options,
  // By itself, the input may fit an ignored class that the other failing inputs have ruled out.
  ignored: options.ignored && ((again) => (again.pass === pass ? undefined : options.ignored?.(again))),
  givenInputs: () => [listedInputs(shape, [input])],
});

const internalVariablesOf = (program: Program): string[] =>
  reachedBy(program).globals.flatMap((global) => (global.constant || isVisible(global) ? [] : [global.name]));

const blamed = ({ inputs }: CheckResult, reason: string): CheckResult => ({
  verdict: 'undecided',
  inputs,
  reason,
  blamesSubject: true,
});

/** Finds what it takes to repeat each failure of a batch: the function alone, or with some of the others. */
export class Confirmer {
  private readonly retry: Retry;
  private readonly batch: CheckedBatch;
  /** One fault often spoils many functions in the same company. */
  private lastCompany: readonly string[] = [];

  constructor(retry: Retry, batch: CheckedBatch) {
    this.retry = retry;
    this.batch = batch;
  }

  /** The result as it can be repeated. `program` is the function as it is to be compiled alone. */
  async confirm(program: Program, result: CheckResult): Promise<CheckResult> {
    const { options, isTransform, names } = this.batch;
    if (result.verdict === 'crash') {
      // A tool that dies is traced while its batch is split, but a transform may also spoil its output.
      const isTraced = result.company || !isTransform || names.length === 1 || result.reason.startsWith('timed out');
      if (isTraced) return result;
      const alone = await this.alone(program, options);
      return alone.verdict === 'crash' ? alone : this.inCompany(program.fn.name, result, options);
    }
    if (result.verdict !== 'mismatch') return result;

    const eachPass = await this.mismatchAlone(program, result, { ...options, detail: 'each-pass' });
    if (eachPass) return eachPass;
    // Printing each pass's output may itself hide a fault.
    const isOfEnds = result.findings.some(({ endToEnd }) => endToEnd);
    const ends = isOfEnds ? await this.mismatchAlone(program, result, options) : undefined;
    return ends ?? this.inCompany(program.fn.name, result, isOfEnds ? options : { ...options, detail: 'each-pass' });
  }

  private alone({ module, fn }: Program, options: JudgeOptions): Promise<CheckResult> {
    return this.retry(module, [fn.name], fn.name, options);
  }

  /** Undefined if the function is right when it is compiled alone. */
  private async mismatchAlone(
    program: Program,
    result: CheckResult & { readonly verdict: 'mismatch' },
    options: JudgeOptions,
  ): Promise<CheckResult | undefined> {
    const standing = async (found: readonly Finding[]): Promise<CheckResult | undefined> => {
      const findings: Finding[] = [];
      for (const finding of found) {
        const again = findingsOf(await this.alone(program, onInputOf(finding, options)));
        const same = again.find(({ pass }) => pass === finding.pass) ?? again[0];
        if (same) findings.push(same.pass === finding.pass ? { ...same, witnesses: finding.witnesses } : same);
      }
      return findings.length > 0 ? { ...result, findings } : undefined;
    };
    const onItsInput = await standing(result.findings);
    if (onItsInput) return onItsInput;
    // Alone it may be wrong on another input, which must then stand by itself too.
    const searched = await this.alone(program, options);
    if (searched.verdict !== 'mismatch') return searched.verdict === 'crash' ? searched : undefined;
    return (
      (await standing(searched.findings)) ??
      blamed(result, 'it gives a wrong result after other inputs, but not on the failing input alone')
    );
  }

  private async inCompany(name: string, result: CheckResult, searching: JudgeOptions): Promise<CheckResult> {
    const { module, names, isTransform } = this.batch;
    // Machine code may be spoilt by running the others, so there they get their inputs too.
    const [finding] = isTransform ? findingsOf(result) : [];
    const options = finding ? onInputOf(finding, searching) : searching;
    let repeated = result;
    const fails = async (others: readonly string[]): Promise<boolean> => {
      const wanted = new Set([name, ...others]);
      const together = names.filter((each) => wanted.has(each));
      const again = await this.retry(module, together, name, options);
      if (again.verdict === result.verdict) repeated = again;
      return again.verdict === result.verdict;
    };

    // A pass that sees all uses of an internal variable may rewrite them all, and then no function compares by itself.
    const own = isTransform && finding ? internalVariablesOf(programOf(module, name) as Program) : [];
    const sharedWith = (other: string): string | undefined =>
      internalVariablesOf(programOf(module, other) as Program).find((variable) => own.includes(variable));
    const others = names.filter((other) => other !== name);
    const candidates = own.length > 0 ? others.filter((other) => sharedWith(other) === undefined) : others;
    const likely = candidates.filter((other) => this.lastCompany.includes(other));
    for (const start of likely.length > 0 ? [likely, candidates] : [candidates]) {
      if (!(await fails(start))) continue;
      const company = await fewestNeeded(start, fails);
      this.lastCompany = company;
      return { ...repeated, inputs: result.inputs, company };
    }
    const variable = others.map(sharedWith).find((each) => each !== undefined);
    if (variable === undefined || !(await fails(others)))
      return blamed(result, 'it went wrong once, but not when it was compiled again');
    const reason = `it differs only with the other users of the internal @${spellName(variable)}, which a pass may rewrite as a whole`;
    return { verdict: 'undecided', inputs: result.inputs, reason };
  }
}
