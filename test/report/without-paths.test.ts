import { expect, test } from 'vitest';
import { pathRemover } from '../../src/report/without-paths.ts';
import { scratchFiles } from '../support/cli.ts';

const file = scratchFiles();

test("a command loses its user's folders, and nothing that only looks like a path", () => {
  const tool = file('Jane Doe/bin/tool', '');
  const cases = [
    [`'${tool}' {in}`, "'tool' {in}"],
    [`${tool.replaceAll(' ', '\\ ')} -I${tool.replaceAll(' ', '\\ ')} 2>/dev/null`, 'tool -Itool 2>/dev/null'],
    ['/home/gone/opt -S|~/bin/fix', 'opt -S|fix'],
    ["sed '/fadd/d'", "sed '/fadd/d'"],
    ["sed 's/= fadd /fsub /g'", "sed 's/= fadd /fsub /g'"],
  ];
  for (const [command, expected] of cases) expect(pathRemover({ kind: 'command', command })(command)).toBe(expected);
});
