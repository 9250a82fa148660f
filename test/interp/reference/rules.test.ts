import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { quick } from '../../../interp/refinement/effort.ts';
import { linker } from '../../../src/builtins/linker.ts';
import { comparePrograms, pairFunctions } from '../../../src/check/compare.ts';
import { classes } from '../../../src/triage/classes.ts';
import { functionResultOf } from '../../../src/triage/evidence.ts';
import { projectPath } from '../../support/environment.ts';

// The lines of a file of rules, each of which may go on in indented lines:
//   : RESULT (PARAMETERS)        the signature of the pairs that follow
//   = NAME: FORWARD[, BACKWARD]  what must come of judging the second against the first, and the reverse
//   + TEXT                       what both modules begin with
//   < BODY  and  > BODY          `ATTRIBUTES | ` may come first, and `ret %r` is implied; or a module that defines @f
// What must come is a mismatch's class, another verdict, or one of these sets. A class can depend on the input found.
const verdictsFor = { agrees: ['proved', 'passed'], lawful: ['proved', 'passed', 'undecided'], wrong: classes };

function moduleText(signature, body) {
  if (body.startsWith('define')) return body;
  const [, result, parameters] = /^(.*?) (\(.*)$/.exec(signature);
  const [instructions, attributes = ''] = body.split(' | ').reverse();
  const ends = /\b(?:ret|br) (?:(?! {2}).)*$/.test(instructions);
  const exit = ends ? '' : result === 'void' ? 'ret void' : `ret ${result} %r`;
  return `define ${result} @f${parameters} ${attributes} { ${instructions} ${exit} }`;
}

function* casesIn(text) {
  const latest = {};
  for (const line of text.trim().replace(/\n +/g, '  ').split('\n')) {
    if (line[0] === '=') latest['+'] = '';
    latest[line[0]] = line.slice(2);
    if (line[0] !== '>') continue;
    const [name, outcomes] = latest['='].split(': ');
    const [forward, backward] = outcomes.split(', ');
    const [first, second] = ['<', '>'].map((side) => `${latest['+']}\n${moduleText(latest[':'], latest[side])}`);
    yield { name, before: first, after: second, wanted: forward };
    if (backward) yield { name: `${name}, in reverse`, before: second, after: first, wanted: backward };
  }
}

const folder = projectPath('test/fixtures/rules');

describe.each(readdirSync(folder))('%s', (file) => {
  const link = file === 'builtins.rules' ? linker([]) : undefined;
  for (const { name, before, after, wanted } of casesIn(readFileSync(`${folder}/${file}`, 'utf8'))) {
    test(`${name}: ${wanted}`, () => {
      const [pair] = pairFunctions(parseModule(before), parseModule(after));
      const result = functionResultOf(file, 'f', comparePrograms(pair, { effort: quick, link }));
      const evidence = result.lines?.join('; ') ?? result.reason;
      expect(verdictsFor[wanted] ?? [wanted], evidence).toContain(result.class ?? result.verdict);
    });
  }
});
