import type { DebugLocation } from '../../interp/ir/debug-locations.ts';
import type { FunctionResult } from '../triage/evidence.ts';
import type { SourcePlace } from '../triage/source-place.ts';

type Placed = Pick<FunctionResult, 'file' | 'function' | 'demangled' | 'source'>;

/** `kernel.ll: @f`, or `kernel.cpp:12: nn::scale(float)`. */
export function placeOf({ file, function: name, demangled, source }: Placed): string {
  const line = [source, ...(source?.inlinedAt ?? [])].find((frame) => frame?.file === file)?.line;
  return `${file}${line ? `:${line}` : ''}: ${demangled ?? `@${name}`}`;
}

const spellLocation = ({ file, line, column, function: name }: DebugLocation): string =>
  `${file}:${line}${column ? `:${column}` : ''}${name ? ` in ${name}` : ''}`;

function describeSource(source: SourcePlace): string {
  const frames = [source, ...(source.inlinedAt ?? [])].map(spellLocation).join(', inlined at ');
  return source.wholeFunction ? `${frames}, which starts there; no single line can be blamed` : frames;
}

/** The line that a finding's details start with, if it has a place in a source file. */
export const sourceLines = ({ source }: Pick<Placed, 'source'>): string[] =>
  source ? [`source    ${describeSource(source)}`] : [];
