/** The user's input or options are wrong. The message is for them; any other exception is a fault of ours. */
export class InputError extends Error {}

export interface SourceText {
  readonly file: string;
  readonly text: string;
}

const quotedLineWidth = 160;

/** An error at a place in a text. The message is one line; `excerpt` shows the place. */
export class SourceError extends InputError {
  readonly problem: string;
  readonly line: number;
  readonly column: number;
  readonly excerpt: string;

  constructor({ file, text }: SourceText, offset: number, problem: string) {
    const lineStart = offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
    let line = 1;
    for (let at = text.indexOf('\n'); at >= 0 && at < lineStart; at = text.indexOf('\n', at + 1)) line++;
    const column = offset - lineStart + 1;
    super(`${file}:${line}:${column}: ${problem}`);
    this.problem = problem;
    this.line = line;
    this.column = column;
    const from = Math.max(lineStart, offset - quotedLineWidth / 2);
    const shown = text.slice(from, from + quotedLineWidth).split(/\r?\n/)[0];
    this.excerpt = `${shown.replace(/\p{Cc}/gu, ' ')}\n${' '.repeat(offset - from)}^`;
  }
}

/** A program uses something that an engine does not model. The message names it. */
export class Unsupported extends Error {}

/** What is not modelled is the subject's work: the old program could have been judged. */
export class UnsupportedOutput extends Unsupported {}
