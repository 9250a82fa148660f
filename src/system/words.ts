const asBytes = (character: string): string =>
  [...Buffer.from(character)].map((byte) => `\\${byte.toString(16).toUpperCase().padStart(2, '0')}`).join('');

/** A CI runner obeys `::` at the start of a line of its log, after any blanks, and `##[` or `##vso[` anywhere. */
const logCommand = /:(?=:)(?<=^(?:[^\S\n]|\x85)*:)|\[(?<=##(?:vso)?\[)/gm;

/** Text that gives a CI runner no command. It is escaped as in an LLVM string, so IR keeps its meaning. */
export const logSafe = (text: string): string => text.replace(logCommand, asBytes);

/** The same for JSON, which keeps its value. */
export const logSafeJson = (json: string): string =>
  json.replace(logCommand, (character) => `\\u00${character.charCodeAt(0).toString(16)}`);

/** Names and messages come from users' files, which must steer neither the terminal nor a CI runner. */
export const printable = (text: string): string => logSafe(text.replace(/[^\P{Cc}\n]/gu, '?'));

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

/**
 * Text from a user's file on one line, with what cannot be seen written as LLVM writes it in a name. So is the bracket
 * of `##[`, which GitHub obeys anywhere in a log.
 */
export const oneLine = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cs}\u2028\u2029\ufffe\uffff]|(?<=##)\[/gu, asBytes);
