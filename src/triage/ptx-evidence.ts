import { SourceError } from '../../interp/base/errors.ts';
import { toNumber } from '../../interp/float/arithmetic.ts';
import type { Instruction } from '../../interp/ir/instructions.ts';
import type { Program } from '../../interp/ir/module.ts';
import { formatOf } from '../../interp/ir/types.ts';
import { peek, sampleOf, Unrounded } from '../../interp/reference/lanes.ts';
import { asBoth, showValue, spell } from '../../interp/reference/shown-values.ts';
import { type Event, Trace } from '../../interp/reference/trace.ts';
import { outputPrefix } from '../../interp/signature/shape.ts';
import { type Finding, tracesOf } from '../check/finding.ts';
import { type CheckResult, findingsOf } from '../check/verdict.ts';
import { causeOf } from './cause.ts';
import { type FunctionResult, functionResultOf } from './evidence.ts';
import { type Explanation, explain, type TraceLine } from './explanation.ts';
import { codeOf, quote } from './quote.ts';

// A finding between two PTX files, told in their lines and not in those of our translation.

const mostQuoted = 3;
const linesShown = 120;

function placeOf({ readFrom }: Instruction): string {
  return readFrom ? `${readFrom.source.file}:${new SourceError(readFrom.source, readFrom.offset, '').line}` : '';
}

const located = (instructions: readonly Instruction[]): string[] =>
  [...new Set(instructions.filter(({ readFrom }) => readFrom))].map((each) => `${quote(each)} at ${placeOf(each)}`);

/** For each run of a statement that computes something, the last step of its translation. */
const statementEvents = ({ events }: Trace): Event[] =>
  events.filter(({ instruction: { readFrom } }, at) => readFrom && readFrom !== events[at + 1]?.instruction.readFrom);

const shownValue = ({ instruction, result }: Event): string | undefined =>
  result.length > 0 ? spell(showValue(instruction.type, result, asBoth)) : undefined;

function numbersIn({ instruction, result }: Event): number[] {
  const format = formatOf(instruction.type);
  return result.map(peek).flatMap((bits) => (format && typeof bits === 'bigint' ? toNumber(format, bits) : []));
}

/** The first float that the new program computes and the old one does not. */
function firstNewValue(before: Trace, after: Trace): Event | undefined {
  const known = new Set(before.events.flatMap(numbersIn));
  const isRead = ({ instruction: { op } }: Event): boolean => op === 'load' || op === 'extractelement';
  return statementEvents(after).find((event) => !isRead(event) && numbersIn(event).some((each) => !known.has(each)));
}

function describeFusion({ events }: Trace): string {
  const fused = events.filter(
    ({ instruction: { op, flags }, operands }) =>
      op !== 'fmul' &&
      flags.includes('contract') &&
      operands.flat().some((lane) => sampleOf(lane) instanceof Unrounded),
  );
  const sums = [...new Set(located(fused.map(({ instruction }) => instruction)))].slice(0, mostQuoted).join(' and ');
  return `the assembler fuses a product into ${sums || 'a sum'}, as it may where neither has a rounding modifier`;
}

/** The statements in the order in which they ran, up to a little past the one where the programs part. */
function linesOf(trace: Trace, parting?: Event): TraceLine[] {
  const events = statementEvents(trace);
  const end = Math.max(linesShown, parting ? events.indexOf(parting) + linesShown / 4 : 0);
  return events.slice(end - linesShown, end).map((event) => ({
    code: codeOf(event.instruction),
    value: shownValue(event),
    parts: event === parting || undefined,
  }));
}

function explained(finding: Finding, after: Trace, parting: Event | undefined): Explanation {
  const cause = causeOf(finding);
  const usual = explain(finding, cause);
  return {
    ...usual,
    cause: cause.class === 'value' ? 'The new PTX gives another result.' : usual.cause,
    parting: parting && located([parting.instruction])[0],
    before: linesOf(tracesOf(finding).before),
    after: linesOf(after, parting),
  };
}

/** A variable that keeps its initial values is marked so by its name. */
const withOwnNames = <T>(result: T): T => JSON.parse(JSON.stringify(result).replaceAll(`@${outputPrefix}`, '@'));

export function ptxResultOf(
  file: string,
  name: string,
  result: CheckResult,
  explains = false,
): FunctionResult & { readonly explanation?: Explanation } {
  const shown = functionResultOf(file, name, result);
  const [finding] = findingsOf(result);
  if (!finding) return withOwnNames(shown);
  const { shape, input, mismatch, model } = finding;
  const after = new Trace(model as Program, shape, input, mismatch.after);
  const choice = shown.choice && describeFusion(after);
  const parting = firstNewValue(tracesOf(finding).before, after);
  const lines = [
    ...(shown.lines ?? []).map((line) => (shown.choice && choice ? line.replace(shown.choice, () => choice) : line)),
    ...[...new Set(located(causeOf(finding).sites))].slice(0, mostQuoted).map((site) => `old code  ${site}`),
    ...(parting
      ? [`new code  ${located([parting.instruction])} gives ${shownValue(parting)}, which the old never has`]
      : []),
  ];
  return withOwnNames({
    ...shown,
    choice,
    lines,
    ...(explains && { explanation: explained(finding, after, parting) }),
  });
}
