import { type Feature, type GeneratorOptions, permits } from '../../fuzz/generator/draft/features.ts';
import { isOperation } from '../../interp/ir/instructions.ts';
import type { Program } from '../../interp/ir/module.ts';
import { llvmName, operations } from '../../interp/ir/operations.ts';
import { programText } from '../triage/group.ts';
import { allInstructions } from '../triage/signature.ts';

const opaquePointersSince = 15;
const nofpclassSince = 17;

/** How each feature shows in the printed text of a corpus program, once its local names are taken out. */
const signs: Readonly<Record<Feature, RegExp>> = {
  bfloat: /\bbfloat\b/,
  double: /\bdouble\b/,
  'odd-widths': /\bi(?!(?:1|8|16|32|64)\b)\d+\b/,
  vectors: /<\d+ x /,
  branches: /^ +(?:br|switch) /m,
  // Corpus programs give this name to the head of each loop.
  loops: /^loop:/m,
  flags: /\b(?:nsw|nuw|exact|nneg|disjoint|samesign)\b/,
  'fast-math': /\b(?:fast|nnan|ninf|nsz|arcp|contract|afn|reassoc)\b/,
  approximate: /\b(?:fast|arcp|contract|afn|reassoc)\b|@llvm\.(?:a?(?:sin|cos|tan)|pow|exp[.\d]|log)/,
  attributes: /\b(?:noundef|nofpclass)\b/,
  poison: /\bpoison\b/,
  undef: /\b(?:undef|freeze)\b/,
  structs: /\b(?:insert|extract)value\b/,
  memory: /\bptr\b/,
  calls: /\bcall\b.* @(?!llvm\.)/,
};

/** What keeps a corpus program from a subject, if anything does: the same limits as generated programs have. */
export function obstacleTo(program: Program, limits: GeneratorOptions): string | undefined {
  const { llvmVersion = Number.POSITIVE_INFINITY, withoutOperations = [] } = limits;
  const text = programText(program).replace(/%[\w.]+|^declare .*/gm, '');
  if (llvmVersion < opaquePointersSince && signs.memory.test(text)) return 'opaque pointers';
  if (llvmVersion < nofpclassSince && text.includes('nofpclass(')) return 'nofpclass';
  const lacking = allInstructions(program)
    .filter(isOperation)
    .find(({ op }) => withoutOperations.includes(op) || (operations[op].since ?? 0) > llvmVersion);
  if (lacking) return `llvm.${llvmName(lacking.op)}`;
  return (Object.keys(signs) as Feature[]).find((feature) => !permits(limits, feature) && signs[feature].test(text));
}
