import type { Argv } from 'yargs';

export const exitCodes = { ok: 0, found: 1, badInput: 2, nothingChecked: 3 } as const;

/** One of halfcheck's commands. */
export interface Command {
  /** Its name and positional arguments, as yargs reads them. */
  readonly usage: string;
  readonly summary: string;
  readonly declare: (parser: Argv) => Argv;
  /** Gives the exit code. */
  readonly run: (args: object) => Promise<number>;
}

/** Ties the type of a command's arguments to its declarations. */
export function command<Args>(
  usage: string,
  summary: string,
  declare: (parser: Argv) => Argv<Args>,
  run: (args: Args) => Promise<number>,
): Command {
  return { usage, summary, declare: declare as Command['declare'], run: run as Command['run'] };
}
