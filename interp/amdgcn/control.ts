import { Unsupported } from '../base/errors.ts';
import { remembering } from '../base/remembering.ts';
import type { Value } from '../ir/values.ts';
import { type Word, wholeValue } from '../ptx/words.ts';
import { clobbered, requirePlainSignature } from './calling-convention.ts';
import { type Flow, flowOf, type Run } from './flow.ts';
import { addressAfter, heedsExec, isHint, type Surroundings, translateStep } from './instructions.ts';
import { fork, Junction, join, type Path, type Piece } from './joins.ts';
import { Registers } from './registers.ts';
import { Step } from './step.ts';
import type { AssemblyFunction, AssemblyModule, Statement } from './syntax.ts';
import type { Wave } from './wave.ts';
import { wholePointer } from './wave-emitter.ts';

/** What is known to change in each loop, by the calls that lead to it and its first run. */
export interface Loops {
  readonly pieces: Map<string, readonly Piece[]>;
  /** Those of which the current round has learned more. */
  readonly grown: Set<string>;
}

/** Callees are inlined, and code that may be skipped is translated twice. */
const mostSteps = 100_000;
/** For a function whose file does not say. */
const assumedFrameBytes = 1024;

const flowsIn = remembering(({ source }: AssemblyModule) =>
  remembering((fn: AssemblyFunction): Flow => flowOf(fn.body(), source)),
);

/** Follows branches and calls, and turns the registers into SSA form on the way. */
export class Control {
  private readonly assembly: AssemblyModule;
  private readonly wave: Wave;
  private readonly surroundings: Surroundings;
  private readonly loops: Loops;
  private readonly callers: { readonly fn: AssemblyFunction; readonly site: number }[] = [];
  private steps = 0;

  constructor(assembly: AssemblyModule, wave: Wave, surroundings: Surroundings, loops: Loops) {
    this.assembly = assembly;
    this.wave = wave;
    this.surroundings = surroundings;
    this.loops = loops;
  }

  /** Goes on from the current block through the function. False if it never returns. */
  enter(fn: AssemblyFunction, returnAddress: Word, site = 0): boolean {
    if (this.callers.some((caller) => caller.fn === fn))
      throw new Unsupported(`the recursive AMDGPU function ${fn.name}`);
    this.callers.push({ fn, site });
    this.surroundings.stack.frames.set(fn.name, this.assembly.frameBytes.get(fn.name) ?? assumedFrameBytes);
    const { runs, graph } = flowsIn(this.assembly)(fn);
    const context = this.callers.map((caller) => caller.site).join();
    const arrivals = runs.map((_, run): Path[] => (run === 0 ? [this.path] : []));
    const heads = new Map<number, { readonly junction: Junction; readonly entry: Registers }>();
    const returns: Path[] = [];
    const goTo = (run: number, path: Path): void => {
      const head = heads.get(run);
      if (!head) return void arrivals[run].push(path);
      const key = `${context} ${run}`;
      const pieces = !this.loops.grown.has(key) && head.junction.piecesWith(head.entry, path.registers);
      if (pieces) {
        this.loops.pieces.set(key, pieces);
        this.loops.grown.add(key);
      }
      head.junction.add(path);
    };
    for (const run of graph.order) {
      if (!this.resume(arrivals[run])) continue;
      if (graph.predecessors[run].some((before) => graph.rank[before] >= graph.rank[run])) {
        const entry = this.path;
        const junction = new Junction(
          this.wave.emitter,
          entry.registers,
          this.loops.pieces.get(`${context} ${run}`) ?? [],
        );
        junction.add(entry);
        heads.set(run, { junction, entry: entry.registers });
        this.resume([{ block: junction.block, registers: new Registers(junction.registers) }]);
      }
      if (this.translateRun(runs[run].statements) && this.leave(runs[run], goTo, returnAddress))
        returns.push(this.path);
    }
    this.callers.pop();
    return this.resume(returns);
  }

  private get path(): Path {
    return { block: this.wave.emitter.block, registers: this.wave.registers };
  }

  private resume(paths: readonly Path[]): boolean {
    if (paths.length > 0) this.wave.registers = join(this.wave.emitter, paths);
    return paths.length > 0;
  }

  /** Where it is not known whether our lane is active, the code is translated for each case. False if it never ends. */
  private underExec(translate: () => boolean): boolean {
    const { wave } = this;
    const cases = fork(wave.emitter, wave.registers, wave.ownBit);
    return this.resume(cases.flatMap((path) => (path && this.resume([path]) && translate() ? [this.path] : [])));
  }

  private translateRun(all: readonly Statement[]): boolean {
    const statements = all.filter((each) => !isHint(each));
    const translate = (): boolean => statements.every((each) => this.translate(each));
    return statements.some(heedsExec) ? this.underExec(translate) : translate();
  }

  private stepFor(statement: Statement): Step {
    if (++this.steps > mostSteps)
      throw new Unsupported(`more than ${mostSteps} AMDGPU instructions, with callees inlined`);
    return new Step(statement, this.wave, this.assembly.source);
  }

  private translate(statement: Statement): boolean {
    if (statement.name === 's_swappc_b64') {
      const step = this.stepFor(statement);
      const [link, target] = step.expectOperands(2);
      const callee = step.plain(target, 64);
      step.write(link, addressAfter(statement));
      step.finish();
      return this.call(step, callee);
    }
    // The halves of a dual instruction both read before either writes.
    const steps = [statement, statement.partner].flatMap((each) => (each ? this.stepFor(each) : []));
    for (const step of steps) translateStep(step, this.surroundings);
    for (const step of steps) step.finish();
    return true;
  }

  private call(step: Step, address: Word): boolean {
    const { wave, surroundings } = this;
    const target = wholeValue(address);
    if (target?.kind !== 'global') step.unsupported('to an address that is not constant');
    const fn = this.assembly.functions.get(target.name);
    if (fn) return this.enter(fn, wave.registers.getAll(['s30', 's31']), step.statement.offset);
    const { declared, called } = surroundings.symbols.external(target.name);
    requirePlainSignature(declared, true);
    const { convention } = surroundings;
    const types = called.parameters.map(({ type }) => type);
    const result = wave.isActive ? wave.emitter.call(called, convention.takeArguments(declared, types)) : undefined;
    // A callee leaves the vector registers of an inactive lane alone.
    for (const name of clobbered) if (result || !/^[va]\d/.test(name)) wave.registers.words.delete(name);
    if (result && result.type.kind !== 'void') convention.putResult(result, declared.resultAttributes);
    return true;
  }

  private condition(step: Step): Value {
    const { emitter, wave } = step;
    const [, tested, when] = /^s_cbranch_(scc|vcc|exec)([01]|n?z)$/.exec(step.statement.name) ?? step.unsupported();
    const isSet = emitter.isNonZero(
      wave.registers.getAll(tested === 'scc' ? ['scc'] : wave.maskNames(tested as 'vcc' | 'exec')),
    );
    return when === '1' || when === 'nz' ? isSet : emitter.not(isSet);
  }

  /** Ends the run. True if the function returns there. */
  private leave({ last, targets }: Run, goTo: (run: number, path: Path) => void, returnAddress: Word): boolean {
    const { wave } = this;
    const { emitter } = wave;
    const step = last && this.stepFor(last);
    if (step && last.name === 's_setpc_b64') {
      const address = step.plain(step.expectOperands(1)[0], 64);
      if (wholePointer(address)) return this.underExec(() => this.call(step, address));
      wave.requireEqual(address, returnAddress, 'the code returns to a wrong address');
      return true;
    }
    const paths =
      step && last.name.startsWith('s_cbranch') ? fork(emitter, wave.registers, this.condition(step)) : [this.path];
    for (const [at, path] of paths.entries()) {
      if (path && at < targets.length) goTo(targets[at], path);
      else if (path && this.resume([path])) this.end(last);
    }
    return false;
  }

  /** At `s_endpgm`, at a trap, or past the last instruction. */
  private end(last: Statement | undefined): void {
    const { emitter } = this.wave;
    if (last?.name === 's_trap') emitter.call(this.surroundings.symbols.intrinsic('llvm.trap', []), []);
    if (last?.name === 's_endpgm' && this.wave.isOfKernel) emitter.ret();
    else emitter.unreachable(last ? `the code stops at ${last.opcode}` : 'the code runs past its last instruction');
  }
}
