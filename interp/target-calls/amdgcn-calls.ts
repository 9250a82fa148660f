import { functionFor, type IntrinsicUse, isBuiltIn } from '../amdgcn/intrinsic-function.ts';
import { type AmdgcnIntrinsic, amdgcnIntrinsicOf } from '../amdgcn/intrinsics.ts';
import { modeOfFunction } from '../amdgcn/mode.ts';
import { Unsupported } from '../base/errors.ts';
import { isRewriteFlag } from '../ir/flags.ts';
import { isDenormalAttribute } from '../ir/float-environment.ts';
import type { IrFunction } from '../ir/module.ts';
import { formatOf } from '../ir/types.ts';
import { knownBits } from '../ptx/words.ts';
import { isStrict } from '../semantics/rounding-mode.ts';
import { bodyFor, type TargetCalls } from './translation.ts';

function keyOf({ intrinsic, operands, mode, flags }: IntrinsicUse): string {
  const given = operands.map((each) => (isBuiltIn(each) ? each.bits : each.type.text));
  return [intrinsic.name, knownBits(mode), ...given, ...flags].join();
}

export function intrinsicBody(use: IntrinsicUse): IrFunction {
  const body = bodyFor(keyOf(use), () => ({ fn: functionFor(use), declarations: [] }));
  if (body instanceof Unsupported) throw new Unsupported(`${body.message} (${use.intrinsic.name})`);
  return body.fn;
}

/** An intrinsic runs in the mode that its function asks for. */
export const amdgcnCalls: TargetCalls = {
  includes: (call) => amdgcnIntrinsicOf(call) !== undefined,
  translate(call, caller) {
    const intrinsic = amdgcnIntrinsicOf(call) as AmdgcnIntrinsic;
    if (isStrict(caller) && call.type.kind !== 'int' && call.operands.some(({ type }) => formatOf(type)))
      throw new Unsupported(`${intrinsic.name} in a strictfp function`);
    const flags = call.flags.filter(isRewriteFlag);
    const use = { intrinsic, operands: call.operands, mode: modeOfFunction(caller), flags };
    const denormals = caller.attributes.filter(isDenormalAttribute).map(({ name, argument }) => name + argument);
    return { fn: intrinsicBody(use), declarations: [], key: [keyOf(use), ...denormals].join() };
  },
};
