import { ToolFailure } from '../../system/errors.ts';
import type { ToolResult } from '../../system/tool.ts';
import { describeFailure, logTail, refusalIn } from '../../system/tool-failure.ts';

/** Without what names one node, register or function, so that a fault has one message. */
function generalise(message: string): string {
  return message
    .replace(/(Cannot select: )(?:0x[\w.]+|t\d+): (\S+ = [\w:.]+).*/, '$1$2')
    .replace(/ \(in function: .*/, '')
    .replace(/(?:<unknown>:0:0: )?in function .*?\): /, '')
    .replace(/^exited with status 1: (?:\S+: )?(?=error)/, '')
    .replace(/%(?:bb\.)?\d+/g, '%_')
    .replace(/@(?!llvm\.)(?:"[^"]*"|[\w.$-]+)/g, '@_');
}

/** What a failed run of llc on standard input says of its cause. */
export function llcFailure(result: ToolResult, timeoutMs: number): ToolFailure {
  const refusal = refusalIn(result, '<stdin>');
  if (refusal)
    return new ToolFailure('unsupported', `llc cannot read it: ${generalise(refusal.replace(/^.*error: /, ''))}`);
  const log = logTail(result);
  const [, pass, running] = [...log.matchAll(/^\d+\.\s+Running pass '(.*)' on function '@"?(.*?)"?'$/gm)].at(-1) ?? [];
  const named = log.match(/^In function: (.*)/m) ?? log.match(/\bin function:? '?([^\s')]+)/);
  const message = generalise(describeFailure(result, timeoutMs));
  const place = pass !== undefined && message.startsWith('killed by') ? ` in ${pass}` : '';
  return new ToolFailure('crash', message + place, { symbol: running ?? named?.[1] });
}
