import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { sharedPath } from './environment.ts';

const suffix = '.txt.gz';

/** The names of the TestFloat suites, such as `f16_add`. */
export const testFloatSuites = () =>
  readdirSync(sharedPath('testfloat'))
    .filter((file) => file.endsWith(suffix))
    .map((file) => file.slice(0, -suffix.length));

/** Reads a line of hex words: the operands, then the result. */
export function parseCase(line) {
  const words = line.split(' ').map((word) => BigInt(`0x${word}`));
  return { line, operands: words.slice(0, -1), expected: words[words.length - 1] };
}

export function readTestFloat(suite) {
  const text = gunzipSync(readFileSync(sharedPath(`testfloat/${suite}${suffix}`))).toString();
  return text.trim().split('\n').map(parseCase);
}
