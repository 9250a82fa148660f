import { type Features, holds } from './conditions.ts';
import { Unusable } from './unusable.ts';

export interface RunLine {
  /** Where it starts. */
  readonly line: number;
  /** As it is written, with its continuations joined. */
  readonly command: string;
  /** With `%if` and the test's own substitutions expanded. `%s` and `%t` stay as they are. It may throw `Unusable`. */
  readonly expand: () => string;
}

interface Directive {
  readonly keyword: string;
  readonly line: number;
  value: string;
}

const directive = /(RUN|REDEFINE|DEFINE|REQUIRES|UNSUPPORTED|XFAIL):(.*)|\bEND\.\s*$/;
const limits = { rounds: 50, length: 100_000 } as const;

function directivesIn(text: string): Directive[] {
  const all: Directive[] = [];
  for (const [index, line] of text.split('\n').entries()) {
    const [found, keyword, value] = directive.exec(line) ?? [];
    if (found === undefined) continue;
    if (keyword === undefined) break;
    const open = all.findLast((each) => each.keyword === keyword);
    if (open?.value.endsWith('\\')) open.value = `${open.value.slice(0, -1).trimEnd()} ${value.trim()}`;
    else all.push({ keyword, line: index + 1, value: value.trim() });
  }
  return all;
}

/** A branch that holds no other, so the innermost `%if` goes first. `%{name}` is a substitution and opens none. */
const branch = String.raw`%\{((?:(?!%\}|%if\b).)*)%\}`;
const conditional = new RegExp(String.raw`%if\s((?:(?!%\{).)*)${branch}(?:\s*%else\s*${branch}|(?!\s*%else))`);

function expanded(command: string, definitions: ReadonlyMap<string, string>, has: Features): string {
  if (command.endsWith('\\')) throw new Unusable('it ends in a backslash, and no RUN line follows');
  let text = command;
  for (let round = 0; round < limits.rounds && text.length <= limits.length; round++) {
    const next = text
      .replace(/%\{[\w:-]+\}/g, (name) => definitions.get(name) ?? name)
      .replace(conditional, (_, condition, then, otherwise = '') => (holds(condition, has) ? then : otherwise));
    if (next === text) return text.replace(/%\/(?=[st])/g, '%');
    text = next;
  }
  throw new Unusable('its substitutions do not end');
}

/** lit would not run such a test, or would expect it to fail. */
function insistOnConditions(directives: readonly Directive[], has: Features): void {
  for (const { keyword, value } of directives) {
    if (!/^(?:REQUIRES|UNSUPPORTED|XFAIL)$/.test(keyword)) continue;
    for (const condition of value.split(',').filter((each) => each.trim() !== '')) {
      const isMet = condition.trim() === '*' || holds(condition, has);
      if (isMet === (keyword === 'REQUIRES')) continue;
      // A tool that is built another way can take a feature away.
      const kind = /\basserts\b/.test(condition) ? 'unrunnable' : 'skipped';
      throw new Unusable(`the test has ${keyword}: ${condition.trim()}`, kind);
    }
  }
}

/** The RUN lines of a test, as lit reads them. */
export function runLinesOf(text: string, has: Features): RunLine[] {
  const directives = directivesIn(text);
  let definitions: ReadonlyMap<string, string> = new Map();
  return directives.flatMap(({ keyword, line, value }) => {
    const [, name, meaning] = /^(%\{[\w:-]+\})\s*=(.*)/.exec(value) ?? [];
    if (keyword.endsWith('DEFINE') && name) definitions = new Map(definitions).set(name, meaning.trim());
    if (keyword !== 'RUN') return [];
    const defined = definitions;
    const expand = (): string => {
      insistOnConditions(directives, has);
      return expanded(value, defined, has);
    };
    return [{ line, command: value, expand }];
  });
}
