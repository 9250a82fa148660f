import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readModule } from '../../../interp/ir/parse/parser.ts';
import { printModule } from '../../../interp/ir/printer.ts';
import { fixture, refusal } from './texts.ts';

const texts = ['opaque-pointers', 'typed-pointers'].map((name) => fixture(name).replace(/ *; [^"\n]*$/gm, ''));
const tokenLists = texts.map((text) => text.match(/"[^"]*"|[-\w.%@!#$]+|\s+|./g));
const oddities = [
  '',
  '"',
  '\\',
  '\0',
  '\ud800',
  '/*',
  '-',
  '+inf',
  '0',
  '-1',
  '99999999999999999999',
  '1.e999',
  'void',
];
const vocabulary = [...new Set([...tokenLists.flat(), ...oddities])];

const edit = fc.record({
  kind: fc.constantFrom('replace', 'swap', 'swap', 'insert', 'delete', 'repeat', 'cut'),
  place: fc.noBias(fc.nat()),
  choice: fc.noBias(fc.nat()),
});

/** Tokens that start alike can often stand for each other, so that a swap gets past the parser. */
const sort = (token) => (/^(i\d+|half|bfloat|float|ptr)$/.test(token) ? 'type' : token.replace(/\d/, '0')[0]);

function mutate(original, edits) {
  const tokens = [...original];
  for (const { kind, place, choice } of edits) {
    const at = place % tokens.length;
    const candidates = kind === 'swap' ? vocabulary.filter((other) => sort(other) === sort(tokens[at])) : vocabulary;
    const chosen = candidates[choice % candidates.length] ?? '';
    if (kind === 'insert') tokens.splice(at, 0, chosen, ' ');
    else if (kind === 'delete') tokens.splice(at + 1, 1 + (choice % 8));
    else if (kind === 'repeat') tokens.splice(at, 0, ...tokens.slice(at, at + (choice % 40)));
    else if (kind === 'cut') tokens.length = at + 1;
    else tokens[at] = chosen;
  }
  return tokens.join('');
}

test('a mutated module is refused with a place, or is read and prints stably', () => {
  const outcomes = { read: 0, refused: 0 };
  const edits = fc.array(edit, { minLength: 1, maxLength: 2 });
  fc.assert(
    fc.property(fc.constantFrom(...tokenLists), edits, (tokens, chosen) => {
      const text = mutate(tokens, chosen);
      const error = refusal(text);
      outcomes[error ? 'refused' : 'read']++;
      if (error) {
        expect(error.message).toMatch(/^in\.ll:\d+:\d+: [^\n]+$/);
        return;
      }
      const printed = printModule(readModule(text));
      expect(printModule(readModule(printed))).toBe(printed);
    }),
    { seed: 1, numRuns: 4000 },
  );
  expect(Math.min(outcomes.read, outcomes.refused)).toBeGreaterThan(200);
});
