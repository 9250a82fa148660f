import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { randomFor } from '../../fuzz/random.ts';
import { failuresNow, recordFailure, replay } from '../../src/campaign/failure-record.ts';
import { judgeOptionsOf } from '../../src/check/options.ts';
import { parse } from '../../src/index.ts';
import { openSubject } from '../../src/subjects/open.ts';
import { scratchFiles } from '../support/cli.ts';
import { crash, plantedFaults } from '../support/planted-faults.ts';
import { fuzzWith, gateWith, isRed } from './support.ts';

const file = scratchFiles();

// In each of these, any change that a planted fault makes to the text changes a result. So the text is the oracle.
const bodies = [
  ...['fadd', 'fsub', 'fmul', 'fdiv', 'frem'].map((op) => ['half', `${op} half %a, %b`]),
  ...['olt', 'ogt', 'ueq'].map((predicate) => ['i1', `fcmp ${predicate} half %a, %b`]),
  ['half', 'sitofp i16 %n to half'],
  ['half', 'select i1 %c, half %a, half 0xH3C00'],
  ['half', 'select i1 %c, half %a, half 0xH4000'],
];
const functions = bodies.map(([type, body], index) => {
  const parameters = ['half %a', 'half %b', 'i16 %n', 'i1 %c'].filter((each) => body.includes(each.slice(-2)));
  return `define ${type} @f${index}(${parameters.join(', ')}) {\n  %r = ${body}\n  ret ${type} %r\n}\n`;
});

/** A pipe has the status of its last command, so a crash goes last, and two crashes are one command. */
const both = (a, b) =>
  a.kind === 'crash' && b.kind === 'crash'
    ? crash(`(${a.op}|${b.op})`)
    : (a.kind === 'crash' ? [b, a] : [a, b]).map(({ command }) => command).join(' | ');
const outputs = new Map();
function outputOf(command, input) {
  const key = command + input;
  if (!outputs.has(key)) {
    const { status, stdout } = spawnSync('sh', ['-c', command], { input, encoding: 'utf8' });
    outputs.set(key, `${status} ${stdout}`);
  }
  return outputs.get(key);
}
const isNewlyWrong = (first, command, text) =>
  ![`0 ${text}`, outputOf(first.command, text)].includes(outputOf(command, text));

const random = randomFor(13);
const all = plantedFaults.flatMap((first) =>
  plantedFaults.filter((second) => second !== first).map((second) => [first, second]),
);
const pairs = Array.from({ length: 200 }, () => all.splice(random.nextInt(0, all.length - 1), 1)[0]);

test('of 200 pairs of faults, the record of the first excuses a function just where the second changes nothing', async () => {
  const options = judgeOptionsOf({ effort: 'quick' });
  const open = async (command) => {
    const spec = { kind: 'command', command, timeoutMs: 120_000 };
    return { spec, subject: await openSubject(spec) };
  };
  const records = new Map();
  const seen = { excused: 0, refused: 0 };
  for (const fault of plantedFaults) {
    const opened = await open(fault.command);
    const wrong = functions.filter((text) => outputOf(fault.command, text) !== `0 ${text}`);
    expect(wrong, fault.name).not.toEqual([]);
    for (const text of wrong) {
      const stored = { program: text.split('\n') };
      const record = await recordFailure(opened.subject, stored, options);
      expect(await replay(opened, stored, record, options), fault.name).toBe('same');
      records.set(fault, [...(records.get(fault) ?? []), { text, stored, record }]);
    }
  }
  for (const [first, second] of pairs) {
    for (const command of [both(first, second), second.command]) {
      const opened = await open(command);
      for (const { text, stored, record } of records.get(first)) {
        const isNew = isNewlyWrong(first, command, text);
        expect((await replay(opened, stored, record, options)) === 'changed', `${first.name}; ${command}`).toBe(isNew);
        seen[isNew ? 'refused' : 'excused']++;
      }
    }
  }
  expect(Math.min(seen.excused, seen.refused)).toBeGreaterThan(20);
  expect(await failuresNow((await open('cat')).subject, { program: [functions[0]] }, options)).toEqual([]);
});

// A gate takes about a second, so only some pairs go through all of it. FAULT_PAIRS=200 runs them all.
const sampled = Number(process.env.FAULT_PAIRS ?? 3);

const baselines = new Map();
async function baselineFor(name, write) {
  if (!baselines.has(name)) baselines.set(name, await write(file(`${name}.json`)));
  return file(`${name}.json`);
}

test.for(pairs.slice(0, sampled).map((pair) => [pair[0].name, pair[1].name, ...pair]))(
  'the gate knows %s, and not %s',
  async ([name, , first, second]) => {
    // One function stays right, and is changed, so that a run in which all else crashes still decides something.
    const text = `${functions.join('')}define i8 @right(i8 %x, i8 %y) {\n  %r = and i8 %x, %y\n  ret i8 %r\n}\n`;
    expect(parse(text).functions.size).toBe(functions.length + 1);
    const run = (command, more) => gateWith(text, { cmd: `sed 's/i8 %x, %y$/i8 %y, %x/' | ${command}` }, more);
    const baseline = await baselineFor(`gate ${name}`, async (path) => {
      await run(first.command, { baseline: path, updateBaseline: true });
      expect(isRed(await run(first.command, { baseline: path }))).toBe(false);
    });
    for (const command of [both(first, second), second.command]) {
      const expected = functions.flatMap((each, index) => (isNewlyWrong(first, command, each) ? [`f${index}`] : []));
      const outcome = await run(command, { baseline });
      expect(outcome.results.filter(({ status }) => status === 'new').map((result) => result.function)).toEqual(
        expected,
      );
      if (expected.length > 0) expect(isRed(outcome)).toBe(true);
    }
  },
);

// With more pairs come faults that take more programs to show.
const programs = process.env.FAULT_PAIRS ? 300 : 100;
const mismatchPairs = pairs.filter((pair) => pair.every(({ kind }) => kind !== 'crash'));
test.for(mismatchPairs.slice(1, Math.ceil(sampled / 5) + 1).map((pair) => [pair[0].name, pair[1].name, ...pair]))(
  'a campaign knows %s, and not %s',
  async ([name, , first, second]) => {
    const baseline = await baselineFor(`fuzz ${name}`, async (path) => {
      await fuzzWith({ cmd: first.command }, { programs, baseline: path, updateBaseline: true });
      expect((await fuzzWith({ cmd: first.command }, { programs, baseline: path })).fresh).toEqual([]);
    });
    for (const cmd of [both(first, second), second.command].filter((each) =>
      functions.some((text) => isNewlyWrong(first, each, text)),
    ))
      expect((await fuzzWith({ cmd }, { programs, baseline })).fresh, cmd).not.toEqual([]);
  },
);
