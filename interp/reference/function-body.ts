import { runLimits } from '../base/limits.ts';
import { hasAttribute, noAttributes } from '../ir/attributes.ts';
import { ControlFlow } from '../ir/cfg.ts';
import { noFlags } from '../ir/flags.ts';
import { type Instruction, isTerminator, type Operation } from '../ir/instructions.ts';
import type { Block, IrFunction } from '../ir/module.ts';
import { isReduction, type MoveName, operations, traitsOf } from '../ir/operations.ts';
import { incomingValue, phisOf } from '../ir/phis.ts';
import { elementOf, formatOf, laneCount } from '../ir/types.ts';
import { lanewiseAction, reductionAction } from './arithmetic-actions.ts';
import { callAction, withSiteAttributes } from './call-actions.ts';
import { illFormedCheck } from './ill-formed.ts';
import { Indeterminate, type Lane, Pointer, peek } from './lanes.ts';
import { type AbstractMachine, RunStop, undefinedBehaviour } from './machine.ts';
import { accessAction, allocaAction } from './memory-actions.ts';
import { memberAction, moveActions } from './move-actions.ts';
import { elementPointerAction, pointerCompareAction } from './pointer-actions.ts';
import { leakCheck } from './promises/leaked-addresses.ts';
import { CycleFinder, requireNoProgressPromised, roundsUnwatched } from './promises/progress.ts';
import { partingsIn, ScopeHistory } from './promises/scopes.ts';
import { definitionWatch } from './promises/watches.ts';
import {
  type Action,
  type Callable,
  type CallFrame,
  FunctionScope,
  gather,
  type Linkage,
  scatter,
  sequence,
} from './scope.ts';
import { LoopNest } from './threads/loop-trips.ts';
import type { Suspension } from './threads/suspension.ts';
import { checking, valueCheck } from './value-checks.ts';

function operationAction(scope: FunctionScope, instruction: Operation): Action {
  const { op, operands } = instruction;
  const onPointers = /^(?:icmp|ptrtoint|ptrtoaddr)$/.test(op) && elementOf(operands[0].type).kind === 'pointer';
  if (onPointers) {
    const compile = op === 'icmp' ? pointerCompareAction : moveActions[op as MoveName];
    return sequence([leakCheck(scope, instruction), compile(scope, instruction)]);
  }
  if (operations[op].family === 'move') return moveActions[op as MoveName](scope, instruction);
  return isReduction(op) ? reductionAction(scope, instruction) : lanewiseAction(scope, instruction);
}

/** Undefined for what the edges between blocks do. */
export function actionFor(scope: FunctionScope, instruction: Instruction): Action | undefined {
  switch (instruction.op) {
    case 'phi':
      return checking(
        scope.result(instruction),
        valueCheck(instruction.type, noAttributes, scope.floatFlags(instruction), ''),
      );
    case 'br':
    case 'switch':
    case 'ret':
    case 'unreachable':
      return undefined;
    case 'extractvalue':
    case 'insertvalue':
      return memberAction(scope, instruction);
    case 'alloca':
      return allocaAction(scope, instruction);
    case 'load':
    case 'store':
      return accessAction(scope, instruction);
    case 'getelementptr':
      return elementPointerAction(scope, instruction);
    case 'call':
      return callAction(scope, instruction);
    default:
      return withSiteAttributes(scope, instruction, operationAction);
  }
}

/** Runs the terminator. Gives the index of the next block, or the lanes that are returned. */
type TerminatorAction = (frame: CallFrame, machine: AbstractMachine) => number | Lane[];

interface CompiledBlock {
  readonly actions: readonly Action[];
  readonly exit: TerminatorAction;
  readonly steps: number;
}

/** Going to a block sets all its phis at once. */
function edge(scope: FunctionScope, flow: ControlFlow, from: string, label: string): (frame: CallFrame) => number {
  const target = flow.indexOf.get(label) ?? 0;
  const phis = phisOf(scope.fn.blocks[target]);
  const sources = phis.flatMap((phi) => scope.read(incomingValue(phi, from)));
  const results = phis.flatMap((phi) => scope.result(phi));
  return (frame) => {
    if (results.length > 0) scatter(frame, results, gather(frame, sources));
    return target;
  };
}

function exitFor(scope: FunctionScope, flow: ControlFlow, { label, instructions }: Block): TerminatorAction {
  const last = instructions[instructions.length - 1];
  const places = last.operands.length > 0 ? scope.read(last.operands[0]) : [];
  if (last.op === 'ret') return (frame) => gather(frame, places);
  if (last.op !== 'br' && last.op !== 'switch')
    return () => undefinedBehaviour(('breach' in last && last.breach) || 'unreachable is reached');
  const edges = last.labels.map((target) => edge(scope, flow, label, target));
  const [tested] = places;
  if (tested === undefined) return edges[0];
  if (last.op === 'br') {
    return (frame, machine) => edges[machine.decide(frame[tested], 'a branch condition') === 0n ? 1 : 0](frame);
  }
  const cases = new Map(
    last.operands.flatMap((value, index) => (index > 0 && value.kind === 'bits' ? [[value.bits, edges[index]]] : [])),
  );
  return (frame, machine) => (cases.get(machine.decide(frame[tested], 'a switch value')) ?? edges[0])(frame);
}

const nothing: Action = () => {};

/** The step limit would mean little if a long vector, or a series for a wide format, counted as one. */
function stepsOf({ op, type }: Instruction): number {
  if (!formatOf(type)?.exceedsDouble) return Math.max(1, laneCount(type) >> 3);
  return laneCount(type) * (traitsOf(op).family === 'library' ? 400 : 4);
}

function compileBlock(scope: FunctionScope, flow: ControlFlow, block: Block, traced: boolean): CompiledBlock {
  const body = block.instructions.filter((instruction) => !isTerminator(instruction));
  const actions = body.flatMap((instruction): Action[] => {
    const action = actionFor(scope, instruction);
    const takesBits = instruction.op === 'load' || instruction.op === 'bitcast' || instruction.op === 'call';
    const check =
      takesBits && illFormedCheck(instruction.type, () => scope.result(instruction), instruction.op === 'load');
    const steps = [...(action ? [action] : []), ...(check ? [check] : [])];
    if (!traced) return steps;
    const results = scope.result(instruction);
    return [
      ...(action ? steps : [nothing]),
      (frame, machine) => machine.settings.tracer?.(scope.fn, instruction, gather(frame, results)),
    ];
  });
  const steps = block.instructions.reduce((total, instruction) => total + stepsOf(instruction), 0);
  return { actions, exit: exitFor(scope, flow, block), steps };
}

/** `returned` promises that the result is this argument. */
function keepsPromise(result: readonly Lane[], argument: readonly Lane[]): boolean {
  return result.every((lane, index) => {
    if (lane === argument[index] || lane instanceof Indeterminate || argument[index] instanceof Indeterminate)
      return true;
    const [a, b] = [peek(lane), peek(argument[index])].map((value) =>
      value instanceof Pointer ? value.address : value,
    );
    return a === b || typeof a !== 'bigint' || typeof b !== 'bigint';
  });
}

/** One call in progress. */
interface Activation {
  readonly frame: CallFrame;
  readonly scopes: ScopeHistory | undefined;
  readonly callerScopes: ScopeHistory | undefined;
  /** By header: how often each loop has gone round, where threads may wait for each other. */
  readonly trips: number[] | undefined;
  block: number;
  /** The back edges that it has taken. */
  rounds: number;
  cycles: CycleFinder | undefined;
}

export const tooDeep = (): RunStop => new RunStop('gave-up', `more than ${runLimits.callDepth} nested calls`);

export function compileFunction(linkage: Linkage, fn: IrFunction, traced: boolean): Callable {
  const scope = new FunctionScope(linkage, fn);
  const flow = new ControlFlow(fn);
  const parameters = fn.parameters.map(({ name, type }) => scope.local(name, type));
  const parameterPlaces = parameters.flat();
  const entryChecks = fn.parameters.flatMap(({ name, type, attributes }, index) =>
    [
      illFormedCheck(type, () => parameters[index]),
      checking(parameters[index], valueCheck(type, attributes, noFlags, `%${name}`)),
    ].filter((check) => check !== undefined),
  );
  const resultCheck = valueCheck(fn.resultType, fn.resultAttributes, noFlags, 'the result');
  const returned = parameters[fn.parameters.findIndex(({ attributes }) => hasAttribute(attributes, 'returned'))];
  const neverReturns = hasAttribute(fn.attributes, 'noreturn');
  const blocks = new Array<CompiledBlock>(fn.blocks.length);
  for (const index of flow.order) blocks[index] = compileBlock(scope, flow, fn.blocks[index], traced);
  const partings = partingsIn(linkage.module, fn);
  const watch = definitionWatch(linkage.module, fn);
  const { rank } = flow;

  const loops = linkage.runsBlocks ? new LoopNest(flow) : undefined;

  const enter = (machine: AbstractMachine, call: Activation, next: number): void => {
    machine.edgeWatch?.(fn, call.block, next);
    if (call.block >= 0) loops?.follow(call.trips as number[], call.block, next);
    call.block = next;
    machine.stepsLeft -= blocks[next].steps;
    if (machine.stepsLeft < 0) throw new RunStop('gave-up', stepLimitReason);
  };
  const goRound = (machine: AbstractMachine, call: Activation, next: number): void => {
    if (call.scopes) call.scopes.iterationTime = machine.promises.time;
    if (++call.rounds < roundsUnwatched) return;
    call.cycles ??= new CycleFinder();
    if (!call.cycles.repeats(machine, call.frame, call.block, next, call.rounds)) return;
    requireNoProgressPromised(machine, { module: linkage.module, fn }, call.cycles.latches);
    machine.promises.endless = true;
    throw new RunStop('gave-up', stepLimitReason);
  };
  const leave = (machine: AbstractMachine, { frame, callerScopes }: Activation, result: Lane[]): Lane[] => {
    machine.promises.scopes = callerScopes;
    machine.depth--;
    if (neverReturns) undefinedBehaviour(`@${fn.name} is noreturn, but returns`);
    if (returned && !keepsPromise(result, gather(frame, returned)))
      undefinedBehaviour('the result is not the `returned` argument');
    return resultCheck?.(machine, result) ?? result;
  };
  const suspend = (machine: AbstractMachine, waiting: Suspension, call: Activation, index: number): Lane[] => {
    const { block, trips = [] } = call;
    const place = { fn, block, index, progress: loops?.progress(trips, block, index) ?? [] };
    return waiting.andThen(() => proceed(machine, call, index + 1), place);
  };
  /** Runs from an action of the block at hand. */
  const proceed = (machine: AbstractMachine, call: Activation, start: number): Lane[] => {
    const { frame } = call;
    for (let index = start; ; index = 0) {
      const { actions, exit } = blocks[call.block];
      for (; index < actions.length; index++) {
        actions[index](frame, machine);
        if (machine.waiting !== undefined) return suspend(machine, machine.waiting, call, index);
      }
      const next = exit(frame, machine);
      if (typeof next !== 'number') return leave(machine, call, next);
      if (rank[next] <= rank[call.block]) goRound(machine, call, next);
      enter(machine, call, next);
    }
  };
  const run: Callable = (machine, lanes) => {
    if (++machine.depth > runLimits.callDepth) throw tooDeep();
    const frame = scope.template.slice();
    scatter(frame, parameterPlaces, lanes);
    for (const check of entryChecks) check(frame, machine);
    const { promises } = machine;
    const scopes = partings && new ScopeHistory(partings);
    const call: Activation = {
      frame,
      callerScopes: promises.scopes,
      scopes,
      block: -1,
      rounds: 0,
      cycles: undefined,
      trips: loops && [],
    };
    promises.scopes = scopes;
    enter(machine, call, 0);
    return proceed(machine, call, 0);
  };
  return watch ? (machine, lanes) => machine.promises.watching(watch, lanes, run) : run;
}

export const stepLimitReason = 'the step limit was reached';
