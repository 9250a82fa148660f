import { InputError, SourceError } from '../../../interp/base/errors.ts';
import { extract } from '../../../interp/ir/extract.ts';
import { fingerprint } from '../../../interp/ir/fingerprint.ts';
import { type IrFunction, isDefined, judgedFunctions, type Module, programOf } from '../../../interp/ir/module.ts';
import { KnownBodies } from '../../../interp/ir/parse/known-bodies.ts';
import { rereadModule } from '../../../interp/ir/parse/parser.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { SubjectCrash } from '../../system/errors.ts';
import { chunks } from '../../system/split-batch.ts';
import type { ToolResult } from '../../system/tool.ts';
import { describeFailure, succeeded } from '../../system/tool-failure.ts';
import type { Step, Transformation } from './subject.ts';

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
  /** One transformation for each function of the batch. */
  read(batch: Batch, output: Module, result: ToolResult): Promise<Transformation[]>;
  /** The function that the tool was working on when it crashed, if that can be told. */
  culpritOf?(batch: Batch, failed: ToolResult): Promise<string | undefined>;
  /** For a batch of one function on which the tool failed. */
  explain(batch: Batch, failed: ToolResult): Promise<Transformation>;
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

/** The verdict on a function that the output lacks. */
export function missingFunction({ linkage }: IrFunction, pass: string, steps: readonly Step[] = []): Transformation {
  const droppable = linkage.find((word) => /^(?:linkonce|internal|private|available_externally)/.test(word));
  if (droppable) return { steps, unsupported: `the subject dropped it, as its ${droppable} linkage allows` };
  return { steps, crash: { pass, message: 'the function is missing from the output' } };
}

/** At most one step, straight from the input to the output. */
export function inOneStep(input: Module, output: Module, name: string, pass: string): Transformation {
  const [before, after] = [programOf(input, name), programOf(output, name)];
  if (!before) return { steps: [], unsupported: 'the subject knows it by another name' };
  if (!after) return missingFunction(before.fn, pass);
  return { steps: fingerprint(before) === fingerprint(after) ? [] : [{ pass, program: after }] };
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

/** For a batch on which the tool failed. Setting the culprit apart takes a few starts of it, and splitting takes many. */
async function transformInParts(
  runner: Runner,
  module: Module,
  batch: Batch,
  failed: ToolResult,
): Promise<Transformation[]> {
  const { names } = batch;
  const culprit = succeeded(failed) || failed.timedOut ? undefined : await runner.culpritOf?.(batch, failed);
  const at = culprit === undefined ? -1 : names.indexOf(culprit);
  const [alone] = at >= 0 ? await transformBatch(runner, module, [names[at]]) : [];
  if (alone?.crash) return (await transformBatch(runner, module, names.toSpliced(at, 1))).toSpliced(at, 0, alone);
  const all: Transformation[] = [];
  // Each level of splitting costs a hang one more time-out, so a hang gets few levels.
  for (const part of chunks(names, Math.ceil(names.length / (failed.timedOut ? 64 : 4))))
    all.push(...(await transformBatch(runner, module, part)));
  return all;
}

/** Runs the functions together, and splits the batch until each failure is that of one function alone. */
export async function transformBatch(
  runner: Runner,
  module: Module,
  names: readonly string[],
): Promise<Transformation[]> {
  const batch = batchOf(module, names);
  const result = await runner.run(batch.text);
  const printed = succeeded(result) ? result.stdout.toString() : undefined;
  const output = printed === undefined ? undefined : readPrinted(printed, batch.known);
  if (typeof output === 'object') return runner.read(batch, output, result);
  // Only a user's file can be at fault as a whole, so of other batches the question is put to the last function.
  const isWorthAsking = printed === undefined && (names.length === 1 || module.source !== undefined);
  const complaint = isWorthAsking ? await runner.refusalOf(batch.text, result) : undefined;
  if (complaint) await insistFileIsRead(runner, module);
  if (names.length > 1) return transformInParts(runner, module, batch, result);
  if (complaint)
    return [{ steps: [], unsupported: `the subject cannot read it: ${complaint.replace(/^.*?error: /, '')}` }];
  if (printed === undefined) return [await runner.explain(batch, result)];
  if (await runner.isValid(printed))
    return [{ steps: [], unsupported: `the subject's output cannot be read: ${output}` }];
  return [{ steps: [], crash: { pass: runner.pass, message: `printed invalid IR: ${output}` } }];
}

/** Output is parsed a batch at a time, and a failure costs a batch; beyond this, a tool's start-up no longer shows. */
const plainBatchSize = 250;

export async function transformAll(
  runner: Runner,
  module: Module,
  names: readonly string[],
): Promise<Transformation[]> {
  const all: Transformation[] = [];
  for (const part of chunks(names, plainBatchSize)) all.push(...(await transformBatch(runner, module, part)));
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
