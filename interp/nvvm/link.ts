import { BoundedMemo } from '../base/bounded-memo.ts';
import { Unsupported } from '../base/errors.ts';
import { remembering } from '../base/remembering.ts';
import { isConvention } from '../ir/attributes.ts';
import { isRewriteFlag } from '../ir/flags.ts';
import { type Call, calleeName, type Instruction } from '../ir/instructions.ts';
import { type IrFunction, instructionsOf, type Module, type Program, withFunctions } from '../ir/module.ts';
import { memoryEffects, restrictsMemory } from '../ir/promises/memory-effects.ts';
import { reachedBy } from '../ir/reach.ts';
import { definitionOf } from '../ir/references.ts';
import { mapInstructions } from '../ir/rewrite.ts';
import { isNumber, pointerType, type Type } from '../ir/types.ts';
import { globalAddress } from '../ir/values.ts';
import { type Assembly, assemblyOf } from './assembly.ts';
import { nvvmIntrinsics } from './intrinsics.ts';
import { noteTemplate, ptxFunctionName } from './origins.ts';
import { type PtxBody, ptxBodyOf } from './ptx-function.ts';

const bodies = new BoundedMemo<PtxBody | Unsupported>(2 ** 23, () => 4096);

const bitsIn = (type: Type): number =>
  type.kind === 'vector' ? type.length * bitsIn(type.element) : isNumber(type) ? type.widthBits : 0;

/** The instruction of an intrinsic. With operands of other sizes, it is one that we do not know. */
function instructionOf(call: Call): Assembly | undefined {
  const name = calleeName(call);
  const intrinsic = name?.startsWith('llvm.nvvm.') ? nvvmIntrinsics().get(name) : undefined;
  if (!intrinsic) return undefined;
  const sizes = [intrinsic.result, ...intrinsic.operands].map(bitsIn);
  const given = [call, ...call.operands].map(({ type }) => bitsIn(type));
  return sizes.join() === given.join() ? intrinsic.assembly : undefined;
}

const ptxOf = (instruction: Instruction): Assembly | undefined =>
  instruction.op === 'call' ? (assemblyOf(instruction) ?? instructionOf(instruction)) : undefined;

function keyOf({ type, operands }: Call, { template, constraints }: Assembly): string {
  const hasImmediates = /[ni](?:,|$)/.test(constraints);
  const given = operands.map((each) => each.type.text + (hasImmediates && each.kind === 'bits' ? ` ${each.bits}` : ''));
  return [template, constraints, type.text, ...given].join('\0');
}

function bodyOf(call: Call, assembly: Assembly): PtxBody | Unsupported {
  return bodies.get(keyOf(call, assembly), () => {
    try {
      return ptxBodyOf({ assembly, type: call.type, operands: call.operands });
    } catch (error) {
      if (error instanceof Unsupported) return error;
      throw error;
    }
  });
}

/**
 * CUDA's `__ldg` is a load in a statement that claims to touch no memory. LLVM then moves it past stores, which is right
 * just if the memory never changes.
 */
const hidesLoads = ({ site }: Call, body: IrFunction): boolean =>
  memoryEffects(site.attributes).reads === 0 &&
  instructionsOf(body).some(({ op }) => op === 'load') &&
  instructionsOf(body).every(({ op }) => op !== 'store' && op !== 'call');

const withInvariantLoads = (fn: IrFunction): IrFunction =>
  mapInstructions(fn, (each) =>
    each.op === 'load' ? { ...each, metadata: [{ kind: 'invariant.load', node: '!{}' }] } : each,
  );

/** Collects the functions that one program's calls become. */
class Bodies {
  readonly added = new Map<string, IrFunction>();
  private readonly names = new Map<string, string>();
  private readonly module: Module;

  constructor(module: Module) {
    this.module = module;
  }

  /** Gives the reason if it is not modelled. */
  redirect(call: Call, assembly: Assembly): Call | Unsupported {
    const intrinsic = calleeName(call);
    const { triple } = this.module;
    const isPtx = intrinsic !== undefined || triple?.startsWith('nvptx');
    // Without a triple it is PTX if it reads as such, which no other assembly does.
    if (!isPtx && (triple || !assembly.template.includes(';'))) return call;
    const body = bodyOf(call, assembly);
    if (body instanceof Unsupported) {
      if (!isPtx) return call;
      return intrinsic === undefined ? body : new Unsupported(`${body.message} (${intrinsic})`);
    }
    const isInvariant = hidesLoads(call, body.fn);
    const origin = call.callee.kind === 'verbatim' ? call.callee.text : (intrinsic ?? '');
    const key = [origin, isInvariant, keyOf(call, assembly)].join();
    const name = this.names.get(key) ?? this.add(isInvariant ? withInvariantLoads(body.fn) : body.fn, assembly, origin);
    // The search for paths must take each statement's guard both ways, so such a one has a function of its own.
    if (body.fn.blocks.length === 1) this.names.set(key, name);
    for (const each of body.declarations) if (!this.isTaken(each.name)) this.added.set(each.name, each);
    const { resultAttributes, attributes } = call.site;
    return {
      ...call,
      callee: globalAddress(pointerType(), name),
      // The instruction says how it rounds, whatever the call permits.
      flags: call.flags.filter((flag) => !isRewriteFlag(flag)),
      site: {
        ...call.site,
        resultAttributes: resultAttributes.filter((each) => !isConvention(each)),
        attributes: isInvariant ? attributes.filter((each) => !restrictsMemory([each])) : attributes,
      },
    };
  }

  private isTaken(name: string): boolean {
    return this.added.has(name) || definitionOf(this.module, name) !== undefined;
  }

  private add(fn: IrFunction, assembly: Assembly, origin: string): string {
    let name = ptxFunctionName(origin, 0);
    for (let number = 1; this.isTaken(name); number++) name = ptxFunctionName(origin, number);
    this.added.set(name, { ...fn, name });
    noteTemplate(fn, assembly);
    return name;
  }
}

const holdsPtx = remembering((fn: IrFunction) => fn.blocks.some(({ instructions }) => instructions.some(ptxOf)));

/**
 * Turns inline PTX, and the intrinsics that stand for an instruction, into calls of functions that the PTX reader has
 * translated. A function that holds one which is not modelled loses its body, with the reason.
 */
export const withPtxBodies: (program: Program) => Program = remembering((program: Program) => {
  const holders = reachedBy(program).functions.filter(holdsPtx);
  if (holders.length === 0) return program;
  const made = new Bodies(program.module);
  const rewritten = holders.map((fn): IrFunction => {
    let reason: string | undefined;
    const redirected = mapInstructions(fn, (each) => {
      const assembly = ptxOf(each);
      const call = assembly ? made.redirect(each as Call, assembly) : each;
      if (!(call instanceof Unsupported)) return call;
      reason ??= call.message;
      return each;
    });
    return reason === undefined ? redirected : { ...fn, blocks: [], unreadBody: { text: '', reason } };
  });
  const module = withFunctions(program.module, [...rewritten, ...made.added.values()]);
  return { module, fn: rewritten.find(({ name }) => name === program.fn.name) ?? program.fn };
});
