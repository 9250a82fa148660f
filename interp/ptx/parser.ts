import type { SourceText } from '../base/errors.ts';
import { inputLimits } from '../base/limits.ts';
import { Reader, Scope } from './reader.ts';
import {
  type Body,
  labelIn,
  type Operand,
  type PtxFunction,
  type PtxModule,
  type Statement,
  type Variable,
} from './syntax.ts';

const linkages = new Set(['.visible', '.extern', '.weak', '.common']);

/** Whether a text begins as PTX must: with `.version`, after any comments. */
export const looksLikePtx = (text: string): boolean => new Reader({ file: '', text }).next === '.version';

function readBody(reader: Reader, parameters: Scope): Body {
  const statements: Statement[] = [];
  const labels = new Map<string, number>();
  const jumpTables = new Map<string, string[]>();
  let scope = parameters;
  let braces: readonly number[] = [];

  const readLabelled = (name: string, offset: number): void => {
    const label = labelIn(braces[0], name);
    if (reader.accept('.branchtargets'))
      jumpTables.set(
        label,
        reader.list(';', () => reader.name()),
      );
    else if (reader.accept('.callprototype') || reader.accept('.calltargets')) reader.skipPast(';');
    else if (labels.has(label)) reader.fail(`the label ${name} is defined twice`, offset);
    else labels.set(label, statements.length);
  };
  const readStatement = (): void => {
    const { offset } = reader;
    const operand = (): Operand => reader.operand(scope);
    const guard = reader.accept('@') ? operand() : undefined;
    const opcode = reader.name();
    if (!guard && reader.accept(':')) readLabelled(opcode, offset);
    else statements.push({ opcode, guard, operands: reader.list(';', operand), offset, braces });
  };

  do {
    const { offset } = reader;
    if (reader.accept('{')) {
      braces = [offset, ...braces];
      if (braces.length > inputLimits.nesting)
        reader.fail(`braces are nested past the limit of ${inputLimits.nesting}`);
      scope = new Scope(scope);
    } else if (reader.accept('}')) {
      braces = braces.slice(1);
      scope = scope.outer ?? scope;
    } else if (reader.isAtDeclaration) reader.declaration(scope);
    else if (reader.next === '.loc') reader.skipLine();
    else if (reader.accept('.pragma')) reader.skipPast(';');
    else if (!reader.accept(';')) readStatement();
  } while (braces.length > 0);
  return { statements, labels, jumpTables };
}

/** Those between a function's parameters and its body, such as `.maxntid 256, 1, 1`. */
function readDirectives(reader: Reader): Map<string, number[]> {
  const directives = new Map<string, number[]>();
  while (reader.next.startsWith('.')) {
    const name = reader.take().slice(1);
    const numbers: number[] = [];
    if (name === 'pragma') reader.skipPast(';');
    else if (/^\d/.test(reader.next)) {
      do numbers.push(reader.count());
      while (reader.accept(','));
    }
    directives.set(name, numbers);
  }
  return directives;
}

function readFunction(reader: Reader, source: SourceText, globals: Scope, isExported: boolean): PtxFunction {
  const isKernel = reader.take() === '.entry';
  const scope = new Scope(globals);
  const readParameters = (): Variable[] => (reader.accept('(') ? reader.list(')', () => reader.parameter(scope)) : []);
  const results = readParameters();
  const name = reader.name();
  const parameters = readParameters();
  const header = { name, isKernel, isExported, parameters, results, directives: readDirectives(reader) };
  if (reader.accept(';')) return { ...header, body: undefined };
  const { offset } = reader;
  reader.skipBraces();
  let body: Body | undefined;
  return { ...header, body: () => (body ??= readBody(new Reader(source, offset), scope)) };
}

/** Throws a `SourceError` for malformed text. The faults inside a function's body show when that is read. */
export function parsePtx(text: string, file = '<input>'): PtxModule {
  const source = { file, text };
  const reader = new Reader(source);
  const globals = new Scope();
  const functions = new Map<string, PtxFunction>();
  let addressBits = 32;
  if (reader.next !== '.version') reader.expected('.version');
  while (reader.next !== '') {
    const linkage = linkages.has(reader.next) ? reader.take() : undefined;
    const external = linkage === '.extern';
    if (reader.next === '.func' || reader.next === '.entry') {
      const { offset } = reader;
      const fn = readFunction(reader, source, globals, linkage !== undefined && !external);
      if (!functions.get(fn.name)?.body) functions.set(fn.name, fn);
      else if (fn.body) reader.fail(`${fn.name} is defined twice`, offset);
    } else if (reader.isAtDeclaration) reader.declaration(globals, external);
    else if (reader.accept('.address_size')) addressBits = reader.count();
    else if (reader.accept('.version')) reader.take();
    else if (reader.accept('.target')) {
      do reader.name();
      while (reader.accept(','));
    } else if (reader.next === '.file') reader.skipLine();
    else if (reader.accept('.pragma') || reader.accept('.alias')) reader.skipPast(';');
    else if (reader.accept('.section')) {
      reader.take();
      reader.skipBraces();
    } else reader.expected('a directive');
  }
  return { source, addressBits, functions };
}
