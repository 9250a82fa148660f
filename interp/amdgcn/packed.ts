import { floatType, halfType } from '../ir/types.ts';
import { concat, slice, type Word, wordOf } from '../ptx/words.ts';
import { computed, finished, modified } from './alu.ts';
import { dotProduct, narrowed } from './float-rows.ts';
import { type Kind, kinds, type Row } from './rows.ts';
import type { Step } from './step.ts';
import type { Operand } from './syntax.ts';
import { rowNamed, usualName } from './table.ts';

// The VOP3P instructions, which take halves of their operands as `op_sel` and `op_sel_hi` say.

/** The sources of the low result and of the high one. An inline constant has only a low half. */
function halves(step: Step, row: Row, kind: Kind, operands: readonly Operand[]): Word[][] {
  const { widthBits } = kinds[kind];
  const form = { widthBits: 2 * widthBits, floatBits: kinds[kind].kind === 'float' ? widthBits : undefined };
  const words = operands.map((operand) =>
    operand.neg || operand.abs ? step.unsupported('with an input modifier') : step.word(operand, form),
  );
  return [
    ['op_sel', 'neg_lo'],
    ['op_sel_hi', 'neg_hi'],
  ].map(([selector, negator], half) => {
    const [selected, negated] = [step.bitList(selector), step.bitList(negator)];
    return words.map((word, at) =>
      modified(step, row, kind, slice(word, widthBits * (selected?.[at] ?? half), widthBits), {
        neg: negated?.[at] === 1,
      }),
    );
  });
}

function onPairs(step: Step, row: Row): void {
  const [target, ...given] = step.expectOperands(row.sources.length + (row.accumulates ? 0 : 1));
  const sources = halves(step, row, row.results[0], row.accumulates ? [...given, target] : given);
  step.write(target, concat(sources.flatMap((half) => computed(step, row, half))));
}

/** Each half of the result is the half of its own source that `op_sel` picks. */
function movePair(step: Step): void {
  const [target, ...sources] = step.expectOperands(3);
  const selected = step.bitList('op_sel');
  step.take('op_sel_hi');
  step.write(target, concat(sources.map((each, at) => slice(step.plain(each, 64), 32 * (selected?.[at] ?? 0), 32))));
}

/** A source is a half if its bit of `op_sel_hi` is set. `half` is where a result that is narrowed goes. */
function mixed(step: Step, row: Row, half: number | undefined): void {
  const { emitter } = step;
  const [target, ...operands] = step.expectOperands(4);
  const [isHalf, selected] = [step.bitList('op_sel_hi'), step.bitList('op_sel')];
  const widening = rowNamed('v_cvt_f32_f16') as Row;
  const sources = operands.map((operand, at) => {
    const word = step.word(operand, { widthBits: 32, floatBits: isHalf?.[at] ? 16 : 32 });
    if (!isHalf?.[at]) return modified(step, row, 'f32', word, operand);
    return widening.compute(step, [
      modified(step, widening, 'f16', slice(word, 16 * (selected?.[at] ?? 0), 16), operand),
    ])[0];
  });
  const sum = emitter.read(row.compute(step, sources)[0], floatType);
  if (half === undefined) step.write(target, wordOf(finished(step, row, sum)));
  else step.writeHalf(target, half, wordOf(finished(step, widening, narrowed(step, sum, halfType))));
}

function dot(step: Step, kind: 'f16' | 'bf16', accumulates: boolean): void {
  const [target, a, b, c = target] = step.expectOperands(accumulates ? 3 : 4);
  // The manuals and LLVM differ on which halves it fills, and in which format.
  const isInDoubt = kind === 'bf16' || step.statement.opcode.startsWith('v_dual_');
  if (isInDoubt && [a, b].some((each) => each.kind === 'float')) step.unsupported('with an inline constant');
  const row = dotProduct(kind);
  const addend = modified(step, row, 'f32', step.plain(c, 32), { neg: step.bitList('neg_lo')?.[2] === 1 });
  step.write(target, computed(step, row, [...halves(step, row, kind, [a, b]).flat(), addend])[0]);
}

/** Undefined if the instruction is none of these. */
export function packedInstruction(name: string): ((step: Step) => void) | undefined {
  if (name === 'v_pk_mov_b32') return movePair;
  const [, accumulates, kind] = /^v_dot2(c?)_f32_(b?f16)$/.exec(usualName(name)) ?? [];
  if (kind) return (step) => dot(step, kind as 'f16' | 'bf16', accumulates !== '');
  const [, op, half] = /^v_(fma|mad)_mix(?:_f32|(lo|hi)_f16)$/.exec(name) ?? [];
  if (op) return (step) => mixed(step, rowNamed(`v_${op}_f32`) as Row, half ? Number(half === 'hi') : undefined);
  const row = name.startsWith('v_pk_') ? rowNamed(name.replace('pk_', '')) : undefined;
  return row?.sources.every((kind) => kind === row.results[0]) ? (step) => onPairs(step, row) : undefined;
}
