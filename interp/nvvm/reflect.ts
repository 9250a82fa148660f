import { findAttribute } from '../ir/attributes.ts';
import { calleeName, type Instruction } from '../ir/instructions.ts';
import { type IrFunction, instructionsOf, isDefined, type Module, type Program, withFunctions } from '../ir/module.ts';
import { reachedBy } from '../ir/reach.ts';
import { rewriteInstructions } from '../ir/rewrite.ts';
import { constant, type Value } from '../ir/values.ts';

/** What a compiler answers to `__nvvm_reflect`, as far as its flags decide. Undefined stands for an unknown answer. */
export type Reflection = ReadonlyMap<string, number | undefined>;

export const architectureQuery = '__CUDA_ARCH';

/** 900 for `sm_90a`. */
export function architectureNumber(processor: string | undefined): number | undefined {
  const digits = /^sm_(\d+)/.exec(processor ?? '')?.[1];
  return digits === undefined ? undefined : 10 * Number(digits);
}

const isReflect = (name = ''): boolean => /^(?:__nvvm_reflect(?:_ocl)?|llvm\.nvvm\.reflect(?:\..*)?)$/.test(name);

export const mayReflect = ({ functions }: Module): boolean => [...functions.keys()].some(isReflect);

const passesAddress = (instruction: Instruction): boolean =>
  instruction.op === 'call'
    ? /^llvm\.nvvm\.ptr\.\w+\.to\.gen/.test(calleeName(instruction) ?? '')
    : /^(?:bitcast|addrspacecast|getelementptr)$/.test(instruction.op) &&
      instruction.operands.slice(1).every((index) => index.kind === 'bits' && index.bits === 0n);

/** The text of the constant that a pointer names. */
function queryAt(module: Module, fn: IrFunction, pointer: Value): string | undefined {
  const seen = new Set<Instruction>();
  let value = pointer;
  while (value.kind === 'local' || value.kind === 'expression') {
    const name = value.kind === 'local' && value.name;
    const from: Instruction | undefined =
      value.kind === 'expression' ? value.instruction : instructionsOf(fn).find((each) => each.name === name);
    if (!from || seen.has(from) || !passesAddress(from)) return undefined;
    seen.add(from);
    [value] = from.operands;
  }
  const contents = value.kind === 'global' ? module.globals.get(value.name)?.initializer : undefined;
  return contents?.kind === 'string' ? new TextDecoder().decode(contents.bytes).replace(/\0$/, '') : undefined;
}

function flushFlag({ metadata }: Module): number {
  const flags = metadata.get('!llvm.module.flags')?.match(/!\d+/g) ?? [];
  const values = flags.flatMap(
    (node) => /!"nvvm-reflect-ftz",\s*i\d+ (-?\d+)/.exec(metadata.get(node) ?? '')?.[1] ?? [],
  );
  return Number(values[0] ?? 0);
}

function answerTo(query: string, module: Module, caller: IrFunction, given: Reflection): number | undefined {
  if (given.has(query)) return given.get(query);
  if (query === '__CUDA_FTZ') return flushFlag(module);
  return query === architectureQuery
    ? architectureNumber(findAttribute(caller.attributes, '"target-cpu"')?.argument)
    : 0;
}

/**
 * The program with each call of `__nvvm_reflect` replaced as LLVM's `nvvm-reflect` does. Without an answer from the
 * compiler's flags, the architecture is the function's own. A call with no answer at all stays.
 */
export function withReflection(program: Program, given: Reflection = new Map()): Program {
  const { module } = program;
  const { functions } = reachedBy(program);
  if (!functions.some((fn) => isReflect(fn.name) && !isDefined(fn))) return program;
  const answered = functions.map((fn) =>
    rewriteInstructions(fn, (call) => {
      const fits = call.op === 'call' && isReflect(calleeName(call)) && call.operands.length === 1;
      const query = fits && call.type.kind === 'int' ? queryAt(module, fn, call.operands[0]) : undefined;
      const answer = query === undefined ? undefined : answerTo(query, module, fn, given);
      return answer === undefined ? undefined : constant(call.type, BigInt(answer));
    }),
  );
  return { fn: answered[0], module: withFunctions(module, answered) };
}
