export const usesGlobalIsel = (flags: readonly string[]): boolean =>
  flags.some((flag) => /^--?global-isel(?:=(?:1|true))?$/.test(flag));

/** The values of an option that is given as `-name=value` or as two words. */
export const optionValues = (flags: readonly string[], name: string): string[] =>
  flags.flatMap((flag, at) => {
    const match = /^--?([\w-]+)(?:=(.*))?$/s.exec(flag);
    return match?.[1] === name ? (match[2] ?? flags[at + 1] ?? '') : [];
  });
