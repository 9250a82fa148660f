import type { LitTool, ToolOption } from './tool.ts';
import { Unusable } from './unusable.ts';

export interface Flag {
  readonly name: string;
  readonly value?: string;
}

/** The words after `opt` or `llc`. */
export interface Invocation {
  readonly input?: string;
  /** Not yet fit for the tool: `safeFlags` makes them so. */
  readonly flags: readonly Flag[];
}

/** They take a value in the versions that have them, which another version cannot tell. */
const alwaysValued = /^(?:o|p|passes|debug-only|load|load-pass-plugin|mtriple|march|mcpu|mattr|target-abi)$/;

export function invocationOf(words: readonly string[], { options }: LitTool): Invocation {
  const rest = [...words];
  const [inputs, flags] = [[] as string[], [] as Flag[]];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word.startsWith('@')) throw new Unusable(`it reads flags from ${word.slice(1)}`);
    const [, name, value] = /^--?(O)=?([0-3sz])$/.exec(word) ?? /^--?([^=-][^=]*)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) inputs.push(word);
    else if (value === undefined && (alwaysValued.test(name) || options.get(name)?.isSwitch === false))
      flags.push({ name, value: rest.shift() ?? '' });
    else flags.push({ name, value });
  }
  const unknown = inputs.find((input) => /^%(?![stSp])/.test(input));
  if (unknown !== undefined) throw new Unusable(`it uses the substitution ${unknown}`);
  // A stray word is most often the value of a flag that this version lacks, which is reported later.
  const input = inputs.find((each) => each.startsWith('%')) ?? inputs.find((each) => /^-$|[./]/.test(each));
  return { input, flags };
}

export const lastValue = (flags: readonly Flag[], wanted: string): string | undefined =>
  flags.findLast(({ name }) => name === wanted)?.value;

/** A switch that is not turned off. */
const isOn = ({ value }: Flag): boolean => !/^(?:0|false|off)$/i.test(value ?? '');

/** These say only where and in what form the output goes, or which pass manager runs. */
const choosesOutput =
  /^(?:o|S|f|x|filetype|wasm-keep-registers|wasm-disable-explicit-locals|disable-output|disable-verify|analyze|thinlto-.*|module-(?:summary|hash)|split-dwarf-.*|.*enable-(?:new|legacy)-pm|.*debuginfo-iterators|(?:enable-)?debugify.*|check-debugify|verify-(?:each-)?debuginfo.*|verify-di-.*)$/;

/** These make reports and do not change the code. Many write a file or start a viewer. */
const makesReports =
  /(?:^|-)(?:print|view|viewbfi|dot|dump|dumpafter|export|stats|remarks?|report)(?:-|$)|^(?:debug(?:-only|-pass.*|-buffer-size)?|time-.*|track-memory|save-temps|info-output-file|crash-diagnostics-dir|help.*|h|version)$/;

/** These let the tool change results in ways that the IR does not allow. */
const changesResults =
  /^(?:enable-(?:unsafe|no-.+|approx-func)-fp-math|enable-double-float-shrink|enable-fp-mad|hints-allow-reordering|matrix-allow-contract|limit-float-precision|nvptx-(?:approx-.*|f32ftz|fma-level)|recip)$/;
const exactValues: ReadonlyMap<string, RegExp> = new Map([
  ['fp-contract', /^(?:on|off)$/],
  ['denormal-fp-math', /^ieee$/],
  ['denormal-fp-math-f32', /^ieee$/],
  ['nvptx-prec-divf32', /^[23]$/],
  ['nvptx-prec-sqrtf32', /^(?:|1|true)$/],
  ['vector-library', /^none$/],
]);

/** Switches and choices that read or write a file, or that run the tool's own instrumentation. */
const usesFiles = /^(?:polly|codegen-data-|(?:cs)?pgo-kind|cs-profile-generate|lto-)/;
/** The only options that are given free text. Any other may take it for the name of a file. */
const takesText = /^(?:mtriple|march|mcpu|mtune|mattr|target-abi|data-layout|aa-pipeline|disable-builtin)$/;
const takesNumber = /^(?:u?int|u?long|number|N|value|char)$/;

function isHarmless({ name, value }: Flag, { placeholder, choices }: ToolOption): boolean {
  if (usesFiles.test(name)) return false;
  if (value === undefined || choices.includes(value)) return true;
  if (takesText.test(name)) return /^[\w+,.:-]*$/.test(value);
  const isPlain = /^(?:true|false|-?\d[\d.,]*(?:e-?\d+)?|0x[\da-f]+)$/i.test(value);
  return isPlain && (placeholder === undefined || takesNumber.test(placeholder));
}

const spelled = ({ name, value }: Flag): string =>
  value === undefined ? `-${name}` : name === 'O' ? `-O${value}` : `-${name}=${value}`;

function insistOnSafe(flag: Flag, { command, options }: LitTool): void {
  const { name, value = '' } = flag;
  if ((changesResults.test(name) && isOn(flag)) || exactValues.get(name)?.test(value) === false)
    throw new Unusable(`${spelled(flag)} allows results that the IR does not`);
  const option = options.get(name);
  if (!option) throw new Unusable(`${command} has no flag -${name}`, 'refused');
  if (isHarmless(flag, option)) return;
  if (option.choices.length > 0 && !usesFiles.test(name))
    throw new Unusable(`${command} has no value '${value}' for -${name}`, 'refused');
  throw new Unusable(`-${name} may read or write a file`);
}

const loadsPlugin = /^load(?:-pass-plugin)?$/;

/** The flags that decide the code, each as one word. None of them can name a file. */
export function safeFlags(flags: readonly Flag[], tool: LitTool): string[] {
  const hasOwnPlugin = tool.flags.some((flag) => loadsPlugin.test(flag.replace(/^-+|=.*/gs, '')));
  if (!hasOwnPlugin && flags.some(({ name }) => loadsPlugin.test(name)))
    throw new Unusable('it loads a plugin, which only --opt-flags or --llc-flags may do');
  const isObsolete = ({ name }: Flag): boolean => name === 'opaque-pointers' && !tool.options.has(name);
  const kept = flags.filter(
    (flag) => !isObsolete(flag) && ![choosesOutput, makesReports, loadsPlugin].some((kind) => kind.test(flag.name)),
  );
  for (const flag of kept) insistOnSafe(flag, tool);
  return kept.map(spelled);
}
