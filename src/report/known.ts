import { byStanding, type RankedGroup, type Standing } from '../campaign/standing.ts';
import type { Recognised } from '../triage/known-bugs.ts';

/** `reported as llvm-project#202489`. Undefined for a bug that halfcheck does not know. */
export function knownAs({ knownBug, upstream }: Recognised): string | undefined {
  if (upstream !== undefined) return `reported as ${upstream}`;
  return knownBug && `found before by halfcheck as ${knownBug}; it knows of no upstream report`;
}

export function knownLines(finding: Recognised): string[] {
  const words = knownAs(finding);
  return words ? [`upstream  ${words}`] : [];
}

export const standingTitles: Readonly<Record<Standing, string>> = {
  new: 'New',
  known: 'Known',
  unobserved: 'Not observed',
};

/** `3 new, 2 known`. Undefined if all are new. */
export function countStandings(groups: readonly RankedGroup[]): string | undefined {
  const sections = byStanding(groups);
  if (sections.every(([standing]) => standing === 'new')) return undefined;
  return sections.map(([standing, { length }]) => `${length} ${standingTitles[standing].toLowerCase()}`).join(', ');
}
