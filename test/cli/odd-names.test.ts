import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { logSafe, logSafeJson } from '../../src/system/words.ts';
import { fmaViaFloat, gate } from '../gate/support.ts';
import { halfcheck, scratchFiles } from '../support/cli.ts';
import { needTools } from '../support/environment.ts';

const file = scratchFiles();
const body =
  '(half %a, half %b, half %c) {\n  %r = call half @llvm.fma.f16(half %a, half %b, half %c)\n  ret half %r\n}\n';
const moduleOf = (...names) =>
  `declare half @llvm.fma.f16(half, half, half)\n${names.map((name) => `define half @"${name}"${body}`).join('')}`;
const odd = String.raw`a\0A::error::b\0D ::warning::##[error]`;
const oddFile = file('x\n::error::##[group].ll', moduleOf(odd));

/** The lines that GitHub's or Azure's runner would obey. */
const commandsIn = (log) =>
  log.split(/[\r\n]/).filter((line) => line.trim().startsWith('::') || /##(vso)?\[/.test(line));

test.for(['::a::', 'a\n \t::b', 'a\r::b', ':::a', 'a ##[b]', '##vso[a]', '###[a]'])('%j gives no command', (text) => {
  expect(commandsIn(text)).not.toEqual([]);
  expect(commandsIn(logSafe(text))).toEqual([]);
  const json = logSafeJson(JSON.stringify([text], undefined, 2));
  expect([commandsIn(json), JSON.parse(json)]).toEqual([[], [text]]);
});

test('other text is left alone, and IR keeps its names', () => {
  expect(logSafe('llvm::Value ## [a]\n: :')).toBe('llvm::Value ## [a]\n: :');
  expect([...readModule(logSafe(moduleOf('##[a]'))).functions.keys()]).toContain('##[a]');
});

const plugin = file(
  'talks.mjs',
  `export default (module) => { console.log('a\\n::error::said'); throw new Error('b\\n::error::thrown'); };`,
);
const tool = String.raw`printf 'a\n::error::said\n##[error]said\n' >&2; false {in}`;

test.for([
  ['a name and a path', ['check', oddFile, ...fmaViaFloat], String.raw`@a\0A::error::b`],
  ['a name in JSON', ['check', oddFile, ...fmaViaFloat, '--json'], 'error]'],
  ['a name in IR', ['apply', oddFile, ...fmaViaFloat], 'error]'],
  ['a path in an error', ['run', file('none\n::error::missing')], 'error::missing'],
  ['a line in a parse error', ['check', file('bad.ll', '::error::here ##[error]\n')], 'error::here'],
  ['what a tool says', ['apply', oddFile, '--cmd', tool], 'said'],
  ['what a plugin says', ['check', oddFile, '--plugin', plugin, '--passes', 'talks'], 'error::said'],
])('%s gives a CI runner no command', async ([, words, shown]) => {
  const { stdout, stderr } = await halfcheck(words);
  expect(stdout + stderr).toContain(shown);
  expect(commandsIn(`${stdout}\n${stderr}`)).toEqual([]);
});

test('an XML parser reads the JUnit report, whatever the names', async (context) => {
  needTools(context, 'python3');
  const names = ['a]]>b', '<![CDATA[]]]]>', String.raw`\01\1B\7F\EF\BF\BF`, String.raw`\22'&#0;-->`];
  const own = file(']]>\x02.ll', moduleOf(...names));
  await gate([own, ...fmaViaFloat, '--skip-corpus', '--programs', '0', '--jobs', '1', '--junit', file('junit.xml')]);
  const script = `import json, sys, xml.etree.ElementTree as tree
print(json.dumps([[case.get('name'), case.findtext('failure')] for case in tree.parse(sys.argv[1]).iter('testcase')]))`;
  const cases = JSON.parse(execFileSync('python3', ['-c', script, file('junit.xml')], { encoding: 'utf8' }));
  expect(cases.slice(0, 4).map(([name]) => name)).toEqual([...names.slice(0, 3), `"'&#0;-->`]);
  expect(cases[0][1]).toContain('@a]]>b');
});
