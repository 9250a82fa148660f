import { InputError } from '../../interp/base/errors.ts';
import { decodeText, readBytes } from '../system/text.ts';

const isSection = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** By command, the flags that can be on by default, and so have a `--no-` form. */
const negatable: Readonly<Record<string, readonly string[]>> = { fuzz: ['distilled'] };

function wordsFor(file: string, name: string, value: unknown): string[] {
  if (typeof value === 'boolean') return value ? [`--${name}`] : [];
  if (typeof value === 'string' || typeof value === 'number') return [`--${name}=${value}`];
  // A second --passes would replace the first.
  if (Array.isArray(value) && name === 'passes') return wordsFor(file, name, value.join(','));
  if (Array.isArray(value)) return value.flatMap((item) => wordsFor(file, name, item));
  throw new InputError(
    `${file}: "${name}" must be a string, a number, true, false or a list, or a section named after a command`,
  );
}

async function readConfig(file: string): Promise<Record<string, unknown>> {
  const bytes = await readBytes(file);
  let config: unknown;
  try {
    config = JSON.parse(decodeText(bytes, { fatal: true }));
  } catch (error) {
    throw new InputError(`${file} is not JSON: ${(error as Error).message.replace(/\s+/g, ' ')}`);
  }
  if (!isSection(config)) throw new InputError(`${file} must hold one JSON object of options`);
  if ((config.format ?? 1) !== 1)
    throw new InputError(`${file} has format ${config.format}, and this halfcheck reads only format 1`);
  return config;
}

/** The command line with the options of its `--config` file added, but for those that it gives itself. */
export async function withConfig(words: readonly string[], commands: readonly string[]): Promise<string[]> {
  const at = words.findLastIndex((word) => word === '--config' || word.startsWith('--config='));
  const file = words[at] === '--config' ? words[at + 1] : words[at]?.slice('--config='.length);
  if (!file) return [...words];
  const { format, ...config } = await readConfig(file);
  const shared = Object.entries(config).filter(([name, value]) => !(commands.includes(name) && isSection(value)));
  const command = words.find((word) => commands.includes(word)) ?? '';
  const own = config[command];
  const isGiven = (name: string): boolean =>
    words.some((word) => word === `--${name}` || word.startsWith(`--${name}=`));
  const hasTwoForms = (name: string): boolean => negatable[command]?.includes(name) ?? false;
  // The two forms are one option, so that either overrides the other.
  const inPlainForm = ([name, value]: [string, unknown]): [string, unknown] =>
    name.startsWith('no-') && hasTwoForms(name.slice(3)) && value === true ? [name.slice(3), false] : [name, value];
  const options = new Map([...shared, ...Object.entries(isSection(own) ? own : {})].map(inPlainForm));
  const added = [...options].flatMap(([name, value]) => {
    if (isGiven(name) || (hasTwoForms(name) && isGiven(`no-${name}`))) return [];
    return hasTwoForms(name) && value === false ? [`--no-${name}`] : wordsFor(file, name, value);
  });
  return [...words, ...added];
}
