import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { format } from 'node:util';
import { createContext, Script } from 'node:vm';
import { InputError } from '../../../interp/base/errors.ts';
import type { Module } from '../../../interp/ir/module.ts';
import { parseModule } from '../../../interp/ir/parse/parser.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { builtInPasses } from '../../passes/catalogue.ts';
import type { Pass } from '../../passes/pass.ts';
import * as toolkit from '../../passes/toolkit.ts';
import { beginCall } from '../../system/activity.ts';
import { logSafe } from '../../system/words.ts';

/** A pass failed in a way that the message describes in full. */
export class PassFailure extends Error {}

type PluginFunction = (module: Module, option: string | undefined, tools: typeof toolkit) => Module;

/** A pass as a plugin exports it. */
type PluginPass = PluginFunction | (Partial<Pick<Pass, 'description' | 'options'>> & { readonly run: PluginFunction });

/** A pass gets less time than a tool, as it is given one function at a time. */
const passTimeMs = { first: 5000, least: 100 } as const;

const caller = new Script('work()');
const context = createContext({});

/** Only a script that `vm` started can be interrupted, so the pass is called from one. */
function withTimeLimit<T>(work: () => T, timeout: number): T {
  const { log, info, debug, warn, error } = console;
  // Standard output is for results, and what a pass prints may hold names from the program.
  const note = (...values: unknown[]): void => error('%s', logSafe(format(...values)));
  Object.assign(console, { log: note, info: note, debug: note, warn: note, error: note });
  try {
    return caller.runInContext(Object.assign(context, { work }), { timeout: Math.ceil(timeout) });
  } finally {
    Object.assign(console, { log, info, debug, warn, error });
  }
}

function reread(output: Module): Module {
  let text: string;
  try {
    text = printModule(output);
  } catch {
    throw new PassFailure(
      output instanceof Promise
        ? 'returned a promise; a pass must be synchronous'
        : 'did not return a well-formed module',
    );
  }
  try {
    return parseModule(text);
  } catch (error) {
    throw new PassFailure(`made invalid IR: ${(error as { problem?: string }).problem ?? error}`);
  }
}

function guarded(pass: PluginPass, file: string, timeoutMs: number): Pass {
  const {
    run,
    description = `From ${basename(file)}`,
    options,
  } = typeof pass === 'function' ? { run: pass, description: undefined, options: undefined } : pass;
  let slowestMs = 0;
  let hasHung = false;
  return {
    description,
    options,
    run(module: Module, option?: string): Module {
      // A copy, since a pass that changed its input in place would seem to have changed nothing.
      const copy = parseModule(printModule(module));
      // A pass that hangs once tends to hang often.
      const limitMs = Math.min(timeoutMs, hasHung ? Math.max(passTimeMs.least, 50 * slowestMs) : passTimeMs.first);
      const start = performance.now();
      const endCall = beginCall();
      let timedOut = false;
      try {
        const output = withTimeLimit(() => run.call(pass, copy, option, toolkit), limitMs);
        slowestMs = Math.max(slowestMs, performance.now() - start);
        if (output instanceof Promise) output.catch(() => {});
        return reread(output);
      } catch (error) {
        if ((error as NodeJS.ErrnoException | undefined)?.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
        hasHung = timedOut = true;
        throw new PassFailure('did not return within its time limit');
      } finally {
        endCall(timedOut);
      }
    },
  };
}

const isPass = (value: unknown): value is PluginPass =>
  typeof value === 'function' || typeof (value as Pass | undefined)?.run === 'function';

async function exportedPasses(file: string): Promise<[string, unknown][]> {
  if (!existsSync(file)) throw new InputError(`cannot read the plugin ${file}: no such file`);
  let exported: unknown;
  try {
    exported = (await import(pathToFileURL(resolve(file)).href)).default;
  } catch (error) {
    throw new InputError(`cannot load the plugin ${file}: ${String(error).split('\n')[0]}`);
  }
  if (isPass(exported)) return [[basename(file).replace(/\.\w+$/, ''), exported]];
  const entries = typeof exported === 'object' && exported !== null ? Object.entries(exported) : [];
  if (entries.length === 0)
    throw new InputError(
      `the plugin ${file} has no passes: its default export must be a pass, or an object of passes by name`,
    );
  return entries;
}

/** The built-in passes, and those of these plugins. */
export async function loadPasses(files: readonly string[], timeoutMs: number): Promise<ReadonlyMap<string, Pass>> {
  const passes = new Map(builtInPasses);
  for (const file of files) {
    for (const [name, pass] of await exportedPasses(file)) {
      if (!isPass(pass))
        throw new InputError(`'${name}' in the plugin ${file} is neither a function nor an object with a run function`);
      if (passes.has(name) || /[,:]/.test(name))
        throw new InputError(
          `the plugin ${file} cannot name a pass '${name}': the name is taken, or has a comma or colon`,
        );
      passes.set(name, guarded(pass, file, timeoutMs));
    }
  }
  return passes;
}
