import type { IrFunction } from '../../../interp/ir/module.ts';
import { unescapeName } from '../../../interp/ir/names.ts';
import { spellAttributes } from '../../../interp/ir/print-instruction.ts';

/**
 * One entry of `-print-changed`. A pass that deletes its loop or call-graph node is only noted as `invalidated`;
 * what it made shows in the `before` dump of the next pass that changes anything.
 */
export interface Dump {
  readonly kind: 'start' | 'before' | 'after' | 'invalidated';
  readonly className: string;
  /** The function that the pass ran on, where the headers tell. */
  readonly functionName: string | undefined;
  readonly text: string;
}

const header = /^\*\*\* IR (?:Dump (At Start|Before|After)|Pass|Deleted After):?(.*) \*\*\*$/gm;
const passAndUnit =
  /^ (.*?)(?: on (?:loop .* in function )?(.*?))?( omitted because no change| ignored| filtered out| invalidated)?$/;
const runsOtherPasses = /PassManager|PassAdaptor|RepeatedPass|WrapperPass|ExtraLoop/;

export function* dumpsIn(log: string): Generator<Dump> {
  const headers = [...log.matchAll(header)];
  let functionName: string | undefined;
  for (const [index, match] of headers.entries()) {
    const [whole, when, rest] = match;
    const [, className = '', unit, remark] = rest.match(passAndUnit) ?? [];
    functionName = unit ?? functionName;
    if (remark === ' invalidated' && !runsOtherPasses.test(className))
      yield { kind: 'invalidated', className, functionName, text: '' };
    if (remark !== undefined || when === undefined) continue;
    const kind = when === 'After' ? 'after' : when === 'Before' ? 'before' : 'start';
    yield { kind, className, functionName, text: log.slice(match.index + whole.length + 1, headers[index + 1]?.index) };
  }
}

/** The module in a dump, without any warnings or crash report after it. Undefined if the dump is of less. */
export function moduleTextOf({ text }: Dump): string | undefined {
  const start = text.search(/^; ModuleID = /m);
  if (start < 0) return undefined;
  const lines = text.slice(start).split('\n');
  const last = lines.findLastIndex((line) =>
    /^(?:}$|declare |attributes #|[!@%$]\S* = |source_filename|target )/.test(line),
  );
  return `${lines.slice(0, last + 1).join('\n')}\n`;
}

export interface DumpedFunction {
  readonly name: string;
  /** The attributes that are keywords, which LLVM lists in a comment. */
  readonly keywords: string;
  readonly header: string;
  readonly body: string;
}

const definition = /^(?:; Function Attrs: (.*)\n)?(define [^@\n]*@(?:"([^"]*)"|([-\w$.]+))\(.*)(\n[\s\S]*?\n\})$/gm;

export function functionsIn({ text }: Dump): DumpedFunction[] {
  return [...text.matchAll(definition)].map(([, keywords = '', header, quoted, plain, body]) => ({
    name: plain ?? unescapeName(quoted),
    keywords,
    header,
    body,
  }));
}

/**
 * The function in text that needs no attribute groups, metadata nodes or numbered globals, which its dump lacks.
 * Undefined if that would lose more than hints for loops and branches.
 */
export function selfContainedText(
  { keywords, header, body }: DumpedFunction,
  previous: IrFunction,
): string | undefined {
  const bare = body.replace(/, !(?:llvm\.loop|prof) !\d+/g, '');
  if (/ [#!@]\d/.test(bare) || / !\d/.test(header)) return undefined;
  const strings = spellAttributes(previous.attributes.filter(({ name }) => name.startsWith('"')));
  return header.replace(/ #\d+(?=[^)]*$)/, () => ` ${keywords}${strings}`) + bare;
}
