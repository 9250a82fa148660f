import { dirname, isAbsolute, relative, resolve } from 'node:path';
import { type DebugLocation, definitionLocation, locationsOf } from '../../interp/ir/debug-locations.ts';
import { calleeName, type Instruction } from '../../interp/ir/instructions.ts';
import { instructionsOf, type Program } from '../../interp/ir/module.ts';
import { reachedBy } from '../../interp/ir/reach.ts';
import type { Finding } from '../check/finding.ts';
import { packagePath } from '../system/version.ts';
import { faultyInstruction } from './faulty-instruction.ts';

/** Where in the user's source a result belongs. */
export interface SourcePlace extends DebugLocation {
  /** The calls that it was inlined into, the innermost first. */
  readonly inlinedAt?: readonly DebugLocation[];
  /** Set if this is the start of the function, and not the line of one instruction. */
  readonly wholeFunction?: true;
}

const isInside = (folder: string, file: string): boolean =>
  resolve(folder) !== '/' && !relative(folder, file).startsWith('../');

/** Whether a file is the user's own, and no library's or halfcheck's. `main` is one that is. */
export const isOwnFile = (file: string, main: string): boolean =>
  (isInside('.', file) || isInside(dirname(main), file) || !isAbsolute(file)) &&
  !isInside(packagePath('runtime'), file);

/** The input keeps the name that the user gave it. */
function shown(location: DebugLocation, input: string | undefined): DebugLocation {
  const { file } = location;
  if (input !== undefined && resolve(input) === resolve(file)) return { ...location, file: input };
  return { ...location, file: isInside('.', file) ? relative('.', file) : file };
}

/** Undefined without debug information. `input` is the file that the user named. */
export function placeOfFunction({ module, fn }: Program, input: string | undefined): SourcePlace | undefined {
  const location = definitionLocation(module, fn);
  return location && { ...shown(location, input), wholeFunction: true };
}

/** An instruction's locations from the user's own on. From a library's function, they are those of its only call. */
function ownFrames(program: Program, instruction: Instruction, main: string): DebugLocation[] {
  const { functions } = reachedBy(program);
  const all = functions.flatMap(instructionsOf);
  const way = new Set([instruction]);
  for (const each of way) {
    const frames = locationsOf(program.module, each);
    const own = frames.findIndex(({ file }) => isOwnFile(file, main));
    if (own >= 0) return frames.slice(own);
    const holder = functions.find((fn) => instructionsOf(fn).includes(each));
    const calls = all.filter((call) => call.op === 'call' && calleeName(call) === holder?.name);
    if (calls.length === 1) way.add(calls[0]);
  }
  return [];
}

/** The line of the instruction that was miscompiled. For one of a library's, it is the user's line that calls it. */
export function placeOfFinding(finding: Finding, input: string | undefined): SourcePlace | undefined {
  const start = placeOfFunction(finding.before, input);
  const faulty = start && faultyInstruction(finding);
  if (!faulty) return start;
  const [place, ...inlinedAt] = ownFrames(faulty.program, faulty.instruction, start.file).map((frame) =>
    shown(frame, input),
  );
  if (!place) return start;
  return { ...place, ...(inlinedAt.length > 0 && { inlinedAt }) };
}
