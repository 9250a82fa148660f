import type { SubjectSpec } from '../subjects/open.ts';
import { onlyPassOf } from '../subjects/opt/passes.ts';
import { runTool } from '../system/tool.ts';

/** The elements of a pipeline at its top level. */
function elementsOf(pipeline: string): string[] {
  const elements = [''];
  let depth = 0;
  for (const letter of pipeline) {
    depth += Number('(<'.includes(letter)) - Number(')>'.includes(letter));
    if (letter === ',' && depth === 0) elements.push('');
    else elements[elements.length - 1] += letter;
  }
  return elements.map((element) => element.trim());
}

/** The pipeline as `opt` expands it, with each pass's options. Empty where the tool cannot say. */
async function expanded({ tool, flags, passes, timeoutMs }: SubjectSpec & { readonly kind: 'opt' }): Promise<string> {
  const args = [...flags, `-passes=${passes}`, '-print-pipeline-passes', '-disable-output'];
  return (await runTool(tool, args, { input: '', timeoutMs })).stdout.toString().trim();
}

/** Subjects with fewer passes that might still fail in this one, the shortest first. */
export async function* shorterPipelines(
  spec: SubjectSpec,
  pass: string | undefined,
): AsyncGenerator<{ readonly spec: SubjectSpec; readonly isLonePass: boolean }> {
  if ((spec.kind !== 'opt' && spec.kind !== 'passes') || pass === undefined || spec.passes === pass) return;
  if (spec.kind === 'opt' && onlyPassOf(spec.passes) !== undefined) return;
  yield { spec: { ...spec, passes: pass }, isLonePass: true };
  if (spec.kind === 'opt') {
    const spellings = new Set(
      (await expanded(spec)).split(/[,()]/).filter((element) => element.startsWith(`${pass}<`)),
    );
    for (const passes of [...spellings, `loop-mssa(${pass})`]) yield { spec: { ...spec, passes }, isLonePass: true };
  }
  const elements = elementsOf(spec.passes);
  for (let index = elements.length - 1; index >= 0 && elements.length > 1; index--) {
    yield { spec: { ...spec, passes: elements.toSpliced(index, 1).join(',') }, isLonePass: false };
  }
}
