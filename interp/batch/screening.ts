/**
 * What the batch engine can tell about one input, from one behaviour of each program.
 *
 * - `agree`: every behaviour of the new program is one that the old program has.
 * - `vacuous`: the old program has UB or gives only poison, so the input tests nothing.
 * - `chosen`: the two behaviours agree, but both programs had choices, so the new one has other behaviours too.
 * - `approximate`: they differ only in values that the old program computes approximately or from undef or a
 *   frozen poison. The reference can rarely decide these.
 * - `suspect`: they differ, or the new program has a freedom that the old one lacks.
 * - `unknown`: the engine gave up on the input, at its step limit or because its pointers overlap or are null.
 */
export const screening = { agree: 0, vacuous: 1, chosen: 2, approximate: 3, suspect: 4, unknown: 5 } as const;
