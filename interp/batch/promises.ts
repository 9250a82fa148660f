import { Unsupported } from '../base/errors.ts';
import { gcd } from '../base/integers.ts';
import { type Attribute, findAttribute, hasAttribute } from '../ir/attributes.ts';
import { type Alloca, type Call, calleeName, type Instruction, type MemoryAccess } from '../ir/instructions.ts';
import { layoutOf } from '../ir/layout.ts';
import { memoryIntrinsic } from '../ir/memory-intrinsics.ts';
import type { Program } from '../ir/module.ts';
import { breakableAt, breakableIn, limitsAccesses } from '../ir/promises/breakable.ts';
import { calleeOf } from '../ir/promises/calls.ts';
import { type AccessTags, accessTags, type ScopeTags, scopesThatPart, typesAreApart } from '../ir/promises/metadata.ts';
import { stackAlignment } from '../ir/promises/stack-alignment.ts';
import { mark } from './marks.ts';
import type { MemoryObject, PointerTarget } from './objects.ts';
import type { Plan } from './plan.ts';
import { and, andNot, hasBits, or } from './simd.ts';
import type { BatchLanes } from './values.ts';

/** A call that is planned in place. */
interface Frame {
  /** The scopes of the call site, in its caller. */
  readonly scoped: ScopeTags | undefined;
  /** The objects of its `noalias` arguments that another pointer may reach. */
  readonly shared: ReadonlySet<MemoryObject>;
}

interface PlannedAccess {
  readonly target: PointerTarget;
  readonly sizeBytes: number;
  readonly writes: boolean;
  readonly tags: AccessTags | undefined;
  /** Its own scopes, and those of the calls that it lies in. */
  readonly scoped: readonly ScopeTags[];
}

function mayOverlap(a: PlannedAccess, b: PlannedAccess): boolean {
  const stride = gcd(a.target.strideBytes, b.target.strideBytes);
  const distance = b.target.offsetBytes - a.target.offsetBytes;
  if (stride === 0) return distance < a.sizeBytes && -distance < b.sizeBytes;
  const ahead = ((distance % stride) + stride) % stride;
  return ahead < a.sizeBytes || stride - ahead < b.sizeBytes;
}

const promisesAnything = ({ tags, scoped }: PlannedAccess): boolean => tags !== undefined || scoped.length > 0;

export function refuse(what: string): never {
  throw new Unsupported(`${what}, which only the reference follows`);
}

/** Refuses a call whose own attributes an access or a return may break. */
export function requirePlainCall({ module, fn }: Program, call: Call): void {
  if (limitsAccesses(breakableAt(module, fn, call)) || hasAttribute(call.site.attributes, 'noreturn'))
    refuse('a promise of a call');
}

/**
 * Refuses a program that may break a promise about memory on an input that the engine runs. On those each pointer
 * parameter has an object of its own, and every access is to a known object, so nearly all promises plainly hold.
 */
export class BatchPromises {
  private readonly plan: Plan;
  private readonly frames: Frame[] = [];
  /** By what they promise. */
  private readonly accesses = new Map<MemoryObject, Map<string, PlannedAccess[]>>();
  private readonly alignments = new Map<MemoryObject, number>();

  constructor(plan: Plan) {
    this.plan = plan;
  }

  enterFunction({ module, fn }: Program, parameters: readonly BatchLanes[]): void {
    if (limitsAccesses(breakableIn(module, fn))) refuse(`a promise of @${fn.name}`);
    for (const [at, { attributes }] of fn.parameters.entries()) this.pass(parameters[at], attributes);
  }

  noteAlloca({ module }: Program, alloca: Alloca, { object }: PointerTarget): void {
    this.alignments.set(object, stackAlignment(layoutOf(module), alloca));
  }

  noteAccess(program: Program, instruction: MemoryAccess, target: PointerTarget): void {
    const { op, type, operands, flags, align } = instruction;
    const layout = layoutOf(program.module);
    const accessed = op === 'load' ? type : operands[0].type;
    if (flags.includes('volatile')) refuse('a volatile access');
    this.requireAligned(target, align ?? layout.alignment(accessed));
    this.note(program, instruction, target, layout.storeSize(accessed), op === 'store');
    const { plan } = this;
    const { stack } = target.object;
    if (op !== 'load' || !stack) return;
    // A load from a dead slot is no UB, so the reference takes over.
    const state = [[plan.status], [plan.active]];
    plan.compute(
      'dead load',
      [...state, [stack.dead]],
      (status, active, dead) => [
        or(status, and(andNot(and(active, dead), hasBits(status, mark.ub)), mark.gaveUp)),
        andNot(active, dead),
      ],
      state,
    );
  }

  /** Plans a call with these arguments by `planCallee`. */
  call<T>(program: Program, call: Call, given: BatchLanes[], planCallee: () => T): T {
    const { module, fn } = program;
    const callee = calleeOf(module, call);
    const promises = breakableAt(module, fn, call);
    requirePlainCall(program, call);
    for (const [at, lanes] of given.entries()) this.pass(lanes, call.site.argumentAttributes[at] ?? []);
    if (!callee?.blocks.length) {
      this.noteIntrinsic(program, call, given);
      return planCallee();
    }
    const objects = given.map(([lane]) => lane?.target?.object);
    const own = breakableIn(module, callee).pointers;
    const exclusive = objects.flatMap((object, at) =>
      object && (own[at]?.noalias || promises.pointers[at]?.noalias) ? [object] : [],
    );
    // The callee may name a global itself.
    const isShared = (object: MemoryObject): boolean =>
      objects.indexOf(object) !== objects.lastIndexOf(object) || !(object.stack || object.bufferName);
    const shared = new Set(exclusive.filter(isShared));
    const stores = [...own, ...promises.pointers].some((pointer) => pointer?.noalias && pointer.writableBytes > 0);
    if (stores && shared.size > 0) refuse('a writable argument that another may overlap');
    this.frames.push({ scoped: accessTags(module, call)?.scoped, shared });
    const planned = planCallee();
    this.frames.pop();
    return planned;
  }

  private noteIntrinsic(program: Program, call: Call, given: readonly BatchLanes[]): void {
    if (!memoryIntrinsic(calleeName(call))?.startsWith('mem')) return;
    const [, , length, isVolatile] = call.operands;
    if (isVolatile?.kind === 'bits' && isVolatile.bits !== 0n) refuse('a volatile access');
    const sizeBytes = length?.kind === 'bits' ? Number(length.bits) : Number.POSITIVE_INFINITY;
    for (const [at, [lane]] of given.entries())
      if (lane?.target) this.note(program, call, lane.target, sizeBytes, at === 0);
  }

  private pass([lane]: BatchLanes, attributes: readonly Attribute[]): void {
    if (lane?.target) this.requireAligned(lane.target, Number(findAttribute(attributes, 'align')?.argument ?? 1));
  }

  private requireAligned({ object }: PointerTarget, alignBytes: number): void {
    if (alignBytes > (this.alignments.get(object) ?? alignBytes)) refuse('more alignment than an alloca has');
  }

  private note(
    { module }: Program,
    instruction: Instruction,
    target: PointerTarget,
    sizeBytes: number,
    writes: boolean,
  ): void {
    const { object } = target;
    if (object.constant) return;
    if (writes && this.frames.some(({ shared }) => shared.has(object)))
      refuse('a noalias argument that another may overlap');
    const tags = accessTags(module, instruction);
    const scoped = [tags, ...this.frames].flatMap((each) => each?.scoped ?? []);
    const own: PlannedAccess = { target, sizeBytes, writes, tags, scoped };
    const areApart = (other: PlannedAccess): boolean =>
      tags?.invariant ||
      other.tags?.invariant ||
      scoped.some((a) => other.scoped.some((b) => scopesThatPart(module, a, b).length > 0)) ||
      (tags?.types ?? []).some((a) => other.tags?.types.some((b) => typesAreApart(module, a.tag, b.tag) === true));
    const earlier = this.accesses.get(object) ?? new Map<string, PlannedAccess[]>();
    this.accesses.set(object, earlier);
    const kind = [writes, tags?.invariant, tags?.types.map(({ tag }) => tag), ...scoped.map(({ key }) => key)].join(
      ';',
    );
    // An access in a loop meets itself too.
    if (earlier.get(kind)?.push(own) === undefined) earlier.set(kind, [own]);
    for (const alike of earlier.values()) {
      const [other] = alike;
      const isCandidate = (writes || other.writes) && (promisesAnything(own) || promisesAnything(other));
      if (isCandidate && areApart(other) && alike.some((each) => mayOverlap(own, each)))
        refuse('accesses that are promised to be apart');
    }
  }
}
