import { SourceError, type SourceText } from '../base/errors.ts';
import { statementOf, symbolName, symbolPattern } from './statements.ts';
import type { AssemblyFunction, AssemblyModule, AssemblyVariable, Body, Datum, Statement } from './syntax.ts';

interface Line {
  readonly text: string;
  readonly offset: number;
}

const label = new RegExp(String.raw`^(${symbolPattern}):\s*`);
const named = new RegExp(String.raw`^(${symbolPattern})\s*(?:,\s*(.*))?$`);
const beforeComment = /^(?:"(?:[^"\\]|\\.)*"|(?!\/\/)[^;])*/;
const dataDirective = /^(?:byte|short|long|quad|zero|fill|asci[iz])$/;

/** A label is a line of its own. Comments and the metadata for the loader are left out. */
function* linesOf({ text }: SourceText): Generator<Line> {
  let isMetadata = false;
  for (const { 0: line, index: offset } of text.matchAll(/[^\s;][^\r\n]*|;[^\r\n]*/g)) {
    if (/^\.(?:end_)?amdgpu_(?:pal_)?metadata/.test(line)) isMetadata = !line.startsWith('.end');
    if (isMetadata || line.startsWith(';')) continue;
    const code = (beforeComment.exec(line) as RegExpExecArray)[0].trimEnd();
    const own = label.exec(code)?.[0] ?? '';
    if (own) yield { text: own.trimEnd(), offset };
    if (code.length > own.length) yield { text: code.slice(own.length), offset: offset + own.length };
  }
}

function bodyOf(lines: readonly Line[], source: SourceText): Body {
  const statements: Statement[] = [];
  const labels = new Map<string, number>();
  let position = 0;
  for (const { text, offset } of lines) {
    const name = label.exec(text)?.[1];
    if (name !== undefined) labels.set(symbolName(name), statements.length);
    else if (/^\.?[a-z]\w*(?:\s|$)/.test(text)) {
      statements.push(statementOf(text, offset, position));
      position += text.includes('@') ? 8 : 4;
    } else throw new SourceError(source, offset, 'expected an instruction');
  }
  return { statements, labels };
}

class Parser {
  readonly functions = new Map<string, AssemblyFunction>();
  readonly variables = new Map<string, AssemblyVariable>();
  readonly kernels = new Map<string, Map<string, string>>();
  readonly frameBytes = new Map<string, number>();
  processor: string | undefined;
  private readonly source: SourceText;
  private isInCode = true;
  private alignBytes = 1;
  private code: Line[] | undefined;
  private data: Datum[] | undefined;
  private descriptor: Map<string, string> | undefined;
  private readonly functionNames = new Set<string>();

  constructor(source: SourceText) {
    this.source = source;
  }

  read(line: Line): void {
    const name = label.exec(line.text)?.[1];
    const [, directive, rest] = /^\.(\w+)\s*(.*)$/.exec(line.text) ?? [];
    if (name !== undefined) this.define(symbolName(name), line);
    else if (directive === undefined) this.code?.push(line);
    // Among instructions it is one in numbers, which must not pass unseen.
    else if (dataDirective.test(directive) && this.isInCode) this.code?.push(line);
    else this.obey(directive, rest);
  }

  private define(name: string, line: Line): void {
    if (!this.isInCode) {
      this.data = [];
      this.variables.set(name, { data: this.data, alignBytes: this.alignBytes });
      this.alignBytes = 1;
    } else if (this.functionNames.has(name) || (!this.code && !name.startsWith('.L'))) {
      const lines: Line[] = [];
      let body: Body | undefined;
      this.code = lines;
      this.functions.set(name, { name, body: () => (body ??= bodyOf(lines, this.source)) });
    } else this.code?.push(line);
  }

  private obey(directive: string, text: string): void {
    const [, symbol = '', value = ''] = named.exec(text) ?? [];
    const name = symbolName(symbol);
    if (dataDirective.test(directive)) this.data?.push({ directive, text });
    else if (/^(?:text|data|bss|section)$/.test(directive)) {
      this.isInCode = directive === 'text' || /^"?\.text/.test(text);
      [this.data, this.alignBytes] = [undefined, 1];
    } else if (directive === 'type' && value === '@function') this.functionNames.add(name);
    else if (directive === 'size') [this.code, this.data] = [undefined, undefined];
    else if (directive === 'p2align') this.alignBytes = 2 ** Number.parseInt(text, 10);
    else if (directive === 'comm') {
      const [size, alignment = '1'] = value.split(',');
      this.variables.set(name, { data: [{ directive: 'zero', text: size }], alignBytes: Number(alignment) });
    } else if (directive === 'amdgcn_target' || directive === 'amd_amdgpu_isa')
      this.processor = /gfx\w+/.exec(text)?.[0];
    else if (directive === 'amdhsa_kernel') {
      this.descriptor = new Map();
      this.kernels.set(name, this.descriptor);
    } else if (directive.startsWith('amdhsa_')) this.descriptor?.set(directive.slice('amdhsa_'.length), text);
    else if (directive === 'set' && name.endsWith('.private_seg_size'))
      this.frameBytes.set(name.replace(/^\.L|\.private_seg_size$/g, ''), Number.parseInt(value, 10));
  }
}

export function parseAmdgcn(text: string, file: string): AssemblyModule {
  const source = { file, text };
  const parser = new Parser(source);
  for (const line of linesOf(source)) parser.read(line);
  const { processor, functions, variables, kernels, frameBytes } = parser;
  return { source, processor, functions, variables, kernels, frameBytes };
}
