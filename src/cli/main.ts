#!/usr/bin/env node
import { InputError, SourceError } from '../../interp/base/errors.ts';
import { tuneEngine } from '../system/engine-flags.ts';
import { SetupError, SubjectCrash } from '../system/errors.ts';
import { describeSystemError } from '../system/text.ts';
import { version } from '../system/version.ts';
import { exitCodes } from './command.ts';
import { commands } from './commands.ts';
import { withConfig } from './config.ts';
import { asksToBisect, forBisecting } from './exit-code.ts';
import { text } from './option-values.ts';
import { note, print } from './output.ts';

/** yargs drops a lone `-` where it expects a positional argument, so it crosses under this name. */
const standardInput = '\0stdin';

function restoreDashes(value: unknown): unknown {
  return Array.isArray(value) ? value.map(restoreDashes) : value === standardInput ? '-' : value;
}

/** An empty value is most often a shell variable that was not set. */
function refuseEmptyValues(args: object): void {
  const [name] = Object.entries(args).find(([key, value]) => value === '' && key !== 'args') ?? [];
  if (name !== undefined) throw new InputError(`the value of '${name}' is empty`);
}

interface YargsInternals {
  getInternalMethods?(): { getUsageInstance?(): { cacheHelpMessage(): void } };
}

/** yargs lays out the help with each command that it runs, for a failure that we report without it. No option stops that. */
function skipCachedHelp(parser: object): void {
  const usage = (parser as YargsInternals).getInternalMethods?.().getUsageInstance?.();
  if (usage) usage.cacheHelpMessage = (): void => {};
}

const nameIn = (usage: string): string => usage.split(' ')[0];

let isBisecting = asksToBisect(process.argv);

async function main(given: readonly string[]): Promise<number> {
  if (given.length === 1 && given[0] === '--version') {
    print(version);
    return exitCodes.ok;
  }
  const { default: yargs } = await import('yargs');
  const words = await withConfig(
    given,
    commands.map(({ usage }) => nameIn(usage)),
  );
  isBisecting = asksToBisect(words);
  let code: number = exitCodes.ok;
  const parser = yargs(words.map((word) => (word === '-' ? standardInput : word)))
    .scriptName('halfcheck')
    .usage('$0 <command> [options]\n\nFinds half-precision miscompiles by running LLVM IR bit for bit.')
    .epilogue('Exit codes: 0 nothing found, 1 a mismatch or crash, 2 bad input or usage, 3 too little was checked.')
    .parserConfiguration({
      'nargs-eats-options': true,
      'camel-case-expansion': false,
      'dot-notation': false,
      'boolean-negation': false,
      'parse-positional-numbers': false,
    })
    .option('config', text('A JSON file of options, which the command line overrides'))
    .locale('en')
    .version(version)
    .alias('help', 'h')
    .wrap(Math.min(120, process.stdout.columns || 120))
    .demandCommand(1, 'give a command, such as check or fuzz')
    .recommendCommands()
    .strict()
    .exitProcess(false)
    .fail((message, error) => {
      throw message === null
        ? error
        : new InputError(`${message.replace(/\s*\n\s*/g, ' ')}${error ? '' : ' (see --help)'}`);
    });
  skipCachedHelp(parser);
  for (const { usage, summary, load } of commands) {
    // The builder cannot do the loading: after an asynchronous one, yargs does not report a bad value to `fail`.
    const command = words.includes(nameIn(usage)) ? await load() : undefined;
    if (!command) {
      parser.command(usage, summary);
      continue;
    }
    parser.command(usage, summary, command.declare, async (args) => {
      refuseEmptyValues(args);
      code = await command.run(
        Object.fromEntries(Object.entries(args).map(([key, value]) => [key, restoreDashes(value)])),
      );
    });
  }
  await parser.parseAsync();
  return code;
}

function reportError(error: unknown): number {
  if (error instanceof InputError || error instanceof SetupError) {
    note(`halfcheck: ${error.message}${error instanceof SourceError ? `\n${error.excerpt}` : ''}`);
    if (error instanceof InputError) return exitCodes.badInput;
    return error instanceof SubjectCrash ? exitCodes.found : exitCodes.nothingChecked;
  }
  const { path } = error as NodeJS.ErrnoException;
  const cause = describeSystemError(error);
  if (cause) note(`halfcheck: ${path === undefined ? '' : `${path}: `}${cause}`);
  else
    note(
      `halfcheck: internal error: ${process.env.HALFCHECK_DEBUG ? (error as Error).stack : `${error} (HALFCHECK_DEBUG=1 shows where)`}`,
    );
  return cause && path !== undefined ? exitCodes.badInput : exitCodes.nothingChecked;
}

tuneEngine();

let exitCode: number | undefined;
// A plugin runs in this process, and must not choose its exit code.
process.on('exit', () => {
  if (exitCode === undefined) note('halfcheck: the process was ended before the work was done, perhaps by a plugin');
  const code = exitCode ?? exitCodes.nothingChecked;
  process.exitCode = isBisecting ? forBisecting(code) : code;
});
// A plugin's timer or promise may throw outside any call of its pass, even after the results are printed.
process.on('uncaughtException', (error: unknown) => {
  const cause = (process.env.HALFCHECK_DEBUG && (error as Error | undefined)?.stack) || String(error).split('\n')[0];
  note(`halfcheck: an exception was not caught, perhaps a plugin's: ${cause}`);
  exitCode ||= exitCodes.nothingChecked;
  process.exit();
});
// A reader such as `head` may close the pipe early.
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  if (error.code === 'EPIPE') return;
  exitCode = reportError(error);
  process.exit();
});
// Ctrl-C also ends the `tee` that reads our warnings, and the reports are still to be written.
process.stderr.on('error', () => {});
exitCode = await main(process.argv.slice(2)).catch(reportError);
