import { type Attribute, hasAttribute } from '../ir/attributes.ts';
import { isStateful, memoryEffects, places } from '../ir/promises/memory-effects.ts';
import { hasKnownMeaning } from '../semantics/callees.ts';
import type { CallWeight } from './match.ts';

/** How far a pass must keep the calls of a function without a body that has these attributes. */
export function callWeight(callee: string, attributes: readonly Attribute[]): CallWeight {
  const effects = memoryEffects(attributes);
  const exits = hasAttribute(attributes, 'noreturn');
  if (effects.writes === 0 && !exits) return 'ignored';
  if (hasKnownMeaning(callee, attributes) || !(exits || isStateful(effects))) return 'doubtful';
  // The state of such a callee may be its own alone.
  return exits || ((effects.reads | effects.writes) & places.other) !== 0 ? 'result' : 'unordered';
}
