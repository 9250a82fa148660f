import { type Flag, isRewriteFlag } from '../../interp/ir/flags.ts';
import { type IrFunction, instructionsOf } from '../../interp/ir/module.ts';
import type { Coverer } from './cover.ts';
import { type Traits, traitsOfFunction } from './traits.ts';

/**
 * What it is worth to have, for one rewrite: any program; one for each instruction that makes it happen; and one in
 * which it meets each flag, mix of formats or lesser detail. A fold's bugs lie mostly in the flags and the formats.
 */
const worth = { rewrite: 8, form: 4, flag: 4, formats: 3, detail: 1 } as const;

/** The gate neither reads nor runs a program that the subject leaves alone, so it costs less, and it is worth less. */
const whereUnchanged = { cost: 0.35, worth: 0.2 } as const;

const isShort = (formats: string): boolean => /half|bfloat/.test(formats);

/** A flag that permits rewrites is harmless where it is not needed, and leaves the result approximate. */
const changesValues = (flag: string): boolean => !isRewriteFlag(flag.split(' ')[1] as Flag);

function weighed({ flags, formats, details }: Traits): [string, number][] {
  return [
    ...flags.filter(changesValues).map((flag): [string, number] => [flag, worth.flag]),
    ...details.map((detail): [string, number] => [detail, worth.detail]),
    [formats, formats.includes(' ') && isShort(formats) ? worth.formats : worth.detail],
  ];
}

/** Of two programs that show as much, the shorter is better, and so is one in a 16-bit format. */
function costOf(fn: IrFunction, { formats }: Traits): number {
  return 0.55 + 0.15 * instructionsOf(fn).length + (isShort(formats) ? 0 : 0.3);
}

/** A fold of one instruction mostly puts it in its usual form. Those that match several have more to get wrong. */
const scaleOf = (fold: IrFunction): number => (instructionsOf(fold).length > 2 ? 1 : 0.5);

/** A program with several rewrites is worth no more: they mostly set each other off, and are seen better alone. */
const under = (rewrites: readonly string[], traits: readonly [string, number][], scale = 1): Map<string, number> =>
  new Map(
    rewrites.flatMap((rewrite) =>
      traits.map(([trait, value]) => [`${rewrite}; ${trait}`, (value * scale) / rewrites.length]),
    ),
  );

/** A program in which all is needed for the rewrites. */
export function asFold(fn: IrFunction, rewrites: readonly string[]): Coverer {
  const traits = traitsOfFunction(fn);
  const forms = traits.forms.map((form): [string, number] => [form, worth.form]);
  return {
    covers: under(rewrites, [['', worth.rewrite], ...forms, ...weighed(traits)], scaleOf(fn)),
    cost: costOf(fn, traits),
  };
}

/** A program one step from a fold with these rewrites. It counts for what the step brought in. */
export function asNeighbour(fn: IrFunction, fold: IrFunction, rewrites: readonly string[], shows: boolean): Coverer {
  const [traits, old] = [fn, fold].map(traitsOfFunction);
  const had = new Set([...old.forms, ...weighed(old).map(([trait]) => trait)]);
  const forms = traits.forms.map((form): [string, number] => [form, worth.detail]);
  const gained = [...forms, ...weighed(traits)].filter(([trait]) => !had.has(trait));
  const cost = costOf(fn, traits);
  if (shows) return { covers: under(rewrites, gained, scaleOf(fold)), cost };
  const stopped = rewrites.map((rewrite) => `not ${rewrite}`);
  return { covers: under(stopped, gained, scaleOf(fold) * whereUnchanged.worth), cost: cost * whereUnchanged.cost };
}

/** A program for a back end. A lone operation has one pairing, which names its types; several have many weak ones. */
export function asPairing(fn: IrFunction, pairings: readonly string[]): Coverer {
  const each = instructionsOf(fn).length > 2 ? worth.detail : worth.rewrite;
  return { covers: new Map(pairings.map((pairing) => [pairing, each])), cost: costOf(fn, traitsOfFunction(fn)) };
}
