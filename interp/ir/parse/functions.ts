import { Unsupported } from '../../base/errors.ts';
import type { Attachment } from '../instructions.ts';
import type { Block, IrFunction, Parameter } from '../module.ts';
import { spellName } from '../names.ts';
import type { Type } from '../types.ts';
import { atAttribute, readAlignment, readAttributes, readGroupedAttributes } from './attributes.ts';
import { Numbering, readBlocks } from './body.ts';
import { functionClauses, linkageWords, topLevelWords } from './keywords.ts';
import { bodyText, readAttachment, skipBracketed, textSince } from './raw-text.ts';
import type { IrReader } from './reader.ts';
import { isTypeWord, readAddressSpace, readType, readValueType } from './types.ts';
import { readConstant } from './values.ts';

const endsAttributes = (word: string): boolean => functionClauses.has(word) || topLevelWords.has(word);

function readAttachments(reader: IrReader): Attachment[] | undefined {
  const attachments: Attachment[] = [];
  while (reader.is('metadata')) attachments.push(readAttachment(reader));
  return attachments.length > 0 ? attachments : undefined;
}

function readParameters(reader: IrReader, numbering: Numbering): Pick<IrFunction, 'parameters' | 'variadic'> {
  const parameters: Parameter[] = [];
  let variadic = false;
  reader.expect('(');
  reader.list(')', () => {
    if (variadic) reader.fail("'...' must come last");
    variadic = reader.accept('...');
    if (variadic) return;
    const type = readValueType(reader);
    const attributes = readAttributes(reader, isTypeWord);
    const { start } = reader;
    const name = numbering.name(reader.is('local') ? reader.take('local', 'a name') : undefined, start);
    parameters.push({ name, type, attributes });
  });
  return { parameters, variadic };
}

function readClause(reader: IrReader): string {
  const { word, start } = reader;
  reader.next();
  if (word === 'align' || word === 'prefalign') readAlignment(reader);
  else if (word === 'section' || word === 'partition' || word === 'gc') reader.take('string', 'a string');
  else if (word !== 'comdat') readConstant(reader, readValueType(reader));
  else if (reader.at('(')) skipBracketed(reader, '(');
  return textSince(reader, start);
}

/** Whether this is an `align` with more attributes after it, rather than the clause. */
function atAlignAttribute(reader: IrReader): boolean {
  if (!reader.at('align')) return false;
  const { start } = reader;
  readClause(reader);
  const more = reader.is('group') || atAttribute(reader, endsAttributes);
  reader.seek(start);
  return more;
}

/** All that stands between the parameters and the metadata. */
function readTrailer(reader: IrReader): Pick<IrFunction, 'attributes' | 'placement'> {
  const { start } = reader;
  if (!reader.accept('unnamed_addr')) reader.accept('local_unnamed_addr');
  readAddressSpace(reader);
  const before = reader.start === start ? '' : textSince(reader, start);
  const clauses = new Map<string, string>();
  const attributes = readGroupedAttributes(reader, (word) => endsAttributes(word) && !atAlignAttribute(reader));
  while (functionClauses.has(reader.word)) clauses.set(reader.word, readClause(reader));
  const after = [...functionClauses].flatMap((word) => clauses.get(word) ?? []).join(' ');
  return { attributes, placement: before || after ? { before, after } : undefined };
}

function spellSignature(resultType: Type, parameters: readonly Parameter[]): string {
  return `${resultType.text}(${parameters.map(({ type, name }) => `${type.text} %${spellName(name)}`).join()})`;
}

function readBody(
  reader: IrReader,
  numbering: Numbering,
  resultType: Type,
  parameters: readonly Parameter[],
): Pick<IrFunction, 'blocks' | 'unreadBody'> {
  const { start } = reader;
  try {
    const read = (): Block[] => readBlocks(reader, numbering);
    return { blocks: reader.knownBodies?.read(reader, spellSignature(resultType, parameters), read) ?? read() };
  } catch (error) {
    if (!(error instanceof Unsupported)) throw error;
    reader.seek(start);
    skipBracketed(reader, '{');
    const end = reader.previousEnd - 1;
    const unreadBody = { text: '', reason: error.message };
    reader.deferred.push(() => {
      unreadBody.text = bodyText(reader, start + 1, end);
    });
    return { blocks: [], unreadBody };
  }
}

/** Reads from `define` or `declare` to the end of the function. */
export function readFunction(reader: IrReader): IrFunction {
  const { offset } = reader;
  const defined = reader.at('define');
  reader.next();
  const declaredMetadata = defined ? undefined : readAttachments(reader);
  const linkage: string[] = [];
  while (linkageWords.has(reader.word)) linkage.push(reader.take('word', 'a linkage'));
  const resultAttributes = readAttributes(reader, isTypeWord);
  const typeStart = reader.start;
  const resultType = readType(reader);
  if (resultType.kind === 'function') reader.fail("expected the function's name before its parameters", typeStart);
  const name = reader.globalName(reader.take('global', "the function's name"));
  const numbering = new Numbering(reader);
  const { parameters, variadic } = readParameters(reader, numbering);
  const { attributes, placement } = readTrailer(reader);
  const metadata = defined ? readAttachments(reader) : declaredMetadata;
  const { blocks, unreadBody } = defined
    ? readBody(reader, numbering, resultType, parameters)
    : { blocks: [], unreadBody: undefined };
  return {
    name,
    linkage,
    resultAttributes,
    resultType,
    parameters,
    variadic,
    attributes,
    blocks,
    unreadBody,
    placement,
    metadata,
    offset,
  };
}
