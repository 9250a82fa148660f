import { Unsupported } from '../base/errors.ts';
import { type Call, calleeName } from '../ir/instructions.ts';
import { type IrFunction, instructionsOf } from '../ir/module.ts';
import { memoryEffects, restrictsMemory } from '../ir/promises/memory-effects.ts';
import { mapInstructions } from '../ir/rewrite.ts';
import { isNumber, type Type } from '../ir/types.ts';
import { type Assembly, assemblyOf } from '../nvvm/assembly.ts';
import { nvvmIntrinsics } from '../nvvm/intrinsics.ts';
import { ptxBodyOf } from '../nvvm/ptx-function.ts';
import { noteTemplate } from './origins.ts';
import { bodyFor, type TargetCalls } from './translation.ts';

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

const ptxOf = (call: Call): Assembly | undefined => assemblyOf(call) ?? instructionOf(call);

function keyOf({ type, operands }: Call, { template, constraints }: Assembly): string {
  const hasImmediates = /[ni](?:,|$)/.test(constraints);
  const given = operands.map((each) => each.type.text + (hasImmediates && each.kind === 'bits' ? ` ${each.bits}` : ''));
  return [template, constraints, type.text, ...given].join('\0');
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

/** Inline PTX, and NVVM's intrinsics. An instruction says how it rounds, whatever the call's flags permit. */
export const ptxCalls: TargetCalls = {
  includes: (call) => ptxOf(call) !== undefined,
  translate(call, _, { triple }) {
    const [assembly, intrinsic] = [ptxOf(call) as Assembly, calleeName(call)];
    const isPtx = intrinsic !== undefined || triple?.startsWith('nvptx');
    // Without a triple it is PTX if it reads as such, which no other assembly does.
    if (!isPtx && (triple || !assembly.template.includes(';'))) return undefined;
    const key = keyOf(call, assembly);
    const body = bodyFor(key, () => ptxBodyOf({ assembly, type: call.type, operands: call.operands }));
    if (body instanceof Unsupported) {
      if (!isPtx) return undefined;
      throw intrinsic === undefined ? body : new Unsupported(`${body.message} (${intrinsic})`);
    }
    const isInvariant = hidesLoads(call, body.fn);
    const fn = isInvariant ? withInvariantLoads(body.fn) : body.fn;
    noteTemplate(fn, assembly);
    const attributes = isInvariant ? call.site.attributes.filter((each) => !restrictsMemory([each])) : undefined;
    return { ...body, fn, key: `${isInvariant} ${key}`, attributes };
  },
};
