import type { Attachment } from './instructions.ts';
import type { IrFunction, Module } from './module.ts';

/** A place in the source that IR was compiled from. */
export interface DebugLocation {
  readonly file: string;
  readonly line: number;
  readonly column?: number;
  /** The function whose text holds it, as the source spells it. */
  readonly function?: string;
}

/** Metadata may form cycles. */
const deepest = 256;

const unescaped = (text: string): string =>
  text.replace(/(?:\\[0-9a-f]{2})+|\\\\/gi, (run) =>
    run === '\\\\'
      ? '\\'
      : new TextDecoder().decode(Uint8Array.from(run.split('\\').slice(1), (hex) => Number.parseInt(hex, 16))),
  );

/** The fields of a specialised node such as `!DILocation(line: 3, scope: !7)`, by reference or written out. */
function fieldsOf({ metadata }: Module, node: string | undefined): Partial<Record<string, string>> {
  const text = node === undefined ? '' : (metadata.get(node) ?? node);
  const fields = [...text.matchAll(/(\w+): *(?:"([^"]*)"|([^\s,)]+))/g)].map(([, name, quoted, plain]) => [
    name,
    quoted === undefined ? plain : unescaped(quoted),
  ]);
  return { ...Object.fromEntries(fields), kind: /!(DI\w+)\(/.exec(text)?.[1] };
}

const debugNode = (attachments: readonly Attachment[] | undefined): string | undefined =>
  attachments?.find(({ kind }) => kind === 'dbg')?.node;

function locationIn(module: Module, scope: string | undefined, line = '0', column = '0'): DebugLocation | undefined {
  let fields = fieldsOf(module, scope);
  const { filename, directory } = fieldsOf(module, fields.file);
  for (let depth = 0; depth < deepest && fields.scope && fields.kind !== 'DISubprogram'; depth++)
    fields = fieldsOf(module, fields.scope);
  // Line 0 is what a pass gives to an instruction that it merged from several lines.
  if (!filename || !(Number(line) > 0)) return undefined;
  const isWhole = /^(?:[A-Za-z]:)?[/\\]/.test(filename) || !directory || directory === '.';
  return {
    file: isWhole ? filename : `${directory}/${filename}`,
    line: Number(line),
    ...(Number(column) > 0 && { column: Number(column) }),
    ...(fields.name && { function: fields.name }),
  };
}

/** Where an instruction comes from, and then each call that it was inlined into. Empty if its own line is not known. */
export function locationsOf(module: Module, { metadata }: { metadata?: readonly Attachment[] }): DebugLocation[] {
  const frames: (DebugLocation | undefined)[] = [];
  for (let node = debugNode(metadata); node !== undefined && frames.length < deepest; ) {
    const { scope, line, column, inlinedAt } = fieldsOf(module, node);
    frames.push(locationIn(module, scope, line, column));
    node = inlinedAt;
  }
  return frames[0] ? frames.filter((frame) => frame !== undefined) : [];
}

export function definitionLocation(module: Module, { metadata }: IrFunction): DebugLocation | undefined {
  const node = debugNode(metadata);
  return locationIn(module, node, fieldsOf(module, node).line);
}
