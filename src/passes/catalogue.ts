import { fold } from './fold.ts';
import { handleFrem } from './handle-frem.ts';
import { legalizeF16 } from './legalize-f16.ts';
import { excess, promoted } from './modes.ts';
import type { Pass } from './pass.ts';
import { promoteHalf } from './promote-half.ts';

export const builtInPasses: ReadonlyMap<string, Pass> = new Map(
  Object.entries({
    promoted,
    excess,
    'promote-half': promoteHalf,
    'legalize-f16': legalizeF16,
    fold,
    'handle-frem': handleFrem,
  }),
);
