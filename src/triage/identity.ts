import type { Finding } from '../check/finding.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { causeOf } from './cause.ts';
import { constantOrigins } from './constants.ts';
import { distinct, editsOf, partingOf, reversalsIn } from './edits.ts';
import type { Failure } from './failure.ts';
import { atLastFold } from './last-fold.ts';
import { asCarried, outlineOf } from './region-outline.ts';
import {
  crashOutline,
  editDetails,
  formerCause,
  mixesFormats,
  namingCause,
  operationSignature,
  promotionSignature,
  rewriteOf,
  shortHash,
} from './signature.ts';
import { regionBetween } from './value-numbering.ts';
import { x87FaultOf } from './x87.ts';

/** What a reduced failure has in common with the others of its bug. */
export interface Identity {
  readonly id: string;
  /** The id that release 0.3 gave it, if that is another. Baselines of that time know it by this. */
  readonly formerId?: string;
  /** The failure as its id describes it. */
  readonly described: Failure;
}

/** A pass that takes the bits of a half for a bfloat of the same value is wrong beside every conversion. */
const dropsReinterpretation = (finding: Finding): boolean =>
  mixesFormats(finding) && rewriteOf(finding).removed.some(({ op }) => op === 'bitcast' || op === 'load');

/** A reduced program keeps only the attributes that its fault needs. A denormal mode is one thing for all formats. */
const neededAttributes = ({ before }: Finding): string[] =>
  distinct(before.fn.attributes.map(({ name }) => name.replace(/-f32\b/, '')));

function rewriteSignature(finding: Finding, allOrigins: readonly string[] | undefined): unknown[] {
  const { before, after } = finding.unlinked ?? finding;
  const region = after && regionBetween(before.fn, after.fn);
  // A constant that is outside the region was put there by a right fold.
  const isInside = (origin: string): boolean => {
    const op = /^(\S+) gets /.exec(origin)?.[1];
    return !region || op === undefined || op === 'ret' || region.added.some((one) => one.op === op);
  };
  const origins = allOrigins?.filter(isInside);
  const edits = editsOf(finding);
  // An old instruction that takes the place of its user only looks like an edit of that.
  const atParting = region?.added.length === 0 ? [] : partingOf(finding).edits;
  const details = editDetails(edits.length > 0 ? edits : atParting, origins);
  const changes = distinct(details.map((one) => one.replace(/(?<= gains )\w+$/, (flag) => asCarried(flag, finding))));
  // An edit is told exactly, and is the same fault however it shows.
  if (edits.length > 0) return ['edit', changes, distinct(edits.flatMap(({ old }) => old.flags))];
  if (dropsReinterpretation(finding)) return ['half and bfloat', true];
  if (!region) return operationSignature(finding, namingCause(finding), origins);
  return [outlineOf(region, finding), changes, reversalsIn(region), neededAttributes(finding)];
}

export async function identityOf(subject: Subject, failure: Failure): Promise<Identity> {
  const { pass, program, company } = failure;
  if (failure.verdict === 'crash')
    return { id: shortHash([pass, ...crashOutline(failure.reason, program)]), described: failure };
  const { finding } = failure;
  const x87 = x87FaultOf(finding);
  if (x87) return { id: shortHash([pass, x87]), described: failure };
  const originsIn = async (one: Finding, of = program): Promise<string[] | undefined> =>
    one.after && !company ? constantOrigins(subject, pass, of, editsOf(one).length > 0) : undefined;
  const origins = await originsIn(finding);
  const formerId = shortHash([pass, ...operationSignature(finding, formerCause(finding), origins)]);
  const identity = (signature: unknown[], described: Failure = failure): Identity => {
    const id = shortHash([pass, ...signature]);
    return { id, ...(id !== formerId && { formerId }), described };
  };
  // Machine code shows no rewrite, so there every class that was found counts.
  if (!finding.after) return identity(operationSignature(finding, causeOf(finding)));
  const edits = editsOf(finding).length;
  if (edits === 0 && namingCause(finding).sites.length > 0 && !dropsReinterpretation(finding))
    return identity(promotionSignature(finding));
  const last = edits === 1 || company ? finding : await atLastFold(subject, finding);
  if (last === finding) return identity(rewriteSignature(finding, origins));
  const { before } = last.unlinked ?? last;
  return identity(rewriteSignature(last, await originsIn(last, before)), {
    ...failure,
    program: before,
    finding: last,
  });
}
