/**
 * What the batch engine can tell about one input, from one behaviour of each program.
 *
 * - `agree`: every behaviour of the new program is one that the old program has.
 * - `vacuous`: the old program has UB or gives only poison, so the input tests nothing.
 * - `chosen`: the two behaviours agree, but both programs had choices, so the new one has other behaviours too.
 * - `near`: they differ only in approximate values, by a few ulps.
 * - `approximate`: they differ only in values that the old program computes approximately or from undef or a
 *   frozen poison.
 * - `excusable`: they differ only in values in which the old program had a choice, so the reference mostly permits it.
 * - `suspect`: they differ, or the new program has a freedom that the old one lacks.
 * - `unknown`: the engine gave up on the input, at its step limit or on something that only the reference follows.
 * - `unfinished`: it gave up on the new program only.
 * - `long`: it left the input out, having run its share of others that are as long.
 */
export const screening = {
  agree: 0,
  vacuous: 1,
  chosen: 2,
  near: 3,
  approximate: 4,
  excusable: 5,
  suspect: 6,
  unknown: 7,
  unfinished: 8,
  long: 9,
} as const;

/** How many inputs have each code. */
export function countCodes(codes: Uint8Array): Uint32Array {
  const counts = new Uint32Array(screening.long + 1);
  const view = new DataView(codes.buffer, codes.byteOffset, codes.length);
  let at = 0;
  // Most inputs agree, so eight at a time are passed over, and those that agree are what is left.
  for (; at + 8 <= codes.length; at += 8) {
    if ((view.getInt32(at, true) | view.getInt32(at + 4, true)) === 0) continue;
    for (let input = at; input < at + 8; input++) counts[codes[input]]++;
  }
  for (; at < codes.length; at++) counts[codes[at]]++;
  counts[screening.agree] += counts.reduce((rest, count) => rest - count, codes.length);
  return counts;
}

/** The indices of the `count` inputs that have this code. */
export function indicesWith(codes: Uint8Array, code: number, count: number): Uint32Array {
  const indices = new Uint32Array(count);
  for (let at = 0, found = 0; found < count; at++) if (codes[at] === code) indices[found++] = at;
  return indices;
}
