import { SourceError, type SourceText } from '../base/errors.ts';
import { statementOf, symbolName, symbolPattern } from './statements.ts';
import type { AssemblyFunction, AssemblyModule, AssemblyVariable, Body, Datum, Statement } from './syntax.ts';

interface Line {
  readonly text: string;
  readonly offset: number;
}

const label = new RegExp(String.raw`^(${symbolPattern}):\s*`);
const named = new RegExp(String.raw`^(${symbolPattern})\s*(?:,\s*(.*))?$`);
const stringOrComment = /"(?:[^"\\\n]|\\.)*"|(?:;|\/\/|^[ \t]*#).*|\/\*[\s\S]*?(?:\*\/|(?![\s\S]))/gm;
const loaderMetadata =
  /^[ \t]*\.amdgpu_(?:pal_)?metadata\b[\s\S]*?(?:^[ \t]*\.end_amdgpu_(?:pal_)?metadata\b.*\n*|(?![\s\S]))/gm;
const scratchComment = new RegExp(
  String.raw`\.size\s+(${symbolPattern}),(?:(?!\.size\s)[\s\S])*?; ScratchSize: (\d+)`,
  'g',
);
/** These add nothing to the code or the data around them. */
const harmlessDirective =
  /^(?:loc|file|ident|cfi_\w+|b?align|p2align[lw]|globl|global|local|weak|hidden|protected|internal|type|set|addrsig\w*|(?:end_)?amd\w+)$/;
/** With these the text is not the code. */
const expandingDirective = /^(?:macro|rept?|irpc?|if\w*|include|incbin)$/;

/** By its name, or by the directive that names its processor. */
export const looksLikeAmdgcn = (text: string, file: string): boolean =>
  /\.amdgcn$/i.test(file) || /^[ \t]*\.(?:amdgcn_target|amd_amdgpu_isa)\s/m.test(text);

/** Without the YAML that tells the loader of the kernels, which is often longer than they are. */
export const withoutLoaderMetadata = (text: string): string => text.replace(loaderMetadata, '');

const blank = (text: string): string => text.replace(/[^\n]/g, ' ');

/** A label is a line of its own. Comments and the metadata for the loader are left out. */
function* linesOf({ text }: SourceText): Generator<Line> {
  const code = text
    .replace(loaderMetadata, blank)
    .replace(stringOrComment, (found) => (found[0] === '"' ? found : blank(found)));
  for (const { 0: line, index: offset } of code.matchAll(/\S(?:.*\S)?/g)) {
    const own = label.exec(line)?.[0] ?? '';
    if (own) yield { text: own.trimEnd(), offset };
    if (line.length > own.length) yield { text: line.slice(own.length), offset: offset + own.length };
  }
}

function bodyOf(lines: readonly Line[], source: SourceText): Body {
  const statements: Statement[] = [];
  const labels = new Map<string, number>();
  let position = 0;
  for (const { text, offset } of lines) {
    const name = label.exec(text)?.[1];
    if (name !== undefined && labels.has(symbolName(name)))
      throw new SourceError(source, offset, `${name} is defined twice`);
    if (name !== undefined) labels.set(symbolName(name), statements.length);
    else if (/^(?:\.\w|[a-z])\w*(?:\s|$)/.test(text)) {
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
  lacksEcc = false;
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
    else if (expandingDirective.test(directive))
      throw new SourceError(
        this.source,
        line.offset,
        `.${directive} is not expanded; give the assembly as llvm-mc prints it`,
      );
    else if (this.obey(directive, rest) || harmlessDirective.test(directive)) return;
    // Among instructions it may be one in numbers, which must not pass unseen.
    else if (this.isInCode) this.code?.push(line);
    else this.data?.push({ directive, text: rest });
  }

  private define(name: string, line: Line): void {
    if (!this.isInCode) {
      this.data = [];
      this.variables.set(name, { data: this.data, alignBytes: this.alignBytes });
      this.alignBytes = 1;
    } else if (this.functionNames.has(name) || (!this.code && !name.startsWith('.L'))) {
      if (this.functions.has(name)) throw new SourceError(this.source, line.offset, `${name} is defined twice`);
      const lines: Line[] = [];
      let body: Body | undefined;
      this.code = lines;
      this.functions.set(name, { name, body: () => (body ??= bodyOf(lines, this.source)) });
    } else this.code?.push(line);
  }

  /** False if the directive is none that says where something lies, or how it is run. */
  private obey(directive: string, text: string): boolean {
    const [, symbol = '', value = ''] = named.exec(text) ?? [];
    const name = symbolName(symbol);
    this.lacksEcc ||= directive.startsWith('amd') && text.includes(':sramecc-');
    if (/^(?:text|data|bss|section)$/.test(directive)) {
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
    else if (directive === 'set' && name.endsWith('.private_seg_size') && /^\d/.test(value))
      this.frameBytes.set(name.replace(/^\.L|\.private_seg_size$/g, ''), Number.parseInt(value, 10));
    else return false;
    return true;
  }
}

export function parseAmdgcn(text: string, file: string): AssemblyModule {
  const source = { file, text };
  const parser = new Parser(source);
  for (const line of linesOf(source)) parser.read(line);
  const { processor, lacksEcc, functions, variables, kernels, frameBytes } = parser;
  // Before LLVM 20, only a comment gives the size of a frame.
  const comments = frameBytes.size > 0 ? [] : [...text.matchAll(scratchComment)];
  for (const [, name, bytes] of comments) frameBytes.set(symbolName(name), Number(bytes));
  return {
    source,
    processor,
    lacksEcc,
    functions,
    variables,
    kernels,
    frameBytes,
    predatesLlvm20: comments.length > 0,
  };
}
