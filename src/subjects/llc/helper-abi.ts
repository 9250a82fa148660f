import { SetupError, ToolFailure } from '../../system/errors.ts';
import type { Machine } from '../native/machine.ts';
import { type SmokeProblem, type SmokeTest, smoke, smokeText } from '../native/smoke.ts';
import type { Llc } from './llc.ts';
import type { Target } from './targets.ts';
import type { HelperAbi } from './toolchain.ts';

/** How llc's code and our run-time library fit together. */
export interface Helpers {
  readonly abi: HelperAbi;
  /** The functions that were not seen to work. Code that calls one cannot be judged. */
  readonly spoilt: readonly string[];
}

type Problems = ReadonlyMap<SmokeTest, SmokeProblem | undefined>;

/** What each test may rightly call. A call of any other function is llc's own fault. */
const helpersOf: Readonly<Record<SmokeTest, readonly string[]>> = {
  integers: [],
  floats: ['fmodf'],
  half: ['__truncsfhf2', '__gnu_f2h_ieee', '__aeabi_f2h'],
  widening: ['__extendhfsf2', '__gnu_h2f_ieee', '__aeabi_h2f'],
  double: ['__truncdfhf2', '__aeabi_d2h'],
  bfloat: ['__truncsfbf2'],
};
const halfTests: readonly SmokeTest[] = ['half', 'widening', 'double'];

/** The failed tests that call a helper, with those helpers. Any other failure is left for the check to report. */
async function withHelpers(llc: Llc, problems: Problems): Promise<Map<SmokeTest, string[]>> {
  const involved = new Map<SmokeTest, string[]>();
  for (const [name, problem] of problems) {
    const code = problem && problem.kind !== 'crash' && (await llc.compile(smokeText(name), 'asm'));
    const called = code && !(code instanceof ToolFailure) ? helpersOf[name].filter((each) => code.includes(each)) : [];
    if (called.length > 0) involved.set(name, called);
  }
  return involved;
}

/** Runs the smoke test with each convention that is needed. Throws if the set-up is at fault. */
export async function fitHelpers(
  llc: Llc,
  target: Target,
  triesBfloat: boolean,
  machineWith: (abi: HelperAbi) => Machine,
): Promise<Helpers> {
  const names: SmokeTest[] = ['integers', 'floats', ...halfTests, ...(triesBfloat ? (['bfloat'] as const) : [])];
  const run = (inFloatRegister: boolean): Promise<Problems> =>
    smoke(machineWith({ half: inFloatRegister, bfloat: inFloatRegister }), names);
  // The code may not call the helper that is tried but call others, so the likelier convention comes first.
  const likelier = (llc.identity.llvmVersion ?? Number.POSITIVE_INFINITY) >= (target.floatHelpersSince ?? Number.NaN);
  const first = await run(likelier);
  const failed = await withHelpers(llc, first);
  const second = failed.size > 0 ? await run(!likelier) : first;
  const conventionOf = (tests: readonly SmokeTest[]): boolean => {
    const isBetter = tests.some((name) => failed.has(name) && !second.get(name));
    if (!isBetter || tests.some((name) => second.get(name) && !first.get(name))) return likelier;
    for (const name of tests) if (!second.get(name)) failed.delete(name);
    return !likelier;
  };
  const abi = { half: conventionOf(halfTests), bfloat: conventionOf(['bfloat']) };

  // One test that passes shows that our driver works. If the emulator lacks something, each function will say so.
  const isLacking = (name: SmokeTest): boolean => first.get(name)?.kind === 'lacking';
  const drives = names.some((name) => !first.get(name) || !second.get(name) || isLacking(name));
  const blamed = names.find((name) => {
    const kind = first.get(name)?.kind;
    if (isLacking(name)) return false;
    const isEssential = name !== 'bfloat' && name !== 'double';
    return !drives || (isEssential && (kind === 'illegal' || failed.has(name)));
  });
  if (blamed === undefined) return { abi, spoilt: [...failed.values()].flat() };
  throw new SetupError(
    `the smoke test of ${llc.identity.description} failed: ${first.get(blamed)?.reason}. Its code must follow the ABI of ` +
      `${target.clangTriple} and run here: drop flags that change the ABI or ask for a newer processor, or use --run-cmd`,
  );
}
