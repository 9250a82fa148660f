import { createHash } from 'node:crypto';
import { join, relative, sep } from 'node:path';
import { poolLimits } from '../../../fuzz/feedback/pool.ts';
import type { Run } from '../../campaign/run.ts';
import { shortfallsOfRun } from '../../campaign/shortfall.ts';
import { rankedGroups } from '../../campaign/standing.ts';
import { folderOf } from '../../campaign/summary.ts';
import type { Group } from '../../campaign/tally.ts';
import type { OutputKind } from '../../system/outputs.ts';
import { countStandings } from '../known.ts';
import { replayCommand } from '../replay.ts';
import { findings } from './groups.ts';
import { html, type Markup, ownCode } from './markup.ts';
import { caveats, coverageSection, notChecked, outcomeOf, totalsSection, whatWasRun } from './overview.ts';
import { script } from './script.ts';
import { style } from './style.ts';
import { timeline } from './timeline.ts';

/** The page's name in a run folder. */
export const pageFile = 'report.html';

export const pageKind: OutputKind = {
  name: "a page of halfcheck's",
  recognises: (text) =>
    /^<!doctype html>\n(?:.*\n){3,8}<title>[^<]* · halfcheck<\/title>\n/.test(text) &&
    text.endsWith('</body>\n</html>\n'),
};

/** The browser fetches nothing, and runs no script but ours. */
const policy = `default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-${createHash('sha256').update(script).digest('base64')}'`;

function rewritesSection({ learning, elapsedMs }: Run): Markup | undefined {
  if (!learning) return undefined;
  const { seen, firstSeen } = learning;
  const isFull = firstSeen.size >= poolLimits.rewrites;
  const more = isFull
    ? ' A run counts no more than these.'
    : ` Earlier runs had seen ${seen.size - firstSeen.size} others.`;
  const plot = timeline(
    'rewrite',
    firstSeen.values(),
    elapsedMs / 1000,
    seen.size > firstSeen.size || isFull ? more : '',
  );
  return html`<section id="rewrites" class="panel"><h2>New rewrites over time</h2>${plot}</section>`;
}

/** One self-contained page. The replay commands name files in `folder`, and its links lead there from `place`. */
export function reportPage(run: Run, folder: string, place: string = folder): string {
  const { tally, subject, directory } = run;
  const groups = rankedGroups(run);
  const counts = countStandings(groups);
  const hasGroups = groups.length > 0;
  const shortfalls = shortfallsOfRun(run);
  const { tone, words } = outcomeOf(tally.totals, groups.length, shortfalls);
  const replayOf = (group: Group): string =>
    replayCommand(group, join(folder, folderOf(group), 'before.ll'), directory);
  const linkTo = (group: Group, file: string): string =>
    relative(place, join(folder, folderOf(group), file))
      .split(sep)
      .map(encodeURIComponent)
      .join('/');
  return html`<!doctype html>
    <html lang="en">
    <head>
      <meta charset="utf-8">
      <meta http-equiv="Content-Security-Policy" content="${policy}">
      <meta name="viewport" content="width=device-width, initial-scale=1">
      <title>${subject.description}: ${words} · halfcheck</title>
      <link rel="icon" href="data:,">
      <style>${ownCode(style)}</style>
    </head>
    <body>
      <header>
        <nav><b>halfcheck ${run.halfcheck}</b>${hasGroups && html` <a href="#findings">Findings</a>`} <a href="#exercised">Exercised</a></nav>
        <h1>${subject.description}</h1>
        <p class="outcome ${tone}">${words}${counts && `: ${counts}`}</p>
        ${whatWasRun(run)}
        ${shortfalls.map((cause) => html`<p class="caveat"><b>Shortfall:</b> ${cause}.</p>`)}
        ${caveats(run, groups)}
      </header>
      <main>
        ${totalsSection(tally.totals)}
        <div class="pair">
          ${
            hasGroups &&
            html`<section id="timeline" class="panel"><h2>Groups over time</h2>${timeline(
              'group',
              groups.map(({ seconds }) => seconds),
              run.elapsedMs / 1000,
            )}</section>`
          }
          ${rewritesSection(run)}
          ${notChecked(run)}
        </div>
        ${hasGroups && findings(groups, { replayOf, linkTo })}
        ${coverageSection(tally.coverage)}
      </main>
      ${hasGroups && html`<script>${ownCode(script)}</script>`}
    </body>
    </html>
  `.source;
}
