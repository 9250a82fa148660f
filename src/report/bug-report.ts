import { basename } from 'node:path';
import { listingOf, noiseIn } from '../repro/listing.ts';
import type { Method } from '../repro/repro.ts';
import { rejectionPrefix } from '../subjects/common/ptxas.ts';
import type { SubjectIdentity } from '../subjects/common/subject.ts';
import { shellQuote } from '../system/shell.ts';
import { checkWords } from '../triage/check-words.ts';
import type { Example } from '../triage/group.ts';
import { asProse, asText, fenced } from './markdown.ts';
import { headline } from './results.ts';
import { pathRemover } from './without-paths.ts';

export const titleOf = (example: Pick<Example, 'verdict' | 'class' | 'pass' | 'operation' | 'reason'>): string =>
  [headline(example), example.operation ?? example.reason].filter(Boolean).join(': ');

function outputOf({ files, subject }: Example): string | undefined {
  if (files['after.ll']) return fenced(files['after.ll'], 'llvm');
  const code = files['after.s'] ?? files['after.ptx'];
  const lines = code && listingOf(code, noiseIn(code, ('triple' in subject && subject.triple) || ''));
  return lines && fenced(lines.map((line) => line.replace(/^ /, '  ')).join('\n'));
}

const methods: Readonly<Record<Method, string>> = {
  crash: "needs only the compiler's own tools, and looks for this crash",
  fold: "needs only the compiler's own tools, and has LLVM fold the result for this input",
  run: "needs only LLVM's own tools and a way to run the code, and runs it on this input",
  match: "needs only the compiler's own tools, and looks for this output without running it",
  halfcheck: 'needs halfcheck',
};

const aboutTest = (test = ''): string =>
  test.includes('CHECK-NOT{LITERAL}')
    ? '`test.ll` is a lit test that fails on just this output, so another version may pass it and still have the bug.'
    : '`test.ll` is a lit test that fails until then.';

const upstreamLink = (report: string): string =>
  report.replace(/^llvm-project#(\d+)$|^.*/s, (all, number) =>
    number ? `[${all}](https://github.com/llvm/llvm-project/issues/${number})` : asText(all),
  );

/** A report that can be filed as it is. */
export function bugReport(example: Example, { description, version }: SubjectIdentity): string {
  const { files, command, lines, explanation, reason, caveat, stage, trials, stack, repro, upstream, source } = example;
  const plain = pathRemover(example.subject);
  const output = outputOf(example);
  const failing = reason?.startsWith(rejectionPrefix) ? 'prints PTX that does not assemble:' : 'fails with';
  const replay = ['halfcheck', 'check', 'before.ll', ...checkWords(example, '/').map(plain)].map(shellQuote).join(' ');
  return `${[
    `# ${asText(plain(titleOf(example)))}`,
    upstream && `**Upstream.** Its pattern matches that of ${upstreamLink(upstream)}.`,
    `Found in ${asText(plain(description))}${version ? ` (${asText(plain(version))})` : ''}. \`before.ll\`:`,
    fenced(files['before.ll'], 'llvm'),
    command && fenced(plain(command), 'sh'),
    output && `gives\n\n${output}`,
    lines ? fenced(lines.join('\n')) : `${failing}\n\n${fenced(plain([reason, ...(stack ?? [])].join('\n')))}`,
    example.observed === false &&
      '**Not observed.** A plain run gives an allowed result. The wrong one needs a choice that LLVM permits.',
    source && `It was reduced from line ${source.line} of ${asText(basename(source.file))}.`,
    explanation && `**Cause.** ${asProse(explanation.cause)}`,
    trials?.length && `**Stage.** ${stage ? asText(stage) : 'Not found'}.\n\n${fenced(trials.join('\n'))}`,
    caveat && asText(caveat),
    repro &&
      `\`sh repro.sh\` exits 1 while the bug is there, and 0 once it is fixed. It ${methods[repro]}. ${aboutTest(files['test.ll'])}`,
    files['alive2.ll'] && '`alive2.ll` holds the two programs as `@src` and `@tgt`, for `alive-tv alive2.ll`.',
    `To check it again with halfcheck:\n\n${fenced(replay, 'sh')}`,
  ]
    .filter(Boolean)
    .join('\n\n')}\n`;
}
