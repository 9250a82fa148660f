type Rule = readonly [since: number, pattern: RegExp, replacement: string];

/** What clang and rustc write that an older LLVM cannot read. Leaving out a promise only makes a program more defined. */
const rules: readonly Rule[] = [
  [22, / nocreateundeforpoison\b/g, ''],
  [22, /^(declare .*@llvm\.lifetime\.\w+\.p\d+\()(?=ptr)/gm, '$1i64 immarg, '],
  [22, /(@llvm\.lifetime\.\w+\.p\d+\()(?=ptr)/g, '$1i64 -1, '],
  [22, / memory\([^)]*target_mem[^)]*\)/g, ''],
  [21, / captures\(none\)/g, ' nocapture'],
  [21, / captures\([^)]*\)| dead_on_return\b| memory\([^)]*errnomem[^)]*\)/g, ''],
  [21, /, (?:atomGroup|atomRank|keyInstructions): \w+/g, ''],
  [20, /(?<= icmp) samesign\b| noext\b/g, ''],
  [20, /(?<= fp(?:ext|trunc))(?: (?:fast|nnan|ninf|nsz|arcp|contract|afn|reassoc))+/g, ''],
  [19, /(?<= (?:getelementptr(?: inbounds)?|trunc))(?: (?:nusw|nuw|nsw))+\b|(?<= uitofp) nneg\b/g, ''],
  [19, / (?:range|inrange)\([^)]*\)| initializes\(\(.*?\)\)/g, ''],
  [18, /(?<= zext) nneg\b|(?<= or) disjoint\b| (?:writable|dead_on_unwind)\b/g, ''],
  [17, / nofpclass\([^)]*\)/g, ''],
  [16, / memory\(none\)/g, ' readnone'],
  [16, / memory\(read\)/g, ' readonly'],
  [16, / memory\([^)]*\)/g, ''],
];

/** Text that halfcheck printed of a front end's module, in the syntax of this version of LLVM. */
export function inSyntaxOf(version: number, ir: string): string {
  const strings: string[] = [];
  const known = version < 22 ? ir.replace(/(?<="frame-pointer"="non-leaf)-no-reserve/g, '') : ir;
  const bare = known.replace(/"[^"]*"/g, (string) => `"${strings.push(string) - 1}"`);
  return rules
    .filter(([since]) => since > version)
    .reduce((text, [, pattern, replacement]) => text.replace(pattern, replacement), bare)
    .replace(/"(\d+)"/g, (_, index) => strings[index])
    .replace(/^(attributes #\d+ = \{)\s*\}/gm, '$1 "empty" }');
}
