import { Unusable } from './unusable.ts';

/** Whether lit would have this feature, such as `asserts` or `x86-registered-target`. */
export type Features = (name: string) => boolean;

const token = /&&|\|\||[!()]|(?:\{\{.+?\}\}|[^\s!()&|])+|\S/g;
const mostTokens = 200;

/** Whether a name in a condition stands for this feature. It may hold regular expressions, as `target=x86{{.*}}` does. */
export function fits(name: string, feature: string): boolean {
  const parts = name.split(/\{\{(.+?)\}\}/).map((part, at) => (at % 2 ? `(?:${part})` : part.replace(/\W/g, '\\$&')));
  try {
    return new RegExp(`^${parts.join('')}$`).test(feature);
  } catch {
    throw new Unusable(`the condition '${name}' cannot be read`);
  }
}

/** The value of one of lit's boolean expressions. */
export function holds(expression: string, has: Features): boolean {
  const tokens: string[] = expression.match(token) ?? [];
  const malformed = (): Unusable => new Unusable(`the condition '${expression.trim()}' cannot be read`);
  const take = (wanted: string): boolean => tokens[0] === wanted && tokens.shift() !== undefined;
  const operand = (): boolean => {
    if (take('!')) return !operand();
    if (take('(')) {
      const value = disjunction();
      if (!take(')')) throw malformed();
      return value;
    }
    const name = tokens.shift();
    if (name === undefined || /^[&|)]/.test(name)) throw malformed();
    return name === 'true' || has(name);
  };
  const joined = (operator: string, part: () => boolean): boolean[] => {
    const values = [part()];
    while (take(operator)) values.push(part());
    return values;
  };
  const disjunction = (): boolean => joined('||', () => joined('&&', operand).every(Boolean)).some(Boolean);
  if (tokens.length > mostTokens) throw malformed();
  const value = disjunction();
  if (tokens.length > 0) throw malformed();
  return value;
}
