import { byStanding, type RankedGroup as Group, type Standing, standingOf } from '../../campaign/standing.ts';
import { folderOf } from '../../campaign/summary.ts';
import { plural } from '../../system/words.ts';
import { knownAs, standingTitles } from '../known.ts';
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

/** What the page needs to know of the run's folder. */
interface Places {
  readonly replayOf: (group: Group) => string;
  readonly linkTo: (group: Group, file: string) => string;
}

const linkedFiles = ['report.md', 'repro.sh', 'test.ll'];

function fileLinks(group: Group, { linkTo }: Places): Content {
  const present = linkedFiles.filter((name) => name === 'report.md' || name in group.files);
  return [
    html`<code>${folderOf(group)}</code>`,
    present.map((name) => html` · <a href="${linkTo(group, name)}">${name}</a>`),
  ];
}

function upstreamOf(group: Group): Content {
  const number = /^llvm-project#(\d+)$/.exec(group.upstream ?? '')?.[1];
  if (!number) return knownAs(group);
  return html`reported as <a href="https://github.com/llvm/llvm-project/issues/${number}">${group.upstream}</a>`;
}

/** Why a group is known; and that it fails the run all the same, if it does. */
function tagsOf(group: Group): Content {
  const { upstream, knownBug, status } = group;
  const isNewToBaseline = status === 'new' && standingOf(group) !== 'new';
  const tags = [upstream ?? (knownBug && 'found before'), status === 'known' && 'in the baseline'];
  return [
    tags.map((tag) => tag && html` <small class="tag">${tag}</small>`),
    isNewToBaseline && html` <small class="tag alert">not in the baseline</small>`,
  ];
}

function card(group: Group, index: number, places: Places): Markup {
  const { id, count, explanation, command, program, stage } = group;
  return html`<details class="group" id="group-${id}" ${index < groupsOpen && html`open`}>
    <summary><h3>${index + 1}. ${headline(group)}</h3> <code>${gistOf(group)}</code>${tagsOf(group)} <span>${plural(count, 'program')}</span></summary>
    <div class="body">
      ${explanation && html`<p class="cause">${prose(explanation.cause)}</p>`}
      ${explanation?.roundings && numberLine(explanation.roundings)}
      ${evidence(group)}
      ${programs(group)}
      ${explanation && part('Trace', traceTable(explanation))}
      <div class="replay">${part('Replay', listing(places.replayOf(group)))}<button type="button" hidden>Copy</button></div>
      ${facts([
        ['Upstream', upstreamOf(group)],
        ['Stage', stage && prose(stage)],
        ['The tool alone', command === undefined ? undefined : html`<code>${command}</code>`],
        ['Files', fileLinks(group, places)],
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
  {
    title: 'Class',
    kind: 'kind',
    show: (group) => html`<a href="#group-${group.id}">${kindOf(group)}</a>`,
  },
  // A phone has no room for the next column, so there the style sheet shows it in this one.
  { title: 'Pass', kind: 'name', show: (group) => html`<span data-gist="${gistOf(group)}">${group.pass}</span>` },
  { title: 'Operation or failure', kind: 'name wide', show: (group) => [gistOf(group), tagsOf(group)] },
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
  const { id, pass, operation, reason, explanation, stage, upstream, knownBug } = group;
  const words = [id, kindOf(group), pass, operation, reason, explanation?.cause, stage, upstream, knownBug].join(' ');
  const cells = columns.map(
    ({ kind, show, key }) =>
      html`<td class="${kind}"${key && html` data-key="${key(group, index)}"`}>${show(group, index)}</td>`,
  );
  return html`<tr data-id="${id}" data-kind="${kindOf(group)}" data-words="${words}">${cells}</tr>`;
}

const standingNotes: Readonly<Record<Standing, string>> = {
  new: 'Neither halfcheck nor your baseline knows these.',
  known: 'Your baseline has these, or they are bugs of LLVM that halfcheck has found before.',
  unobserved: 'These are wrong only after a choice that LLVM permits and a plain run does not make.',
};

/** The controls stay hidden unless the script runs. */
export function findings(groups: readonly Group[], places: Places): Markup {
  const kinds = [...new Set(groups.map(kindOf))];
  const sections = byStanding(groups);
  const isAllNew = sections.every(([standing]) => standing === 'new');
  const bodies = sections.map(
    ([standing, members]) => html`<tbody data-standing="${standing}">
      ${!isAllNew && html`<tr class="standing"><th scope="rowgroup" colspan="${columns.length}"><b>${standingTitles[standing]} (${members.length})</b> ${standingNotes[standing]}</th></tr>`}
      ${members.map((group) => row(group, groups.indexOf(group)))}</tbody>`,
  );
  const cards = sections.map(
    ([
      standing,
      members,
    ]) => html`<section id="cards-${standing}">${!isAllNew && html`<h2>${standingTitles[standing]}</h2>`}
      ${members.map((group) => card(group, groups.indexOf(group), places))}</section>`,
  );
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
      ${bodies}
    </table>
    <div id="cards">${cards}</div>
  </section>`;
}
