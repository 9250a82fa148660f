import { type Attribute, hasAttribute } from '../../ir/attributes.ts';
import { type Call, calleeName, type Instruction } from '../../ir/instructions.ts';
import { type IrFunction, instructionsOf, type Program } from '../../ir/module.ts';
import { calleeOf, isTail } from '../../ir/promises/calls.ts';
import { memoryEffects, places, restrictsMemory } from '../../ir/promises/memory-effects.ts';
import { reachedBy } from '../../ir/reach.ts';
import type { Input } from '../../signature/inputs.ts';
import type { InputShape } from '../../signature/shape.ts';
import type { Allocation } from '../allocation.ts';
import type { InputMemory } from '../input-memory.ts';
import { Pointer } from '../lanes.ts';

export interface Access {
  readonly reads: boolean;
  readonly writes: boolean;
}

/** OpenCL's `constant` on SPIR, AMDGPU and NVPTX. */
const constantSpaces: ReadonlySet<number> = new Set([2, 4, 6]);

/** Whether the run made it, so that no parameter's promise is about it. */
const isOwn = ({ kind }: Allocation): boolean => kind === 'stack' || kind === 'heap';

const hasAliasPromise = ({ metadata }: Instruction): boolean =>
  metadata?.some(({ kind }) => /^(?:noalias|alias\.scope|tbaa|llvm\.access\.group)/.test(kind)) ?? false;

const promisesOfPointer = (attributes: readonly Attribute[]): boolean =>
  restrictsMemory(attributes) || attributes.some(({ name }) => /^(?:noalias|nocapture|captures)$/.test(name));

const isInvariant = (each: Instruction): boolean =>
  each.metadata?.some(({ kind }) => kind.startsWith('invariant.')) ||
  (each.op === 'call' && (calleeName(each) ?? '').startsWith('llvm.invariant.'));

/** The functions that run under a promise about memory, other than those of the judged function itself. */
function confinedIn({ module, fn: entry }: Program, functions: readonly IrFunction[]): Set<string> {
  const promising = functions.filter(
    (fn) =>
      fn !== entry && (restrictsMemory(fn.attributes) || fn.parameters.some((p) => promisesOfPointer(p.attributes))),
  );
  for (const call of functions.flatMap(instructionsOf)) {
    if (call.op !== 'call') continue;
    const { attributes, argumentAttributes } = call.site;
    const callee = calleeOf(module, call);
    const promises = restrictsMemory(attributes) || argumentAttributes.some(promisesOfPointer) || hasAliasPromise(call);
    if (callee && (promises || isTail(call))) promising.push(callee);
  }
  return new Set(
    [...new Set(promising)]
      .filter(({ blocks }) => blocks.length > 0)
      .flatMap((fn) => reachedBy({ module, fn }).functions.map(({ name }) => name)),
  );
}

/**
 * What a program's promises leave open to the functions without a body that it calls. A callee that broke one would
 * make the program's behaviour undefined, so in doubt it keeps its hands off.
 */
export class Exposure {
  private readonly program: Program;
  private readonly shape: InputShape;
  private readonly inputMemory: InputMemory;
  private latest: { readonly input?: Input; readonly accesses: Map<string, Access> } = { accesses: new Map() };
  private facts: { readonly confined: ReadonlySet<string>; readonly hasInvariants: boolean } | undefined;

  constructor(program: Program, shape: InputShape, inputMemory: InputMemory) {
    this.inputMemory = inputMemory;
    this.program = program;
    this.shape = shape;
  }

  /** The objects that a callee may have a pointer to from the start. */
  get publicObjects(): string[] {
    return this.shape.objects.flatMap(({ role, owner, name, visible }) =>
      visible && (role === 'global' || typeof owner === 'number') ? [name] : [],
    );
  }

  /** Whether the call is under promises that are not followed here, such as those of a `restrict` helper. */
  confines(caller: IrFunction, call: Call): boolean {
    return hasAliasPromise(call) || this.known.confined.has(caller.name);
  }

  /** What a callee may do with an object, through an argument or else through a pointer of its own. */
  accessTo(allocation: Allocation, isArgument: boolean, input: Input): Access {
    if (this.latest.input !== input) this.latest = { input, accesses: new Map() };
    const key = `${isArgument} ${isOwn(allocation) ? '' : allocation.name}`;
    const access = this.latest.accesses.get(key) ?? this.findAccess(allocation, isArgument, input);
    this.latest.accesses.set(key, access);
    return access;
  }

  private findAccess(allocation: Allocation, isArgument: boolean, input: Input): Access {
    const { kind, name, constant } = allocation;
    const { fn, module } = this.program;
    const mayChange = !constant && !this.known.hasInvariants;
    if (isOwn(allocation)) return { reads: true, writes: mayChange };
    const parameters = fn.parameters.filter(({ type }, position) => {
      const pointer = type.kind === 'pointer' && this.inputMemory.pointerFor(position, input);
      return pointer instanceof Pointer && pointer.allocation === allocation;
    });
    const attributes = parameters.flatMap((parameter) => parameter.attributes);
    const isShared = !isArgument || parameters.length > 1 || kind === 'global';
    if (isShared && ['noalias', 'sret', 'byval'].some((word) => hasAttribute(attributes, word)))
      return { reads: false, writes: false };
    const spaces = [
      module.globals.get(name.slice(1))?.addressSpace ?? 0,
      ...parameters.map(({ type }) => (type.kind === 'pointer' ? type.addressSpace : 0)),
    ];
    const isOther = !isArgument || kind === 'global' || parameters.length === 0;
    const needed = (isOther ? places.other : 0) | (parameters.length > 0 ? places.arguments : 0);
    const { reads, writes } = memoryEffects([...fn.attributes, ...attributes]);
    return {
      reads: constant || (reads & needed) === needed,
      writes: (writes & needed) === needed && mayChange && !spaces.some((space) => constantSpaces.has(space)),
    };
  }

  private get known(): NonNullable<Exposure['facts']> {
    if (this.facts) return this.facts;
    const { functions } = reachedBy(this.program);
    const hasInvariants = functions.flatMap(instructionsOf).some(isInvariant);
    this.facts = { confined: confinedIn(this.program, functions), hasInvariants };
    return this.facts;
  }
}
