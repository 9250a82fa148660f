import type { Command } from './command.ts';

export interface ListedCommand {
  /** Its name and positional arguments, as yargs reads them. */
  readonly usage: string;
  readonly summary: string;
  /** All commands together are hundreds of modules, so only the one that is asked for is loaded. */
  readonly load: () => Promise<Command>;
}

/** In the order of `--help`. */
export const commands: readonly ListedCommand[] = [
  {
    usage: 'run <file>',
    summary: 'Run one function in the reference interpreter',
    load: async () => (await import('./run.ts')).run,
  },
  {
    usage: 'apply [file]',
    summary: 'Print the IR after the passes',
    load: async () => (await import('./apply.ts')).apply,
  },
  {
    usage: 'compare <before> [after]',
    summary: 'Compare same-named functions of two files; with one file, each @srcX with its @tgtX',
    load: async () => (await import('./compare.ts')).compare,
  },
  {
    usage: 'check <files..>',
    summary: 'Run every function before and after every pass',
    load: async () => (await import('./check.ts')).check,
  },
  {
    usage: 'gen',
    summary: 'Print one module of generated functions',
    load: async () => (await import('./gen.ts')).gen,
  },
  {
    usage: 'fuzz',
    summary: 'Generate programs, and run each before and after every pass',
    load: async () => (await import('./fuzz.ts')).fuzz,
  },
  {
    usage: 'reduce <file>',
    summary: 'Cut a failing program, its pipeline and its input down to the smallest that fail in the same way',
    load: async () => (await import('./reduce.ts')).reduce,
  },
  {
    usage: 'explain <before> [after]',
    summary: 'Show two programs side by side on a failing input, and say why they differ',
    load: async () => (await import('./explain.ts')).explain,
  },
  {
    usage: 'triage <run>',
    summary: "List a run's groups of findings: new before known, and the worst first",
    load: async () => (await import('./triage.ts')).triage,
  },
  {
    usage: 'gate [files..]',
    summary: 'Check a fixed set of programs, and fail only on groups that a baseline lacks',
    load: async () => (await import('./gate.ts')).gate,
  },
  {
    usage: 'keep <finding> <corpus>',
    summary: "Add a finding's program to a corpus of your own",
    load: async () => (await import('./keep.ts')).keep,
  },
  {
    usage: 'merge <runs..>',
    summary: 'Join the shards of one campaign into one run folder',
    load: async () => (await import('./merge.ts')).merge,
  },
  {
    usage: 'report <run>',
    summary: 'Write a run as one self-contained HTML page',
    load: async () => (await import('./report.ts')).report,
  },
  {
    usage: 'sweep',
    summary: 'Try every input, to tell which operations may be computed in a wider format',
    load: async () => (await import('./sweep.ts')).sweep,
  },
  {
    usage: 'doctor',
    summary: 'List the LLVM tools and targets that work here, and what to install',
    load: async () => (await import('./doctor.ts')).doctor,
  },
];
