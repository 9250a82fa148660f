import { accessedBy, atomicOf, versionFor } from './atomics.ts';
import type { Attribute } from './attributes.ts';
import { hasAttribute } from './attributes.ts';
import { ControlFlow } from './cfg.ts';
import type { Flag } from './flags.ts';
import { fastMathFlags, rewriteFlags } from './flags.ts';
import type { Call, Instruction } from './instructions.ts';
import { calleeName, isOperation, siteOf } from './instructions.ts';
import type { Program } from './module.ts';
import { instructionsOf } from './module.ts';
import type { OperationName } from './operations.ts';
import { llvmName, operations } from './operations.ts';
import { reachedBy } from './reach.ts';
import type { Type } from './types.ts';
import { bfloatType, doubleType, findType, fp80Type, fp128Type } from './types.ts';
import { visitValue } from './values.ts';

/**
 * What a program may use and a subject may lack.
 *
 * | feature | covers |
 * | --- | --- |
 * | `odd-widths` | integers other than `i1`, `i8`, `i16`, `i32` and `i64` |
 * | `branches` | all control flow, and so loops too |
 * | `flags` | `nsw`, `exact`, `nneg` and the other flags on integers |
 * | `fast-math` | every fast-math flag |
 * | `approximate` | the flags that permit rewrites, and library operations such as `sin` |
 * | `attributes` | `noundef` and `nofpclass` |
 * | `undef` | `undef` and `freeze` |
 * | `structs` | structs and arrays as values |
 * | `atomics` | atomic accesses and fences |
 */
export const features = [
  'bfloat',
  'double',
  'odd-widths',
  'vectors',
  'branches',
  'loops',
  'flags',
  'fast-math',
  'approximate',
  'attributes',
  'poison',
  'undef',
  'structs',
  'memory',
  'calls',
  'fp128',
  'x86_fp80',
  'atomics',
] as const;
export type Feature = (typeof features)[number];

/** What programs a subject takes. */
export interface Capabilities {
  /** The major version of the LLVM that must read them: 13 or later, by default 22. */
  readonly llvmVersion?: number;
  readonly without?: readonly Feature[];
  readonly withoutOperations?: readonly OperationName[];
}

export function permits({ without }: Capabilities, feature: Feature): boolean {
  return !without?.includes(feature) && !(feature === 'loops' && without?.includes('branches'));
}

/** The first version of LLVM that reads each piece of syntax. */
const syntaxSince = {
  'opaque pointers': 15,
  nofpclass: 17,
  'dynamic denormal modes': 17,
  nneg: 18,
  disjoint: 18,
  nusw: 19,
  'flags on trunc': 19,
  'flags on uitofp': 19,
  samesign: 20,
  'flags on fpext': 20,
  'flags on fptrunc': 20,
  'the atomics of LLVM 15': 15,
  'the atomics of LLVM 16': 16,
  'the atomics of LLVM 19': 19,
  'the atomics of LLVM 20': 20,
  'the atomics of LLVM 21': 21,
  'the atomics of LLVM 22': 22,
} as const;
type Syntax = keyof typeof syntaxSince;

/** What a function, and all that it reaches, uses. */
export interface Needs {
  readonly features: ReadonlySet<Feature>;
  readonly operations: ReadonlySet<OperationName>;
  readonly syntax: ReadonlySet<Syntax>;
}

const isAmong = (list: readonly Flag[], flag: Flag): boolean => list.includes(flag);
const isDynamicMode = ({ name, argument }: Attribute): boolean =>
  name.startsWith('"denormal-fp-math') && !!argument?.includes('dynamic');

export function needsOf(program: Program): Needs {
  const needs = { features: new Set<Feature>(), operations: new Set<OperationName>(), syntax: new Set<Syntax>() };
  const need = (feature: Feature, isUsed: boolean): void => {
    if (isUsed) needs.features.add(feature);
  };
  const noteType = (type: Type): void => {
    findType(type, (part) => {
      need('bfloat', part === bfloatType);
      need('double', part === doubleType);
      need('fp128', part === fp128Type);
      need('x86_fp80', part === fp80Type);
      need('odd-widths', part.kind === 'int' && ![1, 8, 16, 32, 64].includes(part.widthBits));
      need('vectors', part.kind === 'vector');
      need('memory', part.kind === 'pointer');
      if (part.kind === 'pointer' && !part.pointee) needs.syntax.add('opaque pointers');
      return false;
    });
  };
  const noteValueType = (type: Type): void => {
    need('structs', type.kind === 'struct' || type.kind === 'array');
    noteType(type);
  };
  const noteAttributes = (attributes: readonly Attribute[]): void => {
    need('attributes', hasAttribute(attributes, 'noundef') || hasAttribute(attributes, 'nofpclass'));
    if (hasAttribute(attributes, 'nofpclass')) needs.syntax.add('nofpclass');
  };
  const noteInstruction = (instruction: Instruction): void => {
    const { op, type, flags, operands } = instruction;
    noteValueType(type);
    for (const operand of operands) {
      noteValueType(operand.type);
      visitValue(operand, (part) => {
        need('poison', part.kind === 'poison');
        need('undef', part.kind === 'undef');
        if (part.kind === 'expression') noteInstruction(part.instruction);
      });
    }
    for (const flag of flags) {
      need('fast-math', isAmong(fastMathFlags, flag));
      need('approximate', isAmong(rewriteFlags, flag));
      need('flags', !isAmong(fastMathFlags, flag) && flag !== 'volatile' && op !== 'getelementptr');
      if (flag in syntaxSince) needs.syntax.add(flag as Syntax);
      if (`flags on ${op}` in syntaxSince) needs.syntax.add(`flags on ${op}` as Syntax);
    }
    const site = siteOf(instruction);
    if (site) noteAttributes([...site.resultAttributes, ...site.argumentAttributes.flat()]);
    need('branches', op === 'br' || op === 'switch');
    need('undef', op === 'freeze');
    const atomic = atomicOf(instruction);
    need('atomics', atomic !== undefined);
    const since = atomic && versionFor(atomic, accessedBy(instruction as Call));
    if (since) needs.syntax.add(`the atomics of LLVM ${since}` as Syntax);
    if (instruction.op === 'call') need('calls', !calleeName(instruction)?.startsWith('llvm.'));
    if (instruction.op === 'alloca') noteType(instruction.allocated);
    if (instruction.op === 'getelementptr') noteType(instruction.indexed);
    if (!isOperation(instruction)) return;
    needs.operations.add(instruction.op);
    need('approximate', operations[instruction.op].family === 'library');
  };
  const { functions, globals } = reachedBy(program);
  for (const { type } of globals) noteType(type);
  for (const fn of functions) {
    for (const type of [fn.resultType, ...fn.parameters.map((parameter) => parameter.type)]) noteValueType(type);
    noteAttributes([...fn.resultAttributes, ...fn.parameters.flatMap(({ attributes }) => attributes)]);
    if (fn.attributes.some(isDynamicMode)) needs.syntax.add('dynamic denormal modes');
    need('loops', fn.blocks.length > 1 && new ControlFlow(fn).hasLoop);
    instructionsOf(fn).forEach(noteInstruction);
  }
  return needs;
}

/** Names the first thing that a program needs and a subject lacks; undefined if it can go there. */
export function lacking(needs: Needs, accepts: Capabilities): string | undefined {
  const { llvmVersion = Number.POSITIVE_INFINITY, withoutOperations = [] } = accepts;
  const syntax = (Object.keys(syntaxSince) as Syntax[]).find(
    (name) => needs.syntax.has(name) && syntaxSince[name] > llvmVersion,
  );
  const operation = [...needs.operations].find(
    (op) => withoutOperations.includes(op) || (operations[op].since ?? 0) > llvmVersion,
  );
  return (
    syntax ??
    (operation && `llvm.${llvmName(operation)}`) ??
    features.find((feature) => needs.features.has(feature) && !permits(accepts, feature))
  );
}
