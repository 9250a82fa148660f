import { createReadStream, readFileSync, statSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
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

/**
 * UTF-8, or UTF-16 with its byte order mark, with any line ends. Other bytes, as in a Latin-1 comment, become U+FFFD.
 * `fatal` refuses them instead, for a file in which every character counts.
 */
export function decodeText(bytes: Buffer, options?: { readonly fatal: boolean }): string {
  return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', options).decode(bytes).replace(/\r\n?/g, '\n');
}
