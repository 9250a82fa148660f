import { i1, i16 } from '../ir/types.ts';
import { constant, type Value } from '../ir/values.ts';
import { either, flushed } from '../ptx/float-modifiers.ts';
import { concat, literalWord, overwrite, slice, type Word, widthOf, wordOf } from '../ptx/words.ts';
import { type Kind, kinds, type Row } from './rows.ts';
import type { Step } from './step.ts';
import type { Operand } from './syntax.ts';

// What surrounds an instruction's row: the selection of its operands' bits, and the modifiers of inputs and outputs.

type Signs = Pick<Operand, 'neg' | 'abs'>;

const isFloat = (kind: Kind): boolean => kinds[kind].kind === 'float';

function flushing(step: Step, { subnormals }: Row, value: Value, direction: 'input' | 'output'): Value {
  const flushes = subnormals ? subnormals === 'flushed' : step.mode.flushes(value.type, direction);
  return flushes ? flushed(step.emitter, value) : value;
}

/** A source with its input modifiers. On bits, as in a `v_cndmask`, they change the top one. */
export function modified(step: Step, row: Row, kind: Kind, word: Word, { neg, abs }: Signs): Word {
  const { emitter } = step;
  if (isFloat(kind)) {
    const value = emitter.read(word, kinds[kind]);
    const size = abs ? emitter.op('fabs', value) : value;
    return wordOf(flushing(step, row, neg ? emitter.op('fneg', size) : size, 'input'));
  }
  if (!neg && !abs) return word;
  if (!/^v_(?:cndmask|mov)/.test(step.statement.name)) step.unsupported('with a sign modifier on an integer');
  const sign = literalWord(widthOf(word), 1n << BigInt(widthOf(word) - 1));
  const size = abs ? emitter.logic('and', word, emitter.invert(sign)) : word;
  return neg ? emitter.logic('xor', size, sign) : size;
}

/** A float result with its output modifiers. */
export function finished(step: Step, row: Row, given: Value): Value {
  const { emitter, mode } = step;
  const [times, over] = [step.take('mul') ?? 1, step.take('div') ?? 1];
  const factor = Number(times) / Number(over);
  if (![0.5, 1, 2, 4].includes(factor)) step.malformed('has a bad output modifier');
  // The hardware ignores the factor in IEEE mode, and while results may be subnormal. With it, -0 becomes +0.
  const scales = factor !== 1 && !mode.isSet('ieee_mode') && mode.flushes(given.type, 'output');
  let value = flushing(step, row, given, 'output');
  if (scales) value = emitter.op('fadd', flushed(emitter, emitter.op('fmul', value, factor)), 0);
  if (!step.has('clamp')) return value;
  return emitter.op('minimum', emitter.op(mode.isSet('dx10_clamp') ? 'maximumnum' : 'maximum', value, 0), 1);
}

export function computed(step: Step, row: Row, sources: readonly Word[]): Word[] {
  return row.compute(step, sources).map((word, at) => {
    const kind = row.results[at];
    return isFloat(kind) ? wordOf(finished(step, row, step.emitter.read(word, kinds[kind]))) : word;
  });
}

/** Where a selection of SDWA starts, and its width. */
function selection(step: Step, modifier: string): readonly [number, number] | undefined {
  const text = step.take(modifier) ?? (step.statement.opcode.endsWith('_sdwa') ? 'DWORD' : undefined);
  if (text === undefined) return undefined;
  const [, byte, half] = /^(?:BYTE_([0-3])|WORD_([01])|DWORD)$/.exec(text) ?? step.malformed(`has a bad ${modifier}`);
  return byte ? [8 * Number(byte), 8] : half ? [16 * Number(half), 16] : [0, 32];
}

const halfOf = (operand: Operand, selected: number | undefined): number =>
  (operand.kind === 'registers' ? operand.half : undefined) ?? selected ?? 0;

/** `index` counts the written sources. */
function source(step: Step, row: Row, kind: Kind, operand: Operand, index: number, selected: number | undefined): Word {
  const { emitter, wave } = step;
  if (kind === 'mask') return slice(step.plain(operand, wave.processor.waveSize), wave.lane, 1);
  const { widthBits } = kinds[kind];
  const word = step.word(operand, {
    widthBits: Math.max(32, widthBits),
    floatBits: isFloat(kind) || row.hasHalfConstants ? widthBits : undefined,
    isSigned: step.statement.name.includes('_i64'),
  });
  const part = index < 2 && widthBits <= 32 ? selection(step, `src${index}_sel`) : undefined;
  if (part) return emitter.fit(slice(word, ...part), widthBits, operand.sext);
  if (operand.sext || (halfOf(operand, selected) && widthBits !== 16))
    step.unsupported('with a selection from a whole operand');
  return slice(word, widthBits === 16 ? 16 * halfOf(operand, selected) : 0, widthBits);
}

function writeSelected(step: Step, target: Operand, word: Word, [start, widthBits]: readonly [number, number]): void {
  const { emitter } = step;
  const part = emitter.fit(word, widthBits);
  const unused = step.take('dst_unused') ?? 'UNUSED_PRESERVE';
  if (!/^UNUSED_(?:PAD|SEXT|PRESERVE)$/.test(unused)) step.malformed('has a bad dst_unused');
  const extended = concat([literalWord(start, 0n), emitter.fit(part, 32 - start, unused === 'UNUSED_SEXT')]);
  step.write(target, unused === 'UNUSED_PRESERVE' ? overwrite(step.plain(target, 32), start, part) : extended);
}

function keptOrZero(step: Step, target: Operand): Word {
  const { emitter } = step;
  const kept = emitter.integer(slice(step.plain(target, 32), 16, 16));
  return wordOf(either(emitter, constant(i1, 1n), kept, constant(i16, 0n)));
}

function writeResult(step: Step, row: Row, target: Operand, word: Word, selected: number | undefined): void {
  const [part, half] = [selection(step, 'dst_sel'), halfOf(target, selected)];
  if (part) writeSelected(step, target, word, part);
  else if (widthOf(word) > 16) step.write(target, half ? step.unsupported('with op_sel on its result') : word);
  else if (half || row.keepsHalf === true || step.wave.processor.generation > 9) step.writeHalf(target, half, word);
  else step.write(target, concat([word, row.keepsHalf ? keptOrZero(step, target) : literalWord(16, 0n)]));
}

/** The operands, with those that the encoding implies. */
function operandsOf(step: Step, row: Row): { targets: Operand[]; sources: Operand[] } {
  const { statement, wave } = step;
  const [results, sources] = [row.results, row.sources].map((list) => list.filter((kind) => kind !== 'scc'));
  const mask = (register: 'exec' | 'vcc'): Operand => ({ kind: 'registers', names: wave.maskNames(register) });
  const given = [...statement.operands];
  const count = results.length + sources.length;
  if (row.accumulates) given.push(given[0]);
  if (row.updates) given.unshift(given[0]);
  if (given.length === count - 1 && statement.name.startsWith('v_cmpx')) given.unshift(mask('exec'));
  if (given.length === count - 1 && sources.at(-1) === 'mask') given.push(mask('vcc'));
  if (given.length !== count || statement.operands.length === 0) step.malformed('has the wrong number of operands');
  return { targets: given.slice(0, results.length), sources: given.slice(results.length) };
}

export function applyRow(step: Step, row: Row): void {
  const { statement, wave, emitter } = step;
  const { targets, sources } = operandsOf(step, row);
  const isIdle = statement.name.startsWith('v_') && !wave.isActive;
  const selected = step.bitList('op_sel') ?? [];
  // The destination's bit comes last. An accumulator is the same half as the destination.
  const ofResult = selected.length > sources.length - (row.accumulates ? 1 : 0) ? selected.at(-1) : undefined;
  let index = -1;
  const words = row.sources.map((kind) => {
    if (kind === 'scc') return wave.registers.get('scc');
    const operand = sources[++index];
    const isAccumulator = row.accumulates && index === sources.length - 1;
    return modified(
      step,
      row,
      kind,
      source(step, row, kind, operand, index, isAccumulator ? ofResult : selected[index]),
      operand,
    );
  });
  for (const [at, word] of computed(step, row, words).entries()) {
    const kind = row.results[at];
    if (kind === 'scc') step.writeTo(['scc'], word);
    else if (kind !== 'mask') writeResult(step, row, targets[at], word, ofResult);
    else {
      const mask = wave.maskOf(isIdle ? constant(i1, 0n) : emitter.read(word, i1));
      step.write(targets[at], mask);
      if (statement.name.startsWith('v_cmpx')) step.writeTo(wave.maskNames('exec'), mask);
    }
  }
}
