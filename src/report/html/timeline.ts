import { plural } from '../../system/words.ts';
import { html, type Markup } from './markup.ts';

const units = [
  { name: 'hours', seconds: 3600 },
  { name: 'minutes', seconds: 60 },
  { name: 'seconds', seconds: 1 },
] as const;

export function describeTime(seconds: number): string {
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const [whole, minutes] = [Math.round(seconds), Math.round(seconds / 60)];
  return whole < 3600
    ? `${Math.floor(whole / 60)} min ${whole % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** The least of 1, 2, 5, 10 and so on that covers `extent` in five steps. */
function stepFor(extent: number): number {
  const power = 10 ** Math.floor(Math.log10(extent / 5));
  return power * ([1, 2, 5].find((factor) => 5 * factor * power >= extent) ?? 10);
}

const ticksUpTo = (extent: number, step: number): number[] =>
  Array.from({ length: Math.floor(extent / step + 1e-9) + 1 }, (_, index) => Number((index * step).toPrecision(6)));

const percent = (share: number): number => Number((100 * share).toFixed(2));

/** Positions are percentages, so that the plot takes any width and its text keeps its size. */
export function timeline(noun: string, firstSeen: Iterable<number>, elapsedSeconds: number, more = ''): Markup {
  const times = [...firstSeen].sort((a, b) => a - b);
  const last = times.at(-1) ?? 0;
  const end = Math.max(elapsedSeconds, last, 0.1);
  const unit = units.find(({ seconds }) => end >= 3 * seconds) ?? units[2];
  const countStep = Math.max(1, stepFor(times.length));
  const top = Math.max(1, Math.ceil(times.length / countStep)) * countStep;
  const x = (seconds: number): number => percent(seconds / end);
  const y = (count: number): number => percent(1 - count / top);
  const steps = new Map(times.map((seconds, index) => [x(seconds), y(index + 1)]));
  const line = `M0 100${[...steps].map(([across, up]) => `H${across}V${up}`).join('')}H100`;
  const when = times.length > 0 ? `; the last new one came after ${describeTime(last)} of` : ' in';
  const caption = `${plural(times.length, noun)}${when} ${describeTime(end)}.${more}`;
  return html`<figure>
    <div class="plot"><svg role="img" aria-label="${caption}">
      ${ticksUpTo(top, countStep).map(
        (count) => html`<line class="${count === 0 ? 'axis' : 'grid'}" x2="100%" y1="${y(count)}%" y2="${y(count)}%"/>
          <text x="-8" y="${y(count)}%" dy="4" text-anchor="end">${top >= 1000 && count > 0 ? `${count / 1000}k` : count}</text>`,
      )}
      ${ticksUpTo(end / unit.seconds, stepFor(end / unit.seconds)).map((tick) => {
        const at = x(tick * unit.seconds);
        return html`<line class="axis" x1="${at}%" x2="${at}%" y1="${tick === 0 ? 0 : 100}%" y2="103%"/>
          <text x="${at}%" y="100%" dy="19" text-anchor="middle">${tick}</text>`;
      })}
      <svg viewBox="0 0 100 100" preserveAspectRatio="none">
        <path class="area" d="${line}V100z"/><path class="curve" d="${line}"/>
      </svg>
      <text x="50%" y="100%" dy="36" text-anchor="middle">${unit.name} into the run</text>
      <svg y="50%"><text transform="rotate(-90)" y="-38" text-anchor="middle">${noun}s</text></svg>
    </svg></div>
    <figcaption>${caption}</figcaption>
  </figure>`;
}
