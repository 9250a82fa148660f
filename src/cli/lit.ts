import type { InferredOptionTypes } from 'yargs';
import { InputError } from '../../interp/base/errors.ts';
import { checkPlan, litPlan } from '../api/lit.ts';
import type { LitResult } from '../campaign/lit-result.ts';
import { readTests } from '../lit/plan.ts';
import { ownCommand } from '../report/replay.ts';
import { shellQuote } from '../system/shell.ts';
import { type endToEndOption, type JudgeArgs, type jobsOption, settingsFrom } from './judge-options.ts';
import { flag, wholeNumber } from './option-values.ts';
import { listener } from './output.ts';
import { needsAttention, printResults } from './results.ts';
import { subjectFrom, type subjectOptions } from './subject-options.ts';

export const litOptions = {
  lit: flag('The files are lit tests, whose opt and llc RUN lines give the passes, target and flags'),
  'run-line': wholeNumber('run-line', 1, 'With --lit, only the RUN line that starts on this line'),
} as const;

type LitArgs = InferredOptionTypes<typeof litOptions>;
type CheckArgs = JudgeArgs &
  LitArgs &
  InferredOptionTypes<typeof subjectOptions & typeof endToEndOption & typeof jobsOption> & {
    readonly files: readonly string[];
    readonly verbose?: boolean;
  };

export function isLit(args: LitArgs): boolean {
  if (!args.lit && args['run-line'] !== undefined) throw new InputError('--run-line needs --lit');
  return args.lit === true;
}

/** The same check, of one function under one RUN line. */
function replayOf({ file, function: name, with: company = [], run }: LitResult, args: CheckArgs): string {
  const flags = (tool: 'opt' | 'llc'): string | undefined => args[`${tool}-flags`]?.map(shellQuote).join(' ');
  const options = {
    ...{ 'run-line': run?.line, function: [name, ...company], opt: args.opt, llc: args.llc },
    ...{ 'opt-flags': flags('opt'), 'llc-flags': flags('llc'), timeout: args.timeout && `${args.timeout}ms` },
    ...{ args: args.args, inputs: args.inputs, lib: args.lib, ignore: args.ignore },
    ...{
      'max-ulp': args['max-ulp'],
      'max-steps': args['max-steps'],
      block: args.block?.join(),
      grid: args.grid?.join(),
    },
  };
  const words = [
    ...[...ownCommand(), 'check', '--lit', file.replace(/^-/, './-')],
    ...Object.entries(options).flatMap(([key, given]) => [given ?? []].flat().map((value) => `--${key}=${value}`)),
    ...(['exhaustive', 'end-to-end', 'compile-only'] as const).filter((key) => args[key]).map((key) => `--${key}`),
  ];
  return `(cd ${shellQuote(process.cwd())} && ${words.map(shellQuote).join(' ')})`;
}

export async function checkLit(args: CheckArgs): Promise<number> {
  const endToEnd = args['end-to-end'] ?? false;
  const tests = await readTests(args.files);
  const settings = {
    ...(await settingsFrom(args)),
    jobs: args.jobs,
    runLine: args['run-line'],
    detail: endToEnd ? 'end-to-end' : 'each-pass',
  } as const;
  const plan = await litPlan(tests, subjectFrom(args), settings, listener);
  async function* results(): AsyncGenerator<LitResult> {
    for await (const result of checkPlan(plan, settings, listener)) {
      const fails = result.verdict === 'mismatch' || result.verdict === 'crash';
      yield fails ? { ...result, replay: replayOf(result, args) } : result;
    }
  }
  return printResults(results(), args, args.verbose ? () => true : needsAttention, { endToEnd, lit: plan.summary });
}
