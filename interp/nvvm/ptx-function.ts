import { SourceError, Unsupported } from '../base/errors.ts';
import { fromPtx } from '../ir/attributes.ts';
import { plainFunction } from '../ir/builder.ts';
import { noFlags } from '../ir/flags.ts';
import type { Instruction } from '../ir/instructions.ts';
import { DataLayout } from '../ir/layout.ts';
import { byName, emptyModule, type IrFunction } from '../ir/module.ts';
import { mapInstructions, substitute, withoutDeadCode } from '../ir/rewrite.ts';
import { intType, isNumber, sameType, type Type } from '../ir/types.ts';
import { local, poison, undef, type Value } from '../ir/values.ts';
import { ptxDataLayout } from '../ptx/abi.ts';
import { parsePtx } from '../ptx/parser.ts';
import { mnemonicOf, type Statement, variablesIn } from '../ptx/syntax.ts';
import { translatePtx } from '../ptx/translate.ts';
import { type Assembly, type Constraint, constraintsOf, expanded } from './assembly.ts';

/** One use of inline PTX. */
export interface AssemblyCall {
  readonly assembly: Assembly;
  readonly type: Type;
  readonly operands: readonly Value[];
}

/** A function with the operands as its parameters, and the declarations that it calls. */
export interface PtxBody {
  readonly fn: IrFunction;
  readonly declarations: readonly IrFunction[];
}

const layout = new DataLayout(ptxDataLayout);

/** The bits that a value takes in a register. */
export function registerBitsOf(type: Type): number {
  if (isNumber(type)) return type.widthBits;
  if (type.kind === 'pointer') return 64;
  const widthBits = type.kind === 'vector' && isNumber(type.element) ? type.length * type.element.widthBits : 0;
  if (![8, 16, 32, 64, 128].includes(widthBits)) throw new Unsupported(`${type.text} as an operand of inline PTX`);
  return widthBits;
}

const typeWord = (widthBits: number): string => (widthBits === 1 ? '.pred' : `.b${widthBits}`);
const storedBits = (type: Type): number => 2 ** Math.ceil(Math.log2(Math.max(8, registerBitsOf(type))));
const registerName = (operand: number): string => `%$${operand}_`;

function literalOf(value: Value): string | undefined {
  if (value.kind !== 'bits') return undefined;
  const { type, bits } = value;
  if (type.kind === 'int') return String(type.widthBits === 1 ? bits : BigInt.asIntN(type.widthBits, bits));
  return { 16: '0x', 32: '0f', 64: '0d' }[type.widthBits] + bits.toString(16).padStart(type.widthBits / 4, '0');
}

/** Writes the `.func` that moves a call's operands into registers, runs its PTX, and returns the outputs. */
class Wrapper {
  readonly parameters: { readonly type: Type; readonly widthBits: number }[];
  /** The values of the parameters past the call's own, by their positions. */
  readonly fillers = new Map<number, Value>();
  readonly inputs = new Set<string>();
  private readonly before: string[] = [];
  private readonly after: string[] = [];
  private readonly spellings: string[] = [];
  private readonly call: AssemblyCall;

  constructor(call: AssemblyCall) {
    const { assembly, type, operands } = call;
    this.call = call;
    this.parameters = operands.map(({ type }) => ({ type, widthBits: storedBits(type) }));
    const constraints = constraintsOf(assembly);
    const outputs = constraints.filter(({ kind }) => kind === 'output');
    const results = type.kind === 'void' ? [] : type.kind === 'struct' ? type.fields : [type];
    const fits = outputs.length === results.length && outputs.length + operands.length === constraints.length;
    if (!fits || outputs.some((output, at) => output !== constraints[at]))
      throw new Unsupported(`inline PTX whose constraints "${assembly.constraints}" do not fit its operands`);
    const widths = results.map((result, at) => this.output(at, result, widthFor(outputs[at], result)));
    for (const [at, constraint] of constraints.slice(outputs.length).entries()) this.input(at, constraint, widths);
  }

  /** The call's own PTX starts `rest`. */
  get text(): { readonly head: string; readonly rest: string } {
    const { type, assembly } = this.call;
    const result = type.kind === 'void' ? '' : `(.param .align 16 .b8 %$result[${layout.allocSize(type)}])`;
    const parameters = this.parameters.map(({ widthBits }, at) => `.reg .b${widthBits} %$p${at}_`);
    return {
      head: `.version 8.8 .target sm_100 .address_size 64
        .func ${result} statement(${parameters.join(', ')}) { ${this.before.join('\n')} {`,
      rest: `${expanded(assembly, this.spellings)}\n} ${this.after.join('\n')} }`,
    };
  }

  private filler(value: Value): string {
    const at = this.parameters.push({ type: value.type, widthBits: storedBits(value.type) }) - 1;
    this.fillers.set(at, value);
    return `%$p${at}_`;
  }

  /** An output that the PTX leaves unset, as behind a false guard, is poison. */
  private output(at: number, type: Type, widthBits: number): number {
    const [register, word] = [registerName(at), typeWord(widthBits)];
    this.spellings.push(register);
    this.before.push(`.reg ${word} ${register}; mov${word} ${register}, ${this.filler(poison(intType(widthBits)))};`);
    const whole = this.call.type;
    const place = `[%$result+${whole.kind === 'struct' ? layout.fieldOffset(whole, at) : 0}]`;
    this.after.push(
      widthBits === 1
        ? `{ .reg .b16 bit; selp.b16 bit, 1, 0, ${register}; st.param.b8 ${place}, bit; }`
        : `st.param.b${storedBits(type)} ${place}, ${register};`,
    );
    return widthBits;
  }

  private input(at: number, constraint: Constraint, outputWidths: readonly number[]): void {
    const operand = this.call.operands[at];
    const literal = constraint.kind === 'immediate' ? literalOf(operand) : undefined;
    const register = registerName(constraint.kind === 'tied' ? constraint.output : this.spellings.length);
    this.spellings.push(literal ?? register);
    if (literal !== undefined) return;
    const widthBits = constraint.kind === 'tied' ? outputWidths[constraint.output] : widthFor(constraint, operand.type);
    if (widthBits === undefined || widthBits < registerBitsOf(operand.type))
      throw new Unsupported('an operand of inline PTX that is tied to no output of its size');
    const word = typeWord(widthBits);
    if (constraint.kind !== 'tied') {
      this.before.push(`.reg ${word} ${register};`);
      this.inputs.add(register);
    }
    const ownBits = storedBits(operand.type);
    // llc extends a narrow value with any bits.
    this.before.push(
      widthBits <= ownBits
        ? `mov${word} ${register}, %$p${at}_;`
        : `{ .param ${word} wide; st.param${word} [wide], ${this.filler(undef(intType(widthBits)))};
             st.param.b${ownBits} [wide], %$p${at}_; ld.param${word} ${register}, [wide]; }`,
    );
  }
}

/** A pointer stays whole, even in the 32-bit register of a shared address, and so keeps its object. */
function widthFor(constraint: Constraint, type: Type): number {
  const ownBits = registerBitsOf(type);
  // An immediate may be a parameter until its function is inlined.
  if (type.kind === 'pointer' || !('widthBits' in constraint)) return ownBits === 1 ? 1 : storedBits(type);
  if (constraint.widthBits < ownBits) throw new Unsupported(`${type.text} in a narrower register of inline PTX`);
  return constraint.widthBits;
}

/** Refuses what reaches past the one statement, which a function of its own cannot show. */
function requireSelfContained(statements: readonly Statement[], inputs: ReadonlySet<string>): void {
  let hasCarry = false;
  for (const statement of statements) {
    const { opcode, operands } = statement;
    const mnemonic = mnemonicOf(statement);
    if (/^(?:ret|exit|call)$/.test(mnemonic)) throw new Unsupported(`the PTX instruction ${opcode} in inline PTX`);
    if (/^(?:add|sub|mad)c$/.test(mnemonic) && !hasCarry)
      throw new Unsupported(`inline PTX whose ${opcode} takes the carry of another statement`);
    hasCarry ||= opcode.includes('.cc');
    const writes = operands.length > 1 && operands[0].kind !== 'address' && !/^(?:bar|barrier|brx)$/.test(mnemonic);
    if (writes && variablesIn(operands[0]).some(({ name }) => inputs.has(name)))
      throw new Unsupported(`inline PTX whose ${opcode} writes to an input`);
  }
}

function castTo(name: string, type: Type, value: Value): Instruction {
  return { op: 'addrspacecast', name, type, operands: [value], flags: noFlags };
}

/** The translation has generic pointers, and the fillers as parameters. */
function withOwnSignature(translated: IrFunction, { type, operands }: AssemblyCall, wrapper: Wrapper): IrFunction {
  const fillers = [...wrapper.fillers].map(([at, value]) => [translated.parameters[at].name, value] as const);
  const casts: Instruction[] = [];
  const parameters = operands.map((operand, at) => {
    const own = translated.parameters[at];
    if (sameType(own.type, operand.type)) return own;
    casts.push(castTo(own.name, own.type, local(operand.type, `given${at}`)));
    return { ...own, name: `given${at}`, type: operand.type };
  });
  let results = 0;
  const [entry, ...rest] = mapInstructions(substitute(translated, new Map(fillers)), (each) => {
    if (each.op !== 'ret' || sameType(type, translated.resultType)) return each;
    const name = `result${results++}`;
    return [castTo(name, type, each.operands[0]), { ...each, operands: [local(type, name)] }];
  }).blocks;
  const blocks = [{ ...entry, instructions: [...casts, ...entry.instructions] }, ...rest];
  return withoutDeadCode({
    ...plainFunction(translated.name, type, parameters, blocks),
    linkage: ['internal'],
    attributes: [fromPtx],
  });
}

function translated(call: AssemblyCall): PtxBody {
  const wrapper = new Wrapper(call);
  const { head, rest } = wrapper.text;
  const ptx = parsePtx(head + rest);
  const statements = ptx.functions.get('statement')?.body?.().statements ?? [];
  requireSelfContained(
    statements.filter(({ offset }) => offset >= head.length),
    wrapper.inputs,
  );
  const parameters = wrapper.parameters.map(({ type }, at) => ({ name: `p${at}`, type }));
  const signature = plainFunction('statement', call.type, parameters);
  const { fn, module } = translatePtx(ptx, {
    fn: signature,
    module: { ...emptyModule, functions: byName([signature]) },
  });
  if (module.globals.size > 0) throw new Unsupported('inline PTX that declares a variable in memory');
  const declarations = [...module.functions.values()].filter(({ name }) => name !== fn.name);
  return { fn: withOwnSignature(fn, call, wrapper), declarations };
}

/** Reads inline PTX as a function. Throws `Unsupported` for what is not modelled or cannot be read. */
export function ptxBodyOf(call: AssemblyCall): PtxBody {
  try {
    return translated(call);
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    // It may be valid beside other statements, which can declare registers and labels for it.
    throw new Unsupported(`inline PTX that cannot be read alone: ${error.problem.replace(/%(\$\d+)_/g, '$1')}`);
  }
}
