import { InputError } from '../../../interp/base/errors.ts';
import { type Module, type Program, programOf } from '../../../interp/ir/module.ts';
import { BatchCheck } from '../../check/check.ts';
import type { JudgeOptions } from '../../check/options.ts';
import { blamed } from '../../check/verdict.ts';
import type { Detail, Subject } from '../../subjects/common/subject.ts';
import type { SubjectSpec } from '../../subjects/open.ts';
import { type FunctionResult, functionResultOf } from '../../triage/evidence.ts';
import { recognise } from '../../triage/known-bugs.ts';
import { type Judging, judgingOf } from '../judging.ts';
import type { Claims } from './claims.ts';

/** Functions of one file that go to the subject together, in the parts that one thread judges at a time. */
export interface Batch {
  readonly file: number;
  readonly parts: readonly (readonly string[])[];
}

export interface CheckPlan {
  readonly subject: SubjectSpec;
  readonly settings: Judging & { readonly detail?: Detail };
  readonly files: readonly string[];
  readonly batches: readonly Batch[];
}

export interface Place {
  readonly batch: number;
  readonly part: number;
}

/** One thread's share of a check. */
export class PartRunner {
  private readonly plan: CheckPlan;
  private readonly subject: Subject;
  private readonly options: JudgeOptions;
  private readonly moduleOf: (file: number) => Module;
  private readonly onWarning: (message: string) => void;
  private latest: { readonly batch: number; readonly check: BatchCheck } | undefined;

  constructor(
    plan: CheckPlan,
    subject: Subject,
    moduleOf: (file: number) => Module,
    onWarning: (message: string) => void,
  ) {
    this.plan = plan;
    this.subject = subject;
    this.options = { ...judgingOf(plan.settings), detail: plan.settings.detail };
    this.moduleOf = moduleOf;
    this.onWarning = onWarning;
  }

  /** Each thread compiles a batch for itself, so it stays with its own, and joins another's only when all are begun. */
  async take(claims: Claims): Promise<Place | undefined> {
    for (;;) {
      const part = this.latest && claims.take(this.latest.batch);
      if (this.latest && part !== undefined) return { batch: this.latest.batch, part };
      const batch = claims.begin();
      if (batch !== undefined) return { batch, part: 0 };
      const joined = claims.fullest();
      if (joined === undefined) return undefined;
      // It takes no part before that, so that no thread waits for a second compilation.
      await this.checkOf(joined).prepare();
    }
  }

  async run({ batch, part }: Place): Promise<FunctionResult[]> {
    const { files, batches } = this.plan;
    const names = batches[batch].parts[part];
    const results = await this.checkOf(batch)
      .resultsOf(names)
      .catch((error) => {
        // One file that the tool cannot read should not keep the others from being checked.
        if (!(error instanceof InputError) || files.length === 1 || this.options.givenInputs) throw error;
        this.onWarning(error.message);
        return names.map(() => blamed(error.message));
      });
    const { file } = batches[batch];
    return names.map((name, at) => ({
      ...functionResultOf(files[file], name, results[at]),
      ...recognise(this.plan.subject, programOf(this.moduleOf(file), name) as Program, results[at]),
    }));
  }

  private checkOf(batch: number): BatchCheck {
    const { file, parts } = this.plan.batches[batch];
    if (this.latest?.batch !== batch)
      this.latest = { batch, check: new BatchCheck(this.subject, this.moduleOf(file), parts.flat(), this.options) };
    return this.latest.check;
  }
}
