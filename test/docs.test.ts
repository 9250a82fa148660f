import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { mainFor, scratchFiles } from './support/cli.ts';
import { needTools, projectPath } from './support/environment.ts';

const pages = [
  'README.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  ...readdirSync(projectPath('docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const textOf = (page) => readFileSync(projectPath(page), 'utf8');

/** The commands of a page's shell blocks. Those of npm are what runs this test. */
const commandsOf = (page) =>
  [...textOf(page).matchAll(/^```sh\n(.*?)^```/gms)]
    .flatMap(([, block]) => block.split('\n'))
    .filter((line) => /^(?!(?:\w+=\S+ )*npm |#)\S/.test(line));

/** The same command, cut down to seconds where it would take a night. */
function shortened(command) {
  if (/^halfcheck sweep/.test(command))
    return command.replace(/ --(?:op|plot) \S+/g, '').replace('sweep', 'sweep --op sqrt');
  if (!/^halfcheck (?:fuzz|gate)/.test(command) || /--programs|--resume/.test(command)) return command;
  // The gate's own tests run the whole corpus.
  const few = ['fadd', 'fma', 'widened_quotient', 'widened_fma', 'f0', 'f1', 'f2']
    .map((name) => ` --function ${name}`)
    .join('');
  return command.replace(/^halfcheck (\w+)/, (start, name) => `${start} --programs 10${name === 'gate' ? few : ''}`);
}

const file = scratchFiles();

/** A folder with the examples, and stand-ins for the files of the reader's own that the pages speak of. */
function folderFor(page, commands) {
  const narrowed = `define half @f(half %a, half %b) {
    %x = fpext half %a to float  %y = fpext half %b to float  %p = fmul ninf float %x, %y  %r = fptrunc float %p to half  ret half %r }`;
  const [kernel] = ['kernel.ll', 'before.ll', 'reports/.keep', 'docs/.keep'].map((name) =>
    file(join(page, name), narrowed),
  );
  const folder = dirname(kernel);
  symlinkSync(projectPath('examples'), join(folder, 'examples'));
  if (commands.some((command) => command.includes('after.ptx'))) {
    execFileSync('llc-22', ['-mtriple=nvptx64', 'before.ll', '-o', 'after.ptx'], { cwd: folder });
  }
  return folder;
}

describe.each(pages)('%s', (page) => {
  const commands = commandsOf(page);

  test.runIf(commands.length > 0)('has commands that work', (context) => {
    const tools = new Set(commands.join(' ').match(/\b(?:opt|llc)-\d+\b/g));
    needTools(context, ...tools, ...(tools.size > 0 ? ['clang-22', 'qemu-aarch64'] : []));
    const cwd = folderFor(page, commands);
    for (const command of commands) {
      const script = `halfcheck() { "$NODE" "$MAIN" "$@"; }\n${shortened(command)}`;
      const { status, stderr } = spawnSync('sh', ['-c', script], {
        cwd,
        encoding: 'utf8',
        env: { ...process.env, NODE: process.execPath, MAIN: mainFor(command.split(' ')) },
      });
      // A real compiler may or may not fail on a few random programs.
      const mayFind = /^halfcheck fuzz/.test(command) && !/--exit-zero/.test(command);
      expect(/exits 1/.test(command) ? [1] : mayFind ? [0, 1] : [0], `${command}\n${stderr}`).toContain(status);
    }
  });

  test('has links that lead somewhere', () => {
    const targets = [...textOf(page).matchAll(/\]\((?!https?:|#)([^)#]+)/g)].map(([, target]) => target);
    expect(targets.filter((target) => !existsSync(join(dirname(projectPath(page)), target)))).toEqual([]);
  });
});
