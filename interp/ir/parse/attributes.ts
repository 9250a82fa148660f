import { type Attribute, noAttributes, parseClassMask, parseRanges } from '../attributes.ts';
import { isNumbered } from '../names.ts';
import { readParenthesised } from './raw-text.ts';
import type { IrReader } from './reader.ts';
import { readType } from './types.ts';

/** Unknown attributes are accepted, so a list of them ends only at a word known to be something else. */
type EndsList = (word: string) => boolean;

const typeAttributes: ReadonlySet<string> = new Set([
  'byval',
  'byref',
  'sret',
  'inalloca',
  'preallocated',
  'elementtype',
]);

/** The arguments that the interpreter reads, and how to tell that they are well formed. */
const argumentChecks: ReadonlyMap<string, (argument: string) => unknown> = new Map<
  string,
  (argument: string) => unknown
>([
  ['nofpclass', parseClassMask],
  ['range', parseRanges],
  ['dereferenceable', isNumbered],
  ['dereferenceable_or_null', isNumbered],
]);

export function readAlignment(reader: IrReader): number {
  const { start } = reader;
  const parenthesised = reader.accept('(');
  const align = reader.takeCount('an alignment');
  if (!(align >= 1 && align <= 2 ** 32) || (align & (align - 1)) !== 0) {
    reader.fail('an alignment must be a power of two, up to 2^32', start);
  }
  if (parenthesised) reader.expect(')');
  return align;
}

function readAttribute(reader: IrReader): Attribute {
  const { start, value: name } = reader;
  if (reader.is('string')) {
    reader.next();
    return reader.accept('=')
      ? { name: `"${name}"`, argument: reader.take('string', 'a string') }
      : { name: `"${name}"` };
  }
  reader.next();
  if (name === 'align') {
    reader.accept('=');
    return { name, argument: String(readAlignment(reader)) };
  }
  if (name === 'cc' || reader.accept('=')) return { name, argument: String(reader.takeCount('a number')) };
  if (typeAttributes.has(name) && reader.accept('(')) {
    const type = readType(reader);
    reader.expect(')');
    return { name, type };
  }
  const argument = reader.at('(') ? readParenthesised(reader) : undefined;
  const check = argumentChecks.get(name);
  if (check && !check(argument ?? '')) reader.fail(`the argument of ${name} is missing or malformed`, start);
  return argument === undefined ? { name } : { name, argument };
}

export function atAttribute(reader: IrReader, endsList: EndsList): boolean {
  const { word } = reader;
  return word === '' ? reader.is('string') : word[0] >= 'a' && word[0] <= 'z' && !endsList(word);
}

export function readAttributes(reader: IrReader, endsList: EndsList): readonly Attribute[] {
  if (!atAttribute(reader, endsList)) return noAttributes;
  const attributes: Attribute[] = [];
  while (atAttribute(reader, endsList)) attributes.push(readAttribute(reader));
  return attributes;
}

/** Attributes among which groups such as `#0` may stand. With a group, the list is filled only at the end of the file. */
export function readGroupedAttributes(reader: IrReader, endsList: EndsList): readonly Attribute[] {
  const inline: Attribute[] = [];
  const groups: string[] = [];
  for (;;) {
    if (reader.is('group')) groups.push(reader.take('group', 'an attribute group'));
    else if (atAttribute(reader, endsList)) inline.push(readAttribute(reader));
    else if (groups.length > 0) return reader.groups.use(inline, groups);
    else return inline.length > 0 ? inline : noAttributes;
  }
}
