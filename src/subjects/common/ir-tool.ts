import { InputError, SourceError } from '../../../interp/base/errors.ts';
import { chunks } from '../../../interp/base/lists.ts';
import { extract } from '../../../interp/ir/extract.ts';
import { fingerprint } from '../../../interp/ir/fingerprint.ts';
import { type IrFunction, isDefined, judgedFunctions, type Module, programOf } from '../../../interp/ir/module.ts';
import { KnownBodies } from '../../../interp/ir/parse/known-bodies.ts';
import { rereadModule } from '../../../interp/ir/parse/parser.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { referencesOf } from '../../../interp/ir/references.ts';
import { type CompanySearch, splitOrFindCompany } from '../../system/company.ts';
import { SubjectCrash } from '../../system/errors.ts';
import type { BatchFailure } from '../../system/split-batch.ts';
import type { ToolResult } from '../../system/tool.ts';
import { describeFailure, succeeded } from '../../system/tool-failure.ts';
import { absenceOf, isUsedIn } from './absence.ts';
import { internalizes, unusedVariables, variableChange } from './exported-variables.ts';
import type { Compiled, Stage } from './subject.ts';
import { crashed, declined, irStage, unusable } from './subject.ts';

/** Functions that go to a tool together. */
export interface Batch {
  readonly names: readonly string[];
  readonly module: Module;
  readonly text: string;
  /** Shared by all that is read of the tool's answers. */
  readonly known: KnownBodies;
}

/** One way to run a tool that turns IR into IR. */
export interface Runner {
  readonly description: string;
  /** Whom to blame when no single pass can be named. */
  readonly pass: string;
  readonly timeoutMs: number;
  /** The result's `stdout` is the new module. */
  run(text: string): Promise<ToolResult>;
  /** The tool's complaint if it cannot read the text. A failed run on that text is passed where there is one. */
  refusalOf(text: string, failed?: ToolResult): Promise<string | undefined>;
  /** Whether LLVM itself accepts output that we cannot read. */
  isValid(output: string): Promise<boolean>;
  /** One for each function of the batch. */
  read(batch: Batch, output: Module, result: ToolResult): Promise<Compiled[]>;
  /** The function that the tool was working on when it crashed, if that can be told. */
  culpritOf?(batch: Batch, failed: ToolResult): Promise<string | undefined>;
  /** For a batch of one function on which the tool failed. */
  explain(batch: Batch, failed: ToolResult): Promise<Compiled>;
}

const textOf = (module: Module): string => module.source?.text ?? printModule(module);

function batchOf(module: Module, names: readonly string[]): Batch {
  const extracted = extract(module, names);
  const countBodies = ({ functions }: Module): number => [...functions.values()].filter(isDefined).length;
  // A constructor may be run at compile time, which changes initialisers behind the functions' backs.
  const isWhole =
    module.source !== undefined &&
    !module.globals.has('llvm.global_ctors') &&
    countBodies(extracted) === countBodies(module) &&
    judgedFunctions(module).length === names.length;
  const given = isWhole ? module : extracted;
  return { names, module: given, text: textOf(given), known: new KnownBodies() };
}

/** A module that a tool printed, or why we cannot read it. */
export function readPrinted(text: string, known = new KnownBodies()): Module | string {
  try {
    return rereadModule(text, known);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return error instanceof SourceError ? error.problem : error.message;
  }
}

function refusedError({ description }: Runner, module: Module, complaint: string): InputError {
  return new InputError(`${description} cannot read ${module.source?.file ?? 'the module'}: ${complaint}`);
}

const isEmptied = ({ code }: Stage, name: string): boolean =>
  code.kind === 'ir' &&
  code.program.fn.blocks[0]?.instructions[0].op === 'unreachable' &&
  !isUsedIn(code.program.module, name);

/** For a function that the output lacks. */
export function missingFunction(fn: IrFunction, output: Module, pass: string, stages: readonly Stage[] = []): Compiled {
  // Of two equal functions, a pass may make one an alias of the other.
  const alias = output.aliases.get(fn.name);
  const [aliasee] = alias ? [...referencesOf(alias).symbols.keys()].filter((name) => name !== fn.name) : [];
  const program = aliasee === undefined ? undefined : programOf(output, aliasee);
  if (program) return { stages: [...stages, irStage(pass, program)] };
  const failure = absenceOf(fn, isUsedIn(output, fn.name));
  if (failure.kind !== 'dropped') return crashed(pass, failure.reason, stages);
  // The inliner empties a function that has lost its last caller, and deletes it only later.
  const emptied = stages.findLastIndex((stage) => !isEmptied(stage, fn.name)) + 1;
  return { stages: stages.slice(0, emptied), failure };
}

/** At most one stage, straight from the input to the output. */
export function inOneStage(input: Module, output: Module, name: string, pass: string): Compiled {
  const [before, after] = [programOf(input, name), programOf(output, name)];
  if (!before) return declined('the subject knows it by another name');
  if (!after) return missingFunction(before.fn, output, pass);
  return { stages: fingerprint(before) === fingerprint(after) ? [] : [irStage(pass, after)] };
}

const acceptedFiles = new WeakMap<object, Set<string>>();

/** A fault in the user's own file is theirs to hear of, once, and not a verdict on each function. */
async function insistFileIsRead(runner: Runner, module: Module): Promise<void> {
  const { source } = module;
  if (!source || acceptedFiles.get(source)?.has(runner.description)) return;
  const complaint = await runner.refusalOf(source.text);
  if (complaint) throw refusedError(runner, module, complaint);
  acceptedFiles.set(source, new Set(acceptedFiles.get(source)).add(runner.description));
}

/** A variable that is lost, or that no function uses, shows in no function's code, so the first has to answer for it. */
function withVariablesHeld({ description }: Runner, { module }: Batch, output: Module, all: Compiled[]): Compiled[] {
  const lost = [...module.globals.values()].filter(({ name }) => !output.globals.has(name));
  const may = { internalizes: internalizes(description) };
  const change = variableChange([...lost, ...unusedVariables(module)], module, output, may);
  const at = all.findIndex(({ failure }) => !failure);
  return change === undefined || at < 0 ? all : all.with(at, { ...unusable(change), stages: all[at].stages });
}

/** With `splits` off, a failure of several functions is explained as that of one would be. */
async function attempt(
  runner: Runner,
  module: Module,
  names: readonly string[],
  splits = names.length > 1,
): Promise<Compiled[] | BatchFailure> {
  const batch = batchOf(module, names);
  const result = await runner.run(batch.text);
  const printed = succeeded(result) ? result.stdout.toString() : undefined;
  const output = printed === undefined ? undefined : readPrinted(printed, batch.known);
  if (typeof output === 'object')
    return withVariablesHeld(runner, batch, output, await runner.read(batch, output, result));

  // Only a user's file can be at fault as a whole, so of other batches the question is put to the last function.
  const isWorthAsking = printed === undefined && (!splits || module.source !== undefined);
  const complaint = isWorthAsking ? await runner.refusalOf(batch.text, result) : undefined;
  if (complaint) await insistFileIsRead(runner, module);
  if (splits) {
    const culprit = succeeded(result) || result.timedOut ? undefined : await runner.culpritOf?.(batch, result);
    return { culprit: culprit === undefined ? -1 : names.indexOf(culprit), timedOut: result.timedOut };
  }
  if (complaint) return [declined(`the subject cannot read it: ${complaint.replace(/^.*?error: /, '')}`)];
  if (printed === undefined) return [await runner.explain(batch, result)];
  if (await runner.isValid(printed)) return [unusable(`the subject's output cannot be read: ${output}`)];
  return [crashed(runner.pass, `printed invalid IR: ${output}`)];
}

function companySearch(runner: Runner, module: Module): CompanySearch<string, Compiled> {
  return {
    hasFailed: ({ failure }) => failure !== undefined,
    trial: async (names) => {
      const batch = batchOf(module, names);
      const result = await runner.run(batch.text);
      // How much a tool prints grows with the batch, whose size is our choice.
      if (result.overflowed) return undefined;
      if (result.timedOut) return 'timed-out';
      const isRead = succeeded(result) && typeof readPrinted(result.stdout.toString(), batch.known) === 'object';
      return isRead ? undefined : 'crash';
    },
    blame: async (names, output) => {
      const [{ failure }] = (await attempt(runner, module, names, false)) as Compiled[];
      return failure?.kind === 'crash' ? { ...output, failure: failure.needing(names.slice(1)) } : output;
    },
  };
}

/** Output is parsed a batch at a time, and a failure costs a batch; beyond this, a tool's start-up no longer shows. */
const batchSize = 500;

export async function compileWith(runner: Runner, module: Module, names: readonly string[]): Promise<Compiled[]> {
  const all: Compiled[] = [];
  for (const part of chunks(names, batchSize))
    all.push(
      ...(await splitOrFindCompany(part, (some) => attempt(runner, module, some), companySearch(runner, module))),
    );
  return all;
}

export async function applyToModule(runner: Runner, module: Module): Promise<string> {
  const text = textOf(module);
  const result = await runner.run(text);
  if (succeeded(result)) return result.stdout.toString();
  const complaint = await runner.refusalOf(text, result);
  if (complaint) throw refusedError(runner, module, complaint);
  throw new SubjectCrash(`${runner.description} failed: ${describeFailure(result, runner.timeoutMs)}`);
}
