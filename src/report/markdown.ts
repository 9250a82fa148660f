/** Text that Markdown shows as it is, on one line and also inside a table. */
export const asText = (text: string): string => text.replace(/\s*\n\s*/g, ' ').replace(/[\\`*_[\]<>|&~#!$@]/g, '\\$&');

/** A fence that nothing in the text can close. */
export function fenced(text: string, language = ''): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return `${fence}${language}\n${text.trimEnd()}\n${fence}`;
}

/** A sentence of ours, in which only what stands in backticks is code. */
export function asProse(sentence: string): string {
  const parts = sentence.split('`');
  return parts.length % 2 === 0
    ? asText(sentence)
    : parts.map((part, index) => (index % 2 === 0 ? asText(part) : `\`${part}\``)).join('');
}
