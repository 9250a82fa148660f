import type { Predicate } from '../ir/flags.ts';
import { i64, intType, pointerType } from '../ir/types.ts';
import { constant, numberConstant, type Value, zero } from '../ir/values.ts';
import { flushed } from './float-modifiers.ts';
import type { Handlers, Step } from './step.ts';
import type { PtxType } from './syntax.ts';
import { knownBits, pointerIn, type Word } from './words.ts';

type Predicates = Readonly<Record<string, Predicate>>;

const onFloats: Predicates = {
  ...{ eq: 'oeq', ne: 'one', lt: 'olt', le: 'ole', gt: 'ogt', ge: 'oge', num: 'ord' },
  ...{ equ: 'ueq', neu: 'une', ltu: 'ult', leu: 'ule', gtu: 'ugt', geu: 'uge', nan: 'uno' },
};
const onSigned: Predicates = { eq: 'eq', ne: 'ne', lt: 'slt', le: 'sle', gt: 'sgt', ge: 'sge' };
const onUnsigned: Predicates = {
  ...{ eq: 'eq', ne: 'ne', lt: 'ult', le: 'ule', gt: 'ugt', ge: 'uge' },
  ...{ lo: 'ult', ls: 'ule', hi: 'ugt', hs: 'uge' },
};

/** The outcome for each lane. */
function compare(step: Step, type: PtxType): Value[] {
  const { emitter } = step;
  const isFloat = type.element.kind === 'float';
  const predicate = step.lookUp(isFloat ? onFloats : type.signed ? onSigned : onUnsigned) ?? step.unsupported();
  // An address that is compared as a number would lose its object.
  const words = [step.word(1, type), step.word(2, type)];
  const isAddress = (word: Word): boolean => pointerIn(word) !== undefined || knownBits(word) === 0n;
  if (type.element === i64 && words.some(pointerIn) && words.every(isAddress)) {
    const [a, b] = words.map((word) => (pointerIn(word) ? emitter.read(word, pointerType()) : zero(pointerType())));
    return [emitter.test(predicate, a, b)];
  }
  const flushes = isFloat && step.take('ftz');
  const [a, b] = [1, 2].map((index) =>
    step.lanes(index, type).map((lane) => (flushes ? flushed(emitter, lane) : lane)),
  );
  return a.map((lane, index) => emitter.test(predicate, lane, b[index]));
}

/** With `.and`, `.or` or `.xor`, each outcome is combined with a third operand. */
function combined(step: Step, outcomes: readonly Value[]): readonly Value[] {
  const op = step.take('and', 'or', 'xor');
  return op ? outcomes.map((outcome) => step.emitter.op(op, outcome, step.predicateFrom(step.operand(3)))) : outcomes;
}

export const comparisons: Handlers = {
  setp: (step) => {
    const outcomes = compare(step, step.type());
    // In `p|q`, q is the high lane of a pair, and otherwise the opposite of p.
    if (outcomes.length === 1 && step.operand(0).kind === 'list') outcomes.push(step.emitter.not(outcomes[0]));
    step.give(...combined(step, outcomes));
  },
  set: (step) => {
    const [to, from] = [step.type(), step.type()];
    const truth =
      to.element.kind === 'float' ? numberConstant(to.element, 1) : constant(intType(to.widthBits / from.count), -1n);
    step.give(...combined(step, compare(step, from)).map((outcome) => step.emitter.select(outcome, truth, 0)));
  },
};
