import { remembering, rememberingLocally } from '../../../interp/base/remembering.ts';
import { type Call, calleeName, type Instruction } from '../../../interp/ir/instructions.ts';
import { type IrFunction, instructionsOf, isDefined, type Module } from '../../../interp/ir/module.ts';
import { reachedBy } from '../../../interp/ir/reach.ts';
import type { Type } from '../../../interp/ir/types.ts';
import { holdsPointer } from '../../../interp/ir/types.ts';
import type { Value } from '../../../interp/ir/values.ts';
import { libraryFunctionOf } from '../../../interp/semantics/c-library.ts';

// A function without a body may read through its pointers. What they lead to is gone or changed by the end of the run,
// so it must be recorded at the call.

/** An `alloca` of a fixed size, or a variable that can change. */
export interface LentObject {
  readonly address: Extract<Value, { kind: 'local' | 'global' }>;
  readonly type: Type;
}

const definitionsIn = remembering((fn: IrFunction) => new Map(instructionsOf(fn).map((each) => [each.name, each])));

/** The value that a pointer is an offset from. */
export function baseOf(fn: IrFunction, pointer: Value): Value {
  const seen = new Set<Value>();
  let base = pointer;
  // An instruction that cannot be reached may use itself.
  while (!seen.has(base)) {
    seen.add(base);
    const made =
      base.kind === 'local' ? definitionsIn(fn).get(base.name) : base.kind === 'expression' && base.instruction;
    if (made && /^(?:getelementptr|bitcast|addrspacecast)$/.test(made.op)) base = made.operands[0];
  }
  return base;
}

/** The pointers through which an instruction may hand an object on. */
function handedOn(instruction: Instruction): readonly Value[] {
  const { op, operands } = instruction;
  if (op === 'call' && calleeName(instruction)?.startsWith('llvm.')) return [];
  const values = op === 'store' ? [operands[0]] : /^(?:call|phi|select|ret|insertvalue)$/.test(op) ? operands : [];
  return values.filter(({ type }) => type.kind === 'pointer');
}

/** Finds the objects that the functions without a body may read. */
export class LentObjects {
  private readonly module: Module;

  constructor(module: Module) {
    this.module = module;
  }

  /** The caller's objects and the variables that a call may lend to such a function, itself or through its callees. */
  at(caller: IrFunction, call: Call): LentObject[] {
    const callee = this.module.functions.get(calleeName(call) ?? '');
    if (!callee || callee.name.startsWith('llvm.')) return [];
    if (isDefined(callee)) return this.lendsUnknown(callee) ? this.escaped(caller) : [];
    return this.known(caller, call) ?? [...this.escaped(caller), ...this.escapedVariables()];
  }

  /** Undefined if a pointer may lead anywhere. */
  private known(caller: IrFunction, call: Call): LentObject[] | undefined {
    const library = libraryFunctionOf(calleeName(call) ?? '', call);
    if (library?.kind === 'heap') return [];
    const pointers = call.operands.filter(({ type }, at) => type.kind === 'pointer' && library?.roles[at] !== 'stream');
    const bases = pointers.map((pointer) => baseOf(caller, pointer));
    const isKnown = (base: Value): boolean => {
      const object = this.objectAt(caller, base);
      return object ? !holdsPointer(object.type) : base.kind !== 'local';
    };
    return bases.every(isKnown) ? this.objectsAt(caller, bases) : undefined;
  }

  private readonly lendsUnknown = rememberingLocally((fn: IrFunction): boolean =>
    reachedBy({ module: this.module, fn }).functions.some((each) =>
      instructionsOf(each).some((call) => {
        if (call.op !== 'call') return false;
        const callee = this.module.functions.get(calleeName(call) ?? '');
        return !!callee && !isDefined(callee) && !callee.name.startsWith('llvm.') && !this.known(each, call);
      }),
    ),
  );

  private readonly handed = rememberingLocally((fn: IrFunction): LentObject[] =>
    this.objectsAt(
      fn,
      instructionsOf(fn)
        .flatMap(handedOn)
        .map((pointer) => baseOf(fn, pointer)),
    ),
  );

  private escaped(fn: IrFunction): LentObject[] {
    return this.handed(fn).filter(({ address }) => address.kind === 'local');
  }

  private escapedVariables(): LentObject[] {
    const all = [...this.module.functions.values()].flatMap(this.handed);
    return [
      ...new Map(
        all.flatMap((each) => (each.address.kind === 'global' ? [[each.address.name, each] as const] : [])),
      ).values(),
    ];
  }

  private objectsAt(fn: IrFunction, bases: readonly Value[]): LentObject[] {
    const distinct = new Map(bases.map((base) => ['name' in base && `${base.kind} ${base.name}`, base]));
    return [...distinct.values()].flatMap((base) => this.objectAt(fn, base) ?? []);
  }

  private objectAt(fn: IrFunction, base: Value): LentObject | undefined {
    if (base.kind === 'global') {
      const global = this.module.globals.get(base.name);
      if (!global?.initializer || global.constant) return undefined;
      return { address: base, type: global.type };
    }
    if (base.kind !== 'local') return undefined;
    const made = definitionsIn(fn).get(base.name);
    if (made?.op !== 'alloca' || made.operands.length > 0) return undefined;
    // Only one that comes before every call is sure to exist at each.
    const { instructions } = fn.blocks[0];
    const firstCall = instructions.findIndex((each) => each.op === 'call' && !calleeName(each)?.startsWith('llvm.'));
    const exists = instructions.slice(0, firstCall < 0 ? undefined : firstCall).includes(made);
    return exists ? { address: base, type: made.allocated } : undefined;
  }
}
