import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { openRunCommand } from '../../src/subjects/command/run-command.ts';
import { targets } from '../../src/subjects/llc/targets.ts';
import { shellQuote } from '../../src/system/shell.ts';
import { projectPath } from '../support/environment.ts';
import { backend, checkText, needTarget, script, verdictsOf } from './cpu-support.ts';

const text = readFileSync(projectPath('test/backends/pointers.ll'), 'utf8');
const names = [...text.matchAll(/^define \S+ @(\w+)/gm)].map(([, name]) => name);
const all = (verdict) => Object.fromEntries(names.map((name) => [name, verdict]));
const right = all(expect.stringMatching(/^p(?:assed|roved)$/));

const edits = [...text.matchAll(/^ {2}(.*) ; (\S+) is (\S+)$/gm)].map(([, line, from, to]) => {
  const [was, is] = [line, line.replace(from, to)].map((each) => each.replace(/ (?:@\w+|1\.0)$/, ' '));
  return `-e 's/${was}/${is}/'`;
});
const faulty = script('faulty-llc', `sed ${edits.join(' ')} | llc-22 "$@"`);

describe('pointers in structs, buffers and variables', () => {
  const kinds = targets.map(({ name }) => name).filter((name) => !/^(?:mips.*el|mips64|armel|loongarch64)$/.test(name));
  test.for([...kinds, 'nvptx64'])('raise no alarm on %s', async (name, context) => {
    needTarget(context, 22, name === 'nvptx64' ? 'x86_64' : name);
    // llc-22 selects between halves as floats there, which quiets a NaN.
    const expected = name === 's390x' ? { ...right, distance: 'mismatch' } : right;
    expect(verdictsOf(await checkText(backend('llc-22', name), text))).toEqual(expected);
  });

  test('raise no alarm with a runner of the user', async (context) => {
    needTarget(context, 22, 'x86_64');
    const command = `${shellQuote(projectPath('examples/runner.sh'))} {in} {inputs} {out}`;
    const runner = openRunCommand({ command, triple: undefined, timeoutMs: 60_000 });
    expect(verdictsOf(await checkText(runner, text))).toEqual(right);
  });

  test.for(['x86_64', 'wasm32', 'nvptx64'])('hide no fault on %s', async (name, context) => {
    needTarget(context, 22, name === 'nvptx64' ? 'x86_64' : name);
    expect(verdictsOf(await checkText(backend(faulty, name), text))).toEqual(all('mismatch'));
  });

  test('may be copied as numbers, but their bits are no evidence', async (context) => {
    needTarget(context, 22, 'x86_64');
    const loaded = '%data = load ptr, ptr %m  store half %x, ptr %data';
    const rulings = await checkText(
      backend('llc-22'),
      `define void @copied(ptr %m, ptr noalias %to, half %x) {
        ${loaded}  %bits = load i64, ptr %m  store i64 %bits, ptr %to  ret void }
      define i32 @read(ptr %m, half %x) { ${loaded}  %bits = load i32, ptr %m  ret i32 %bits }
      define void @overwritten(ptr %m, half %x) { ${loaded}  store half %x, ptr %m  ret void }
      define i64 @fromNull(ptr %p, i1 %c) {
        %q = select i1 %c, ptr null, ptr %p
        %a = ptrtoint ptr %p to i64  %b = ptrtoint ptr %q to i64  %r = sub i64 %a, %b  ret i64 %r }`,
    );
    expect(verdictsOf(rulings)).toEqual({
      copied: 'passed',
      read: 'undecided',
      overwritten: 'undecided',
      fromNull: 'undecided',
    });
  });
});
