import type { Region } from './cuts.ts';
import { Difference } from './difference.ts';
import type { RunTerms } from './run-terms.ts';
import { conesOf, type Term } from './terms.ts';

/** The smallest closed region, grown for as long as that makes its inputs fewer bits. */
function tightest(regions: Iterable<Region>): Region | undefined {
  let best: Region | undefined;
  for (const region of regions) {
    if (best?.isClosed && region.inputBits >= best.inputBits) break;
    if (region.isClosed) best = region;
  }
  return best;
}

/** Conditions on integers alone mostly count a loop's rounds, which a pass may do in any way. */
function onFloats(terms: readonly Term[]): Term[] {
  const found = new Set<Term>();
  for (const term of conesOf(terms))
    if (term.type.kind === 'float' || term.operands.some((operand) => found.has(operand))) found.add(term);
  return terms.filter((term) => found.has(term));
}

/** Where two runs on one input compute differently. */
export function changedRegions(before: RunTerms, after: RunTerms): Region[] {
  const [oldOthers, newOthers] = [before.others, after.others].map(onFloats);
  const pairs = [
    ...[...before.results].map(([place, old]) => [old, after.results.get(place) ?? old]),
    ...(oldOthers.length === newOthers.length ? oldOthers.map((old, at) => [old, newOthers[at]]) : []),
  ].filter(([old, made]) => old !== made);
  const [oldLoose, newLoose] = [
    [...oldOthers, ...before.pending],
    [...newOthers, ...after.pending],
  ];
  const known = new Set(oldLoose);
  const unpaired = newLoose.filter((term) => !known.has(term));
  if (pairs.length + unpaired.length === 0) return [];
  const found: Region[] = [];
  const difference = new Difference(
    [...pairs.map(([old]) => old), ...oldLoose],
    [...pairs.map(([, made]) => made), ...unpaired],
    (regions) => {
      const region = tightest(regions);
      if (region) found.push(region);
      return region;
    },
  );
  for (const [old, made] of pairs) difference.relate(old, made);
  return found;
}
