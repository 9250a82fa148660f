import type { Instruction } from '../../interp/ir/instructions.ts';
import type { Program } from '../../interp/ir/module.ts';
import { bfloatType, elementOf } from '../../interp/ir/types.ts';
import { symptomOf } from '../../interp/refinement/symptom.ts';
import type { Finding } from '../check/finding.ts';
import { causeOf, type MismatchClass } from './cause.ts';
import { newConstants } from './constants.ts';
import { distinct, opcodeOf, partingOf, reversalsIn } from './edits.ts';
import type { Failure } from './failure.ts';
import { flagsBehind, mirrored, outlineOf } from './region-outline.ts';
import {
  allInstructions,
  asFamily,
  crashSignature,
  describeOperation,
  namingCause,
  operationSignature,
  operationsIn,
} from './signature.ts';
import { type Region, regionBetween } from './value-numbering.ts';

/** What a failure is compared with a known bug by. It is stricter than an id, and needs no run of the subject. */
export interface BugTraits {
  /** Must be equal. */
  readonly rewrite: string;
  /** The operations, flags and formats of the program. A failure must have all that the known bug has. */
  readonly needs: readonly string[];
}

const spelt = (parts: readonly unknown[]): string => JSON.stringify(parts).replaceAll('"', '');

const typesOf = ({ type, operands }: Instruction): Instruction['type'][] => [type, ...operands.map((one) => one.type)];

/** `fadd bfloat vector`. An id leaves types out, but a back end has other code for each. */
const exactly = (instructions: readonly Instruction[]): string[] =>
  distinct(
    instructions.map((one) =>
      [
        describeOperation(one).replace(one.op, opcodeOf(one)),
        ...one.flags,
        ...distinct(typesOf(one).flatMap(({ kind }) => (kind === 'vector' || kind === 'struct' ? kind : []))),
      ].join(' '),
    ),
  );

/** A program without operations fails by how it carries values. */
function tellingIn(program: Program): Instruction[] {
  const operations = operationsIn(program);
  return operations.some(({ op }) => op !== 'switch') ? operations : allInstructions(program);
}

function traitsOfRegion(region: Region, finding: Finding): BugTraits {
  const { before } = finding.unlinked ?? finding;
  const { symptom, before: old, after: made } = outlineOf(region, finding);
  const modes = before.fn.attributes.some(({ name }) => name.includes('denormal')) ? ['denormal mode'] : [];
  const { removed, added } = region;
  return {
    rewrite: spelt([symptom, old, made, ...newConstants(region), ...reversalsIn(region), ...modes]),
    needs: distinct([
      ...operationsIn(before).map(({ op }) => asFamily(mirrored(op))),
      ...[...removed, ...added].flatMap(({ flags }) => flagsBehind(symptom, flags)),
      // The reducer takes half where it can.
      ...(allInstructions(before)
        .flatMap(typesOf)
        .some((type) => elementOf(type) === bfloatType)
        ? ['bfloat']
        : []),
    ]),
  };
}

const plain = (...parts: unknown[]): BugTraits => ({ rewrite: spelt(parts), needs: [] });

export const traitsOfMachineCode = (kind: MismatchClass, program: Program): BugTraits =>
  plain(kind, exactly(tellingIn(program)));

/** First as a whole, which is how a reduced program is known; then by the part in which the fault starts. */
export function traitsOfFailure(failure: Failure): BugTraits[] {
  if (failure.verdict === 'crash') {
    const telling = tellingIn(failure.program);
    const isBackend = failure.pass?.startsWith('llc ');
    return [
      plain(crashSignature(failure.reason), isBackend ? exactly(telling) : distinct(telling.map(({ op }) => op))),
    ];
  }
  const { finding } = failure;
  const { before, after } = finding.unlinked ?? finding;
  if (!after) {
    const { class: kind, sites } = causeOf(finding);
    return [traitsOfMachineCode(kind, before), ...(sites.length > 0 ? [plain(kind, exactly(sites))] : [])];
  }
  const [whole, { rewrite }] = [regionBetween(before.fn, after.fn), partingOf(finding)];
  return [
    whole
      ? traitsOfRegion(whole, finding)
      : plain(symptomOf(finding.mismatch), ...operationSignature(finding, namingCause(finding)).slice(1)),
    ...(rewrite ? [traitsOfRegion(rewrite, finding)] : []),
  ];
}
