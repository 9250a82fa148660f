import type { Block } from '../../interp/ir/module.ts';
import { type Extent, extentOf, grownShape, joinExtents } from '../../interp/signature/extents.ts';
import type { Path } from '../../interp/signature/inputs.ts';
import { hostOwner, placement } from '../../interp/signature/placement.ts';
import type { InputObject, InputShape } from '../../interp/signature/shape.ts';
import type { Trial } from './trials.ts';

/** A path, and the run of the function's first form along it. */
export interface FoundPath extends Path {
  readonly trial: Trial;
  /** The most edges that any form takes on it. */
  readonly edgeCount: number;
  /** Those that it meets in any form. */
  readonly aliasChecks: ReadonlySet<Block>;
}

/** Other contents may lead a little further than those of the trials. */
const slackBytes = 128;
/** In elements: the longest distance within each width of a vector loop, for an alias check that is too lax. */
const overlapDistances = [0, 1, 3, 7, 15, 31, 63, 127];
const mostOverlapping = { paths: 4, pairs: 12 } as const;
/** A path is tried with overlapping pointers only if it is no longer than this, or than the plainest. */
const overlappingSteps = 40_000;

/** One pointer, and the places in another's buffer that the shape offers it. */
interface Lodging {
  readonly slot: number;
  readonly guest: InputObject;
  readonly host: InputObject;
  readonly values: readonly bigint[];
}

function lodgingsIn({ slots, objects }: InputShape): Lodging[] {
  const buffers = objects.filter(({ role }) => role === 'buffer');
  return slots.flatMap(({ role, owner, choices = [] }, slot) => {
    const guest = role === 'placement' && choices.length > 1 && buffers.find((object) => object.owner === owner);
    return (guest ? buffers : []).flatMap((host) => {
      const values = choices.filter((value) => hostOwner(objects, value) === host.owner);
      return guest && values.length > 1 ? [{ slot, guest, host, values }] : [];
    });
  });
}

/** The placement so many elements past the nearest. */
function placeAt({ values: [nearest, next] }: Lodging, distance: number): bigint {
  return nearest + BigInt(distance) * (next - nearest);
}

/** For each alias check, the path through it that takes the most edges; and the longest, where a check may be missing. */
function pathsToOverlap(found: readonly FoundPath[]): FoundPath[] {
  const affordable = found.filter(({ steps }) => steps <= Math.max(overlappingSteps, found[0].steps));
  const byEdges = affordable.toSorted((a, b) => b.edgeCount - a.edgeCount);
  const checks = new Set(affordable.flatMap(({ aliasChecks }) => [...aliasChecks]));
  const checked = [...checks].flatMap((check) => byEdges.find(({ aliasChecks }) => aliasChecks.has(check)) ?? []);
  const longest = affordable.reduce((a, b) => (b.steps > a.steps ? b : a));
  return [...new Set([longest, byEdges[0], ...checked])].slice(0, mostOverlapping.paths);
}

/** The shape with these paths, and with buffers that hold them and another run, also where pointers overlap. */
export function shapeWithPaths(shape: InputShape, found: readonly FoundPath[], other?: Trial): InputShape {
  const needs = new Map<string, Extent>();
  const need = (name: string, extent: Extent): unknown => needs.set(name, joinExtents(extent, needs.get(name)));
  for (const { extents } of [...found.map(({ trial }) => trial), ...(other?.ending === 'ended' ? [other] : [])])
    for (const [name, extent] of extents) need(name, extent);

  const lodgings = lodgingsIn(shape);
  const overlappingPaths = pathsToOverlap(found).flatMap(({ values, example, steps, trial }) =>
    lodgings
      .filter(({ guest, host }) => trial.written.has(guest.name) || trial.written.has(host.name))
      .filter(({ guest, host }) => trial.extents.has(guest.name) && trial.extents.has(host.name))
      .slice(0, mostOverlapping.pairs)
      .flatMap((lodging) => {
        const { slot, guest, host } = lodging;
        const [own, hosts] = [guest, host].map(({ name }) => trial.extents.get(name));
        if (!own || !hosts || !host.repetition) return [];
        const meets = (value: bigint): boolean => placement.offsetOf(value) - own.beforeBytes < hosts.afterBytes;
        return overlapDistances
          .map((distance) => placeAt(lodging, distance))
          .filter(meets)
          .map((value): Path => {
            need(host.name, { ...own, afterBytes: own.afterBytes + placement.offsetOf(value) });
            return { values: new Map([...values, [slot, value]]), example: example.with(slot, value), steps };
          });
      }),
  );
  const grown = grownShape(shape, (object) => {
    const [needed, had] = [needs.get(object.name), extentOf(object)];
    const roomy = (side: keyof Extent): number => (needed && needed[side] > had[side] ? needed[side] + slackBytes : 0);
    return { beforeBytes: roomy('beforeBytes'), afterBytes: roomy('afterBytes') };
  });
  return { ...grown, overlappingPaths, paths: found.map(({ values, example, steps }) => ({ values, example, steps })) };
}
