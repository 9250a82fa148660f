import { folderOf } from '../../campaign/summary.ts';
import type { Group } from '../../campaign/tally.ts';
import { plural } from '../../system/words.ts';
import { headline } from '../results.ts';
import { irDiff, listing, traceTable } from './listings.ts';
import { type Content, facts, figure, html, type Markup } from './markup.ts';
import { numberLine } from './number-line.ts';
import { describeTime } from './timeline.ts';

/** The groups after these start folded. */
const groupsOpen = 5;

const kindOf = (group: Group): string => group.class ?? group.verdict;

/** One line that tells a group from others of its class and pass. */
const gistOf = ({ operation, reason }: Group): string => operation ?? reason?.split('\n')[0].slice(0, 160) ?? '';

/** A sentence of ours, in which what stands in backticks is code. */
function prose(sentence: string): Content {
  const parts = sentence.split('`');
  return parts.length % 2 === 0
    ? sentence
    : parts.map((part, index) => (index % 2 ? html`<code>${part}</code>` : part));
}

const part = (title: string, body: Content): Markup => html`<h4>${title}</h4>${body}`;

function programs({ files }: Group): Content {
  const { 'before.ll': before = '', 'after.ll': after } = files;
  if (after !== undefined) return part('What changed', irDiff(before, after));
  const assembly = Object.keys(files).find((name) => name.startsWith('after.'));
  return [part('Program', listing(before)), assembly && part('Assembly', listing(files[assembly]))];
}

function evidence({ lines, explanation, reason }: Group): Markup {
  if (!lines) return part('Failure', listing(reason ?? ''));
  const distance = explanation?.ulps ? [`distance  ${plural(explanation.ulps, 'ulp')}`] : [];
  const rows = [...lines, ...distance].map((line) => html`<span>${line}</span>`);
  return part('Input and results', html`<pre class="results">${rows}</pre>`);
}

function card(group: Group, index: number, replay: string): Markup {
  const { id, count, explanation, command, program } = group;
  return html`<details class="group" id="group-${id}" ${index < groupsOpen && html`open`}>
    <summary><h3>${index + 1}. ${headline(group)}</h3> <code>${gistOf(group)}</code> <span>${plural(count, 'program')}</span></summary>
    <div class="body">
      ${explanation && html`<p class="cause">${prose(explanation.cause)}</p>`}
      ${explanation?.roundings && numberLine(explanation.roundings)}
      ${evidence(group)}
      ${programs(group)}
      ${explanation && part('Trace', traceTable(explanation))}
      <div class="replay">${part('Replay', listing(replay))}<button type="button" hidden>Copy</button></div>
      ${facts([
        ['The tool alone', command === undefined ? undefined : html`<code>${command}</code>`],
        ['Files', html`<code>${folderOf(group)}</code>`],
        ['First seen', `in program ${program}, after ${describeTime(group.seconds)}`],
      ])}
    </div>
  </details>`;
}

/** A column with a `key` sorts by that number, and the others by their text. */
const columns: readonly {
  readonly title: string;
  readonly kind: string;
  readonly show: (group: Group, index: number) => Content;
  readonly key?: (group: Group, index: number) => number;
}[] = [
  { title: '#', kind: 'rank', show: (_, index) => index + 1, key: (_, index) => index },
  { title: 'Class', kind: 'kind', show: (group) => html`<a href="#group-${group.id}">${kindOf(group)}</a>` },
  // A phone has no room for the next column, so there the style sheet shows it in this one.
  { title: 'Pass', kind: 'name', show: (group) => html`<span data-gist="${gistOf(group)}">${group.pass}</span>` },
  { title: 'Operation or failure', kind: 'name wide', show: gistOf },
  { title: 'Programs', kind: 'number', show: ({ count }) => figure(count), key: ({ count }) => count },
  { title: 'Size', kind: 'number wide', show: (group) => group.instructions, key: (group) => group.instructions },
  {
    title: 'First seen',
    kind: 'number wide',
    show: (group) => describeTime(group.seconds),
    key: (group) => group.seconds,
  },
];

function row(group: Group, index: number): Markup {
  const { id, pass, operation, reason, explanation } = group;
  const words = [id, kindOf(group), pass, operation, reason, explanation?.cause].join(' ');
  const cells = columns.map(
    ({ kind, show, key }) =>
      html`<td class="${kind}"${key && html` data-key="${key(group, index)}"`}>${show(group, index)}</td>`,
  );
  return html`<tr data-id="${id}" data-kind="${kindOf(group)}" data-words="${words}">${cells}</tr>`;
}

/** The controls stay hidden unless the script runs. */
export function findings(groups: readonly Group[], replayOf: (group: Group) => string): Markup {
  const kinds = [...new Set(groups.map(kindOf))];
  return html`<section id="findings">
    <h2>Findings</h2>
    <p class="note">Failures with one cause form a group, shown by its smallest example. The worst come first. Size is in instructions.</p>
    <div id="controls" hidden>
      <input type="search" aria-label="Filter the groups" placeholder="Filter by pass, operation, cause or id">
      <select aria-label="Class"><option value="">All classes</option>${kinds.map((kind) => html`<option>${kind}</option>`)}</select>
      <output></output>
    </div>
    <table id="groups" class="panel">
      <thead><tr>${columns.map(
        ({ title, kind }, index) =>
          html`<th scope="col" class="${kind}"${index === 0 && html` aria-sort="ascending"`}>${title}</th>`,
      )}</tr></thead>
      <tbody>${groups.map(row)}</tbody>
    </table>
    <div id="cards">${groups.map((group, index) => card(group, index, replayOf(group)))}</div>
  </section>`;
}
