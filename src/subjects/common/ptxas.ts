import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { SetupError, ToolFailure } from '../../system/errors.ts';
import { findExecutable } from '../../system/executables.ts';
import { withTemporaryFolder } from '../../system/temporary-folder.ts';
import { runTool, type ToolResult } from '../../system/tool.ts';
import { describeFailure, firstLine, succeeded } from '../../system/tool-failure.ts';

/** How the reason of a crash begins if it is that ptxas refuses the code. */
export const rejectionPrefix = 'ptxas rejects the PTX: ';
export const inlineSuffix = ' (in inline assembly)';

/** A short time-out is meant for the tool under test. */
const timeoutMs = 120_000;

/** The program asks too much of the GPU, however it is compiled. */
const limitMessage = /too much|too many|too large|larger than|exceeds|out of memory/i;

const commentOrString = /"[^"\n]*"|\/\/.*|\/\*[\s\S]*?\*\//g;

const withoutComments = (ptx: string): string => ptx.replace(commentOrString, (text) => text.replace(/[^\n]+/g, ' '));

const startOfFunction = new RegExp(
  `${commentOrString.source}|[;}](?=(?:[ \\t]*\\.\\w+)*?[ \\t]*\\.(?:func|entry)\\b)`,
  'g',
);

/** ptxas names only the line of a fault, so no two functions may share one. */
const withFunctionsApart = (ptx: string): string =>
  ptx.replace(startOfFunction, (text) => (text.length === 1 ? `${text}\n` : text));

/** The `.version` and `.target` directives, each with the one operand that a ptxas may not know. */
function headerOf(ptx: string): string[] {
  const code = withoutComments(ptx);
  return [/\.version\s+[\d.]+/, /\.target\s+\w+/].flatMap((directive) => directive.exec(code)?.[0] ?? []);
}

/** With a virtual architecture ptxas checks the code and generates none, in a tenth of the time. */
function run(ptx: string): Promise<ToolResult> {
  const [, architecture] = /\bsm_(\w+)/.exec(headerOf(ptx).join(' ')) ?? [];
  return withTemporaryFolder((folder) => {
    writeFileSync(join(folder, 'after.ptx'), ptx);
    return runTool('ptxas', [`-arch=compute_${architecture}`, '-c', join(folder, 'after.ptx')], { timeoutMs });
  });
}

/** Without the names and numbers of one program, so that a fault has one message. */
const generalise = (message: string): string =>
  firstLine(message).replace(/(?<!(?:[Ii]nstruction|[Mm]odifier|Feature|type) )'[^' ]+'/g, "'@_'");

interface Rejection {
  /** Counted from 0; undefined if ptxas names none. */
  readonly line: number | undefined;
  readonly message: string;
}

function errorsIn({ stderr, stdout }: ToolResult): Rejection[] {
  const found = [...`${stderr}\n${stdout}`.matchAll(/^ptxas\b(?:.*, line (\d+);)? +(?:error|fatal) *: (.*)/gm)];
  return found.flatMap(([, line, message]) =>
    /aborted due to/.test(message) ? [] : [{ line: line ? Number(line) - 1 : undefined, message }],
  );
}

/** For each line, the function that it is part of. */
function ownersOf(code: readonly string[]): (string | undefined)[] {
  let [owner, depth]: [string | undefined, number] = [undefined, 0];
  return code.map((line, at) => {
    if (depth === 0 && /\.(?:func|entry)\b/.test(line))
      owner = /\.(?:func|entry)\s*(?:\([^)]*\)\s*)?([\w$.]+)/.exec(code.slice(at, at + 4).join(' '))?.[1];
    const own = owner;
    depth += line.split('{').length - line.split('}').length;
    if (depth === 0 && /[;}]\s*$/.test(line)) owner = undefined;
    return own;
  });
}

/**
 * What ptxas has against the text, with the function that each fault lies in as its `symbol`. If ptxas fails without
 * saying where, that may be its own fault, and is no crash.
 */
export async function faultsIn(text: string): Promise<ToolFailure[]> {
  const ptx = withFunctionsApart(text);
  const result = await run(ptx);
  if (succeeded(result)) return [];
  const errors = errorsIn(result);
  const faults = errors.filter(({ message }) => !limitMessage.test(message));
  if (errors.length > 0 && faults.length === 0) return [];
  const lines = ptx.split('\n');
  const owners = ownersOf(withoutComments(ptx).split('\n'));
  const placed = faults.flatMap(({ line, message }) => {
    if (line === undefined) return [];
    const marker = lines.slice(0, line).findLast((above) => /\/\/ (?:begin|end) inline asm/.test(above));
    const reason = `${rejectionPrefix}${generalise(message)}${marker?.includes('begin') ? inlineSuffix : ''}`;
    return new ToolFailure('crash', reason, { symbol: owners[line] });
  });
  if (placed.length > 0) return placed;
  const cause = faults.length > 0 ? generalise(faults[0].message) : describeFailure(result, timeoutMs);
  return [new ToolFailure('unusable', `ptxas fails on the PTX: ${cause}`)];
}

/** The first of the faults that lies in this function, in one that it leads to, or outside all functions. */
export function faultFor(name: string, ptx: string, faults: readonly ToolFailure[]): ToolFailure | undefined {
  const code = withoutComments(withFunctionsApart(ptx)).split('\n');
  const owners = ownersOf(code);
  const reached = new Set([name]);
  const functions = new Set(owners);
  for (const caller of reached)
    for (const word of code.flatMap((line, at) => (owners[at] === caller ? (line.match(/[\w$.%]+/g) ?? []) : [])))
      if (functions.has(word)) reached.add(word);
  return faults.find(({ symbol }) => symbol === undefined || reached.has(symbol));
}

export type Ptxas =
  | { readonly version: string; readonly problem?: undefined }
  | { readonly version?: undefined; readonly problem: string };

/** The ptxas of the PATH, if there is one that knows the PTX version and the architecture that this text names. */
export async function findPtxas(ptx: string): Promise<Ptxas> {
  if (!findExecutable('ptxas')) return { problem: 'no ptxas is on the PATH' };
  const header = headerOf(ptx);
  try {
    const [banner, trial] = await Promise.all([
      runTool('ptxas', ['--version'], { timeoutMs }),
      run(`${header.join('\n')}\n.address_size 64\n.visible .entry probe() { ret; }\n`),
    ]);
    const version = ['ptxas', ...(/(?<=\bV)\d[\d.]*/.exec(banner.stdout.toString()) ?? [])].join(' ');
    if (succeeded(trial)) return { version };
    const complaint = errorsIn(trial)[0]?.message ?? describeFailure(trial, timeoutMs);
    return { problem: `${version} does not take ${header.join(' ')} (${firstLine(complaint)})` };
  } catch (error) {
    if (error instanceof SetupError) return { problem: error.message };
    throw error;
  }
}

export const unassembled = (problem: string): string => `${problem}, so the PTX is not assembled`;
