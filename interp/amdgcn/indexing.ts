import { knownBits, literalWord, overwrite, slice, type Word } from '../ptx/words.ts';
import { junkIn } from './registers.ts';
import type { Step } from './step.ts';
import type { Operand } from './syntax.ts';

// Moves between vector registers whose number depends on `m0`, as for a lane of a vector at a variable index.

/** The longest tuple of registers. An index beyond it reads junk, and writes nothing. */
const reach = 32;

/** On gfx9, which operand of a move is indexed. It is held like a register. */
const indexMode = 'gpr_idx';
const modes: Readonly<Record<string, bigint>> = { 'gpr_idx(SRC0)': 1n, 'gpr_idx(DST)': 8n };

function move(step: Step, index: Word, isToIndexed: boolean): void {
  const { emitter, wave } = step;
  const [target, source] = step.expectOperands(2);
  const [first] = step.registerNames(isToIndexed ? target : source, 32);
  if (!/^v\d/.test(first)) step.unsupported('with an index on what is no vector register');
  const names = Array.from({ length: reach }, (_, at) => `v${Number(first.slice(1)) + at}`);
  const where = (at: number, word: Word, otherwise: Word): Word =>
    emitter.choose(emitter.test('eq', emitter.integer(index), at), word, otherwise);
  if (isToIndexed)
    for (const [at, name] of names.entries())
      step.writeTo([name], where(at, step.plain(source, 32), wave.registers.get(name)));
  else
    step.write(
      target,
      names.reduce((rest, name, at) => where(at, wave.registers.get(name), rest), junkIn('index')),
    );
}

function switchOn(step: Step, [index, mode]: readonly Operand[]): void {
  const bits =
    modes[mode.kind === 'other' ? mode.text : ''] ?? step.unsupported('on other operands than those of a move');
  step.writeTo(['m0'], overwrite(step.wave.registers.get('m0'), 0, slice(step.plain(index, 32), 0, 8)));
  step.writeTo([indexMode], literalWord(32, bits));
}

/** Undefined if no index has a part in the instruction. */
export function indexedInstruction(step: Step): (() => void) | undefined {
  const { statement, wave } = step;
  const { name } = statement;
  const m0 = wave.registers.get('m0');
  if (name === 's_set_gpr_idx_on') return () => switchOn(step, step.expectOperands(2));
  if (name === 's_set_gpr_idx_off') return () => step.afterwards(() => wave.registers.words.delete(indexMode));
  if (/^v_movrel[sd]_b32$/.test(name)) return () => move(step, m0, name === 'v_movreld_b32');
  const mode = wave.registers.words.get(indexMode);
  if (!mode || !name.startsWith('v_')) return undefined;
  if (name !== 'v_mov_b32' || knownBits(mode) === undefined) step.unsupported('while registers are indexed');
  return () => move(step, slice(m0, 0, 8), knownBits(mode) === modes['gpr_idx(DST)']);
}
