import { shellQuote } from '../system/shell.ts';
import { openCommand } from './command/command.ts';
import { openRunCommand } from './command/run-command.ts';
import { amdgcnCaveat } from './common/amdgcn-model.ts';
import type { LlcSettings, Subject } from './common/subject.ts';
import { architectureOf } from './common/triples.ts';
import { WatchedFiles } from './common/watched-files.ts';
import { openPasses } from './in-process/passes.ts';
import { loadPasses } from './in-process/plugins.ts';
import { openAmdgcn } from './llc/amdgcn.ts';
import { openCompileOnly } from './llc/compile-only.ts';
import { openCpu } from './llc/cpu.ts';
import { openLlc } from './llc/llc.ts';
import { openNvptx } from './llc/nvptx.ts';
import { findTarget, flagsFor, targetFor } from './llc/targets.ts';
import { openOpt } from './opt/opt.ts';

/** Names a subject in plain data, so that workers and run folders can hold it. */
export type SubjectSpec = { readonly timeoutMs: number } & (
  | { readonly kind: 'passes'; readonly passes: string; readonly plugins?: readonly string[] }
  | { readonly kind: 'opt'; readonly tool: string; readonly passes: string; readonly flags: readonly string[] }
  | { readonly kind: 'command'; readonly command: string }
  | ({ readonly kind: 'llc' } & LlcSettings)
  | { readonly kind: 'run-command'; readonly command: string; readonly triple: string | undefined }
);

async function openKind(spec: SubjectSpec, onWarning?: (message: string) => void): Promise<Subject> {
  switch (spec.kind) {
    case 'passes':
      return openPasses(spec.passes, await loadPasses(spec.plugins ?? [], spec.timeoutMs));
    case 'opt':
      return openOpt({ ...spec, flags: [...spec.flags], onWarning });
    case 'command':
      return openCommand(spec);
    case 'llc': {
      if (spec.compileOnly) {
        // What llc needs to know of Linux's ABI matters also to code that is not run.
        const known = findTarget(spec.triple) && { ...targetFor(spec.triple), baselineFlags: [] };
        return openCompileOnly(
          await openLlc({ ...spec, onWarning, flags: known ? flagsFor(known, spec.flags) : spec.flags }),
        );
      }
      if (architectureOf(spec.triple) === 'nvptx64') return openNvptx(await openLlc({ ...spec, onWarning }));
      if (architectureOf(spec.triple) === 'amdgcn') return openAmdgcn(await openLlc({ ...spec, onWarning }));
      const target = targetFor(spec.triple);
      return openCpu(await openLlc({ ...spec, onWarning, flags: flagsFor(target, spec.flags) }), target);
    }
    case 'run-command':
      return openRunCommand({ ...spec, onWarning });
  }
}

/** What weakens every result of a subject, those that pass too. */
export const caveatOf = (spec: SubjectSpec): { readonly caveat: string } | undefined =>
  spec.kind === 'llc' && !spec.compileOnly && architectureOf(spec.triple) === 'amdgcn'
    ? { caveat: amdgcnCaveat }
    : undefined;

/** A line for the shell that names all that the subject starts from. */
function lineOf(spec: SubjectSpec): string {
  if ('command' in spec) return spec.command;
  const line = (spec.kind === 'passes' ? (spec.plugins ?? []) : [spec.tool, ...spec.flags]).map(shellQuote).join(' ');
  return spec.kind === 'llc' && architectureOf(spec.triple) === 'nvptx64' ? `${line} | ptxas` : line;
}

export async function openSubject(spec: SubjectSpec, onWarning?: (message: string) => void): Promise<Subject> {
  const [subject, watched] = await WatchedFiles.around(lineOf(spec), () => openKind(spec, onWarning));
  return { ...subject, watched };
}
