import { spellName } from '../../interp/ir/names.ts';
import { shellQuote } from '../system/shell.ts';
import { oneLine } from '../system/words.ts';
import { forLit } from './compiler.ts';
import { driverName } from './driver.ts';
import { listingFilter, listingOf, type Noise } from './listing.ts';
import { paragraphs, runtimeText } from './shell-text.ts';
import { type Folding, foldingFlags } from './value-scripts.ts';

/** What every lit test of a finding has. */
export interface TestParts {
  readonly command: string;
  readonly name: string;
  readonly ir: string;
  readonly notes: readonly string[];
}

const commented = (lines: readonly string[]): string => lines.map((line) => `; ${line}`.trimEnd()).join('\n');

function testOf({ ir, notes }: TestParts, run: string, ...rest: string[]): string {
  // Neither lit nor FileCheck must take a name of the user's for a directive.
  const safe = notes.map((note) => oneLine(note).replace(/\b([A-Z][A-Z-]+)(?=[:.])/g, '$1 '));
  return paragraphs(`; RUN: ${run}`, commented(safe), ir, ...rest);
}

const nameCheck = (name: string): string =>
  `CHECK{LITERAL}: ${/^[\w.]+$/.test(name) ? name : spellName(name).slice(1, 2)}`;

/** It passes once the program compiles. */
export const crashTest = (parts: TestParts): string =>
  testOf(parts, `${parts.command} | FileCheck %s`, commented([nameCheck(parts.name)]));

/** It passes once ptxas accepts the output. */
export function assemblingTest(parts: TestParts): string {
  const [, architecture] = [...parts.command.matchAll(/-mcpu[= ](sm_\w+)/g)].at(-1) ?? [];
  return testOf(parts, `${parts.command} > %t.ptx && ptxas -arch=${architecture} -c %t.ptx -o %t.o`);
}

/** It passes on any output but the wrong one. */
export function matchingTest(parts: TestParts, output: string, noise: Noise): string {
  const wrong = listingOf(output, noise)
    .map((line) => `${line};`)
    .join('');
  return testOf(
    parts,
    `${parts.command} | ${forLit(listingFilter(noise))} | tr '\\n' ';' | FileCheck %s`,
    commented([
      'The wrong output, on one line. Once it is fixed, check for the right one.',
      `CHECK-NOT{LITERAL}: ${wrong}`,
    ]),
  );
}

/** It passes if the output folds to an allowed result. */
export function foldingTest(parts: TestParts, { driver, expectations, seeksPoison, hasParameters }: Folding): string {
  // The inliner would leave a strictfp function out of the driver, and nothing would be checked.
  const inlining = /\bstrictfp\b/.test(parts.ir) ? ` ${shellQuote(`-force-attribute=${parts.name}:alwaysinline`)}` : '';
  const folding = foldingFlags(parts.name, [`${driverName}:optnone`, `${driverName}:noinline`]) + inlining;
  // A wrong fold of constants may be mended by not folding them, and then the second opt leaves them too.
  const checks = hasParameters
    ? expectations.map(
        ({ allowed }) => `CHECK: call void @repro_show.{{.*}}${allowed ? '(i{{[0-9]+ -?[0-9]+}}, i1 true)' : ''}`,
      )
    : [
        'CHECK-NOT: call void @repro_show.{{.*, i1 (false|poison|undef)}})',
        ...(expectations.every(({ allowed }) => allowed) ? ['CHECK-NOT: call void @repro_show.{{.* undef, }}'] : []),
        'CHECK: ret void',
      ];
  const awk = runtimeText('repro/poison.awk').trimEnd().split('\n');
  const spelling = seeksPoison ? ["sed -n 's/^; AWK //p' %s > %t.awk && ", 'awk -f %t.awk | '] : ['', ''];
  return testOf(
    parts,
    `${spelling[0]}${parts.command} | ${spelling[1]}opt ${forLit(folding)} | FileCheck %s`,
    commented([
      'The second opt folds this to constants: each result, and whether it is allowed.',
      `CHECK-LABEL: define void @${driverName}(`,
      ...checks,
    ]),
    driver,
    seeksPoison ? commented(awk.map((line) => `AWK ${line}`)) : '',
  );
}

/** For a subject that only halfcheck can run. */
export const halfcheckTest = (parts: TestParts): string =>
  testOf(parts, `${parts.command} --json | FileCheck %s`, commented(['CHECK-NOT: "verdict": "{{mismatch|crash}}"']));
