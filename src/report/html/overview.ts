import type { Counts, Coverage } from '../../campaign/coverage.ts';
import { programsIn, type Run } from '../../campaign/run.ts';
import { commonestFirst } from '../../campaign/summary.ts';
import type { Group } from '../../campaign/tally.ts';
import { type Totals, type Verdict, verdicts } from '../../check/verdict.ts';
import { ptxCaveat } from '../../subjects/common/ptx-model.ts';
import type { LlcSettings } from '../../subjects/common/subject.ts';
import { architectureOf } from '../../subjects/common/triples.ts';
import { caveatOf } from '../../subjects/open.ts';
import { plural } from '../../system/words.ts';
import { type Content, facts, figure, html, type Markup } from './markup.ts';
import { describeTime } from './timeline.ts';

const meanings: Readonly<Record<Verdict, string>> = {
  proved: 'agrees on every input',
  passed: 'agrees on the inputs tried',
  unchanged: 'left as it was, so not run',
  mismatch: 'gives a wrong result',
  undecided: 'could not be judged',
  unsupported: 'uses what is not modelled',
  crash: 'the subject failed',
  compiled: 'did not crash, and was not run',
};

/** A run that checked nothing must not look like one that found nothing. */
export function outcomeOf(
  totals: Totals,
  groups: number,
  shortfalls: readonly string[],
): { readonly tone: Verdict; readonly words: string } {
  const { programs, proved, passed, unchanged, mismatch, crash } = totals;
  if (groups > 0)
    return {
      tone: 'mismatch',
      words: `${plural(groups, 'group')} of findings in ${figure(mismatch + crash)} of ${plural(programs, 'program')}`,
    };
  if (totals.compiled)
    return { tone: 'compiled', words: `Nothing was run: no crash in ${plural(totals.compiled, 'compiled program')}` };
  if (proved + passed > 0 && shortfalls.length > 0)
    return { tone: 'undecided', words: `Too little was checked: no findings in ${plural(proved + passed, 'program')}` };
  if (proved + passed > 0)
    return { tone: 'proved', words: `No findings in ${plural(proved + passed, 'checked program')}` };
  const why =
    programs > 0 && unchanged === programs ? 'every program was left unchanged' : 'no program was proved or passed';
  return { tone: 'undecided', words: `Nothing was checked: ${why}` };
}

export function whatWasRun({ options, subject, shards, elapsedMs }: Run): Markup {
  const [{ of }] = shards;
  const held = shards.length === of ? `all ${of}` : `${shards.map(({ index }) => index).join(', ')} of ${of}`;
  return facts(
    [
      ['Version', subject.version],
      ['Executable', subject.hash && html`<span title="${subject.hash}">SHA-256 ${subject.hash.slice(0, 12)}</span>`],
      ['Triple', options.triple],
      ['Seed', options.seed],
      ['Shards', of > 1 && held],
      [shards.length > 1 ? 'Time of the longest shard' : 'Time', describeTime(elapsedMs / 1000)],
      ['Judged', options.detail === 'end-to-end' ? 'end to end' : 'pass by pass'],
    ],
    'inline',
  );
}

function llcCaveat({ compileOnly, triple }: LlcSettings): string | undefined {
  if (compileOnly) return 'the programs were only compiled, so wrong code cannot have been found';
  return architectureOf(triple) === 'nvptx64' ? ptxCaveat : undefined;
}

/** What weakens every result of the run, with findings or without. */
export function caveats({ options: { subject, detail } }: Run, groups: readonly Group[]): Content {
  const all = [
    subject.kind === 'llc' && llcCaveat(subject),
    caveatOf(subject)?.caveat,
    ...groups.map(({ caveat }) => caveat),
    detail === 'end-to-end'
      ? 'only the last program was judged against the first, so a later pass can hide a fault'
      : undefined,
  ];
  return [...new Set(all)].map((words) => words && html`<p class="caveat"><b>Caveat:</b> ${words}.</p>`);
}

export function totalsSection(given: Totals): Markup {
  const totals = { compiled: 0, ...given };
  const shown = totals.compiled > 0 ? (['compiled', 'unsupported', 'crash'] as const) : verdicts;
  const shares = shown
    .filter((verdict) => totals[verdict] > 0)
    .map((verdict) => html`<i class="${verdict}" style="flex-grow:${totals[verdict]}"></i>`);
  const tiles = shown.map(
    (verdict) => html`<li class="${totals[verdict] > 0 ? verdict : 'none'}">
      <b>${figure(totals[verdict])}</b> <span>${verdict}</span> <small>${meanings[verdict]}</small></li>`,
  );
  return html`<section id="totals" class="panel">
    <h2>${plural(totals.programs, 'program')}, ${plural(totals.inputs, 'input')}</h2>
    <div class="shares" aria-hidden="true">${shares}</div>
    <ul class="tiles">${tiles}</ul>
  </section>`;
}

export function notChecked(run: Run): Markup {
  const { tally, options, shards } = run;
  const { unchanged, crash, compiled } = tally.totals;
  const reasons = commonestFirst(tally.unchecked);
  if (crash > 0) reasons.push(['crash: the subject gave no result to judge', crash]);
  if (compiled) reasons.push(['compiled: the code was not run', compiled]);
  if (unchanged > 0) reasons.push(['unchanged: the subject left the program as it was', unchanged]);
  const missing = shards[0].of - shards.length;
  const isCounted = run.programs !== undefined;
  const unreached = isCounted ? shards.reduce((sum, shard) => sum + programsIn(run, shard) - shard.done, 0) : 0;
  const notes = [
    missing > 0 && `This page lacks ${missing} of the campaign's ${shards[0].of} shards.`,
    unreached > 0 && `The run stopped ${plural(unreached, 'program')} short of its limit.`,
    options.without.length > 0 && `Programs were generated without: ${options.without.join(', ')}.`,
    options.ignore.length > 0 && `Mismatches of these classes are dropped: ${options.ignore.join(', ')}.`,
    tally.lost.length > 0 && `halfcheck itself failed on some programs; the folder lost/ holds ${tally.lost.length}.`,
  ].filter(Boolean);
  return html`<section id="not-checked" class="panel">
    <h2>Not checked</h2>
    ${notes.map((note) => html`<p>${note}</p>`)}
    ${
      reasons.length > 0
        ? html`<div class="scroll" tabindex="0" role="group" aria-label="Reasons"><table>
            <thead><tr><th scope="col">Reason</th><th scope="col" class="number">Programs</th></tr></thead>
            <tbody>${reasons.map(([reason, count]) => html`<tr><td class="name">${reason}</td><td class="number">${figure(count)}</td></tr>`)}</tbody>
          </table></div>`
        : html`<p class="note">No program was left unchanged, undecided or unsupported.</p>`
    }
  </section>`;
}

function bars(title: string, counts: Counts): Markup {
  const entries = commonestFirst(counts);
  const items = entries.map(
    ([name, count]) =>
      html`<li style="--share:${Math.ceil((100 * count) / entries[0][1])}%"><span>${name}</span> <b>${figure(count)}</b></li>`,
  );
  return html`<h3>${title} (${entries.length})</h3>
    ${entries.length > 0 ? html`<ul class="bars">${items}</ul>` : html`<p class="note">None: no program was decided.</p>`}`;
}

export function coverageSection({ operations, types, changed, decided }: Coverage): Markup {
  const passes = commonestFirst(changed).map(([pass, count]) => {
    const judged = decided.get(pass) ?? 0;
    return html`<tr><td class="name">${pass}</td><td class="number">${figure(count)}</td>
      <td class="number ${judged === 0 && 'wrong'}">${figure(judged)}</td></tr>`;
  });
  return html`<section id="exercised" class="panel">
    <h2>Exercised</h2>
    <p class="note">The programs that each pass changed, and how many of those changes were decided. For a type or an
      operation, the decided programs that had it.</p>
    <h3>Passes (${passes.length})</h3>
    ${
      passes.length > 0
        ? html`<table><thead><tr><th scope="col">Pass</th><th scope="col" class="number">Changed</th>
            <th scope="col" class="number">Decided</th></tr></thead><tbody>${passes}</tbody></table>`
        : html`<p class="note">No change by a pass was recorded.</p>`
    }
    ${bars('Types', types)}${bars('Operations', operations)}
  </section>`;
}
