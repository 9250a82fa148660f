// Parsing a bundle is a third of the cost of a short command, so each is kept as a script with V8's bytecode beside it.
// V8 takes bytecode only under the flags that it was made with, so this file also runs as a program, to make it.
import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { cachedDataVersionTag, setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';

/** Node 20 takes bytecode for no ES module. A bundle imports only Node's own modules, and plugins. */
function asScript(code) {
  const body = code
    .replace(/^#!.*node$|^export \{\};$/gm, '')
    .replace(/^import (?:(?:\* as )?([\w$]+),? )?(?:\{(.*)\} )?from (".*");$/gm, (_, whole, named = '', module) => {
      const own = `const {${named.replaceAll(' as ', ': ')}} = scriptHost.require(${module});`;
      return whole ? `${own} const ${whole} = scriptHost.require(${module});` : own;
    })
    .replaceAll('await import(', 'await scriptHost.import(')
    .replaceAll('import.meta.', 'scriptHost.')
    // ASCII needs no decoding.
    .replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return `(async function (scriptHost) { 'use strict';${body}\n})`;
}

/** Under other flags than those that were prepared for, it compiles the source as usual. */
const loader = `const { existsSync, readFileSync } = require('node:fs');
const filename = __filename + '.script';
const bytecode = filename + require('node:v8').cachedDataVersionTag();
const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
const script = new (require('node:vm').Script)(readFileSync(filename, 'latin1'), { filename, cachedData });
script.runInThisContext()({ require, import: (url) => import(url) });
`;

/** Replaces a bundle by a CommonJS file that runs it. */
export function makeScript(path) {
  writeFileSync(`${path}.script`, asScript(readFileSync(path, 'utf8')));
  writeFileSync(path, loader);
}

function writeBytecode(path) {
  const filename = `${path}.script`;
  setFlagsFromString('--no-lazy');
  const script = new Script(readFileSync(filename, 'latin1'), { filename });
  setFlagsFromString('--lazy');
  writeFileSync(filename + cachedDataVersionTag(), script.createCachedData());
}

const thisFile = fileURLToPath(import.meta.url);

/** For a process that was started with the flags `given`, and has set those in `set` since. */
export const prepareBytecode = (paths, { given = [], set = [] }) =>
  promisify(execFile)(process.execPath, [...given, thisFile, JSON.stringify({ paths, set })]);

if (process.argv[1] === thisFile) {
  const { paths, set } = JSON.parse(process.argv[2]);
  for (const flag of set) setFlagsFromString(flag);
  for (const path of paths) writeBytecode(path);
}
