import { canonical } from '../../fuzz/reduce/canonical.ts';
import { fingerprint } from '../../interp/ir/fingerprint.ts';
import { instructionsOf, type Program, programOf, withFunctions } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { mapInstructions } from '../../interp/ir/rewrite.ts';
import { reducing } from '../../interp/refinement/effort.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { unlessRefused } from '../system/errors.ts';
import { type Failure, failuresOf } from './failure.ts';
import { crashSignature, namesInstruction } from './signature.ts';
import { windowsIn } from './windows.ts';

const mostWindows = 96;
const mostRemembered = 20_000;
/** Only whether the tool survives is asked. */
const effort = { ...reducing, inputs: 1, referenceInputs: 1, exhaustiveBits: 0, costlyExhaustiveBits: 0 };

/** A tool that fails on this fails on anything, and the operations of a program say nothing. */
const identity = programOf(readModule('define half @f(half %x) {\n  ret half %x\n}\n', 'identity.ll'), 'f') as Program;

function withoutFlags({ module, fn }: Program): Program {
  const plain = mapInstructions(fn, (instruction) => ({ ...instruction, flags: [] }));
  return { module: withFunctions(module, [plain]), fn: plain };
}

const crashesBySubject = new WeakMap<Subject, Map<string, Failure | undefined>>();

/** Each window is compiled alone, so what it comes to depends on nothing that this worker saw before. */
async function crashOn(subject: Subject, window: Program, link: JudgeOptions['link']): Promise<Failure | undefined> {
  const crashes = crashesBySubject.get(subject) ?? new Map<string, Failure | undefined>();
  crashesBySubject.set(subject, crashes);
  const key = fingerprint(window);
  if (!crashes.has(key)) {
    if (crashes.size >= mostRemembered) crashes.clear();
    const failures = await failuresOf(subject, canonical(window), { effort, link }).catch(unlessRefused);
    crashes.set(
      key,
      failures?.find(({ verdict }) => verdict === 'crash'),
    );
  }
  return crashes.get(key);
}

/**
 * For a crash whose message does not say what the tool choked on, the first window of the program that crashes alike;
 * else the failure itself. The general windows come first and recur, so a hang is waited for once for each type.
 */
export async function crashingPart(subject: Subject, whole: Failure, link: JudgeOptions['link']): Promise<Failure> {
  if (whole.verdict !== 'crash' || namesInstruction(whole.reason)) return whole;
  const windows = windowsIn(whole.program).slice(0, mostWindows);
  const plain = windows.filter(({ program }) => instructionsOf(program.fn).length === 2);
  const programs = [
    identity,
    ...plain.map(({ program }) => withoutFlags(program)),
    ...windows.map(({ program }) => program),
  ];
  for (const program of programs) {
    const part = await crashOn(subject, program, link);
    if (part?.verdict !== 'crash' || part.pass !== whole.pass) continue;
    if (crashSignature(part.reason) === crashSignature(whole.reason)) return part;
  }
  return whole;
}
