import { SourceError, type SourceText, Unsupported } from '../base/errors.ts';
import { type ControlFlow, flowBetween } from '../ir/cfg.ts';
import type { Body, Statement } from './syntax.ts';

/** Straight-line code, throughout which the same lanes are active. */
export interface Run {
  readonly statements: Statement[];
  /** A branch, or what ends the function. */
  last?: Statement;
  /** That of a branch first, then the next run. */
  readonly targets: number[];
}

export interface Flow {
  readonly runs: readonly Run[];
  readonly graph: ControlFlow;
}

const isBranch = ({ name }: Statement): boolean => /^s_c?branch/.test(name);
const neverGoesOn = ({ name }: Statement): boolean => /^s_(?:branch|setpc_b64|endpgm|trap)$/.test(name);

const writesExec = ({ name, operands }: Statement): boolean =>
  /saveexec|wrexec|^v_cmpx/.test(name) ||
  operands.slice(0, 2).some((each) => each.kind === 'registers' && each.names[0].startsWith('exec'));

export function flowOf({ statements, labels }: Body, source: SourceText): Flow {
  const targetOf = ({ operands: [target], offset }: Statement): number => {
    const index = target?.kind === 'symbol' ? labels.get(target.name) : undefined;
    if (index === undefined) throw new SourceError(source, offset, 'the branch leads to no label of its function');
    return index;
  };
  const starts = new Set([0, ...statements.filter(isBranch).map(targetOf)]);
  for (const [index, each] of statements.entries())
    if (isBranch(each) || neverGoesOn(each) || writesExec(each)) starts.add(index + 1);
  const ordered = [...starts].sort((a, b) => a - b);
  const runAt = new Map(ordered.map((start, run) => [start, run]));
  const runs = ordered.map((start, run): Run => {
    const own = statements.slice(start, ordered[run + 1]);
    const next = run + 1 < ordered.length ? [run + 1] : [];
    const last = own.at(-1);
    if (!last || !(isBranch(last) || neverGoesOn(last))) return { statements: own, targets: next };
    const taken = isBranch(last) ? [runAt.get(targetOf(last)) as number] : [];
    return { statements: own.slice(0, -1), last, targets: neverGoesOn(last) ? taken : [...taken, ...next] };
  });
  const graph = flowBetween(runs.map(({ targets }) => targets));
  const entersMidway = (run: number): boolean =>
    runs[run].targets.some((target) => graph.rank[target] <= graph.rank[run] && !graph.dominates(target, run));
  if (graph.order.some(entersMidway)) throw new Unsupported('a loop with two entries in AMDGPU code');
  return { runs, graph };
}
