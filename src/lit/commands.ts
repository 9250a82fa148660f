import { split } from 'shlex';
import { Unusable } from './unusable.ts';

/** One command of a RUN line. It is only read, and nothing in it is expanded or run. */
export interface ShellCommand {
  readonly words: string[];
  /** Whether it reads the output of the command before it. */
  readonly isPiped: boolean;
  /** The files after `<` and `>`. */
  stdin?: string;
  stdout?: string;
}

const operator = /\|[|&]?|&&|;|\d?>&\d|(?:[\d&]?>>?&?)|<|&/;
const word = /(?:"(?:[^"\\]|\\.)*"|'[^']*'|\\.|[^\s|&;<>"'\\])+/;
const token = new RegExp(`(${operator.source})|(${word.source})|\\S`, 'g');

export function commandsOf(line: string): ShellCommand[] {
  const commands: ShellCommand[] = [{ words: [], isPiped: false }];
  let redirection: string | undefined;
  for (const [, sign, quoted] of line.matchAll(token)) {
    const command = commands[commands.length - 1];
    if (quoted !== undefined) {
      const text = split(quoted).join('');
      if (redirection === undefined) command.words.push(text);
      else if (redirection === '<') command.stdin = text;
      else if (!redirection.startsWith('2')) command.stdout = text;
      redirection = undefined;
    } else if (sign === undefined) throw new Unusable('it has a quote that is not closed');
    else if (!/[<>]/.test(sign)) commands.push({ words: [], isPiped: sign === '|' || sign === '|&' });
    else if (!/&\d$/.test(sign)) redirection = sign;
  }
  return commands.filter(({ words }) => words.length > 0);
}
