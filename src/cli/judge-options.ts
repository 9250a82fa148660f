import type { InferredOptionTypes } from 'yargs';
import type { SourceText } from '../../interp/base/errors.ts';
import { InputError } from '../../interp/base/errors.ts';
import { runLimits } from '../../interp/base/limits.ts';
import { defaultMaxUlp } from '../../interp/reference/bounds/bounds.ts';
import type { CheckSettings } from '../api/options.ts';
import { readRows, rowOfArgs } from '../check/input-rows.ts';
import { defaultMinDecided } from '../check/shortfall.ts';
import { readIrText } from '../system/ir-files.ts';
import { displayName } from '../system/text.ts';
import { classes } from '../triage/classes.ts';
import { amount, choices, flag, percent, sizes, text, texts, wholeNumber } from './option-values.ts';

export const jsonOption = { json: flag('Print one JSON object') } as const;

export const inputOptions = {
  args: text(
    "One input: '0x3c00, -1.5, [1, 2]'. 0x… is bits, a list is a vector or a buffer, and round.upward a rounding mode",
  ),
  inputs: text('A CSV file with one input a row'),
  block: sizes('block', "A kernel's threads in a block, as X[,Y,Z] [default: what it promises, or a search]"),
  grid: sizes('grid', 'Its blocks, as X[,Y,Z] [default: a search; on given inputs, 1]'),
  'max-steps': wholeNumber('max-steps', 1, `The instructions that one run may take [default: ${runLimits.steps}]`),
} as const;

export const libraryOption = {
  lib: texts('An IR file that gives bodies to declared functions, for interpretation only; may be given several times'),
} as const;

export const findingOptions = {
  ignore: choices('ignore', classes, 'Classes of mismatch to drop'),
  'max-ulp': amount(
    'max-ulp',
    `The error, in ulps, that a library function may have; if given, also under afn [default: ${defaultMaxUlp}]`,
  ),
  'exit-zero': flag('Do not exit with 1 if something is found'),
  'min-decided': percent(
    'min-decided',
    `Exit with 3 if a smaller percentage of the changed functions is decided; 0 turns it off [default: ${defaultMinDecided}]`,
  ),
} as const;

export const endToEndOption = {
  'end-to-end': flag('Compare only the first and last program: faster, but a later pass can hide a fault'),
} as const;

export const judgeOptions = {
  function: texts('Only this function; may be given several times'),
  exhaustive: flag('Try every input of functions with up to 32 input bits, and not only up to 16'),
  ...inputOptions,
  ...libraryOption,
  ...findingOptions,
  ...jsonOption,
} as const;

export type JudgeArgs = InferredOptionTypes<typeof judgeOptions>;

export const jobsOption = { jobs: wholeNumber('jobs', 1, 'How many workers [default: one a core]') } as const;

export const baselineOptions = {
  baseline: text('A file of known groups; only other groups fail'),
  'update-baseline': flag('Add new groups to --baseline, and drop fixed ones'),
} as const;

export async function settingsFrom(given: Partial<JudgeArgs>): Promise<CheckSettings> {
  const { args, inputs, lib = [], ignore, block, grid } = given;
  if (args !== undefined && inputs !== undefined) throw new InputError('give --args or --inputs, not both');
  const rows = inputs !== undefined ? await readRows(inputs) : args === undefined ? undefined : [rowOfArgs(args)];
  const libraries: SourceText[] = [];
  for (const path of lib) libraries.push({ file: displayName(path), text: await readIrText(path) });
  const effort = given.exhaustive ? 'exhaustive' : undefined;
  return {
    rows,
    libraries,
    ignore,
    effort,
    functions: given.function,
    maxSteps: given['max-steps'],
    maxUlp: given['max-ulp'],
    launch: block || grid ? { block, grid } : undefined,
  };
}
