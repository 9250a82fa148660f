import { hasAttribute } from '../../ir/attributes.ts';
import { isRewriteFlag } from '../../ir/flags.ts';
import { hasDenormalModes } from '../../ir/float-environment.ts';
import { calleeName, type Instruction, siteOf } from '../../ir/instructions.ts';
import { layoutOf } from '../../ir/layout.ts';
import { memoryIntrinsic } from '../../ir/memory-intrinsics.ts';
import { instructionsOf, type Program } from '../../ir/module.ts';
import { traitsOf } from '../../ir/operations.ts';
import { reachedBy } from '../../ir/reach.ts';
import { laneTypes } from '../../ir/types.ts';
import { type Value, visitValue } from '../../ir/values.ts';
import type { Region } from './cuts.ts';
import type { Step } from './difference.ts';
import type { SharedSkeleton } from './skeleton.ts';
import { conesOf, type Template, type Term, usersIn } from './terms.ts';

// When proofs of regions add up to a proof of the function. Each shows that for every behaviour of its new side the old
// side has one, so each may make the old program's choices as it likes. No two may then make the same choice.

const hasRewriteFlag = ({ flags }: Term): boolean => flags.some(isRewriteFlag);

function readsNanBits({ template }: Term, operand: number): boolean {
  const { op, site } = (template as Template).instruction;
  return (
    site !== undefined || traitsOf(op).family === 'bits' || op === 'bitcast' || (op === 'copysign' && operand === 1)
  );
}

function stepsBehind(roots: readonly Step[]): Set<Step> {
  const steps = new Set(roots);
  for (const { premises } of steps) for (const premise of premises) steps.add(premise);
  return steps;
}

/** Whether a value that the function does not compute, such as that of a load or a phi, may hold undef. */
function spreadsUndef(program: Program): boolean {
  const { functions, globals } = reachedBy(program);
  const layout = layoutOf(program.module);
  const instructions = functions.flatMap(instructionsOf);
  const initialisers = globals.flatMap(({ initializer }) => initializer ?? []);
  let hasUndef = false;
  for (const value of [...instructions.flatMap(({ operands }) => operands), ...initialisers])
    visitValue(value, ({ kind }) => {
      hasUndef ||= kind === 'undef';
    });
  const stored = instructions.flatMap(({ op, operands }) => (op === 'store' ? operands[0] : []));
  const isPadded = ({ type }: Value): boolean =>
    laneTypes(type).reduce((bits, lane) => bits + layout.laneBits(lane), 0) < 8 * layout.storeSize(type);
  const attributes = [
    ...functions.flatMap(({ parameters }) => parameters.flatMap((parameter) => parameter.attributes)),
    ...instructions.flatMap((each) => siteOf(each)?.argumentAttributes.flat() ?? []),
  ];
  const clears = (each: Instruction): boolean =>
    each.op === 'alloca' || (each.op === 'call' && memoryIntrinsic(calleeName(each))?.startsWith('lifetime') === true);
  return (
    hasUndef ||
    instructions.some(clears) ||
    attributes.some(({ name }) => /^(?:initializes|dead_on_)/.test(name)) ||
    [...stored, ...initialisers].some(isPadded)
  );
}

/** What the old program's terms may be, and what follows from that for a proof. */
export class Composition {
  private readonly skeleton: SharedSkeleton;
  private readonly flushes: boolean;
  /** Anywhere in the old program. The new one has no other, or there is no proof. */
  private readonly hasRewrites: boolean;
  private readonly users: ReadonlyMap<Term, readonly Term[]>;
  private readonly mayBeUndef = new Set<Term>();
  private readonly neverPoison = new Set<Term>();
  private readonly showsNanBits = new Set<Term>();

  constructor(before: Program, skeleton: SharedSkeleton) {
    this.skeleton = skeleton;
    this.flushes = hasDenormalModes(before.fn);
    this.hasRewrites = reachedBy(before).functions.some((fn) =>
      instructionsOf(fn).some(({ flags }) => flags.some(isRewriteFlag)),
    );
    const olds = conesOf(skeleton.uses.map(({ old }) => old));
    this.users = usersIn(olds);
    const isUndefAbout = skeleton.sources.size > 0 && spreadsUndef(before);
    for (const term of olds) {
      const { constant, attributes = [], operands, template, flags } = term;
      const op = template?.instruction.op;
      if (op === 'freeze' || hasAttribute(attributes, 'noundef') || constant?.kind === 'bits') {
        this.neverPoison.add(term);
        continue;
      }
      const isSource = constant?.kind === 'undef' || (isUndefAbout && skeleton.sources.has(term));
      if (isSource || operands.some((operand) => this.mayBeUndef.has(operand))) this.mayBeUndef.add(term);
      const isTotal = op && !traitsOf(op).partial && flags.length === 0 && !template.instruction.site;
      if (isTotal && operands.every((operand) => this.neverPoison.has(operand))) this.neverPoison.add(term);
    }
    this.findShownNans(olds);
  }

  /** Whether a proof of this region could be part of one of the function. */
  admits(region: Region): boolean {
    const { inputs, before, after, oldOnly, old, made } = region;
    if (after.some(hasRewriteFlag) || inputs.some((input) => this.mayHoldUndef(input))) return false;
    if (this.tellsCopiesApart(region)) return false;
    const choices = before.filter((term) => this.hasChoice(term));
    if (choices.length === 0) return true;
    // The choice may depend on the inputs, so none of them may depend on it.
    if (oldOnly.some(({ template }) => template)) return false;
    // In a loop, a choice that is made once is not one that is made in each round.
    if (this.skeleton.hasLoop && this.skeleton.sources.has(made)) return false;
    return [...choices, ...after, ...(made.template ? [made] : [])].every(({ block }) => block === old.block);
  }

  /** The inputs with which the region must also be tried as poison. Any other one makes its old side poison. */
  poisonInputs({ old, before, inputs }: Region): Term[] {
    const strict = new Set([old]);
    for (const term of before.toReversed()) {
      const op = term.template?.instruction.op;
      // A lane of a bitcast between vectors need not overlap each of its operands.
      const regroups =
        op === 'bitcast' && term.operands.length > 1 && term.template?.instruction.type.kind === 'vector';
      if (!strict.has(term) || op === 'freeze' || regroups) continue;
      for (const operand of op === 'select' ? term.operands.slice(0, 1) : term.operands) strict.add(operand);
    }
    return inputs.filter((input) => !strict.has(input) && !this.neverPoison.has(input));
  }

  /** The regions behind the steps of the skeleton's uses, or undefined if their proofs would not add up. */
  regionsOf(roots: readonly Step[]): Region[] | undefined {
    const steps = stepsBehind(roots);
    const claimed = new Set<Term>();
    for (const { old, made, region } of steps) {
      for (const term of region?.before ?? [old]) {
        if (!this.hasChoice(term)) continue;
        if (claimed.has(term) || (!region && made.block !== old.block)) return undefined;
        claimed.add(term);
      }
    }
    return this.joinsRewrites(roots, steps) ? undefined : [...steps].flatMap(({ region }) => region ?? []);
  }

  /** Two new terms that stand for one input may be NaNs with other bits, where the region has one value for both. */
  private tellsCopiesApart({ after, standsFor }: Region): boolean {
    const hasCopies = new Set(standsFor.values()).size < standsFor.size;
    return hasCopies && after.some((term) => term.operands.some((_, at) => readsNanBits(term, at)));
  }

  private mayHoldUndef(input: Term): boolean {
    // Nothing is known of a value that only the new program uses.
    return this.users.has(input) ? this.mayBeUndef.has(input) : this.skeleton.sources.has(input);
  }

  /** Whether two runs of the operation on the same operands could be told apart. */
  private hasChoice(term: Term): boolean {
    if (!term.template) return false;
    const { op, metadata } = term.template.instruction;
    const { family, step, openTies, partial } = traitsOf(op);
    const isFloat = family === 'arithmetic' || (family === 'reduction' && term.type.kind === 'float');
    return (
      op === 'freeze' ||
      op === 'fmuladd' ||
      family === 'library' ||
      metadata !== undefined ||
      (openTies ?? traitsOf(step ?? '').openTies) === true ||
      (partial === true && /round|rint|frexp/.test(op)) ||
      term.flags.some((flag) => flag === 'nsz' || isRewriteFlag(flag)) ||
      (this.flushes && [term, ...term.operands].some(({ type }) => type.kind === 'float')) ||
      (isFloat && (this.showsNanBits.has(term) || term.type.kind !== 'float'))
    );
  }

  /** The bits of a NaN do not matter if they can reach only one lane of the result, and nothing reads them on the way. */
  private findShownNans(olds: readonly Term[]): void {
    const { showsNanBits } = this;
    const resultOf = new Map<Term, unknown>();
    const reach = (term: Term, result: unknown): void => {
      if ((resultOf.get(term) ?? result) !== result) showsNanBits.add(term);
      resultOf.set(term, result);
    };
    for (const use of this.skeleton.uses) {
      if (use.user === 'ret') reach(use.old, use);
      else showsNanBits.add(use.old);
    }
    for (const term of olds.toReversed()) {
      if (!term.template) continue;
      const { op, site } = term.template.instruction;
      if (traitsOf(op).family === 'inspect' && !site) continue;
      for (const [at, operand] of term.operands.entries()) {
        if (readsNanBits(term, at) || showsNanBits.has(term)) showsNanBits.add(operand);
        else if (resultOf.has(term)) reach(operand, resultOf.get(term));
      }
    }
  }

  /** A rewrite flag acts on several operations at once, so a region between two that have one may have freed them. */
  private joinsRewrites(roots: readonly Step[], steps: ReadonlySet<Step>): boolean {
    const { sources, uses } = this.skeleton;
    if (!this.hasRewrites) return false;
    const flagged = [...steps].filter(({ made, region }) => !region && hasRewriteFlag(made));
    // Through memory or a phi, any value may come from such an operation or go to one.
    const afterFlag = new Set<Term>(sources);
    for (const term of conesOf(uses.map(({ made }) => made)))
      if (hasRewriteFlag(term) || term.operands.some((operand) => afterFlag.has(operand))) afterFlag.add(term);
    const passedOn = roots.filter((_, at) => uses[at].user !== 'ret' && uses[at].user !== 'br');
    const beforeFlag = stepsBehind([...flagged, ...passedOn]);
    return [...beforeFlag].some(({ made, region }) => region && afterFlag.has(made));
  }
}
