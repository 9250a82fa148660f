import { expect, test } from 'vitest';
import { instructionsOf, programOf } from '../../interp/ir/module.ts';
import { parseModule } from '../../interp/ir/parse/parser.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { checkFunctions } from '../../src/check/check.ts';
import { openRunCommand } from '../../src/subjects/command/run-command.ts';
import { shellQuote } from '../../src/system/shell.ts';
import { failuresOf } from '../../src/triage/failure.ts';
import { failingParts } from '../../src/triage/localise.ts';
import { backend, needTarget, script } from '../backends/cpu-support.ts';
import { projectPath } from '../support/environment.ts';

const options = { effort: quick };

test('a wrong number is put down to the operation that makes it, not to a milder fault beside it', async (context) => {
  needTarget(context, 22, 'x86_64');
  const faults = "-e 's/= fdiv half /= fmul half /' -e 's/= fneg half /= fsub half 0xH0000, /'";
  const subject = await backend(script('twice-faulty-llc', `sed ${faults} | llc-22 "$@"`));
  const text = `define half @f(half %a, half %b) {
    %zero = fsub half %a, %a
    %negated = fneg half %zero
    %quotient = fdiv half %a, %b
    %r = fadd half %quotient, %negated
    ret half %r
  }`;
  const [whole] = await failuresOf(subject, programOf(parseModule(text), 'f'), options);
  const part = (await failingParts(subject, [whole], {})).get(whole);
  expect(instructionsOf(part.program.fn).map(({ op }) => op)).toEqual(['fdiv', 'ret']);
});

test('a result that is wrong only among other inputs is put down to the subject', async (context) => {
  needTarget(context, 22, 'x86_64');
  const spoil = `[ "$(wc -c < "$3")" -lt 600 ] || printf 'UUUUUUUUUUUUUUUU' | dd of="$3" bs=1 seek=400 conv=notrunc`;
  const runner = script('stateful', `${shellQuote(projectPath('examples/runner.sh'))} "$@" && { ${spoil}; }`);
  const subject = await openRunCommand({ command: `${shellQuote(runner)} {in} {inputs} {out}`, timeoutMs: 120_000 });
  const program = programOf(parseModule('define i32 @f(i32 %a) {\n ret i32 %a\n}'), 'f');
  const [result] = await checkFunctions(subject, program.module, ['f'], options);
  expect(result).toMatchObject({ verdict: 'undecided', blamesSubject: true });
  expect(result.reason).toMatch(/after other inputs/);
});
