import { remembering } from '../base/remembering.ts';
import type { Labelled } from './instructions.ts';
import type { Block } from './module.ts';
import type { Value } from './values.ts';

// A block may have thousands of predecessors, so nothing here searches it once for each.

/** They stand at the start of their block. */
export function phisOf({ instructions }: Block): Labelled[] {
  const end = instructions.findIndex(({ op }) => op !== 'phi');
  return instructions.slice(0, Math.max(0, end)) as Labelled[];
}

const longPhi = 16;
const valuesByLabel = remembering(
  ({ labels, operands }: Labelled) => new Map(labels.map((label, at) => [label, operands[at]] as const).reverse()),
);

/** The value that a phi takes on an edge from this predecessor. */
export const incomingValue = (phi: Labelled, from: string): Value =>
  phi.labels.length < longPhi ? phi.operands[phi.labels.indexOf(from)] : (valuesByLabel(phi).get(from) as Value);
