import { createHash } from 'node:crypto';
import { compileWithCells } from '../../interp/batch/engine.ts';
import type { Program } from '../../interp/ir/module.ts';
import { judgedFunctions } from '../../interp/ir/module.ts';
import { needsOf } from '../../interp/ir/needs.ts';
import { asHex, showArguments, spell } from '../../interp/reference/shown-values.ts';
import { thorough } from '../../interp/refinement/effort.ts';
import { WrongResults } from '../../interp/refinement/wrong-results.ts';
import type { InputValue } from '../../interp/signature/inputs.ts';
import { inputShape } from '../../interp/signature/shape.ts';
import { checkTogether } from '../check/check.ts';
import { givenInputs } from '../check/given-inputs.ts';
import { rowOfArgs } from '../check/input-rows.ts';
import type { Inputs } from '../check/input-source.ts';
import { listedInputs, searchedInputs, searchedShape } from '../check/input-source.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { CheckResult } from '../check/verdict.ts';
import { findingsOf } from '../check/verdict.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { unlessRefused } from '../system/errors.ts';
import type { Failure } from '../triage/failure.ts';
import { failuresIn } from '../triage/failure.ts';
import { programText } from '../triage/group.ts';
import type { OpenedSubject } from '../triage/reduction.ts';
import { crashSignature } from '../triage/signature.ts';
import type { FailureRecord, StoredProgram } from './baseline.ts';
import { linesOf, programIn, wrongProgramsOf } from './baseline.ts';

/** What a stored program does now, beside its record. With `unknown`, it could not be judged. */
export type Replay = 'same' | 'fixed' | 'changed' | 'unknown';

/** How many inputs are drawn around the stored ones. Like the way they are drawn, this is part of the format. */
const drawnInputs = 2048;
/** The stored inputs of one program take about this many characters at most. */
const storedLength = 4000;

/** The function is compiled with the others of its module, which are those that its failure needs. */
async function checkStored(subject: Subject, { module, fn }: Program, options: JudgeOptions): Promise<CheckResult> {
  const names = judgedFunctions(module).map(({ name }) => name);
  if (names.length === 1) return (await checkTogether(subject, module, names, options))[0];
  const own = (program: Program): boolean => program.fn.name === fn.name;
  const { effort, givenInputs: given } = options;
  // A digest is of one function, so the others get no inputs.
  const inputsOf = (program: Program): Inputs[] => {
    if (!own(program)) return [{ shape: inputShape(program), batches: [], exhaustive: false }];
    const shape = searchedShape([program], effort);
    return (
      given?.(program) ?? [
        searchedInputs([program], shape, effort, { filters: [compileWithCells(program, shape)], poison: false }),
      ]
    );
  };
  const narrowed = given || options.wrongResults ? { ...options, givenInputs: inputsOf } : options;
  return (await checkTogether(subject, module, names, narrowed))[names.indexOf(fn.name)];
}

/** The search; then the stored input, which the search may not find again. */
async function checkWithInput(subject: Subject, stored: StoredProgram, options: JudgeOptions): Promise<CheckResult[]> {
  const program = programIn(stored);
  const searched = await checkStored(subject, program, options);
  const { input } = stored;
  if (input === undefined || searched.inputs === 0) return [searched];
  const onInput = { ...options, givenInputs: (first: Program) => givenInputs([rowOfArgs(input)], first) };
  const given = await checkStored(subject, program, onInput).catch(unlessRefused);
  return given?.verdict === 'mismatch' ? [searched, given] : [searched];
}

/** All the ways in which a stored program fails now; undefined if it has none, but could not be judged either. */
export async function failuresNow(
  subject: Subject,
  stored: StoredProgram,
  options: JudgeOptions,
): Promise<Failure[] | undefined> {
  const results = await checkWithInput(subject, stored, options);
  const failures = results.flatMap((result) => failuresIn(programIn(stored), result));
  const [{ verdict }] = results;
  return failures.length === 0 && (verdict === 'undecided' || verdict === 'unsupported') ? undefined : failures;
}

/** The stored inputs, and others made from them in a way that no release may change. */
function inputsAround(rows: readonly string[], program: Program): Inputs[] {
  const given = givenInputs(rows.map(rowOfArgs), program);
  const { shape, batches } = given[0] ?? listedInputs(inputShape(program), []);
  const [batch] = batches;
  // An integer may be a length or a count of trips, and most values would then test nothing.
  const keepsIntegers = shape.objects.length > 0 || needsOf(program).features.has('loops');
  const drawn = Array.from({ length: drawnInputs }, (_, row) => {
    const bytes = createHash('shake128', { outputLength: 9 * shape.slots.length })
      .update(`${row}`)
      .digest();
    return shape.slots.map(({ type, choices }, slot): InputValue => {
      const usual = batch.count > 0 ? batch.get(slot, row % batch.count) : (choices?.[0] ?? 0n);
      const isKept = choices || (keepsIntegers && type.kind === 'int') || bytes[9 * slot] < 64;
      return isKept ? usual : BigInt.asUintN(type.widthBits, bytes.readBigUInt64LE(9 * slot + 1));
    });
  });
  return [...given, listedInputs(shape, drawn)];
}

/** Machine code is always searched thoroughly, so that no budget decides which wrong results are in a digest. */
async function digestOf(
  subject: Subject,
  program: Program,
  { link }: JudgeOptions,
  rows?: readonly string[],
): Promise<{ wrong: WrongResults; result: CheckResult }> {
  const wrong = new WrongResults();
  const givenInputs = rows && ((own: Program): Inputs[] => inputsAround(rows, own));
  return {
    wrong,
    result: await checkStored(subject, program, { effort: thorough, link, givenInputs, wrongResults: wrong }),
  };
}

async function recordMachineCode(
  subject: Subject,
  stored: StoredProgram,
  options: JudgeOptions,
): Promise<FailureRecord> {
  const program = programIn(stored);
  const { wrong: searched } = await digestOf(subject, program, options);
  const found = searched.examples.map(({ shape, input }) =>
    showArguments(shape, input, asHex)
      .map((value) => spell(value))
      .join(', '),
  );
  const all = [...new Set([...(stored.input === undefined ? [] : [stored.input]), ...found])];
  const inputs = all.filter((_, at) => at === 0 || all.slice(0, at + 1).join().length <= storedLength);
  const { wrong } = await digestOf(subject, program, options, inputs);
  return { machine: { inputs, stored: wrong.digest, search: searched.inputsDigest, searched: searched.digest } };
}

/** How the subject fails on a program, in a form that a later run can be held against. */
export async function recordFailure(
  subject: Subject,
  stored: StoredProgram,
  options: JudgeOptions,
): Promise<FailureRecord> {
  const findings = (await checkWithInput(subject, stored, options)).flatMap(findingsOf);
  const made = findings.flatMap(({ unlinked, after, model }) => model ?? unlinked?.after ?? after ?? []);
  if (made.length < findings.length) return recordMachineCode(subject, stored, options);
  const wrong = [...new Set(made.map((each) => programText(each)))].map(linesOf);
  // A mismatch hides what the later passes do.
  const rest = await checkStored(subject, programIn(stored), { ...options, recorded: made });
  return {
    wrong: wrong.length > 0 ? wrong : undefined,
    crash: rest.verdict === 'crash' ? { pass: rest.pass, reason: rest.reason } : undefined,
    undecided: rest.verdict === 'undecided' || rest.verdict === 'unsupported' || undefined,
  };
}

async function repeatsMachineCode(
  subject: Subject,
  program: Program,
  machine: NonNullable<FailureRecord['machine']>,
  options: JudgeOptions,
): Promise<boolean> {
  const isSame = ({ wrong, result }: Awaited<ReturnType<typeof digestOf>>, digest: string): boolean =>
    wrong.digest === digest && result.verdict !== 'crash' && result.verdict !== 'unsupported';
  const searched = await digestOf(subject, program, options);
  // Another release searches other inputs, of which nothing is recorded.
  if (searched.wrong.inputsDigest === machine.search && !isSame(searched, machine.searched)) return false;
  const stored = await digestOf(subject, program, options, machine.inputs).catch(unlessRefused);
  return stored !== undefined && isSame(stored, machine.stored);
}

/** Whether every wrong result and crash that the program shows now is in the record. */
async function repeats(
  { spec, subject }: OpenedSubject,
  stored: StoredProgram,
  record: FailureRecord,
  options: JudgeOptions,
): Promise<boolean> {
  const program = programIn(stored);
  if (record.machine) return repeatsMachineCode(subject, program, record.machine, options);
  const { crash } = record;
  const results = await checkWithInput(subject, stored, { ...options, recorded: wrongProgramsOf(program, record) });
  return results.every((result) => {
    if (result.verdict === 'undecided' || result.verdict === 'unsupported') return record.undecided === true;
    if (result.verdict !== 'crash') return result.verdict !== 'mismatch';
    // A command is its own pass, and its line may be spelt in another way from one machine to the next.
    const isSamePass = result.pass === crash?.pass || 'command' in spec;
    return crash !== undefined && isSamePass && crashSignature(result.reason) === crashSignature(crash.reason);
  });
}

export async function replay(
  opened: OpenedSubject,
  stored: StoredProgram,
  record: FailureRecord,
  options: JudgeOptions,
): Promise<Replay> {
  const failures = await failuresNow(opened.subject, stored, options);
  // All that is recorded of a loop that was made endless is that it could not be judged.
  if (!failures) return record.undecided && !record.wrong ? 'same' : 'unknown';
  if (failures.length === 0) return 'fixed';
  return (await repeats(opened, stored, record, options)) ? 'same' : 'changed';
}
