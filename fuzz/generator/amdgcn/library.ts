import { type FloatType, floatType, halfType, i32 } from '../../../interp/ir/types.ts';
import { constant, numberConstant, type Value } from '../../../interp/ir/values.ts';
import type { Draft } from '../draft/draft.ts';
import { callIntrinsic } from '../gpu/calls.ts';
import { callFlags } from './intrinsics.ts';

/** Functions of OpenCL, each with `f` for a parameter that is a float and `i` for an `int`. */
const exact = { fabs: 'f', floor: 'f', ceil: 'f', rint: 'f', round: 'f', trunc: 'f', fmin: 'ff', fmax: 'ff' };
const others = { copysign: 'ff', ldexp: 'fi', fma: 'fff' };
const approximate = { pow: 'ff', powr: 'ff', pown: 'fi', rootn: 'fi', sqrt: 'f', exp2: 'f', log2: 'f', mad: 'fff' };

function argumentFor(draft: Draft, type: FloatType, letter: string, at: number): Value {
  if (at === 0 || draft.chance(35)) return draft.value(letter === 'i' ? i32 : type);
  if (letter === 'i') return constant(i32, BigInt(draft.between(-3, 5)));
  return numberConstant(type, draft.pick([0, -0, 1, -1, 2, 0.5, -0.5, 3]));
}

/** A call of the device library, which one of AMDGPU's passes rewrites. A back end alone has no such library. */
export function libraryCall(draft: Draft): Value {
  const [name, letters] = draft.pick(Object.entries(draft.has('approximate') ? approximate : { ...exact, ...others }));
  const type = draft.pick([halfType, floatType]);
  const operands = [...letters].map((letter, at) => argumentFor(draft, type, letter, at));
  const mangled = `_Z${name.length}${name}${type === halfType ? letters.replaceAll('f', 'Dh') : letters}`;
  return callIntrinsic(draft, mangled, type, operands, callFlags(draft, type));
}
