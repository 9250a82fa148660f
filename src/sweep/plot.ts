import { toNumber } from '../../interp/float/arithmetic.ts';
import { llvmName } from '../../interp/ir/operations.ts';
import type { OutputKind } from '../system/outputs.ts';
import { inputBits, operandTypes, type SweepRow } from './rows.ts';
import { bandCount, bandSize } from './slices.ts';
import type { SweptRow } from './sweep.ts';
import { tableRow } from './table.ts';

/** The two signs of a band share a cell. */
const cellsAcross = bandCount / 2;
const cellSize = 10;
const side = cellsAcross * cellSize;
const margin = { left: 72, top: 62, right: 24, bottom: 104 } as const;
const panelWidth = margin.left + side + margin.right;
const panelHeight = margin.top + side + margin.bottom;
const tickCells = [1, 8, 15, 22, 29];

/** Each shade is for shares of a cell's inputs up to its limit. The first is for none at all. */
const shades = [
  { limit: 0, label: 'none', light: '#eff1f3', dark: '#1b212a' },
  { limit: 0.01, label: '≤ 1%', light: '#b9d5f3', dark: '#1c3d66' },
  { limit: 0.1, label: '≤ 10%', light: '#84b3e8', dark: '#235a9c' },
  { limit: 0.4, label: '≤ 40%', light: '#4a8bd6', dark: '#3a7fd0' },
  { limit: 0.7, label: '≤ 70%', light: '#1f5fae', dark: '#75aeee' },
  { limit: 1, label: '> 70%', light: '#0b3266', dark: '#c6e0fc' },
] as const;

function theme(scheme: 'light' | 'dark', paper: string, ink: string): string {
  const fills = shades.map((shade, index) => `.s${index}{fill:${shade[scheme]}}`).join('');
  return `.paper{fill:${paper}}text{fill:${ink}}${fills}`;
}

const style = `text{font:13px system-ui,sans-serif}.title{font-size:15px;font-weight:600}${theme('light', '#fff', '#1f2328')}
@media (prefers-color-scheme:dark){${theme('dark', '#0d1117', '#e6edf3')}}`;

const label = (x: number, y: number, words: string, attributes = ''): string =>
  `<text x="${x}" y="${y}"${attributes && ` ${attributes}`}>${words}</text>`;

/** Whether the row's inputs form a plane. */
export const isPlottable = (row: SweepRow): boolean => inputBits(row) === 32 && operandTypes(row).length === 2;

function cells({ slices }: SweptRow): string[] {
  const paths = shades.map(() => '');
  for (let y = 0; y < cellsAcross; y++) {
    for (let x = 0; x < cellsAcross; x++) {
      const counts = [y, y + cellsAcross].flatMap((high) =>
        [x, x + cellsAcross].map((low) => slices[high].bands?.[low] ?? 0),
      );
      const share = counts.reduce((sum, count) => sum + count) / (counts.length * bandSize ** 2);
      const square = `M${x * cellSize} ${side - y * cellSize}h${cellSize - 1}v${1 - cellSize}h${1 - cellSize}z`;
      paths[shades.findIndex(({ limit }) => share <= limit)] += square;
    }
  }
  return paths.flatMap((path, shade) => (path ? [`<path class="s${shade}" d="${path}"/>`] : []));
}

function axes({ type }: SweepRow): string[] {
  const ticks = tickCells.flatMap((cell) => {
    const exponent = Math.log2(toNumber(type.format, BigInt(cell * bandSize)));
    const power = `2<tspan dy="-5" font-size="10">${String(exponent).replace('-', '−')}</tspan>`;
    const at = (cell + 0.5) * cellSize;
    return [label(at, side + 20, power, 'text-anchor="middle"'), label(-8, side - at + 5, power, 'text-anchor="end"')];
  });
  return [
    ...ticks,
    label(side / 2, side + 42, '|x|, the first operand', 'text-anchor="middle"'),
    label(-side / 2, -48, '|y|, the second operand', 'text-anchor="middle" transform="rotate(-90)"'),
  ];
}

function panel(swept: SweptRow, index: number): string[] {
  const { row } = swept;
  const { differing, tried } = tableRow(swept);
  const percent = Number(((100 * differing) / tried).toPrecision(3));
  return [
    `<g transform="translate(${margin.left + index * panelWidth} ${margin.top})">`,
    label(0, -34, `${row.type.text} ${llvmName(row.op)} through ${row.through}`, 'class="title"'),
    label(0, -14, `${differing.toLocaleString('en-US')} inputs differ (${percent}%)`),
    ...cells(swept),
    ...axes(row),
    '</g>',
  ];
}

function legend(): string[] {
  const top = panelHeight - 26;
  const keys = shades.flatMap((shade, index) => {
    const x = 16 + index * 66;
    return [
      `<rect class="s${index}" x="${x}" y="${top}" width="12" height="12"/>`,
      label(x + 16, top + 11, shade.label),
    ];
  });
  return [label(16, top - 8, 'Share of the inputs in a cell that differ'), ...keys];
}

const title = '<title>Where the results differ, by the magnitudes of the two operands</title>';

export const plotKind: OutputKind = {
  name: "a plot of halfcheck's",
  recognises: (text) => text.startsWith('<svg ') && text.split(/\r?\n/, 2)[1] === title,
};

/** A map of the operands' plane for each plottable row that differs; if none does, for the first. */
export function plotDifferences(rows: readonly SweptRow[]): string {
  const planes = rows.filter(({ row }) => isPlottable(row));
  const differing = planes.filter(({ slices }) => slices.some((slice) => slice.differing > 0));
  const shown = differing.length > 0 ? differing : planes.slice(0, 1);
  const width = shown.length * panelWidth;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${panelHeight}" viewBox="0 0 ${width} ${panelHeight}" role="img">`,
    title,
    `<style>${style}</style>`,
    '<rect class="paper" width="100%" height="100%"/>',
    ...shown.flatMap(panel),
    ...legend(),
    '</svg>\n',
  ].join('\n');
}
