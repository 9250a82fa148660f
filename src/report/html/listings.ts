import { diffArrays, diffLines } from 'diff';
import type { Explanation, TraceLine } from '../../triage/explanation.ts';
import { nameIn } from '../explanation.ts';
import { html, type Markup } from './markup.ts';

export const listing = (text: string): Markup => html`<pre><code>${text.trimEnd()}</code></pre>`;

/** Past this many changed lines, the two programs are shown one after the other. */
const longestEdit = 2000;

export function irDiff(before: string, after: string): Markup {
  const changes = diffLines(before, after, { maxEditLength: longestEdit }) ?? [
    { value: before, added: false, removed: true },
    { value: after, added: true, removed: false },
  ];
  const lines = changes.flatMap(({ value, added, removed }) =>
    value
      .replace(/\n$/, '')
      .split('\n')
      .map((line) =>
        added ? html`<ins>${line}</ins>` : removed ? html`<del>${line}</del>` : html`<span>${line}</span>`,
      ),
  );
  return html`<pre class="diff">${lines}</pre>`;
}

type ListingRow = readonly [before: TraceLine | undefined, after: TraceLine | undefined];

/** Lines that define the same name stand level. */
function levelRows(before: readonly TraceLine[], after: readonly TraceLine[]): ListingRow[] {
  const rest = [[...before], [...after]];
  const rows: ListingRow[] = [];
  let unmatched = [0, 0];
  const take = (counts: readonly number[]): void => {
    const [left, right] = rest.map((lines, side) => lines.splice(0, counts[side]));
    for (let index = 0; index < Math.max(...counts); index++) rows.push([left[index], right[index]]);
  };
  for (const { added, removed, count } of diffArrays(before.map(nameIn), after.map(nameIn))) {
    if (added || removed) {
      unmatched[added ? 1 : 0] += count;
      continue;
    }
    take(unmatched);
    take([count, count]);
    unmatched = [0, 0];
  }
  take(unmatched);
  return rows;
}

function cell(line: TraceLine | undefined): Markup {
  if (!line) return html`<td></td>`;
  const { code, value, parts } = line;
  const text = html`<code>${code}</code>${value !== undefined && html`<samp>= ${value}</samp>`}`;
  return parts ? html`<td class="parts"><mark>they part here</mark>${text}</td>` : html`<td>${text}</td>`;
}

/** Machine code has no trace, so there the program's stands alone. */
export function traceTable({ before, after }: Explanation): Markup {
  const headings = after.length > 0 ? ['Before', 'After'] : ['The program, as interpreted'];
  const rows = levelRows(before, after).map((row) => html`<tr>${row.slice(0, headings.length).map(cell)}</tr>`);
  return html`<table class="trace">
    <thead><tr>${headings.map((heading) => html`<th scope="col">${heading}</th>`)}</tr></thead>
    <tbody>${rows}</tbody>
  </table>`;
}
