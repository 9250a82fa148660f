import type { Attachment } from '../instructions.ts';
import { isNumbered, spellName } from '../names.ts';
import { spellAttributes } from '../print-instruction.ts';
import { Lexer } from './lexer.ts';
import type { IrReader } from './reader.ts';

// What the IR keeps only as text: metadata, the arguments of attributes, bodies that it has no form for.

const closers: ReadonlyMap<string, string> = new Map([
  ['(', ')'],
  ['[', ']'],
  ['{', '}'],
  ['<', '>'],
]);
const closingMarks: ReadonlySet<string> = new Set(closers.values());

export const atOpeningBracket = (reader: IrReader): boolean => closers.has(reader.word);

/** Skips from an opening bracket to just past its partner. */
export function skipBracketed(reader: IrReader, opener: string): void {
  if (!reader.at(opener)) reader.expected(`'${opener}'`);
  const awaited: string[] = [];
  do {
    const { word } = reader;
    const closer = word.length === 1 ? closers.get(word) : undefined;
    if (closer) awaited.push(closer);
    else if (reader.is('end') || (word.length === 1 && closingMarks.has(word))) {
      const partner = awaited.pop();
      if (word !== partner) reader.expected(`'${partner}'`);
    }
    reader.next();
  } while (awaited.length > 0);
}

/** `gapFor` gives what stands in for the blanks and comments between two tokens. */
function respell(reader: IrReader, start: number, end: number, gapFor: (gap: string, lexer: Lexer) => string): string {
  const { text } = reader.source;
  const pieces: string[] = [];
  for (const lexer = new Lexer(reader.source, start); lexer.start < end; lexer.next()) {
    let token = text.slice(lexer.start, lexer.end);
    if (lexer.is('global')) {
      const name = reader.globalName(lexer.value);
      reader.usedGlobals.add(name);
      if (name !== lexer.value || name.endsWith('.quoted')) token = `@${spellName(name)}`;
    } else if (lexer.is('group')) {
      token = spellAttributes(reader.groups.membersOf(lexer.value)).trimStart();
      reader.expand(token.length);
    }
    if (token !== '') pieces.push(gapFor(text.slice(lexer.previousEnd, lexer.start), lexer), token);
  }
  return pieces.join('');
}

/** The text from `start` to the end of the last token consumed, on one line and with numbered globals renamed. */
export function textSince(reader: IrReader, start: number, end = reader.previousEnd): string {
  const text = reader.source.text.slice(start, end);
  return /[@;/\t-\r]| {2}/.test(text) ? respell(reader, start, end, (gap) => gap && ' ').trimStart() : text;
}

/** The inside of a function's braces, without comments and with attribute groups written out. */
export function bodyText(reader: IrReader, start: number, end: number): string {
  const gapFor = (gap: string, lexer: Lexer): string => {
    if (/[\n\r]/.test(gap)) return lexer.is('label') ? '\n' : '\n  ';
    return gap && ' ';
  };
  return `${respell(reader, start, end, gapFor)}\n`;
}

/** What stands in the parentheses at the current token. */
export function readParenthesised(reader: IrReader): string {
  const start = reader.end;
  skipBracketed(reader, '(');
  return textSince(reader, start, reader.previousEnd - 1).trim();
}

export const atMetadata = (reader: IrReader): boolean => reader.is('metadata') || reader.at('!');

/** `!3`, `!"text"`, `!{...}` or `!DILocation(...)`. */
export function readMetadata(reader: IrReader): string {
  const { start } = reader;
  reader.accept('distinct');
  if (reader.accept('!')) {
    if (reader.is('string')) reader.next();
    else skipBracketed(reader, '{');
  } else {
    const name = reader.take('metadata', 'metadata');
    if (isNumbered(name.slice(1))) return name;
    skipBracketed(reader, '(');
  }
  return textSince(reader, start);
}

export function readAttachment(reader: IrReader): Attachment {
  const kind = reader.take('metadata', 'a metadata attachment').slice(1);
  const { start, value } = reader;
  const node = readMetadata(reader);
  if (node === value && !reader.attachedNodes.has(node)) reader.attachedNodes.set(node, start);
  return { kind, node };
}
