import { InputError, SourceError } from '../../base/errors.ts';
import { ControlFlow } from '../cfg.ts';
import { type Instruction, isTerminator, type Labelled, usesOf } from '../instructions.ts';
import type { GlobalVariable, IrFunction, Module } from '../module.ts';
import { spellName } from '../names.ts';
import { spellValue } from '../print-value.ts';
import { sameType, type Type, voidType } from '../types.ts';
import type { Value } from '../values.ts';
import { constantProblem } from './constant-problems.ts';
import { instructionProblem } from './instruction-problems.ts';

function reject(module: Module, owner: IrFunction | GlobalVariable, problem: string, instruction?: Instruction): never {
  const { offset } = instruction ?? owner;
  if (module.source && offset !== undefined) throw new SourceError(module.source, offset, problem);
  const result = instruction?.name === undefined ? '' : `%${spellName(instruction.name)} = `;
  throw new InputError(
    `@${spellName(owner.name)}${instruction ? `, at '${result}${instruction.op}'` : ''}: ${problem}`,
  );
}

/** Parameters stand at position -1 of the entry block. A block's own label has no type. */
interface LocalDefinition {
  readonly type: Type | undefined;
  readonly block: number;
  readonly position: number;
}

class FunctionVerifier {
  private readonly module: Module;
  private readonly fn: IrFunction;
  private readonly definitions = new Map<string, LocalDefinition>();
  private readonly flow: ControlFlow;

  constructor(module: Module, fn: IrFunction) {
    this.module = module;
    this.fn = fn;
    this.flow = new ControlFlow(fn);
  }

  verify(): void {
    const { parameters, blocks } = this.fn;
    for (const { name, type } of parameters) this.define(name, { type, block: 0, position: -1 });
    for (let block = 0; block < blocks.length; block++) this.defineBlock(block);
    for (let block = 0; block < blocks.length; block++) {
      const { instructions } = blocks[block];
      for (let position = 0; position < instructions.length; position++) {
        const instruction = instructions[position];
        const problem = instructionProblem(instruction) ?? this.placementProblem(instruction, block, position);
        if (problem) this.fail(problem, instruction);
      }
    }
  }

  private fail(problem: string, instruction?: Instruction): never {
    reject(this.module, this.fn, problem, instruction);
  }

  private define(name: string, definition: LocalDefinition, instruction?: Instruction): void {
    const { size } = this.definitions;
    if (this.definitions.set(name, definition).size === size)
      this.fail(`%${spellName(name)} is defined twice`, instruction);
  }

  private defineBlock(block: number): void {
    const { label, instructions } = this.fn.blocks[block];
    const last = instructions.at(-1);
    if (!last || !isTerminator(last)) this.fail(`the block %${spellName(label)} does not end in a terminator`, last);
    this.define(label, { type: undefined, block, position: -1 }, instructions[0]);
    for (let position = 0; position < instructions.length; position++) {
      const instruction = instructions[position];
      const { op, name, type } = instruction;
      const hasResult = type.kind !== 'void';
      if (position < instructions.length - 1 && isTerminator(instruction)) {
        this.fail(`${op} must be the last instruction of its block`, instruction);
      }
      if (hasResult && (op === 'store' || isTerminator(instruction))) this.fail(`${op} has no result`, instruction);
      if (hasResult !== (name !== undefined)) {
        this.fail(hasResult ? 'the result needs a name' : 'an instruction with no result has a name', instruction);
      }
      if (name !== undefined) this.define(name, { type, block, position }, instruction);
    }
  }

  /** What is wrong with the instruction, given where it stands. */
  private placementProblem(instruction: Instruction, block: number, position: number): string | undefined {
    if (instruction.op === 'phi') return this.phiProblem(instruction, block, position);
    for (const value of usesOf(instruction)) {
      const problem = this.useProblem(value, block, position);
      if (problem) return problem;
    }
    if (instruction.op === 'ret') {
      const { resultType } = this.fn;
      const returned = instruction.operands[0]?.type ?? voidType;
      if (!sameType(returned, resultType)) return `the function returns ${resultType.text}, not ${returned.text}`;
    } else if (instruction.op === 'br' || instruction.op === 'switch') {
      for (const label of instruction.labels) {
        const target = this.flow.indexOf.get(label);
        if (target === undefined) return `there is no block %${spellName(label)}`;
        if (target === 0) return 'nothing may branch to the entry block';
      }
    }
    return undefined;
  }

  private useProblem(value: Value, block: number, position: number): string | undefined {
    if (value.kind !== 'local') return constantProblem(this.module, value);
    const definition = this.definitions.get(value.name);
    if (!definition) return `%${spellName(value.name)} is not defined`;
    if (!definition.type || !sameType(definition.type, value.type)) {
      return `%${spellName(value.name)} has the type ${definition.type?.text ?? 'label'}, not ${value.type.text}`;
    }
    const available =
      definition.block === block
        ? definition.position < position || this.flow.rank[block] < 0
        : this.flow.dominates(definition.block, block);
    return available ? undefined : `the definition of %${spellName(value.name)} does not dominate this use`;
  }

  private phiProblem({ operands, labels }: Labelled, block: number, position: number): string | undefined {
    const { blocks } = this.fn;
    if (position > 0 && blocks[block].instructions[position - 1].op !== 'phi') {
      return 'a phi must stand at the start of its block';
    }
    const unmatchedEdges = new Map<number, number>();
    for (const from of this.flow.predecessors[block]) unmatchedEdges.set(from, (unmatchedEdges.get(from) ?? 0) + 1);
    const arriving = new Map<number, Value>();
    for (const [index, value] of operands.entries()) {
      const label = spellName(labels[index]);
      const from = this.flow.indexOf.get(labels[index]);
      if (from === undefined) return `there is no block %${label}`;
      const edges = unmatchedEdges.get(from);
      if (edges === undefined) return `phi has a value for %${label}, which does not branch here`;
      if (edges === 0) return `phi has more values for %${label} than there are edges from it`;
      unmatchedEdges.set(from, edges - 1);
      const earlier = arriving.get(from);
      if (earlier && surelyDiffer(earlier, value)) return `phi has two different values for %${label}`;
      arriving.set(from, value);
      const problem = this.useProblem(value, from, Number.POSITIVE_INFINITY);
      if (problem) return problem;
    }
    for (const [from, edges] of unmatchedEdges) {
      if (edges > 0) return `phi has no value for an edge from %${spellName(blocks[from].label)}`;
    }
    return undefined;
  }
}

/** LLVM folds aggregates and expressions as it reads them, so two spellings of those may be one constant. */
function surelyDiffer(a: Value, b: Value): boolean {
  const comparable = a.kind === 'local' || b.kind === 'local' || (a.kind === 'bits' && b.kind === 'bits');
  return comparable && spellValue(a) !== spellValue(b);
}

/** Throws `SourceError` if the fault has a place in the module's source, else `InputError`. */
export function verifyFunction(module: Module, fn: IrFunction): void {
  new FunctionVerifier(module, fn).verify();
}

function verifyGlobal(module: Module, global: GlobalVariable): void {
  const { type, initializer } = global;
  if (!initializer) return;
  const problem = sameType(initializer.type, type)
    ? constantProblem(module, initializer)
    : `a global of type ${type.text} cannot start as ${initializer.type.text}`;
  if (problem) reject(module, global, problem);
}

export function verifyModule(module: Module): void {
  for (const global of module.globals.values()) verifyGlobal(module, global);
  for (const fn of module.functions.values()) verifyFunction(module, fn);
}

export function isValid(module: Module): boolean {
  try {
    verifyModule(module);
    return true;
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
