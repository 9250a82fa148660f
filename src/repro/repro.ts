import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { needsOf } from '../../interp/ir/needs.ts';
import { symptomOf } from '../../interp/refinement/symptom.ts';
import type { Finding } from '../check/finding.ts';
import { rejectionPrefix } from '../subjects/common/ptxas.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { findTarget } from '../subjects/llc/targets.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { onlyPassOf } from '../subjects/opt/passes.ts';
import { shellQuote } from '../system/shell.ts';
import { expectationsOf } from './allowed.ts';
import { type Compiler, compilerOf, forLit, inUsersFolder, toolVariable } from './compiler.ts';
import { driverFor } from './driver.ts';
import { type Noise, noiseIn } from './listing.ts';
import { assemblingTest, crashTest, foldingTest, halfcheckTest, matchingTest, type TestParts } from './lit-test.ts';
import { crashScript, matchingScript, rejectionScript } from './output-scripts.ts';
import { standingBy } from './run-script.ts';
import { comment, fileInWork, hereDocument, paragraphs, runtimeText } from './shell-text.ts';
import { foldingScript, runningScript } from './value-scripts.ts';

/** How a repro.sh tells whether the bug is there. */
export type Method = 'crash' | 'fold' | 'run' | 'match' | 'halfcheck';

/** A reduced failure. */
export interface Case {
  readonly spec: SubjectSpec;
  readonly subject: Subject;
  readonly program: Program;
  /** The text of `before.ll`. */
  readonly ir: string;
  /** Or the reason of a crash. */
  readonly fault: Finding | string;
  /** The input and the two results, for people. */
  readonly lines: readonly string[];
  /** What the subject makes of some IR, if it can say. */
  readonly output: (ir: string) => Promise<string | undefined>;
  /** What `halfcheck check before.ll` needs to show it again. */
  readonly checkWords: readonly string[];
}

export interface Repro {
  readonly method: Method;
  readonly script: string;
  readonly test: string;
}

const methodNotes: Readonly<Record<Method, string>> = {
  crash: 'It compiles the program, and looks for the same crash.',
  fold: "It compiles the program, and has LLVM's constant folder work out the result for one input.",
  run: 'It compiles the program, links it with clang, and runs it on one input.',
  match: 'It compiles the program, and looks for the wrong output, which it does not run.',
  halfcheck: 'It needs halfcheck, since the compiler alone cannot show this finding.',
};

const isHang = ({ fault }: Case): boolean => typeof fault === 'string' && fault.startsWith('timed out');
const isResult = (line: string): boolean => /^(?:expected|actual|together|choice) /.test(line);

function scriptOf(
  own: Case,
  method: Method,
  { usage, setup }: Pick<Compiler, 'usage' | 'setup'>,
  body: string,
): string {
  const given = own.lines.filter((line) => !isResult(line));
  const limit = isHang(own) ? `'timeout ${own.spec.timeoutMs / 1000}'` : '';
  return paragraphs(
    [
      '#!/bin/sh',
      '# Exits 1 while the bug is there, 0 once it is fixed, and 2 if it cannot tell.',
      comment(methodNotes[method]),
      comment(`Tools are taken from the PATH. To try another: ${usage} sh repro.sh`),
    ].join('\n'),
    `${runtimeText('repro/common.sh')}limit=${limit}`,
    fileInWork('before.ll', own.ir),
    setup,
    given.length > 0 && hereDocument('cat', given.join('\n')),
    body,
  );
}

function throughHalfcheck(own: Case, parts: Omit<TestParts, 'command'>): Repro {
  const words = own.checkWords.map(shellQuote).join(' ');
  const { spec } = own;
  const body = `(${'command' in spec ? inUsersFolder(spec.command) : ''}"$HALFCHECK" check "$work/before.ll" ${words})
case $? in
  0) right "halfcheck finds no fault" ;;
  1) wrong "halfcheck finds it again" ;;
  *) cannot_tell "halfcheck has no verdict" ;;
esac`;
  const tool = { usage: 'HALFCHECK=path/to/halfcheck', setup: toolVariable('HALFCHECK', 'halfcheck') };
  return {
    method: 'halfcheck',
    script: scriptOf(own, 'halfcheck', tool, body),
    test: halfcheckTest({ ...parts, command: `halfcheck check %s ${forLit(words)}` }),
  };
}

/** A function that only returns is wrong in how values are passed, and the wrong code may all be in its caller. */
async function callingTest(own: Case, driver: string, parts: TestParts, noise: Noise): Promise<string | undefined> {
  const { module, fn } = own.program;
  if (instructionsOf(fn).length > 1 || module.types.size > 0) return undefined;
  const ir = `${own.ir}\n${driver.replace(/^declare (?!void @repro_show).*\n/m, '')}`;
  const output = await own.output(ir);
  return output && matchingTest({ ...parts, ir }, output, noise);
}

/** The ways to show a mismatch, the most telling first. */
async function* waysToShow(own: Case, finding: Finding, compiler: Compiler, parts: TestParts): AsyncGenerator<Repro> {
  const { spec, subject, program, ir, lines } = own;
  const output = await own.output(ir);
  if (output === undefined) return;
  const noise = noiseIn(output, compiler.triple);
  const test = matchingTest(parts, output, noise);
  const expectations = expectationsOf(finding);
  const { differences } = finding.mismatch;
  const target = findTarget(compiler.triple ?? '');
  if (target) {
    const probes = ['half', 'bfloat'].filter((type) => new RegExp(`\\b${type}\\b`).test(ir));
    const driver = driverFor(finding, program, expectations, 'run', probes);
    const stops = differences.some(({ kind }) => kind === 'ub');
    const length = finding.unit && subject.emulatedLength?.(finding.unit.vscale);
    const body =
      driver &&
      runningScript({
        target,
        models: subject.emulatedModels,
        length,
        driver,
        probes,
        expectations,
        stops,
        steps: finding.mismatch.before.steps,
        features: needsOf(program).features,
      });
    const withCaller = driver && (await callingTest(own, driver, parts, noise));
    if (body) yield { method: 'run', script: scriptOf(own, 'run', compiler, body), test: withCaller || test };
  } else if (compiler.triple === undefined) {
    const [driver, testDriver] = (['fold', 'test'] as const).map((kind) =>
      driverFor(finding, program, expectations, kind),
    );
    const seeksPoison = symptomOf(finding.mismatch) === 'poison';
    const isOpt = spec.kind === 'opt';
    const hasParameters = program.fn.parameters.length > 0;
    const folding = { name: parts.name, expectations, seeksPoison, isOpt, hasParameters };
    const body = driver && foldingScript({ ...folding, driver });
    // The test sees only values, so it cannot show UB.
    const isExact = isOpt && finding.mismatch.after.kind !== 'ub' && expectations.every(({ onlyWrong }) => !onlyWrong);
    if (body)
      yield {
        method: 'fold',
        script: scriptOf(own, 'fold', compiler, body),
        test: isExact && testDriver ? foldingTest(parts, { ...folding, driver: testDriver }) : test,
      };
  }
  const kind = spec.kind as 'opt' | 'llc' | 'command';
  const body = matchingScript({
    output,
    noise,
    results: lines.filter(isResult),
    kind,
    llvmVersion: subject.llvmVersion,
  });
  yield { method: 'match', script: scriptOf(own, 'match', compiler, body), test };
}

function waysToCrash(own: Case, reason: string, compiler: Compiler, parts: TestParts): Repro[] {
  if (reason.startsWith(rejectionPrefix))
    return [
      {
        method: 'crash',
        script: scriptOf(own, 'crash', compiler, rejectionScript(reason)),
        test: assemblingTest(parts),
      },
    ];
  const ways = [{ flags: '', test: crashTest(parts) }];
  if (compiler.triple !== undefined)
    ways.push({ flags: ' -filetype=obj', test: crashTest({ ...parts, command: `${parts.command} -filetype=obj` }) });
  return ways.map(({ flags, test }) => ({
    method: 'crash',
    script: scriptOf(own, 'crash', compiler, crashScript(reason, flags)),
    test,
  }));
}

/** A script and a lit test that show a failure. A script that needs no halfcheck has been run, and has exited 1. */
export async function reproOf(own: Case): Promise<Repro> {
  const { spec, subject, program, ir, fault, lines } = own;
  const notes = typeof fault === 'string' ? [fault] : lines;
  const common = { name: program.fn.name, ir, notes };
  const compiler = compilerOf(spec, subject);
  if (!compiler) return throughHalfcheck(own, common);
  const parts = { ...common, command: compiler.litCommand };
  const ways =
    typeof fault === 'string' ? waysToCrash(own, fault, compiler, parts) : waysToShow(own, fault, compiler, parts);
  for await (const repro of ways) {
    // A hang has been waited for often enough.
    if (isHang(own)) return repro;
    const standing = await standingBy(repro.script, compiler.environment, spec.timeoutMs);
    if (standing === 'wrong') return repro;
    // Then this is not the code that went wrong: it was compiled among other functions, or a later pass hides the fault.
    const hasLaterPasses = spec.kind === 'opt' && onlyPassOf(spec.passes) === undefined;
    if (standing === 'right' && (repro.method === 'run' || hasLaterPasses)) break;
  }
  return throughHalfcheck(own, common);
}
