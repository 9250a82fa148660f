import type { Argv } from 'yargs';

export const exitCodes = { ok: 0, found: 1, badInput: 2, nothingChecked: 3 } as const;

/** One of halfcheck's commands. Its name and summary are in commands.ts. */
export interface Command {
  readonly declare: (parser: Argv) => Argv;
  /** Gives the exit code. */
  readonly run: (args: object) => Promise<number>;
}

/** Ties the type of a command's arguments to its declarations. */
export function command<Args>(declare: (parser: Argv) => Argv<Args>, run: (args: Args) => Promise<number>): Command {
  return { declare: declare as Command['declare'], run: run as Command['run'] };
}
