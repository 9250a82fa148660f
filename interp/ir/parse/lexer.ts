import { SourceError, type SourceText } from '../../base/errors.ts';
import { isNumbered, unescapeName } from '../names.ts';

/** A `word` is a keyword or a punctuation mark, a `group` is `#3`, and a `record` is `#dbg_value`. */
type TokenKind =
  'word' | 'number' | 'string' | 'label' | 'local' | 'global' | 'comdat' | 'metadata' | 'group' | 'record' | 'end';

function characterClass(pattern: RegExp): Uint8Array {
  return Uint8Array.from({ length: 128 }, (_, code) => Number(pattern.test(String.fromCharCode(code))));
}

const digits = characterClass(/\d/);
const keywordCharacters = characterClass(/\w/);
const nameCharacters = characterClass(/[-\w$.]/);
const metadataNameCharacters = characterClass(/[-\w$.\\]/);
const punctuation = characterClass(/[=,*()[\]{}<>|^:]/);

const [newline, carriageReturn, space, quote, star, colon] = [...'\n\r "*:'].map((mark) => mark.charCodeAt(0));
const byteOrderMark = 0xfeff;

const numberPattern =
  /[-+]?(?:0x[\da-fA-F]+(?:\.[\da-fA-F]*)?[pP][-+]?\d+|[fus]?0x[KLMHR]?[\da-fA-F]+|\d+(?:\.\d*(?:[eE][-+]?\d+)?)?|inf|qnan|s?nan\(0x[\da-fA-F]+\))/y;

/** Holds one token at a time, so that reading allocates little. */
export class Lexer {
  readonly source: SourceText;
  kind: TokenKind = 'end';
  /** The text of a `word`; empty for every other kind. */
  word = '';
  /** A name decoded and without its sigil, the inside of a string as written, or else the token's text. */
  value = '';
  start = 0;
  end = 0;
  previousEnd = 0;
  private readonly text: string;
  /** The end of the last run of name characters that proved not to be a label. */
  private unlabelledUntil = 0;

  constructor(source: SourceText, offset = 0) {
    this.source = source;
    this.text = source.text;
    this.seek(offset);
  }

  /** Makes the first token at or after the offset the current one. */
  seek(offset: number): void {
    this.end = offset;
    this.unlabelledUntil = 0;
    this.next();
  }

  next(): void {
    this.previousEnd = this.end;
    const start = this.skipBlanks(this.end);
    this.start = start;
    this.word = '';
    if (start >= this.text.length) {
      this.emit('end', start, '');
      return;
    }
    const code = this.text.charCodeAt(start);
    const character = this.text[start];
    if (punctuation[code] === 1) this.emitWord(start + 1, character);
    else if (character === '%') this.readName('local');
    else if (nameCharacters[code] === 1 || character === '+') this.readBare(code);
    else if (character === '@') this.readName('global');
    else if (character === '!') this.readMetadataName();
    else if (character === '#') this.readHashed();
    else if (code === quote) this.readQuoted();
    else this.failAtCharacter();
  }

  /** Unlike a comparison with `kind`, this leaves the type checker no stale belief after `next`. */
  is(kind: TokenKind): boolean {
    return this.kind === kind;
  }

  at(word: string): boolean {
    return this.word === word;
  }

  accept(word: string): boolean {
    if (this.word !== word) return false;
    this.next();
    return true;
  }

  expect(word: string): void {
    if (!this.accept(word)) this.expected(`'${word}'`);
  }

  /** Consumes a token of this kind and gives its value. */
  take(kind: TokenKind, description: string): string {
    if (this.kind !== kind) this.expected(description);
    const { value } = this;
    this.next();
    return value;
  }

  takeCount(description: string): number {
    if (!isNumbered(this.value) || this.value.length > 20) this.expected(description);
    return Number(this.take('number', description));
  }

  /** Items separated by commas, then the closing mark. */
  list<T>(closer: string, readItem: () => T): T[] {
    const items: T[] = [];
    if (this.accept(closer)) return items;
    do items.push(readItem());
    while (this.accept(','));
    if (!this.accept(closer)) this.expected(`',' or '${closer}'`);
    return items;
  }

  fail(problem: string, offset = this.start): never {
    throw new SourceError(this.source, offset, problem);
  }

  expected(description: string): never {
    const shown = this.text.slice(this.start, Math.min(this.end, this.start + 40)).replace(/\p{Cc}/gu, ' ');
    this.fail(`expected ${description}, found ${this.kind === 'end' ? 'the end of the file' : `'${shown}'`}`);
  }

  private failAtCharacter(): never {
    const code = this.text.codePointAt(this.start) ?? 0;
    const printable = code > space && code < 0x7f;
    const shown = printable ? `'${this.text[this.start]}'` : `U+${code.toString(16).toUpperCase().padStart(4, '0')}`;
    this.fail(`unexpected character ${shown}`);
  }

  private emit(kind: TokenKind, end: number, value: string): void {
    this.kind = kind;
    this.end = end;
    this.value = value;
  }

  private emitWord(end: number, word: string): void {
    this.emit('word', end, word);
    this.word = word;
  }

  private skipBlanks(from: number): number {
    const { text } = this;
    let at = from;
    while (at < text.length) {
      const code = text.charCodeAt(at);
      if (code === space || (code >= 9 && code <= carriageReturn) || code === byteOrderMark) at++;
      else if (text[at] === ';') {
        while (at < text.length && text.charCodeAt(at) !== newline && text.charCodeAt(at) !== carriageReturn) at++;
      } else if (text[at] === '/' && text.charCodeAt(at + 1) === star) {
        const close = text.indexOf('*/', at + 2);
        if (close < 0) this.fail('this comment is never closed', at);
        at = close + 2;
      } else break;
    }
    return at;
  }

  private endOfRun(characters: Uint8Array, from: number): number {
    const { text } = this;
    let at = from;
    while (at < text.length && characters[text.charCodeAt(at)] === 1) at++;
    return at;
  }

  private closingQuote(opening: number): number {
    const closing = this.text.indexOf('"', opening + 1);
    return closing < 0 ? this.fail('this string is never closed', opening) : closing;
  }

  /** To LLVM `%"3"` is not `%3`, so it needs a name that is no number. */
  private quotedName(opening: number, closing: number): string {
    const name = unescapeName(this.text.slice(opening + 1, closing));
    return isNumbered(name) ? `${name}.quoted` : name;
  }

  private readQuoted(): void {
    const closing = this.closingQuote(this.start);
    if (this.text.charCodeAt(closing + 1) === colon)
      this.emit('label', closing + 2, this.quotedName(this.start, closing));
    else this.emit('string', closing + 1, this.text.slice(this.start + 1, closing));
  }

  private readName(kind: TokenKind): void {
    const from = this.start + 1;
    const first = this.text.charCodeAt(from);
    if (first === quote) {
      const closing = this.closingQuote(from);
      this.emit(kind, closing + 1, this.quotedName(from, closing));
      return;
    }
    const end = this.endOfRun(digits[first] === 1 ? digits : nameCharacters, from);
    if (end === from) this.fail(`expected a name after '${this.text[this.start]}'`);
    this.emit(kind, end, this.text.slice(from, end));
  }

  private readMetadataName(): void {
    const end = this.endOfRun(metadataNameCharacters, this.start + 1);
    if (end === this.start + 1) this.emitWord(end, '!');
    else this.emit('metadata', end, this.text.slice(this.start, end));
  }

  private readHashed(): void {
    const end = this.endOfRun(keywordCharacters, this.start + 1);
    const name = this.text.slice(this.start + 1, end);
    if (!isNumbered(name) && !name.startsWith('dbg_')) this.failAtCharacter();
    this.emit(isNumbered(name) ? 'group' : 'record', end, name);
  }

  /** A label, a keyword, a number or a comdat's name. */
  private readBare(first: number): void {
    const { text, start } = this;
    const keywordEnd = this.endOfRun(keywordCharacters, start);
    if (start >= this.unlabelledUntil) {
      const nameEnd = this.endOfRun(nameCharacters, keywordEnd);
      if (text.charCodeAt(nameEnd) === colon) {
        this.emit('label', nameEnd + 1, text.slice(start, nameEnd));
        return;
      }
      this.unlabelledUntil = nameEnd;
    }
    const word = text.slice(start, keywordEnd);
    const isKeyword = word !== '' && digits[first] !== 1;
    const mayBeNumber = !isKeyword || text[start + 1] === '0' || (text[keywordEnd] === '(' && word.endsWith('nan'));
    if (mayBeNumber && this.readNumber()) return;
    if (isKeyword) this.emitWord(keywordEnd, word);
    else if (text[start] === '$') this.readName('comdat');
    else if (text.startsWith('...', start)) this.emitWord(start + 3, '...');
    else this.failAtCharacter();
  }

  private readNumber(): boolean {
    numberPattern.lastIndex = this.start;
    if (!numberPattern.test(this.text)) return false;
    this.emit('number', numberPattern.lastIndex, this.text.slice(this.start, numberPattern.lastIndex));
    return true;
  }
}
