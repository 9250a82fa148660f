import type { InferredOptionTypes } from 'yargs';
import { InputError } from '../../interp/base/errors.ts';
import { runLimits } from '../../interp/base/limits.ts';
import { judgedFunctions, type Module } from '../../interp/ir/module.ts';
import { linker } from '../builtins/linker.ts';
import { exhaustive, thorough } from '../check/effort.ts';
import { givenInputs } from '../check/given-inputs.ts';
import { type Row, readRows, rowOfArgs } from '../check/input-rows.ts';
import type { JudgeOptions } from '../check/pipeline.ts';
import { readIrFile } from '../system/ir-files.ts';
import { displayName } from '../system/text.ts';
import { classes } from '../triage/cause.ts';
import { choices, flag, text, texts, wholeNumber } from './option-values.ts';

export const jsonOption = { json: flag('Print one JSON object') } as const;

export const inputOptions = {
  args: text("One input: '0x3c00, -1.5, [1, 2]'. 0x… is bits, and a list is a vector or a buffer"),
  inputs: text('A CSV file with one input a row'),
  'max-steps': wholeNumber('max-steps', 1, `The instructions that one run may take [default: ${runLimits.steps}]`),
} as const;

export const libraryOption = {
  lib: texts('An IR file that gives bodies to declared functions, for interpretation only; may be given several times'),
} as const;

export const findingOptions = {
  ignore: choices('ignore', classes, 'Classes of mismatch to drop'),
  'exit-zero': flag('Exit with 0 even if something is found'),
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

export async function rowsFrom({ args, inputs }: InferredOptionTypes<typeof inputOptions>): Promise<Row[] | undefined> {
  if (args !== undefined && inputs !== undefined) throw new InputError('give --args or --inputs, not both');
  if (inputs !== undefined) return readRows(inputs);
  return args === undefined ? undefined : [rowOfArgs(args)];
}

export async function linkerFrom({
  lib = [],
}: InferredOptionTypes<typeof libraryOption>): Promise<ReturnType<typeof linker>> {
  const libraries: Module[] = [];
  for (const path of lib) {
    const library = await readIrFile(path);
    if (judgedFunctions(library).length === 0)
      throw new InputError(`the library ${displayName(path)} defines no externally visible function`);
    libraries.push(library);
  }
  return linker(libraries);
}

export async function judgeOptionsFrom(args: JudgeArgs): Promise<JudgeOptions> {
  const rows = await rowsFrom(args);
  const effort = rows || args.exhaustive ? exhaustive : thorough;
  return {
    effort: { ...effort, maxSteps: args['max-steps'] ?? effort.maxSteps },
    link: await linkerFrom(args),
    givenInputs: rows && ((program) => givenInputs(rows, program)),
  };
}
