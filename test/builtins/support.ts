import { programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { asHex } from '../../interp/reference/shown-values.ts';
import { quick } from '../../interp/refinement/effort.ts';
import { linker } from '../../src/builtins/linker.ts';
import { comparePrograms, pairFunctions } from '../../src/check/compare.ts';
import { execute, showExecution } from '../../src/check/execution.ts';
import { givenInputs } from '../../src/check/given-inputs.ts';
import { rowOfArgs } from '../../src/check/input-rows.ts';

const linkerOf = (libraries) => linker(libraries.map((text) => readModule(text, 'lib.ll')));

/** What `@f` gives for each row of arguments. */
export function runLinked(text, rows, libraries = []) {
  const program = linkerOf(libraries)(programOf(readModule(text), 'f'));
  const executions = execute(program, () => givenInputs(rows.map(rowOfArgs), program), 10_000);
  return executions.map((execution) => showExecution(execution, asHex));
}

export function verdictOf(text) {
  const [pair] = pairFunctions(readModule(text), undefined);
  return comparePrograms(pair, { effort: quick, link: linker([]) }).verdict;
}

/** A module whose `@f` only calls the function. */
export function calling(name, result, types) {
  const list = types.map((type, index) => `${type} %a${index}`).join(', ');
  const call = `call ${result} @${name}(${list})`;
  return `declare ${result} @${name}(${types.join(', ')})
    define ${result} @f(${list}) { ${result === 'void' ? `${call}\n ret void` : `%r = ${call}\n ret ${result} %r`} }`;
}
