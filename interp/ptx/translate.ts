import { type SourceText, Unsupported } from '../base/errors.ts';
import { findAttribute, fromPtx } from '../ir/attributes.ts';
import { nameSupply } from '../ir/builder.ts';
import type { Instruction } from '../ir/instructions.ts';
import { byName, emptyModule, type IrFunction, type Program } from '../ir/module.ts';
import { withoutDeadCode } from '../ir/rewrite.ts';
import { i32, type Type, voidType } from '../ir/types.ts';
import { constant, local, type Value } from '../ir/values.ts';
import { pack, ptxDataLayout, unpack } from './abi.ts';
import { bitInstructions } from './bit-instructions.ts';
import { collectives } from './collectives.ts';
import { comparisons } from './comparisons.ts';
import { conversions } from './conversions.ts';
import { floatInstructions } from './float-instructions.ts';
import { Flow, labelOf, type StatementRun } from './flow.ts';
import { Frame } from './frame.ts';
import { integerInstructions } from './integer-instructions.ts';
import { moves } from './moves.ts';
import { packedInstructions } from './packed-instructions.ts';
import { Step } from './step.ts';
import { counterpartIn, Symbols } from './symbols.ts';
import { type Body, mnemonicOf, type PtxFunction, type PtxModule, type Statement, type Variable } from './syntax.ts';
import { concat, joinedLayout, slice, type Word, wordOf } from './words.ts';

const forAnyType = { ...moves, ...comparisons, ...conversions, ...collectives };
const forFloats = new Map(Object.entries({ ...forAnyType, ...floatInstructions }));
const forIntegers = new Map(
  Object.entries({ ...forAnyType, ...integerInstructions, ...bitInstructions, ...packedInstructions }),
);

/** The phis that hold one variable. Their operands are filled in once all runs are translated. */
interface Join {
  readonly run: number;
  readonly variable: Variable;
  readonly phis: readonly { readonly type: Type; readonly operands: Value[] }[];
}

/** Turns one function into SSA form, run by run in reverse postorder. */
class FunctionTranslator {
  private readonly fn: PtxFunction;
  private readonly signature: IrFunction;
  private readonly source: SourceText;
  private readonly body: Body;
  private readonly flow: Flow;
  private readonly frame: Frame;
  private readonly code = new Map<number, Instruction[]>();
  private readonly contentsAfter = new Map<number, Map<Variable, Word>>();
  private readonly joins: Join[] = [];

  constructor(fn: PtxFunction, signature: IrFunction, symbols: Symbols, source: SourceText) {
    this.fn = fn;
    this.signature = signature;
    this.source = source;
    this.body = (fn.body as () => Body)();
    this.flow = new Flow(this.body, fn.results, source);
    this.frame = new Frame(
      symbols,
      nameSupply('v', new Set(signature.parameters.map(({ name }) => name))),
      fn.isKernel,
    );
  }

  translate(): IrFunction {
    const { flow, frame } = this;
    const { emitter } = frame;
    for (const run of flow.graph.order) {
      emitter.instructions = [];
      if (run === 0) this.receiveArguments();
      else this.enter(run);
      for (const statement of flow.runs[run].statements) this.translateStatement(statement);
      this.leave(flow.runs[run]);
      this.code.set(run, emitter.instructions);
      this.contentsAfter.set(run, frame.contents);
    }
    for (const join of this.joins) this.complete(join);
    const blocks = [...this.code].map(([run, instructions]) => ({
      label: labelOf(run),
      instructions: run === 0 ? [...frame.prologue.instructions, ...instructions] : instructions,
    }));
    return withoutDeadCode({ ...this.signature, attributes: [...this.signature.attributes, fromPtx], blocks });
  }

  private receiveArguments(): void {
    const { fn, signature, frame } = this;
    const results = signature.resultType.kind === 'void' ? 0 : 1;
    if (fn.parameters.length !== signature.parameters.length || fn.results.length !== results)
      throw new Unsupported(`the PTX function ${fn.name} has other parameters than the IR function`);
    const addressed = new Set(
      this.body.statements
        .filter((statement) => mnemonicOf(statement) !== 'call')
        .flatMap(({ operands }) => operands.map((operand) => operand.kind === 'name' && operand.variable)),
    );
    for (const [index, { name, type, attributes }] of signature.parameters.entries()) {
      const variable = fn.parameters[index];
      if (findAttribute(attributes, 'byval')) {
        frame.copyIn(variable, local(type, name));
        continue;
      }
      const word = pack(frame.emitter, local(type, name), variable, attributes);
      if (variable.space === 'param' && addressed.has(variable)) frame.spill(variable, word);
      else frame.contents.set(variable, word);
    }
  }

  private enter(run: number): void {
    const { flow, frame } = this;
    const predecessors = flow.predecessors(run);
    const arrivals = predecessors.flatMap((before) => this.contentsAfter.get(before) ?? []);
    const changing = flow.writtenInLoop(run);
    frame.contents = new Map();
    for (const variable of flow.live[run]) {
      const first = arrivals[0].get(variable);
      if (!changing.has(variable) && arrivals.every((contents) => contents.get(variable) === first)) {
        if (first) frame.contents.set(variable, first);
        continue;
      }
      const words = arrivals.map((contents) => frame.get(variable, contents));
      const layout = joinedLayout(words);
      const phis = layout.map((type) => ({ type, operands: [] }));
      const values = phis.map((phi) => frame.emitter.emit({ op: 'phi', labels: predecessors.map(labelOf), ...phi }));
      if (words.some((each) => frame.emitter.isExposed(each))) for (const phi of values) frame.emitter.markExposed(phi);
      const word = concat(values.map(wordOf));
      frame.contents.set(variable, variable.space === 'reg' ? slice(word, 0, variable.widthBits) : word);
      this.joins.push({ run, variable, phis });
    }
  }

  private complete({ run, variable, phis }: Join): void {
    const { emitter } = this.frame;
    const types = phis.map(({ type }) => type);
    const given = new Map<number, Value[]>();
    for (const before of this.flow.predecessors(run)) {
      emitter.instructions = [];
      const values =
        given.get(before) ?? emitter.joined(this.frame.get(variable, this.contentsAfter.get(before)), types);
      given.set(before, values);
      this.code.get(before)?.splice(-1, 0, ...emitter.instructions);
      for (const [index, { operands }] of phis.entries()) operands.push(values[index]);
    }
  }

  private translateStatement(statement: Statement): void {
    const step = new Step(statement, this.frame, this.source);
    const handler = (step.isOnFloats ? forFloats : forIntegers).get(step.mnemonic) ?? step.unsupported();
    const { emitter, layouts } = this.frame;
    emitter.readFrom = layouts && { source: this.source, offset: statement.offset };
    handler(step);
    step.finish();
    emitter.readFrom = undefined;
  }

  private leave({ guarded, indexed, targets }: StatementRun): void {
    const { frame, fn, source } = this;
    const { emitter } = frame;
    const labels = targets.map(labelOf);
    if (guarded?.guard) {
      emitter.branch(new Step(guarded, frame, source).predicateFrom(guarded.guard), labels[0], labels[1]);
    } else if (indexed) {
      const step = new Step(indexed, frame, source);
      const index = emitter.read(step.wordFrom(step.operand(0), { element: i32, widthBits: 32 }), i32);
      // An index past the list is undefined in PTX, so the first target may serve as the default.
      const cases = labels.slice(1).map((_, position) => constant(i32, BigInt(position + 1)));
      emitter.emit({ op: 'switch', type: voidType, operands: [index, ...cases], labels });
    } else if (labels.length > 0) emitter.jump(labels[0]);
    else {
      const [result] = fn.results;
      if (result) frame.layouts?.noteWord(result, frame.get(result));
      emitter.ret(result && unpack(emitter, frame.get(result), result, this.signature.resultType));
    }
  }
}

/** The function and all that it reaches. Throws `Unsupported` for what is not modelled, and a `SourceError` for what is malformed. */
export function translateWith(ptx: PtxModule, entry: PtxFunction, symbols: Symbols): Program {
  if (ptx.addressBits !== 64) throw new Unsupported('PTX with 32-bit addresses');
  symbols.callee(entry.name);
  const bodies: IrFunction[] = [];
  for (const { fn, signature } of symbols.bodies)
    bodies.push(new FunctionTranslator(fn, signature, symbols, ptx.source).translate());
  const functions = byName([...symbols.functions.values(), ...bodies]);
  const { globals, types } = symbols;
  return { fn: bodies[0], module: { ...emptyModule, dataLayout: ptxDataLayout, types, functions, globals } };
}

/** The same for the PTX function of the same name as `old`, which gives it its signature. */
export function translatePtx(ptx: PtxModule, old: Program): Program {
  const entry = counterpartIn(ptx, old.fn.name);
  if (!entry) throw new Unsupported(`there is no ${old.fn.name} in the PTX to compare it with`);
  return translateWith(ptx, entry, new Symbols(ptx, old.module));
}
