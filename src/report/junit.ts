import { toXml } from 'xast-util-to-xml';
import type { GateOutcome, GateResult } from '../campaign/gate.ts';
import type { OutputKind } from '../system/outputs.ts';
import { oneLine } from '../system/words.ts';
import type { SourcePlace } from '../triage/source-place.ts';
import { changedTitle, groupDetails, groupTitle } from './gate.ts';
import { underRun } from './lit.ts';

interface Element {
  readonly type: 'element';
  readonly name: string;
  readonly attributes: Record<string, string>;
  readonly children: (Element | { readonly type: 'text'; readonly value: string })[];
}

function element(name: string, attributes: Record<string, string | number>, content: Element[] | string = []): Element {
  const newline = { type: 'text', value: '\n' } as const;
  return {
    type: 'element',
    name,
    attributes: Object.fromEntries(Object.entries(attributes).map(([key, value]) => [key, oneLine(`${value}`)])),
    children:
      typeof content === 'string'
        ? [{ type: 'text', value: content.split('\n').map(oneLine).join('\n') }]
        : content.flatMap((child) => [newline, child]),
  };
}

/** Only a new group fails. What is known, or was not judged, is skipped and never shown as a pass. */
function problemOf(outcome: GateOutcome, { verdict, reason, status, groups: ids = [] }: GateResult): Element[] {
  if (verdict === 'proved' || verdict === 'passed') return [];
  if (verdict === 'compiled') return [element('skipped', { message: 'compiled, and not run' })];
  const groups = outcome.groups.filter(({ id }) => ids.includes(id));
  const fresh = status === 'new' ? groups : [];
  if (fresh.length > 0) {
    const details = fresh.map((group) => [groupTitle(group), ...groupDetails(outcome, group)].join('\n'));
    return [
      element('failure', { type: fresh[0].class ?? verdict, message: groupTitle(fresh[0]) }, details.join('\n\n')),
    ];
  }
  const message = groups.length > 0 ? `known: ${groupTitle(groups[0])}` : [verdict, reason].filter(Boolean).join(': ');
  return [element('skipped', { message })];
}

function countsOf(cases: readonly Element[]): Record<string, number> {
  const having = (name: string): number =>
    cases.filter(({ children }) => children.some((child) => child.type === 'element' && child.name === name)).length;
  return { tests: cases.length, failures: having('failure'), errors: having('error'), skipped: having('skipped') };
}

/** One suite a file and one case a function; and one case for whether enough was checked. */
export function junitReport(outcome: GateOutcome): string {
  const suites = new Map<string, Element[]>();
  const add = (
    file: string,
    name: string,
    problem: Element[],
    { file: path, line }: Partial<SourcePlace> = {},
  ): void => {
    const cases = suites.get(file) ?? [];
    cases.push(element('testcase', { classname: file, name, ...(path && line && { file: path, line }) }, problem));
    suites.set(file, cases);
  };
  for (const result of outcome.results)
    add(
      result.file,
      (result.demangled ?? result.function) + underRun(result),
      problemOf(outcome, result),
      result.source,
    );
  for (const { file, line, reason } of outcome.lit?.unused ?? [])
    add(file, line === undefined ? '(no RUN line)' : `(RUN line ${line})`, [element('skipped', { message: reason })]);
  for (const entry of outcome.changed)
    add('(baseline)', entry.id, [element('failure', { type: 'changed', message: changedTitle(entry) })]);
  const { shortfalls, subject } = outcome;
  add(
    '(gate)',
    outcome.totals.compiled ? 'enough was compiled' : 'enough was checked',
    shortfalls.length > 0 ? [element('error', { message: shortfalls.join('; ') })] : [],
  );
  const root = element(
    'testsuites',
    { name: `halfcheck gate: ${subject}`, ...countsOf([...suites.values()].flat()) },
    [...suites].map(([name, cases]) => element('testsuite', { name, ...countsOf(cases) }, cases)),
  );
  // The library leaves `>` as it is, which XML forbids after `]]`.
  const xml = toXml(root, { closeEmptyElements: true }).replaceAll(']]>', ']]&gt;');
  return `<?xml version="1.0" encoding="UTF-8"?>\n${xml}\n`;
}

export const junitKind: OutputKind = {
  name: "a JUnit report of halfcheck's",
  recognises: (text) => /^<\?xml [^>]*>\s*<testsuites name="halfcheck gate: /.test(text),
};
