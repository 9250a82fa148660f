import type { SubjectSpec } from '../subjects/open.ts';
import { passesIn } from '../subjects/opt/passes.ts';
import { type Flag, safeFlags } from './flags.ts';
import type { LitTool } from './tool.ts';
import { Unusable } from './unusable.ts';

export type OptSpec = Extract<SubjectSpec, { kind: 'opt' }>;

/** The legacy names that the new pass manager spells in another way. An analysis runs when it is needed. */
const renamed: ReadonlyMap<string, string> = new Map(
  Object.entries({
    basicaa: '',
    codegenprepare: 'require<profile-summary>,function(codegenprepare)',
    'early-cse-memssa': 'function(early-cse<memssa>)',
    functionattrs: 'cgscc(function-attrs)',
    'loop-unswitch': 'function(loop-mssa(simple-loop-unswitch))',
    'scoped-noalias': '',
  }),
);

const changesNothing = /^(?:require|invalidate|verify|print|no-op|aa-eval|lint|instcount|check-debugify)(?:-|$)/;
/** These read or write files, or start a viewer. */
const usesFiles =
  /(?:^|-)(?:dot|view)(?:-|$)|^(?:polly|pgo-|memprof|sample-profile|function-import|insert-gcov|ctx-|extract-blocks|rewrite-symbols)/;
/** These are meant to change what a program does, or what it is called. */
const changesMeaning =
  /^(?:(?:a|hwa|m|t|df|n|rt|ty)san|sancov|sanmd|instrprof|instrorderfile|(?:post-inline-)?ee-instrument|bounds-checking|poison-checking|kcfi|alloc-token|metarenamer|forceattrs|lowertypetests|embed-bitcode|trigger)(?:-|$)/;

/** A legacy pass's flag as an element of a module's pipeline. */
function elementOf({ name, value }: Flag, { passes }: LitTool): string {
  if (name === 'O') return `default<O${value}>`;
  const heading = passes.get(name) ?? '';
  const known = renamed.get(name);
  if (known !== undefined || heading.endsWith('analyses')) return known ?? '';
  if (heading.startsWith('Loop')) return `function(${/licm|unswitch/.test(name) ? 'loop-mssa' : 'loop'}(${name}))`;
  if (heading.startsWith('Function')) return `function(${name})`;
  return heading.startsWith('CGSCC') ? `cgscc(${name})` : name;
}

function pipelineOf(given: readonly Flag[], tool: LitTool): string {
  const elements = given.map((flag) => (/^p(?:asses)?$/.test(flag.name) ? flag.value : elementOf(flag, tool)));
  const [first, ...others] = elements.filter(Boolean) as string[];
  if (first === undefined) return 'verify';
  if (others.length > 0) return [first, ...others].join(',');
  // One function pass is the same subject in both spellings.
  return first === given[0].value ? first : first.replace(/^function\(([\w-]+)\)$/, '$1');
}

/** Whether the pipeline only reads the module. */
export const onlyAnalyses = ({ passes }: OptSpec): boolean =>
  passesIn(passes).every((name) => changesNothing.test(name));

/** The subject that a line's `opt` stands for. */
export function optSubject(given: readonly Flag[], tool: LitTool): OptSpec {
  const namesPasses = ({ name, value }: Flag): boolean =>
    /^(?:p|passes|O)$/.test(name) ||
    (value === undefined &&
      !name.includes('debugify') &&
      !tool.options.has(name) &&
      (tool.passes.has(name) || renamed.has(name)));
  const passes = pipelineOf(given.filter(namesPasses), tool);
  for (const name of passesIn(passes)) {
    if (usesFiles.test(name)) throw new Unusable(`the pass ${name} may read or write a file`);
    if (changesMeaning.test(name)) throw new Unusable(`the pass ${name} is meant to change the program`);
  }
  if (/(?:file|filename|path|dir)=|[/\\]/.test(passes)) throw new Unusable('a parameter of its passes may name a file');
  const others = given.filter((flag) => !namesPasses(flag));
  const flags = safeFlags(others, tool);
  // The vectoriser takes a forced width as leave to reorder a reduction that has no `reassoc`.
  const has = (wanted: string): boolean => others.some(({ name }) => name === wanted);
  if (has('force-vector-width') && tool.options.has('hints-allow-reordering') && !has('hints-allow-reordering'))
    flags.push('-hints-allow-reordering=false');
  return { kind: 'opt', tool: tool.command, passes, flags: [...flags, ...tool.flags], timeoutMs: tool.timeoutMs };
}
