import type { Builder } from '../../interp/ir/builder.ts';
import { calleeName, type Instruction, plainCallSite } from '../../interp/ir/instructions.ts';
import { constantOffset, type DataLayout, layoutOf } from '../../interp/ir/layout.ts';
import { type IrFunction, instructionsOf, type Module, type Program, withBodies } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { rewriteInstructions, withoutDeadCode } from '../../interp/ir/rewrite.ts';
import { elementOf, i1, intType, pointerType } from '../../interp/ir/types.ts';
import { constant, globalAddress, type Value } from '../../interp/ir/values.ts';
import { primitivePrefix } from '../../interp/semantics/callees.ts';
import { type DispatchField, dispatchPacket, hiddenArguments } from '../../interp/semantics/dispatch-fields.ts';

// Loads from AMDGPU's dispatch packet and hidden arguments become the queries that other targets have.

const pointerIntrinsics = ['llvm.amdgcn.dispatch.ptr', 'llvm.amdgcn.implicitarg.ptr'];

function fieldsAt({ metadata }: Module, callee: string | undefined): readonly DispatchField[] {
  const [packet, hidden] = pointerIntrinsics;
  if (callee !== hidden) return callee === packet ? dispatchPacket : [];
  const versions = [...metadata.values()].map((node) => /_code_object_version",\s*i32 (\d+)/.exec(node)?.[1]);
  return Number(versions.find(Boolean)) >= 500 ? hiddenArguments : [];
}

/**
 * Emits an integer. Nothing is emitted until all of a load is known to be modelled. `promises` are the load's, and are
 * kept if it reads just one field.
 */
type Reading = (builder: Builder, promises?: Instruction['metadata']) => Value;

function readingOf(fields: readonly DispatchField[], offsetBytes: number, sizeBytes: number): Reading | undefined {
  const read = fields.filter(
    (field) => field.offsetBytes >= offsetBytes && field.offsetBytes + field.sizeBytes <= offsetBytes + sizeBytes,
  );
  if (read.reduce((total, field) => total + field.sizeBytes, 0) !== sizeBytes) return undefined;
  const type = intType(8 * sizeBytes);
  return (builder, promises) =>
    read.reduce(
      (low, { query, offsetBytes: at }) => {
        if (!query) return low;
        const callee = globalAddress(pointerType(), primitivePrefix + query);
        const metadata = read.length === 1 ? promises : undefined;
        const value = builder.emit({ op: 'call', type, operands: [], callee, site: plainCallSite, metadata });
        const high = builder.operation('shl', [value, constant(type, BigInt(8 * (at - offsetBytes)))]);
        return builder.operation('or', [low, high]);
      },
      constant(type, 0n),
    );
}

const either = (condition: Value, [a, b]: readonly (Reading | undefined)[]): Reading | undefined =>
  a && b && condition.type === i1
    ? (builder) => builder.operation('select', [condition, a(builder), b(builder)])
    : undefined;

/** An address that takes more instructions than this is not followed. Unreachable code may define one by itself. */
const longestChain = 8;

class Loads {
  /** The instructions that lead to the addresses that were followed. */
  readonly passed = new Set<string | undefined>();
  private readonly module: Module;
  private readonly layout: DataLayout;
  private readonly definitions: ReadonlyMap<string | undefined, Instruction>;

  constructor(module: Module, fn: IrFunction) {
    this.module = module;
    this.layout = layoutOf(module);
    this.definitions = new Map(instructionsOf(fn).map((each) => [each.name, each]));
  }

  replace({ op, type, operands, flags, metadata }: Instruction, builder: Builder): Value | undefined {
    const element = elementOf(type);
    if (op !== 'load' || flags.includes('volatile') || element.kind !== 'int' || element.widthBits % 8 > 0)
      return undefined;
    const reading = this.follow(operands[0], 0, this.layout.storeSize(type), 0);
    if (reading && type.kind === 'vector') return builder.operation('bitcast', [reading(builder)], { type });
    return reading?.(
      builder,
      metadata?.filter(({ kind }) => kind === 'range' || kind === 'noundef'),
    );
  }

  private definitionOf(value: Value): Instruction | undefined {
    return value.kind === 'local' ? this.definitions.get(value.name) : undefined;
  }

  private follow(address: Value, offsetBytes: number, sizeBytes: number, depth: number): Reading | undefined {
    const from = depth < longestChain ? this.definitionOf(address) : undefined;
    const next = (base: Value, added = 0): Reading | undefined =>
      this.follow(base, offsetBytes + added, sizeBytes, depth + 1);
    const reading =
      from?.op === 'call'
        ? readingOf(fieldsAt(this.module, calleeName(from)), offsetBytes, sizeBytes)
        : from && this.through(from, next);
    if (reading) this.passed.add(from?.name);
    return reading;
  }

  /** The device library selects the offset by whether the block is the last. */
  private through(from: Instruction, next: (base: Value, added?: number) => Reading | undefined): Reading | undefined {
    const [first, ...rest] = from.operands;
    if (from.op === 'bitcast' || from.op === 'addrspacecast') return next(first);
    if (from.op === 'select') return either(first, [next(rest[0]), next(rest[1])]);
    if (from.op !== 'getelementptr') return undefined;
    const at = (indices: readonly Value[]): Reading | undefined => {
      const numbers = indices.flatMap((index) =>
        index.kind === 'bits' ? Number(BigInt.asIntN(index.type.widthBits, index.bits)) : [],
      );
      if (numbers.length < indices.length) return undefined;
      return next(first, constantOffset(this.layout, from.indexed, numbers));
    };
    const chosen = rest.length === 1 ? this.definitionOf(rest[0]) : undefined;
    if (chosen?.op !== 'select') return at(rest);
    const [condition, a, b] = chosen.operands;
    return either(condition, [at([a]), at([b])]);
  }
}

/** The program with those loads replaced. Any other use of the two pointers stays, and is not modelled. */
export function withoutDispatchLoads(program: Program): Program {
  const { module } = program;
  if (!pointerIntrinsics.some((name) => module.functions.has(name))) return program;
  const rewritten = reachedBy(program).functions.map((fn) => {
    const loads = new Loads(module, fn);
    const replaced = rewriteInstructions(fn, (instruction, builder) => loads.replace(instruction, builder));
    return withoutDeadCode(replaced, ({ name }) => loads.passed.has(name));
  });
  return withBodies(program, rewritten);
}
