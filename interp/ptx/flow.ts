import { SourceError, type SourceText } from '../base/errors.ts';
import { type ControlFlow, flowBetween } from '../ir/cfg.ts';
import { carryFlag } from './frame.ts';
import { type Body, labelIn, mnemonicOf, type Statement, type Variable, variablesIn } from './syntax.ts';

/** Straight-line code. A guarded instruction has a run of its own, which the run before it may skip. */
export interface StatementRun {
  readonly statements: Statement[];
  /** Its guard decides between two targets. */
  guarded?: Statement;
  /** A `brx.idx`, whose index picks the target. */
  indexed?: Statement;
  /** With none, the function returns. */
  targets: number[];
}

/** Run 0 is empty, and no branch leads to it. */
function cutIntoRuns({ statements, labels, jumpTables }: Body, source: SourceText): StatementRun[] {
  const runs: StatementRun[] = [{ statements: [], targets: [] }];
  const startRun = (): void => {
    runs[runs.length - 1].targets.push(runs.length);
    runs.push({ statements: [], targets: [] });
  };
  const labelled = new Set(labels.values());
  const runAt = new Map<number, number>();
  const jumps: { run: StatementRun; statement: Statement; kept: number[] }[] = [];
  for (let index = 0; index <= statements.length; index++) {
    if (index === 0 || labelled.has(index)) startRun();
    runAt.set(index, runs.length - 1);
    const statement = statements[index];
    if (!statement) break;
    const mnemonic = mnemonicOf(statement);
    if (statement.guard) {
      const test = runs[runs.length - 1];
      test.guarded = statement;
      if (mnemonic !== 'bra') {
        startRun();
        test.targets.push(runs.length);
      }
    }
    const run = runs[runs.length - 1];
    if (mnemonic === 'brx') run.indexed = statement;
    if (mnemonic === 'bra' || mnemonic === 'brx')
      jumps.push({ run, statement, kept: run.guarded ? [runs.length] : [] });
    else if (mnemonic !== 'ret') run.statements.push(statement);
    const leaves = /^(?:bra|brx|ret|exit|trap)$/.test(mnemonic);
    if (leaves || statement.guard) startRun();
    if (leaves) run.targets = [];
  }
  for (const { run, statement, kept } of jumps) {
    const last = statement.operands.at(-1);
    const name = last?.kind === 'name' ? last.name : '';
    const find = <T>(table: ReadonlyMap<string, T>, label: string): T | undefined =>
      statement.braces.map((brace) => table.get(labelIn(brace, label))).find((found) => found !== undefined);
    const targets = ((run.indexed && find(jumpTables, name)) || [name]).map((label) => {
      const target = runAt.get(find(labels, label) ?? -1);
      if (target === undefined) throw new SourceError(source, statement.offset, `there is no label '${label}'`);
      return target;
    });
    run.targets = [...targets, ...kept];
  }
  return runs;
}

/** What a statement reads and writes. A store to a parameter does both, since it keeps the other bytes. */
function effectsOf(statement: Statement): { reads: Variable[]; writes: Variable[] } {
  const { opcode, operands } = statement;
  const [first = [], ...rest] = operands.map(variablesIn);
  // These have no result, so their first operand is a source.
  const isStore =
    operands[0]?.kind === 'address' || /^(?:nanosleep|stackrestore|bar(?:rier)?(?!.*\.red))\b/.test(opcode);
  const reads = [...(isStore ? first : []), ...rest.flat(), ...(/^(?:add|sub|mad)c\./.test(opcode) ? [carryFlag] : [])];
  const written = isStore ? first.filter(({ space }) => space === 'param') : first;
  return { reads, writes: [...written, ...(opcode.includes('.cc') ? [carryFlag] : [])] };
}

export const labelOf = (run: number): string => `b${run}`;

/** A function's runs, how control passes between them, and which registers matter where. */
export class Flow {
  readonly runs: readonly StatementRun[];
  readonly graph: ControlFlow;
  /** For each run, what may be read from its start on before it is written. */
  readonly live: readonly Set<Variable>[];
  private readonly written: readonly Set<Variable>[];

  constructor(body: Body, results: readonly Variable[], source: SourceText) {
    this.runs = cutIntoRuns(body, source);
    this.graph = flowBetween(this.runs.map(({ targets }) => targets));
    this.written = this.runs.map(() => new Set());
    this.live = this.runs.map(() => new Set());
    const uses: [number, Variable][] = [];
    for (const run of this.graph.order) {
      const { statements, guarded, indexed, targets } = this.runs[run];
      const use = (variables: readonly Variable[]): void => {
        for (const variable of variables) if (!this.written[run].has(variable)) uses.push([run, variable]);
      };
      for (const { reads, writes } of statements.map(effectsOf)) {
        use(reads);
        for (const variable of writes) this.written[run].add(variable);
      }
      use([
        ...variablesIn(guarded?.guard),
        ...variablesIn(indexed?.operands[0]),
        ...(targets.length === 0 ? results : []),
      ]);
    }
    for (const [run, variable] of uses) {
      if (this.live[run].has(variable) || !/^(?:reg|param)$/.test(variable.space)) continue;
      this.live[run].add(variable);
      for (const before of this.predecessors(run))
        if (!this.written[before].has(variable)) uses.push([before, variable]);
    }
  }

  /** The reachable runs that lead to this one, once for each edge. */
  predecessors(run: number): number[] {
    return this.graph.predecessors[run].filter((before) => this.graph.rank[before] >= 0);
  }

  /** What may be written on the way to an edge that leads back to this run. */
  writtenInLoop(head: number): Set<Variable> {
    const { rank } = this.graph;
    const loop = new Set(this.predecessors(head).filter((run) => rank[run] >= rank[head]));
    for (const run of loop) if (run !== head) for (const before of this.predecessors(run)) loop.add(before);
    return new Set([...loop].flatMap((run) => [...this.written[run]]));
  }
}
