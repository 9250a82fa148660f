import { i1, i32 } from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';
import { knownBits, literalWord, overwrite, slice, type Word, wordOf } from '../ptx/words.ts';
import { applyRow } from './alu.ts';
import type { Convention } from './calling-convention.ts';
import { indexedInstruction } from './indexing.ts';
import { type Memories, memoryInstruction } from './memory.ts';
import { packedInstruction } from './packed.ts';
import { inLane, junkIn } from './registers.ts';
import type { Step } from './step.ts';
import type { Symbols } from './symbols.ts';
import type { Operand, Statement } from './syntax.ts';
import { rowNamed } from './table.ts';

export interface Surroundings extends Memories {
  readonly symbols: Symbols;
  readonly convention: Convention;
  /** The fields of hardware registers that the IR itself sets, as `llvm.amdgcn.s.setreg` names them. */
  readonly setByProgram: ReadonlySet<bigint>;
}

type Handler = (step: Step, surroundings: Surroundings) => void;

/** These change only when things happen. The model has no timing, so it misses one that is lacking. */
const hint =
  /^(?:s_(?:waitcnt\w*|nop|clause|delay_alu|inst_prefetch|set_inst_prefetch_distance|setprio|sleep|dcache_\w+|code_end)|v_nop|buffer_(?:wb\w+|inv\w*|gl\d_inv))$/;

export const isHint = ({ name, operands: [first] }: Statement): boolean =>
  hint.test(name) || (name === 's_sendmsg' && first?.kind === 'other' && first.text.includes('MSG_DEALLOC_VGPRS'));

/** Whether what it does depends on our lane's bit of `exec`. */
export const heedsExec = ({ name }: Statement): boolean =>
  name === 's_swappc_b64' || !/^(?:s_|v_(?:read|write)lane)/.test(name);

const codeStart = 0x7d00_0000_0000n;

/** An address that stands for the place after the instruction. */
export const addressAfter = ({ position }: Statement): Word => literalWord(64, codeStart + BigInt(position + 4));

const relativeAddresses = new WeakMap<object, { readonly key: string; readonly word: Word }>();

/** The two additions after an `s_getpc_b64`, which the linker makes into a symbol's address or that of its table entry. */
function addRelocation(step: Step, { symbols, launch }: Surroundings, symbol: Operand & { kind: 'symbol' }): void {
  const { statement, wave, emitter } = step;
  const [target, pc] = step.expectOperands(3);
  const [, kind, half] =
    /^(rel|gotpcrel)32@(lo|hi)$/.exec(symbol.relocation ?? '') ?? step.unsupported(`with @${symbol.relocation}`);
  const given = knownBits(step.plain(pc, 32));
  const earlier = relativeAddresses.get(wave);
  if (half === 'hi') {
    const isSame = statement.name === 's_addc_u32' && given === codeStart >> 32n;
    if (!isSame || earlier?.key !== `${kind} ${symbol.addend - statement.position} ${symbol.name}`)
      step.unsupported('that does not go with the addition before it');
    step.write(target, slice(earlier.word, 32, 32));
  } else {
    if (given === undefined || statement.name !== 's_add_u32') step.unsupported('on what is no program counter');
    // The linker subtracts the place of the literal.
    const offset = Number(given) + symbol.addend - (statement.position + 4);
    const address = symbols.addressOf(symbol.name);
    const word = emitter.addWide(
      kind === 'rel' ? wordOf(address) : launch.entryFor(address),
      literalWord(64, BigInt(offset)),
    );
    relativeAddresses.set(wave, { key: `${kind} ${symbol.addend - statement.position} ${symbol.name}`, word });
    step.write(target, slice(word, 0, 32));
  }
  step.writeTo(['scc'], junkIn('scc'));
}

/** The name of what a lane holds in a vector register. Undefined if the lane is not constant. */
function laneOf(step: Step, register: Operand, index: Operand): string | undefined {
  const { wave } = step;
  const [name] = step.registerNames(register, 32);
  const lane = Number(knownBits(slice(step.plain(index, 32), 0, Math.log2(wave.processor.waveSize))));
  if (Number.isNaN(lane)) return undefined;
  if (lane !== wave.lane) wave.spillLanes.add(lane);
  return lane === wave.lane ? name : inLane(name, lane);
}

interface HardwareField {
  readonly start: number;
  readonly widthBits: number;
  /** As it is encoded. */
  readonly code: bigint;
}

/** Undefined for the registers that place scratch memory, which the model has no need of. */
function modeField(step: Step, operand: Operand): HardwareField | undefined {
  const text = operand.kind === 'other' ? operand.text : '';
  const [, register, start = '0', width = '32'] = /^hwreg\((\w+)(?:,\s*(\d+),\s*(\d+))?\)$/.exec(text) ?? [];
  if (/^HW_REG_FLAT_SCR_(?:LO|HI)$/.test(register)) return undefined;
  const [first, widthBits] = [Number(start), Number(width)];
  if (register !== 'HW_REG_MODE' || widthBits === 0 || first + widthBits > 32) step.unsupported(`on ${text}`);
  return { start: first, widthBits, code: BigInt(1 | (first << 6) | ((widthBits - 1) << 11)) };
}

function setMode(step: Step, start: number, bits: Word): void {
  step.writeTo(['mode'], overwrite(step.wave.registers.get('mode'), start, bits));
}

const setRegister: Handler = (step, { symbols, setByProgram }) => {
  const { emitter } = step;
  const [register, source] = step.expectOperands(2);
  const [field, given] = [modeField(step, register), step.plain(source, 32)];
  if (!field) return;
  let bits = given;
  // The IR does not say what its arithmetic then means. The call is compared, and nothing may depend on the field.
  if (setByProgram.has(field.code)) {
    const operands: Value[] = [constant(i32, field.code), emitter.integer(given)];
    emitter.call(symbols.intrinsic('llvm.amdgcn.s.setreg', operands), operands);
    bits = wordOf(emitter.op('freeze', operands[1]));
  }
  setMode(step, field.start, slice(bits, 0, field.widthBits));
};

const setFourBits =
  (start: number): Handler =>
  (step) =>
    setMode(step, start, slice(step.plain(step.expectOperands(1)[0], 32), 0, 4));

const handlers: Readonly<Record<string, Handler>> = {
  s_getpc_b64: (step) => step.write(step.expectOperands(1)[0], addressAfter(step.statement)),
  s_setreg_b32: setRegister,
  s_setreg_imm32_b32: setRegister,
  s_round_mode: setFourBits(0),
  s_denorm_mode: setFourBits(4),
  s_getreg_b32: (step) => {
    const [target, register] = step.expectOperands(2);
    const { start, widthBits } = modeField(step, register) ?? step.unsupported();
    step.write(target, step.emitter.fit(slice(step.wave.registers.get('mode'), start, widthBits), 32));
  },
  v_writelane_b32: (step) => {
    const [target, source, index] = step.expectOperands(3);
    step.writeTo([laneOf(step, target, index) ?? step.unsupported('to an unknown lane')], step.plain(source, 32));
  },
  v_readlane_b32: (step) => {
    const { emitter, wave } = step;
    const [target, source, index] = step.expectOperands(3);
    const name = laneOf(step, source, index);
    const isOurs = (): Value => emitter.test('eq', emitter.integer(step.plain(index, 32)), wave.lane);
    step.write(
      target,
      name ? wave.registers.get(name) : emitter.choose(isOurs(), step.plain(source, 32), junkIn('lane')),
    );
  },
  v_readfirstlane_b32: (step) => {
    const [target, source] = step.expectOperands(2);
    const isOurs = constant(i1, step.wave.isActive && !step.wave.hasOtherLanes ? 1n : 0n);
    step.write(target, step.emitter.choose(isOurs, step.plain(source, 32), junkIn('lane')));
  },
  v_swap_b32: (step) => {
    const [a, b] = step.expectOperands(2);
    step.write(a, step.plain(b, 32));
    step.write(b, step.plain(a, 32));
  },
  v_swap_b16: (step) => {
    const operands = step.expectOperands(2);
    const [a, b] = operands.map((each) => 16 * ((each.kind === 'registers' && each.half) || 0));
    const [x, y] = operands.map((each, at) => slice(step.plain(each, 32), [a, b][at], 16));
    step.writeHalf(operands[0], a / 16, y);
    step.writeHalf(operands[1], b / 16, x);
  },
};

/** Translates what is neither a branch nor a call. */
export function translateStep(step: Step, surroundings: Surroundings): void {
  const { statement, wave } = step;
  const { name, operands } = statement;
  const last = operands.at(-1);
  const row = rowNamed(name);
  const own = Object.hasOwn(handlers, name) ? handlers[name] : undefined;
  const handler = indexedInstruction(step) ?? own ?? memoryInstruction(name) ?? packedInstruction(name);
  if (name.startsWith('v_') && heedsExec(statement) && name !== 'v_readfirstlane_b32' && wave.hasOtherLanes) {
    if (row !== rowNamed('v_mov_b32')) step.unsupported('in other lanes');
    const [to, from] = operands.map((each) => step.registerNames(each, 32)[0]);
    wave.copyOtherLanes(to, from);
  }
  if (last?.kind === 'symbol' && last.relocation) addRelocation(step, surroundings, last);
  else if (handler) handler(step, surroundings);
  else applyRow(step, row ?? step.unsupported());
}
