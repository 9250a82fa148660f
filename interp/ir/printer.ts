import { type Attribute, spellAttribute } from './attributes.ts';
import { isOperation } from './instructions.ts';
import { type GlobalVariable, type IrFunction, isDefined, type Module } from './module.ts';
import { isNumbered, spellName } from './names.ts';
import {
  calledIntrinsic,
  printInstruction,
  type Spelling,
  spellAttachments,
  spellAttributes,
} from './print-instruction.ts';
import { type LocalNamer, spellValue } from './print-value.ts';
import { type StructType, spellStruct } from './types.ts';

/** Every name that a function defines, in the order in which LLVM numbers them. */
export function localNames(fn: IrFunction): string[] {
  const names = fn.parameters.map((parameter) => parameter.name);
  for (const block of fn.blocks) {
    names.push(block.label);
    for (const { name } of block.instructions) if (name !== undefined) names.push(name);
  }
  return names;
}

/** LLVM up to 17 insists that numbered values count up from 0 without a gap. */
function renumbering(fn: IrFunction): LocalNamer {
  if (fn.unreadBody) return spellName;
  const numbers = new Map(
    localNames(fn)
      .filter(isNumbered)
      .map((name, number) => [name, String(number)]),
  );
  return (name) => numbers.get(name) ?? spellName(name);
}

function spellFunction(fn: IrFunction, spelling: Spelling): string {
  const defined = isDefined(fn);
  const parameters = fn.parameters.map(
    ({ name, type, attributes }) =>
      type.text + spellAttributes(attributes) + (defined ? ` %${spelling.nameLocal(name)}` : ''),
  );
  if (fn.variadic) parameters.push('...');
  const signature = `${fn.resultType.text} @${spellName(fn.name)}(${parameters.join(', ')})`;
  const before = [...fn.linkage, ...fn.resultAttributes.map(spellAttribute), signature, fn.placement?.before];
  const after = fn.placement?.after ? ` ${fn.placement.after}` : '';
  const header = before.filter(Boolean).join(' ') + spelling.functionAttributes(fn.attributes) + after;
  const attachments = spellAttachments(fn.metadata, ' ');
  if (!defined) return `declare${attachments} ${header}\n`;
  const blocks = fn.blocks.map(({ label, instructions }, index) => {
    const labelLine = index === 0 && isNumbered(label) ? '' : `${spelling.nameLocal(label)}:\n`;
    return labelLine + instructions.map((instruction) => `  ${printInstruction(instruction, spelling)}\n`).join('');
  });
  return `define ${header}${attachments} {${fn.unreadBody?.text ?? `\n${blocks.join('\n')}`}}\n`;
}

/** One function, with its attributes in full. */
export function printFunction(fn: IrFunction, nameLocal: LocalNamer = renumbering(fn)): string {
  return spellFunction(fn, { nameLocal, functionAttributes: spellAttributes });
}

export function printGlobal(global: GlobalVariable): string {
  const { name, linkage, addressSpace, type, initializer, align, placement = '' } = global;
  const late = (word: string): boolean => word === 'externally_initialized';
  const words = [
    ...linkage.filter((word) => !late(word)),
    ...(addressSpace === 0 ? [] : [`addrspace(${addressSpace})`]),
    ...linkage.filter(late),
    global.constant ? 'constant' : 'global',
    type.text,
    ...(initializer ? [spellValue(initializer)] : []),
  ];
  return `@${spellName(name)} = ${words.join(' ')}${align === undefined ? '' : `, align ${align}`}${placement}`;
}

export function printTypeDefinition({ text, opaque, fields, packed }: StructType): string {
  return `${text} = type ${
    opaque
      ? 'opaque'
      : spellStruct(
          fields.map((field) => field.text),
          packed,
        )
  }`;
}

function missingIntrinsics(module: Module): string[] {
  const declarations = new Map<string, string>();
  for (const fn of module.functions.values()) {
    for (const { instructions } of fn.blocks) {
      for (const instruction of instructions) {
        const called = isOperation(instruction) ? calledIntrinsic(instruction) : undefined;
        if (!called) continue;
        const name = called.callee;
        if (module.functions.has(name) || declarations.has(name)) continue;
        const parameters = called.operands.map((operand) => operand.type.text).join(', ');
        declarations.set(name, `declare ${instruction.type.text} @${name}(${parameters})\n`);
      }
    }
  }
  return [...declarations.values()];
}

/** In a group, and only there, LLVM wants `align=8` and `alignstack=8`. */
function spellInGroup(attribute: Attribute): string {
  const { name, argument } = attribute;
  const assigned = argument !== undefined && (name === 'align' || name === 'alignstack');
  return assigned ? `${name}=${argument}` : spellAttribute(attribute);
}

/** Text that LLVM 13 to 22 read, as far as they have the features that the module uses. */
export function printModule(module: Module): string {
  const groups = new Map<string, number>();
  const functionAttributes = (attributes: readonly Attribute[]): string => {
    if (attributes.length === 0) return '';
    const text = attributes.map((attribute) => ` ${spellInGroup(attribute)}`).join('');
    if (!groups.has(text)) groups.set(text, groups.size);
    return ` #${groups.get(text)}`;
  };
  const paragraph = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join('');
  const { dataLayout, triple } = module;
  return [
    paragraph([
      ...(dataLayout === undefined ? [] : [`target datalayout = "${dataLayout}"`]),
      ...(triple === undefined ? [] : [`target triple = "${triple}"`]),
      ...module.directives,
    ]),
    paragraph([...module.types.values()].map(printTypeDefinition)),
    paragraph([...module.globals.values()].map(printGlobal)),
    paragraph([...module.aliases.values()].map(({ name, text }) => `@${spellName(name)} = ${text}`)),
    ...[...module.functions.values()].map((fn) =>
      spellFunction(fn, { nameLocal: renumbering(fn), functionAttributes }),
    ),
    ...missingIntrinsics(module),
    paragraph([...groups].map(([text, number]) => `attributes #${number} = {${text} }`)),
    paragraph([...module.metadata].map(([name, text]) => `${name} = ${text}`)),
  ]
    .filter(Boolean)
    .join('\n');
}
