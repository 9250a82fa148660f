import { SetupError } from '../system/errors.ts';
import { runTool } from '../system/tool.ts';
import { describeFailure, succeeded } from '../system/tool-failure.ts';

/** An option as `--help-hidden` lists it. */
export interface ToolOption {
  /** Such as `uint` or `filename`. A switch has none. */
  placeholder?: string;
  /** Whether it may stand without a value. */
  isSwitch: boolean;
  /** The words that it takes, if they are listed. */
  readonly choices: string[];
}

/** The `opt` or `llc` that stands for that name in RUN lines. */
export interface LitTool {
  readonly command: string;
  /** The user's own, which are trusted, and go after each line's. */
  readonly flags: readonly string[];
  readonly timeoutMs: number;
  readonly hasAssertions: boolean;
  readonly compileOnly?: true;
  readonly options: ReadonlyMap<string, ToolOption>;
  /** For each pass, its heading in `--print-passes`, such as `Loop passes`; or `legacy`, if only the help lists it. */
  readonly passes: ReadonlyMap<string, string>;
}

const shortestProbeMs = 10_000;

function optionsIn(help: string): Map<string, ToolOption> {
  const options = new Map<string, ToolOption>();
  let latest: ToolOption | undefined;
  for (const line of help.split('\n')) {
    const [, name, opener, placeholder] = /^ {2}--?([\w.+-]+)(?:(\[?[= ])<([^>]*)>)?/.exec(line) ?? [];
    const choice = /^ {4}=(\S+)/.exec(line)?.[1];
    if (choice !== undefined) latest?.choices.push(choice);
    if (name === undefined) continue;
    // An option whose value may be left out is listed twice.
    latest = options.get(name) ?? { isSwitch: false, choices: [] };
    latest.placeholder ??= placeholder;
    latest.isSwitch ||= placeholder === undefined || opener.startsWith('[');
    options.set(name, latest);
  }
  return options;
}

function passesIn(help: string, listing: string): Map<string, string> {
  const legacy = /^ {2}Optimizations available.*\n((?: {4}.*\n)*)/m.exec(help)?.[1] ?? '';
  const passes = new Map([...legacy.matchAll(/^ +--?(\S+)/gm)].map(([, name]) => [name, 'legacy']));
  // A name that is in several lists means the first of them, and a pass before an analysis.
  const lists = [...listing.matchAll(/^(\S.*):\n((?: .*\n)*)/gm)].filter(([, heading]) => !/^Machine/.test(heading));
  const isPassList = ([, heading]: RegExpMatchArray): boolean => heading.includes('passes');
  for (const [, heading, names] of [...lists.filter(isPassList), ...lists].reverse())
    for (const [, name] of names.matchAll(/^ +([^\s<]+)/gm)) passes.set(name, heading);
  return passes;
}

export async function openLitTool(
  name: 'opt' | 'llc',
  command: string,
  flags: readonly string[],
  timeoutMs: number,
): Promise<LitTool> {
  const patience = Math.max(timeoutMs, shortestProbeMs);
  const ask = async (question: string): Promise<string> => {
    const result = await runTool(command, [...flags, question], { input: '', timeoutMs: patience });
    if (succeeded(result)) return result.stdout.toString();
    throw new SetupError(`${command} does not work as LLVM's ${name}: ${describeFailure(result, patience)}`);
  };
  const [banner, help, listing] = await Promise.all([
    ask('--version'),
    ask('--help-hidden'),
    name === 'opt' ? ask('--print-passes') : '',
  ]);
  const options = optionsIn(help);
  if (!options.has('mtriple')) throw new SetupError(`${command} does not work as LLVM's ${name}: it lists no options`);
  const hasAssertions = banner.includes('with assertions');
  return { command, flags, timeoutMs, hasAssertions, options, passes: passesIn(help, listing) };
}
