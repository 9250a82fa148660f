import { createReadStream, readFileSync, statSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { InputError } from '../../interp/base/errors.ts';
import { inputLimits } from '../../interp/base/limits.ts';

/** `no such file or directory`, for an error of the file system. */
export function describeSystemError(error: unknown): string | undefined {
  const { errno } = error as NodeJS.ErrnoException;
  return errno === undefined ? undefined : getSystemErrorMap().get(errno)?.[1];
}

export const displayName = (path: string): string => (path === '-' ? '<stdin>' : path);

/** Stops just past the limit, since a pipe or a device may never end. */
async function readStream(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of stream) {
    pieces.push(piece);
    size += piece.length;
    if (size > inputLimits.fileBytes) break;
  }
  return Buffer.concat(pieces);
}

let standardInputTaken = false;

/** Undefined for a file that is too large to be worth reading. */
async function readSource(path: string): Promise<Buffer | undefined> {
  if (path === '-') {
    if (standardInputTaken) throw new InputError('standard input can be read only once, but - is given twice');
    standardInputTaken = true;
    return readStream(process.stdin);
  }
  const status = statSync(path);
  if (status.isDirectory()) throw new InputError(`${path} is a folder, and one file is needed here`);
  if (!status.isFile()) return readStream(createReadStream(path));
  return status.size > inputLimits.fileBytes ? undefined : readFileSync(path);
}

/** `-` is standard input. */
export async function readBytes(path: string): Promise<Buffer> {
  const bytes = await readSource(path).catch((error) => {
    if (error instanceof InputError) throw error;
    throw new InputError(`cannot read ${displayName(path)}: ${describeSystemError(error) ?? error}`);
  });
  if (bytes && bytes.length <= inputLimits.fileBytes) return bytes;
  throw new InputError(`${displayName(path)} is larger than the limit of ${inputLimits.fileBytes / 2 ** 20} MiB`);
}

function encodingOf(bytes: Buffer): string {
  const [first, second] = bytes;
  // Without a byte order mark, UTF-16 shows by the zero beside each ASCII letter.
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0 && bytes[3] === 0)) return 'utf-16le';
  return (first === 0xfe && second === 0xff) || (first === 0 && second > 0 && bytes[2] === 0) ? 'utf-16be' : 'utf-8';
}

/** Text as editors and shells save it: UTF-8, UTF-16 or Latin-1, with any line ends. */
export function decodeText(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  let text: string;
  try {
    text = new TextDecoder(encoding, { fatal: encoding === 'utf-8' }).decode(bytes);
  } catch {
    text = bytes.toString('latin1').replace(/^\u00ef\u00bb\u00bf/, '');
  }
  return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
}
