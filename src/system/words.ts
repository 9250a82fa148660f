/** Names and messages come from users' files, which must not steer the terminal. */
export const printable = (text: string): string => text.replace(/[^\P{Cc}\n]/gu, '?');

export const plural = (count: number, noun: string): string =>
  `${count.toLocaleString('en-US')} ${noun}${count === 1 ? '' : 's'}`;

/**
 * Text from a user's file on one line, with what cannot be seen written as LLVM writes it in a name. So is the bracket
 * of `##[`, which GitHub obeys anywhere in a log.
 */
export const oneLine = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cs}\u2028\u2029\ufffe\uffff]|(?<=##)\[/gu, (character) =>
    [...Buffer.from(character)].map((byte) => `\\${byte.toString(16).toUpperCase().padStart(2, '0')}`).join(''),
  );
