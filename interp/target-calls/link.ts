import { Unsupported } from '../base/errors.ts';
import { remembering } from '../base/remembering.ts';
import { isConvention } from '../ir/attributes.ts';
import { isRewriteFlag } from '../ir/flags.ts';
import { type Call, calleeName, type Instruction } from '../ir/instructions.ts';
import { type IrFunction, type Module, type Program, withFunctions } from '../ir/module.ts';
import { reachedBy } from '../ir/reach.ts';
import { definitionOf } from '../ir/references.ts';
import { mapInstructions } from '../ir/rewrite.ts';
import { pointerType } from '../ir/types.ts';
import { globalAddress } from '../ir/values.ts';
import { amdgcnCalls } from './amdgcn-calls.ts';
import { functionNameFor } from './origins.ts';
import { ptxCalls } from './ptx-calls.ts';
import type { TargetCalls, Translation } from './translation.ts';

const targets = [ptxCalls, amdgcnCalls];

const targetFor = (instruction: Instruction): TargetCalls | undefined =>
  instruction.op === 'call' ? targets.find(({ includes }) => includes(instruction)) : undefined;

/** Collects the functions that one program's calls become. */
class Bodies {
  readonly added = new Map<string, IrFunction>();
  private readonly names = new Map<string, string>();
  private readonly module: Module;

  constructor(module: Module) {
    this.module = module;
  }

  redirect(call: Call, translation: Translation): Call {
    const { fn, declarations, attributes = call.site.attributes } = translation;
    const origin = call.callee.kind === 'verbatim' ? call.callee.text : (calleeName(call) ?? '');
    const key = [origin, translation.key].join();
    const name = this.names.get(key) ?? this.add(fn, origin);
    // The search for paths must take each statement's guard both ways, so such a one has a function of its own.
    if (fn.blocks.length === 1) this.names.set(key, name);
    for (const each of declarations) if (!this.isTaken(each.name)) this.added.set(each.name, each);
    const resultAttributes = call.site.resultAttributes.filter((each) => !isConvention(each));
    return {
      ...call,
      callee: globalAddress(pointerType(), name),
      // What they permit is for the translation to say.
      flags: call.flags.filter((flag) => !isRewriteFlag(flag)),
      site: { ...call.site, resultAttributes, attributes },
    };
  }

  private isTaken(name: string): boolean {
    return this.added.has(name) || definitionOf(this.module, name) !== undefined;
  }

  private add(fn: IrFunction, origin: string): string {
    let name = functionNameFor(origin, 0);
    for (let number = 1; this.isTaken(name); number++) name = functionNameFor(origin, number);
    this.added.set(name, { ...fn, name });
    return name;
  }
}

const holdsTargetCall = remembering((fn: IrFunction) =>
  fn.blocks.some(({ instructions }) => instructions.some(targetFor)),
);

/**
 * Turns inline PTX, and the intrinsics that stand for an instruction of a GPU, into calls of functions that the reader of
 * its assembly has translated. A function that holds one which is not modelled loses its body, with the reason.
 */
export const withTargetBodies: (program: Program) => Program = remembering((program: Program) => {
  const holders = reachedBy(program).functions.filter(holdsTargetCall);
  if (holders.length === 0) return program;
  const made = new Bodies(program.module);
  const rewritten = holders.map((fn): IrFunction => {
    try {
      return mapInstructions(fn, (each) => {
        const translation = targetFor(each)?.translate(each as Call, fn, program.module);
        return translation ? made.redirect(each as Call, translation) : each;
      });
    } catch (error) {
      if (!(error instanceof Unsupported)) throw error;
      return { ...fn, blocks: [], unreadBody: { text: '', reason: error.message } };
    }
  });
  const module = withFunctions(program.module, [...rewritten, ...made.added.values()]);
  return { module, fn: rewritten.find(({ name }) => name === program.fn.name) ?? program.fn };
});
