import { Unsupported } from '../base/errors.ts';
import { nameSupply, plainFunction } from '../ir/builder.ts';
import type { Flag } from '../ir/flags.ts';
import type { Instruction } from '../ir/instructions.ts';
import type { IrFunction } from '../ir/module.ts';
import { traitsOf } from '../ir/operations.ts';
import { mapInstructions, withoutDeadCode } from '../ir/rewrite.ts';
import { elementBits, formatOf, i1, laneCount, laneTypes, scalarBits, type Type } from '../ir/types.ts';
import { local, type Value } from '../ir/values.ts';
import { concat, slice, type Word, wordOf } from '../ptx/words.ts';
import { applyRow } from './alu.ts';
import { assembled, scalarsOf } from './calling-convention.ts';
import type { AmdgcnIntrinsic } from './intrinsics.ts';
import { packedInstruction } from './packed.ts';
import { processorNamed } from './processors.ts';
import { statementOf } from './statements.ts';
import { Step } from './step.ts';
import { rowNamed } from './table.ts';
import { Wave } from './wave.ts';
import { WaveEmitter } from './wave-emitter.ts';

/** One call of an intrinsic. */
export interface IntrinsicUse {
  readonly intrinsic: AmdgcnIntrinsic;
  readonly operands: readonly Value[];
  /** The MODE register. */
  readonly mode: Word;
  /** Those that permit rewrites. */
  readonly flags: readonly Flag[];
}

/** A mask, a width or a selector that is constant goes into the function, which is then much simpler. */
export const isBuiltIn = (operand: Value): operand is Value & { kind: 'bits' } =>
  operand.kind === 'bits' && operand.type.kind === 'int';

/** The registers of `$0`, `$1` and so on. */
function registersAt(place: number, type: Type): string[] {
  const isWide = type.kind === 'struct' ? elementBits(type.fields[0]) > 32 : laneCount(type) * elementBits(type) > 32;
  return isWide ? [`v${2 * place}`, `v${2 * place + 1}`] : [`v${2 * place}`];
}

function put({ emitter, registers }: Wave, names: readonly string[], value: Value): void {
  registers.setAll(names, emitter.fit(concat(scalarsOf(emitter, value).map(wordOf)), 32 * names.length));
}

function resultOf({ emitter, registers, lane }: Wave, type: Type): Value {
  const word = registers.getAll(registersAt(0, type));
  const scalars = laneTypes(type).map((each, at) =>
    emitter.read(each === i1 ? slice(registers.get('vcc_lo'), lane, 1) : slice(word, 16 * at, scalarBits(each)), each),
  );
  return assembled(emitter, type, scalars);
}

function run(wave: Wave, text: string): void {
  const step = new Step(statementOf(text, 0, 0), wave, { file: 'intrinsic', text });
  const { name } = step.statement;
  const packed = packedInstruction(name);
  if (packed) packed(step);
  else applyRow(step, rowNamed(name) ?? step.unsupported());
  step.finish();
}

const computesFloat = ({ op, type }: Instruction): boolean =>
  formatOf(type) !== undefined && /^(?:arithmetic|library)$/.test(traitsOf(op).family ?? '');

/** A field of no bits does not depend on its word, but LLVM passes the word's poison on. */
function poisonedBy(emitter: WaveEmitter, value: Value, words: readonly Value[]): Value {
  return words.reduce((result, word) => emitter.op('or', result, emitter.op('and', word, 0)), value);
}

/** What the reader makes of the intrinsic's instruction, with the operands as its parameters. */
export function functionFor({ intrinsic, operands, mode, flags }: IntrinsicUse): IrFunction {
  const { result, hasImmediate } = intrinsic;
  const emitter = new WaveEmitter(nameSupply('v'));
  const wave = new Wave(emitter, processorNamed('gfx1100'));
  const parameters = operands.map(({ type }, at) => ({ name: `a${at}`, type }));
  const values = operands.map((each, at) => (isBuiltIn(each) ? each : local(each.type, parameters[at].name)));
  const places = [result, ...intrinsic.operands].map((type, at) => registersAt(at, type));
  const last = values[values.length - 1];
  if (hasImmediate && !isBuiltIn(last)) throw new Unsupported('an immediate operand that is no constant');
  wave.registers.setAll(['mode'], mode);
  for (const [at, value] of values.entries())
    if (value.type === i1) wave.registers.setAll(['vcc_lo'], wave.maskOf(value));
    else put(wave, places[at + 1], value);
  const spelled = (_: string, at: number): string =>
    places[at].length > 1 ? `v[${2 * at}:${2 * at + 1}]` : places[at][0];
  for (const line of intrinsic.assembly(isBuiltIn(last) && last.bits !== 0n).split('\n'))
    run(wave, line.replace(/\$(\d)/g, spelled));
  const value = resultOf(wave, result);
  emitter.ret(intrinsic.family.endsWith('bfe') ? poisonedBy(emitter, value, values.slice(0, 1)) : value);
  const fn = { ...plainFunction(intrinsic.name, result, parameters, emitter.blocks), linkage: ['internal'] };
  return mapInstructions(withoutDeadCode(fn), (each) => (computesFloat(each) ? { ...each, flags } : each));
}
