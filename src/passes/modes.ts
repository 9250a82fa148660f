import { mapBodies } from '../../interp/ir/module.ts';
import { floatType } from '../../interp/ir/types.ts';
import type { Pass } from './pass.ts';
import { type Promotion, promote } from './promote.ts';

const throughFloat: Promotion = { wideType: () => floatType };

export const promoted: Pass = {
  description: 'Computes each half or bfloat operation in float, and rounds it back',
  run: (module) => mapBodies(module, (fn) => promote(fn, throughFloat)),
};

export const excess: Pass = {
  description: 'Computes half and bfloat operations in float, and keeps the float between operations',
  run: (module) => mapBodies(module, (fn) => promote(fn, { ...throughFloat, keepsWide: () => true })),
};
