import { type AmdgcnIntrinsic, amdgcnIntrinsicOf } from '../amdgcn/intrinsics.ts';
import { modeOfFunction } from '../amdgcn/mode.ts';
import { remembering } from '../base/remembering.ts';
import { floatClasses } from '../float/format.ts';
import { nameSupply } from '../ir/builder.ts';
import { isRewriteFlag } from '../ir/flags.ts';
import { isDenormalAttribute } from '../ir/float-environment.ts';
import { type Call, calleeName } from '../ir/instructions.ts';
import { type IrFunction, instructionsOf, type Program, withBodies } from '../ir/module.ts';
import { reachedBy } from '../ir/reach.ts';
import { formatOf, i32 } from '../ir/types.ts';
import { constant, local, numberConstant, type Value } from '../ir/values.ts';
import { Emitter } from '../ptx/emitter.ts';
import { either } from '../ptx/float-modifiers.ts';
import { intrinsicBody } from './amdgcn-calls.ts';
import { asWritten, targetOf } from './origins.ts';

// The new program's intrinsics do just what their instructions do. The old program's may also do what LLVM permits any
// operation on floats, since a pass may turn one into such operations.

/**
 * LLVM takes the operands of `fmed3` in any order. The manual's formula depends on that order if one of them is a
 * signalling NaN, and for the sign of a zero.
 */
function inAnyOrder(emitter: Emitter, median: Value, operands: readonly Value[]): Value {
  const is = (value: Value, classes: number): Value =>
    emitter.operation('is.fpclass', [value, constant(i32, BigInt(classes))]);
  const signals = operands.map((each) => is(each, floatClasses.snan)).reduce((a, b) => emitter.op('or', a, b));
  const { pzero, nzero } = floatClasses;
  return operands.reduce((result, operand) => {
    const [above, below] = [
      [pzero, nzero],
      [nzero, pzero],
    ].map(([own, other]) => emitter.op('and', is(operand, own), is(median, other)));
    return either(emitter, emitter.op('or', signals, emitter.op('or', above, below)), result, operand);
  }, median);
}

/** The function with its freedoms, and the one that it calls. Nothing if it has none. */
function withFreedoms(fn: IrFunction, call: Call, caller: IrFunction): IrFunction[] {
  const intrinsic = amdgcnIntrinsicOf(call) as AmdgcnIntrinsic;
  const { family, result } = intrinsic;
  const flags = [...new Set(instructionsOf(fn).flatMap((each) => each.flags.filter(isRewriteFlag)))];
  const denormals = caller.attributes.filter(isDenormalAttribute);
  const mayFlush = denormals.length > 0 && family !== 'class' && family !== 'div.scale';
  if (!mayFlush && family !== 'fmed3' && family !== 'fma.legacy') return [];

  const mode = modeOfFunction({ ...caller, attributes: caller.attributes.filter((each) => !denormals.includes(each)) });
  const keeping = {
    ...intrinsicBody({ intrinsic, operands: call.operands, mode, flags }),
    name: `keeping ${fn.name}`,
  };
  const emitter = new Emitter(nameSupply('free'));
  // This may flush a subnormal as the function's mode says, and may give any NaN for a NaN.
  const timesOne = (value: Value): Value =>
    formatOf(value.type) ? emitter.operation('fmul', [value, numberConstant(value.type, 1)]) : value;
  const operands = fn.parameters.map(({ type, name }) => local(type, name));
  const given = emitter.call(keeping, mayFlush ? operands.map(timesOne) : operands);
  const value = family === 'fmed3' ? inAnyOrder(emitter, given, operands) : given;
  emitter.ret(formatOf(result) ? timesOne(value) : value);
  return [{ ...fn, attributes: denormals, blocks: [emitter.finishBlock('entry')] }, keeping];
}

export const withAmdgcnFreedoms: (program: Program) => Program = remembering((program: Program) => {
  const { functions } = reachedBy(program);
  const open = new Map(functions.filter(({ name }) => targetOf(name) === 'amdgcn').map((fn) => [fn.name, fn]));
  if (open.size === 0) return program;
  const freed = functions.flatMap((caller) =>
    instructionsOf(caller).flatMap((call) => {
      const fn = call.op === 'call' && open.get(calleeName(call) ?? '');
      return fn && open.delete(fn.name) ? withFreedoms(fn, asWritten(call) as Call, caller) : [];
    }),
  );
  return withBodies(program, freed);
});
