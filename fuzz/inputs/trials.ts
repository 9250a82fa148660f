import { ControlFlow } from '../../interp/ir/cfg.ts';
import { type Block, type IrFunction, instructionsOf, type Program } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import { Chooser } from '../../interp/reference/chooser.ts';
import { Interpreter } from '../../interp/reference/interpreter.ts';
import type { RunOutcome } from '../../interp/reference/outcome.ts';
import { type Extent, grownShape, isGrowable } from '../../interp/signature/extents.ts';
import type { Input } from '../../interp/signature/inputs.ts';
import type { InputShape } from '../../interp/signature/shape.ts';

/** The room on each side of an array's pointer. Filling it takes time, so a trial gets more only when it needs it. */
const rooms = [2 ** 11, 2 ** 14, 2 ** 17, 2 ** 20] as const;
export const roomLevels = rooms.length;
/** A run that has come to the end of its room after so many steps would be too long to test, or has no end. */
const longestToGrow = 400_000;
/** What a run costs besides its instructions, in steps; and the bytes that are filled for the cost of one. */
const overhead = { steps: 300, bytesPerStep: 128 } as const;
/** The UB of an access past the end, or of one through the poison that a step past the end gives. */
const mayLackRoom = /outside|poison/;

/** One run, made to learn where an input leads. */
export interface Trial {
  readonly ending: 'ended' | 'ub' | 'too-long';
  readonly steps: number;
  /** Why it did not end. */
  readonly reason: string | undefined;
  /** Whether its threads raced, and whether they left undef in its results. */
  readonly threads: 'racing' | 'spoilt' | undefined;
  /** The edges between blocks that it took, by their numbers in its program. */
  readonly edges: readonly number[];
  /** The blocks on its way whose branch depends on addresses, as a run-time alias check does. */
  readonly aliasChecks: readonly Block[];
  /** By name: what it accessed of each buffer, and those that it wrote to. */
  readonly extents: ReadonlyMap<string, Extent>;
  readonly written: ReadonlySet<string>;
  readonly roomLevel: number;
}

export interface TrialLimits {
  readonly maxSteps: number;
  /** The first and the last of the levels of room to try. */
  readonly fromLevel: number;
  readonly toLevel: number;
}

/** The values that a function computes from addresses, in the order of its text. */
function fromAddresses(fn: IrFunction): Set<string | undefined> {
  const names = new Set<string | undefined>();
  for (const { op, name, operands } of instructionsOf(fn)) {
    const reads =
      op === 'ptrtoint' ||
      op === 'ptrtoaddr' ||
      (op === 'icmp' && operands.every(({ kind, type }) => kind !== 'zero' && type.kind === 'pointer'));
    if (reads || operands.some((operand) => operand.kind === 'local' && names.has(operand.name))) names.add(name);
  }
  return names;
}

/** Runs one program in the reference, with more room around its arrays than the shape gives them. */
export class Trials {
  /** The number of edges between the blocks of the program's functions. */
  edgeCount = 0;
  /** What all its runs have cost, in steps. */
  spent = 0;
  private readonly program: Program;
  private readonly shape: InputShape;
  private readonly interpreters: Interpreter[] = [];
  /** For each block: its successors, and the number of the edge to the first. */
  private readonly exits = new Map<IrFunction, { readonly targets: readonly number[]; readonly first: number }[]>();
  /** By the number of an edge that leaves one. */
  private readonly aliasChecks = new Map<number, Block>();

  constructor(program: Program, shape: InputShape) {
    this.program = program;
    this.shape = shape;
    for (const fn of reachedBy(program).functions) {
      const { successors, rank } = new ControlFlow(fn);
      const addresses = fromAddresses(fn);
      const exits = successors.map((all, block) => {
        const isUb = (target: number): boolean => fn.blocks[target].instructions[0].op === 'unreachable';
        const targets = rank[block] < 0 ? [] : [...new Set(all)].filter((target) => !isUb(target));
        const [tested] = fn.blocks[block].instructions.at(-1)?.operands ?? [];
        for (const _ of targets) {
          if (tested?.kind === 'local' && addresses.has(tested.name))
            this.aliasChecks.set(this.edgeCount, fn.blocks[block]);
          this.edgeCount++;
        }
        return { targets, first: this.edgeCount - targets.length };
      });
      this.exits.set(fn, exits);
    }
  }

  /** Throws `Unsupported`. */
  run(input: Input, { maxSteps, fromLevel, toLevel }: TrialLimits): Trial {
    const taken = new Uint8Array(this.edgeCount);
    const interpreter = this.interpreterAt(fromLevel);
    interpreter.edgeWatch = (fn, from, to): void => {
      const exit = from < 0 ? undefined : this.exits.get(fn)?.[from];
      const place = exit?.targets.indexOf(to) ?? -1;
      if (exit && place >= 0) taken[exit.first + place] = 1;
    };
    const outcome = interpreter.run(input, { side: 'old', chooser: new Chooser(), maxSteps });
    const { kind, reason = '', steps, memory } = outcome;
    this.spent += steps + overhead.steps + memory.givenBytes / overhead.bytesPerStep;
    const canGrow =
      steps < longestToGrow && fromLevel < Math.min(toLevel, roomLevels - 1) && this.shape.objects.some(isGrowable);
    if (kind === 'ub' && canGrow && mayLackRoom.test(reason))
      return this.run(input, { maxSteps, fromLevel: fromLevel + 1, toLevel });
    const edges = [...taken.keys()].filter((edge) => taken[edge]);
    return {
      ending: kind === 'ub' ? kind : kind === 'gave-up' ? 'too-long' : 'ended',
      steps,
      reason: outcome.reason,
      threads: outcome.isSpoilt ? 'spoilt' : outcome.races?.stores.length || outcome.races?.load ? 'racing' : undefined,
      edges,
      aliasChecks: edges.flatMap((edge) => this.aliasChecks.get(edge) ?? []),
      extents: extentsIn(outcome, interpreter),
      written: new Set(memory.changedAllocations().map(({ name }) => name)),
      roomLevel: fromLevel,
    };
  }

  private interpreterAt(level: number): Interpreter {
    const room = { beforeBytes: rooms[level], afterBytes: rooms[level] };
    this.interpreters[level] ??= new Interpreter(
      this.program,
      grownShape(this.shape, () => room),
    );
    return this.interpreters[level];
  }
}

function extentsIn({ memory }: RunOutcome, { inputMemory }: Interpreter): Map<string, Extent> {
  const extents = new Map<string, Extent>();
  for (const [{ name }, { from, to }] of memory.uses) {
    const originBytes = inputMemory.originOf(name);
    extents.set(name, { beforeBytes: originBytes - from, afterBytes: to - originBytes });
  }
  return extents;
}
