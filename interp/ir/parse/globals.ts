import type { Alias, GlobalVariable } from '../module.ts';
import { spellAttributes } from '../print-instruction.ts';
import { readAlignment, readGroupedAttributes } from './attributes.ts';
import { linkageWords, topLevelWords } from './keywords.ts';
import { readAttachment, skipBracketed, textSince } from './raw-text.ts';
import type { IrReader } from './reader.ts';
import { pointerIn, readAddressSpace, readType, readValueType } from './types.ts';
import { isValueWord, readConstant } from './values.ts';

const qualifiers: ReadonlySet<string> = new Set([
  ...linkageWords,
  'thread_local',
  'unnamed_addr',
  'local_unnamed_addr',
  'externally_initialized',
]);

/** A word with its argument, if it has one: `private`, `section "data"`, `comdat($c)`. */
function readClause(reader: IrReader): string {
  const { start } = reader;
  if (reader.is('metadata')) readAttachment(reader);
  else {
    if (!/^[a-z]/.test(reader.word) || topLevelWords.has(reader.word)) reader.expected('a property of a global');
    const takesString = reader.at('section') || reader.at('partition') || reader.at('code_model');
    reader.next();
    if (takesString) reader.take('string', 'a string');
    else if (reader.at('(')) skipBracketed(reader, '(');
  }
  return textSince(reader, start);
}

function readAlias(reader: IrReader, name: string, start: number): Alias {
  const isAlias = reader.at('alias');
  reader.next();
  readType(reader);
  reader.expect(',');
  // An aliasee that is an expression is written without its type.
  const untyped = /^[a-z]/.test(reader.word) && isValueWord(reader.word);
  let aliasee = readConstant(reader, untyped ? pointerIn(0) : readValueType(reader));
  if (aliasee.kind === 'expression' && aliasee.instruction.op === 'bitcast') aliasee = aliasee.instruction.operands[0];
  while (reader.accept(',')) readClause(reader);
  const target = isAlias && aliasee.kind === 'global' ? aliasee.name : undefined;
  return { name, text: textSince(reader, start), target };
}

/** Reads from `@name =` to the end of the variable, alias or ifunc. */
export function readGlobal(reader: IrReader): GlobalVariable | Alias {
  const { offset } = reader;
  const name = reader.globalName(reader.take('global', 'a global'));
  reader.expect('=');
  const { start } = reader;
  const linkage: string[] = [];
  let addressSpace = 0;
  while (qualifiers.has(reader.word) || reader.at('addrspace')) {
    if (reader.at('addrspace')) addressSpace = readAddressSpace(reader) ?? 0;
    else linkage.push(readClause(reader));
  }
  if (reader.at('alias') || reader.at('ifunc')) return readAlias(reader, name, start);
  const constant = reader.accept('constant');
  if (!constant && !reader.accept('global')) reader.expected("'global', 'constant' or 'alias'");
  const type = readValueType(reader);
  const declared = linkage.includes('external') || linkage.includes('extern_weak');
  const initializer = declared ? undefined : readConstant(reader, type);
  let align: number | undefined;
  let clauses = '';
  while (reader.accept(',')) {
    if (reader.accept('align')) align = readAlignment(reader);
    else clauses += `, ${readClause(reader)}`;
  }
  const placement = clauses || undefined;
  const variable = { name, linkage, addressSpace, constant, type, initializer, align, placement, offset };
  if (!reader.is('group') && !reader.is('string')) return variable;
  const attributes = readGroupedAttributes(reader, (word) => topLevelWords.has(word));
  reader.deferred.push(() => {
    variable.placement = clauses + spellAttributes(attributes);
    reader.expand(variable.placement.length);
  });
  return variable;
}
