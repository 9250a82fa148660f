import { InputError } from '../../interp/base/errors.ts';
import { decodeText, readBytes } from '../system/text.ts';

const isSection = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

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
  const own = config[words.find((word) => commands.includes(word)) ?? ''];
  const isGiven = (name: string): boolean =>
    words.some((word) => word === `--${name}` || word.startsWith(`--${name}=`));
  const options = new Map([...shared, ...Object.entries(isSection(own) ? own : {})]);
  return [...words, ...[...options].flatMap(([name, value]) => (isGiven(name) ? [] : wordsFor(file, name, value)))];
}
