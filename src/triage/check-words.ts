import { spellDim3 } from '../../interp/base/dimensions.ts';
import { subjectWords } from '../subjects/words.ts';
import { type Example, typedInput } from './group.ts';

/** The options with which `halfcheck check before.ll` shows a finding again. Paths are taken from `directory`. */
export function checkWords(example: Example, directory: string): string[] {
  const { subject, reason } = example;
  const input = typedInput(example);
  return [
    ...subjectWords(subject, directory),
    ...(/time|hung|hang/.test(reason ?? '') ? ['--timeout', `${subject.timeoutMs}ms`] : []),
    ...(example.endToEnd ? ['--end-to-end'] : []),
    ...(example.maxUlp === undefined ? [] : ['--max-ulp', `${example.maxUlp}`]),
    ...Object.entries(example.launch ?? {}).flatMap(([name, sizes]) => (sizes ? [`--${name}`, spellDim3(sizes)] : [])),
    ...(input ? ['--args', input] : []),
  ];
}
