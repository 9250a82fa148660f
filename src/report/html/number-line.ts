import type { TwoRoundings } from '../../triage/because.ts';
import { facts, html, type Markup } from './markup.ts';

const axisY = 74;
const middle = 180;
const toNeighbour = 156;
const toExact = 62;

/** An arrow from one point of the line to another, above it for a negative `rise`. */
function hop(from: number, to: number, rise: number, kind: string): Markup {
  const side = Math.sign(rise);
  const [start, end] = [axisY + 9 * side, axisY + 15 * side];
  const inward = Math.sign(to - from);
  const [x1, x2] = [from + 4 * inward, to - 3 * inward];
  return html`<g class="${kind}"><path class="hop" d="M${x1} ${start}C${x1} ${start + rise} ${x2} ${start + rise} ${x2} ${end}"/>
    <path d="M${x2 - 4} ${end + side}h8l-4 ${-8 * side}z"/></g>`;
}

/** The exact value lies on the side of the right neighbour. It is drawn far from the midpoint, so that both can be seen. */
export function numberLine({ exact, wideFormat, midpoint, midpointBits, lower, upper, right }: TwoRoundings): Markup {
  const side = right === 'lower' ? -1 : 1;
  const [once, twice] = right === 'lower' ? [lower, upper] : [upper, lower];
  const [exactX, onceX, twiceX] = [toExact, toNeighbour, -toNeighbour].map((offset) => middle + side * offset);
  const label = (x: number, y: number, words: string, kind = ''): Markup =>
    html`<text class="${kind}" x="${x}" y="${y}" text-anchor="middle">${words}</text>`;
  return html`<figure class="roundings">
    <svg viewBox="0 8 360 148" role="img" aria-label="Rounding once gives ${once}. Rounding first to ${wideFormat} gives ${twice}.">
      <line class="axis" x2="360" y1="${axisY}" y2="${axisY}"/>
      ${hop(exactX, middle, -34, 'wrong')}${hop(middle, twiceX, -40, 'wrong')}${hop(exactX, onceX, 36, 'right')}
      ${label(middle + side * 44, 28, `1. to ${wideFormat}`, 'wrong')}
      ${label((middle + twiceX) / 2, 26, '2. tie to even', 'wrong')}
      ${label((exactX + onceX) / 2, 126, 'rounded once', 'right')}
      <circle class="wrong" cx="${twiceX}" cy="${axisY}" r="5"/><circle class="right" cx="${onceX}" cy="${axisY}" r="5"/>
      <circle class="midpoint" cx="${middle}" cy="${axisY}" r="4.5"/>
      <path class="exact" d="M${exactX} ${axisY - 6}l6 6l-6 6l-6 -6z"/>
      ${label(middle, axisY + 21, 'midpoint')}${label(exactX + side * 24, axisY - 8, 'exact')}
      ${[middle - toNeighbour, middle + toNeighbour].map((x) => html`<line class="leader" x1="${x}" x2="${x}" y1="${axisY + 8}" y2="136"/>`)}
      <text class="bits ${right === 'lower' ? 'right' : 'wrong'}" y="150">${lower}</text>
      <text class="bits ${right === 'upper' ? 'right' : 'wrong'}" x="360" y="150" text-anchor="end">${upper}</text>
    </svg>
    <figcaption>
      ${facts([
        ['Exact value', html`<code>${exact}</code>`],
        [`Nearest ${wideFormat}`, html`<code>${midpoint} (${midpointBits})</code>`],
        ['Rounded once', html`<code class="right">${once}</code>`],
        ['Rounded twice', html`<code class="wrong">${twice}</code>`],
      ])}
      <p>Not to scale: the exact value is much nearer to the midpoint.</p>
    </figcaption>
  </figure>`;
}
