import { remembering, rememberingLocally } from '../../base/remembering.ts';
import { hasAttribute } from '../attributes.ts';
import { type Call, calleeName } from '../instructions.ts';
import { type IrFunction, instructionsOf, type Module, type Program } from '../module.ts';
import { reachedBy } from '../reach.ts';
import { calleeOf, definitionPromises, sitePromises } from './calls.ts';
import { access, type CallPromises, limitsCapture, limitsEffects, type PointerPromises } from './declared.ts';
import { alwaysInitialises } from './initialised.ts';
import { loopMustProgress, spellPromisingMetadata } from './metadata.ts';
import { uncheckedPromises } from './unchecked.ts';
import { callUsage, rootFinder, type Usage, usageOf } from './usage.ts';

// Most promises are inferred by a pass, and a look at the body shows that no run can break them. These are the others.

/** What is permitted, or everything if that covers what is used. */
const unlessCovered = (permitted: number, used: number): number => (used & ~permitted ? permitted : access.both);

function breakable(promises: CallPromises, usage: Usage, initialises: (position: number) => boolean): CallPromises {
  const { effects } = promises;
  const throughArguments = usage.parameters.reduce((all, { accesses }) => all | accesses, 0);
  const pointers = promises.pointers.map((pointer, position): PointerPromises | undefined => {
    const { accesses = access.both, escapes = true } = usage.parameters.at(position) ?? {};
    return (
      pointer && {
        ...pointer,
        permitted: unlessCovered(pointer.permitted, accesses),
        captures: escapes ? pointer.captures : { result: 'all', elsewhere: 'all' },
        initializes: pointer.initializes.length === 0 || initialises(position) ? [] : pointer.initializes,
        deadBytes: accesses & access.write ? pointer.deadBytes : 0,
      }
    );
  });
  return {
    effects: {
      argument: unlessCovered(effects.argument, throughArguments),
      inaccessible: unlessCovered(effects.inaccessible, usage.inaccessible),
      other: unlessCovered(effects.other, usage.other),
    },
    pointers,
    willReturn: promises.willReturn && usage.mayNotReturn,
    mustProgress: promises.mustProgress && usage.mayNotReturn,
    noUnwind: promises.noUnwind && usage.mayUnwind,
    tail: promises.tail,
  };
}

const definitionsIn = remembering((module: Module) =>
  rememberingLocally((fn: IrFunction): CallPromises => {
    const promises = definitionPromises(fn);
    return breakable(promises, usageOf(module, fn), (position) =>
      alwaysInitialises(module, fn, position, promises.pointers[position]?.initializes ?? []),
    );
  }),
);

/** The promises of a definition that some run may break. */
export const breakableIn = (module: Module, fn: IrFunction): CallPromises => definitionsIn(module)(fn);

const frameOf = remembering((module: Module) =>
  rememberingLocally((fn: IrFunction) => ({
    rootsOf: rootFinder(module, fn),
    copies: fn.parameters.map(({ attributes }) => hasAttribute(attributes, 'byval')),
    hasAlloca: instructionsOf(fn).some(({ op }) => op === 'alloca'),
  })),
);

function mayReachStack(module: Module, caller: IrFunction, call: Call, usage: Usage): boolean {
  const { rootsOf, copies, hasAlloca } = frameOf(module)(caller);
  if (!hasAlloca && !copies.includes(true)) return false;
  const isStack = (operand: Call['operands'][number], at: number): boolean =>
    usage.parameters.at(at)?.accesses !== access.none &&
    [...rootsOf(operand)].some((root) => typeof root !== 'number' || copies[root]);
  return usage.other !== access.none || call.operands.some(isStack);
}

/** The same for a call site. An intrinsic's attributes are LLVM's own, so only `tail` counts there. */
export function breakableAt(module: Module, caller: IrFunction, call: Call): CallPromises {
  const callee = calleeOf(module, call);
  const usage = callUsage(module, call);
  const isIntrinsic = calleeName(call)?.startsWith('llvm.');
  const bare = { ...call, site: { ...call.site, attributes: [], argumentAttributes: [] } };
  const promises = isIntrinsic ? sitePromises(bare, undefined) : sitePromises(call, callee);
  const initialises = (position: number): boolean =>
    callee?.blocks.length !== 0 &&
    callee?.parameters.length === call.operands.length &&
    alwaysInitialises(module, callee, position, promises.pointers[position]?.initializes ?? []);
  return {
    ...breakable(promises, usage, initialises),
    tail: promises.tail && mayReachStack(module, caller, call, usage),
  };
}

/** Whether accesses through the pointer, or where it goes, must be followed. `noalias` aside. */
export const limitsPointer = (pointer: PointerPromises | undefined): boolean =>
  pointer !== undefined &&
  (pointer.permitted !== access.both || limitsCapture(pointer) || pointer.initializes.length + pointer.deadBytes > 0);

/** Whether an access may break one of them, `noalias` aside. */
export const limitsAccesses = ({ effects, pointers, tail }: CallPromises): boolean =>
  tail || limitsEffects(effects) || pointers.some(limitsPointer);

export const limitsCourse = ({ willReturn, mustProgress, noUnwind }: CallPromises): boolean =>
  willReturn || mustProgress || noUnwind;

export const hasLoopPromise = (program: Program): boolean =>
  reachedBy(program).functions.some((fn) => instructionsOf(fn).some((each) => loopMustProgress(program.module, each)));

/** For a fingerprint: what a definition promises, beyond the attributes that always count. */
export function spellBreakable(module: Module, fn: IrFunction, nodePlaces: Map<string, number>): string {
  const own = breakableIn(module, fn);
  let text = limitsAccesses(own) || limitsCourse(own) ? JSON.stringify(own) : '';
  text += uncheckedPromises(module, fn).join();
  let place = 0;
  for (const instruction of instructionsOf(fn)) {
    if (instruction.op === 'call' && calleeName(instruction)?.startsWith('llvm.dbg.')) continue;
    place++;
    if (instruction.op !== 'call' && !instruction.metadata) continue;
    const tail = instruction.op === 'call' && instruction.site.tail && breakableAt(module, fn, instruction).tail;
    const spelled = `${tail ? 'tail' : ''}${spellPromisingMetadata(module, instruction, nodePlaces)}`;
    if (spelled) text += ` ${place}: ${spelled}`;
  }
  return text;
}
