import { SourceError, type SourceText } from '../base/errors.ts';
import { inputLimits } from '../base/limits.ts';
import { fromNumber } from '../float/arithmetic.ts';
import { double, float } from '../float/format.ts';
import { intType } from '../ir/types.ts';
import { type Operand, type PtxType, ptxType, type Variable } from './syntax.ts';

const blank = /\s+|\/\/.*|\/\*[\s\S]*?\*\//y;
const token = /\d+\.\d*(?:[eE][-+]?\d+)?|[\w$%.]+(?:::[\w.]+)*|"[^"\n]*"|[\s\S]/y;
const isName = (word: string): boolean => /^[a-zA-Z_$%]/.test(word);
const stateSpace = /^\.(reg|param|local|global|const|shared|tex)(?=\.|$)/;
const maxVariableBits = 8 * inputLimits.fileBytes;

/** The names that one pair of braces declares. */
export class Scope {
  readonly outer: Scope | undefined;
  private readonly variables = new Map<string, Variable>();
  /** `%r<8>` declares `%r0` to `%r7`. */
  private readonly families = new Map<string, { readonly model: Variable; readonly count: number }>();

  constructor(outer?: Scope) {
    this.outer = outer;
  }

  declare(variable: Variable, count?: number): void {
    if (count === undefined) this.variables.set(variable.name, variable);
    else this.families.set(variable.name, { model: variable, count });
  }

  find(name: string): Variable | undefined {
    if (!this.variables.has(name)) {
      const stem = name.replace(/\d+$/, '');
      const family = stem === name ? undefined : this.families.get(stem);
      if (family && Number(name.slice(stem.length)) < family.count) this.declare({ ...family.model, name });
    }
    return this.variables.get(name) ?? this.outer?.find(name);
  }
}

function literal(word: string): Operand | undefined {
  if (/^0f[\da-f]{8}$|^0d[\da-f]{16}$/i.test(word))
    return { kind: 'number', bits: BigInt(`0x${word.slice(2)}`), format: word.length === 10 ? float : double };
  if (/^\d+\./.test(word)) return { kind: 'number', bits: fromNumber(double, Number(word)), format: double };
  const digits = /^(0x[\da-f]+|0b[01]+|0[0-7]*|[1-9]\d*)U?$/i.exec(word)?.[1];
  return digits ? { kind: 'number', bits: BigInt(digits.replace(/^0(?=\d)/, '0o')) } : undefined;
}

/** Reads tokens, and the phrases that stand both inside and outside functions. */
export class Reader {
  /** The next token, which is empty at the end, and where it starts. */
  next = '';
  offset: number;
  private readonly source: SourceText;

  constructor(source: SourceText, offset = 0) {
    this.source = source;
    this.offset = offset;
    this.take();
  }

  take(): string {
    const taken = this.next;
    const { text } = this.source;
    this.offset += taken.length;
    for (blank.lastIndex = this.offset; blank.test(text); ) this.offset = blank.lastIndex;
    token.lastIndex = this.offset;
    this.next = token.exec(text)?.[0] ?? '';
    return taken;
  }

  accept(word: string): boolean {
    return this.next === word && this.take() === word;
  }

  expect(word: string): void {
    if (!this.accept(word)) this.expected(`'${word}'`);
  }

  fail(problem: string, offset = this.offset): never {
    throw new SourceError(this.source, offset, problem);
  }

  expected(what: string): never {
    const found = this.next === '' ? 'the end of the file' : JSON.stringify(this.next.slice(0, 40));
    return this.fail(`expected ${what} in PTX, but found ${found}`);
  }

  name(): string {
    return isName(this.next) ? this.take() : this.expected('a name');
  }

  count(): number {
    return /^\d{1,15}$/.test(this.next) ? Number(this.take()) : this.expected('a number');
  }

  skipPast(word: string): void {
    while (!this.accept(word)) if (this.take() === '') this.expected(`'${word}'`);
  }

  skipLine(): void {
    const end = this.source.text.indexOf('\n', this.offset);
    while (this.next !== '' && (end < 0 || this.offset < end)) this.take();
  }

  skipBraces(): void {
    this.expect('{');
    for (let depth = 1; depth > 0; ) {
      if (this.next === '') this.expected("'}'");
      const word = this.take();
      depth += Number(word === '{') - Number(word === '}');
    }
  }

  /** Items with commas between them, up to and including `close`. */
  list<T>(close: string, item: () => T): T[] {
    const items: T[] = [];
    if (this.accept(close)) return items;
    do items.push(item());
    while (this.accept(','));
    this.expect(close);
    return items;
  }

  operand(scope: Scope, depth = 0): Operand {
    if (depth > inputLimits.nesting) this.fail(`operands are nested past the limit of ${inputLimits.nesting}`);
    const inner = (): Operand => this.operand(scope, depth + 1);
    if (this.accept('{')) return { kind: 'list', items: this.list('}', inner) };
    if (this.accept('(')) return { kind: 'list', items: this.list(')', inner) };
    if (this.accept('!')) return { kind: 'not', inner: inner() };
    if (this.accept('[')) {
      const parts = this.list(']', inner);
      return parts.length === 1 ? { kind: 'address', inner: parts[0] } : { kind: 'other' };
    }
    if (!isName(this.next)) {
      const number = this.number();
      return this.next === '(' && inner() ? { kind: 'other' } : number;
    }
    let name = this.take();
    if (name === 'generic' && this.accept('(')) {
      name = this.name();
      this.expect(')');
    }
    const offset = this.accept('+') || this.next === '-' ? this.number().bits : 0n;
    const named = { kind: 'name', name, variable: scope.find(name), offset } as const;
    return this.accept('|') ? { kind: 'list', items: [named, inner()] } : named;
  }

  get isAtDeclaration(): boolean {
    return stateSpace.test(this.next);
  }

  /** One parameter, such as `.param .align 2 .b8 x[2]`. */
  parameter(scope: Scope): Variable {
    return this.declarator(scope, this.specifiers());
  }

  /** A statement that declares registers or variables. */
  declaration(scope: Scope, external = false): void {
    const shared = { ...this.specifiers(), external };
    this.list(';', () => this.declarator(scope, shared));
  }

  private number(): Operand & { kind: 'number' } {
    const negative = this.accept('-');
    const value = literal(this.next);
    if (value?.kind !== 'number') return this.expected('an operand');
    this.take();
    return negative ? { ...value, bits: value.format ? value.bits ^ value.format.signBit : -value.bits } : value;
  }

  private specifiers(): Omit<Variable, 'name'> {
    if (!this.isAtDeclaration) this.expected('a state space such as .param');
    // CUDA's headers leave out the blank in `.reg.b32`.
    const [, space] = this.next.split('.');
    this.next = `.${space}`;
    this.take();
    let [lanes, alignBytes] = [1, 0];
    let type: PtxType | undefined;
    while (this.next.startsWith('.')) {
      for (const word of this.take().slice(1).split('.')) {
        if (word === 'align') alignBytes = this.count();
        else if (word === 'attribute') this.skipPast(')');
        else if (/^v[248]$/.test(word)) lanes = Number(word[1]);
        else type ??= ptxType(word.endsWith('ref') ? 'b64' : word);
      }
    }
    if (!type) this.expected('a type');
    const widthBits = type.widthBits * lanes;
    const element = type.count === 1 ? type.element : intType(type.widthBits);
    return { space, element, widthBits, alignBytes: alignBytes || Math.ceil(widthBits / 8) };
  }

  private declarator(scope: Scope, shared: Omit<Variable, 'name'>): Variable {
    const start = this.offset;
    const name = this.name();
    const count = this.accept('<') ? this.list('>', () => this.count())[0] : undefined;
    let { widthBits } = shared;
    while (this.accept('[')) widthBits *= this.list(']', () => this.count())[0] ?? 0;
    const flatten = (operand: Operand): Operand[] =>
      operand.kind === 'list' ? operand.items.flatMap(flatten) : [operand];
    const initializer = this.accept('=') ? flatten(this.operand(scope)) : undefined;
    const givenBits = (initializer?.length ?? 0) * shared.element.widthBits;
    if (widthBits > 0 && givenBits > widthBits) this.fail(`${name} has more initial values than elements`, start);
    if (widthBits > maxVariableBits)
      this.fail(`${name} is larger than the limit of ${maxVariableBits / 2 ** 23} MiB`, start);
    const variable = { ...shared, name, widthBits: widthBits || givenBits, initializer };
    scope.declare(variable, count);
    return variable;
  }
}
