import { canonical } from '../../fuzz/reduce/canonical.ts';
import type { Program } from '../../interp/ir/module.ts';
import { reducing } from '../../interp/refinement/effort.ts';
import type { JudgeOptions } from '../check/options.ts';
import type { Subject } from '../subjects/common/subject.ts';
import { SetupError } from '../system/errors.ts';
import { failingWindow } from './failing-window.ts';
import { failuresOf } from './failure.ts';
import { type Example, keyOf, programText } from './group.ts';
import { type Reduction, reduceFailure } from './reduction.ts';
import { reproducibleExample } from './reproducible.ts';

// A common bug has many keys, but few windows and fewer reduced programs. What each of those comes to is remembered
// under a name that holds all that it depends on, so no example depends on what this worker saw before.

export interface ExampleOptions {
  readonly link: JudgeOptions['link'];
  readonly ignored?: JudgeOptions['ignored'];
  readonly onWarning: (message: string) => void;
  /** Whether the example's group has one that stays in its place. Once true, it must remain so. */
  readonly isOutdone?: (example: Example) => boolean;
}

const mostRemembered = 1000;

interface Remembered {
  readonly options: ExampleOptions;
  readonly examples: Map<string, Example | undefined>;
}

const bySubject = new WeakMap<Subject, Remembered>();

async function remembered<Made extends Example | undefined>(
  subject: Subject,
  options: ExampleOptions,
  name: string,
  make: () => Promise<Made>,
): Promise<Made> {
  const known = bySubject.get(subject);
  const holds =
    known !== undefined &&
    known.options.link === options.link &&
    known.options.ignored === options.ignored &&
    known.options.isOutdone === options.isOutdone &&
    known.examples.size < mostRemembered;
  const examples = holds ? known.examples : new Map<string, Example | undefined>();
  bySubject.set(subject, { options, examples });
  if (!examples.has(name)) examples.set(name, await make());
  return examples.get(name) as Made;
}

async function byReducing(start: Reduction, original: Program, options: ExampleOptions): Promise<Example> {
  const { link, ignored, onWarning, isOutdone } = options;
  const reduced = await reduceFailure(start, { link, ignored, keep: 'root' }).catch((error) => {
    if (error instanceof SetupError) throw error;
    // The finding stands, whatever went wrong in making it smaller.
    onWarning(`a finding in @${original.fn.name} is left unreduced, because of an internal error: ${error}`);
    return start;
  });
  const make = (): Promise<Example> => reproducibleExample(reduced, original, onWarning, isOutdone);
  const { subject, failure } = reduced;
  if (failure.verdict === 'crash' || failure.company) return make();
  const { pass, endToEnd, input, witnesses } = failure.finding;
  const inputs = [[input], witnesses?.wrong.map((wrong) => wrong.input), witnesses?.right].map((list) =>
    list?.join(';'),
  );
  const name = ['reduced', pass, endToEnd, keyOf(failure), ...inputs, programText(failure.program)].join('\n');
  return remembered(subject, options, name, make);
}

/** The window is searched afresh, so that its reduction owes nothing to the program that had it first. */
async function byWindow(start: Reduction, original: Program, options: ExampleOptions): Promise<Example | undefined> {
  const { link, ignored } = options;
  const window = await failingWindow(start, options);
  if (!window) return undefined;
  const [program, key] = [canonical(window.failure.program), keyOf(window.failure)];
  return remembered(window.subject, options, ['window', key, programText(program)].join('\n'), async () => {
    const failures = await failuresOf(window.subject, program, { effort: reducing, link, ignored });
    const failure = failures.find((found) => keyOf(found) === key);
    return failure && byReducing({ ...window, failure }, original, options);
  });
}

/** The example that a failure of `original` reduces to. */
export async function exampleFor(start: Reduction, original: Program, options: ExampleOptions): Promise<Example> {
  const quick = await byWindow(start, original, options).catch((error) => {
    if (error instanceof SetupError) throw error;
    options.onWarning(
      `a finding in @${original.fn.name} is reduced as a whole, because of an internal error: ${error}`,
    );
  });
  const example = quick ?? (await byReducing(start, original, options));
  if (start.failure.company) return example;
  return { ...example, files: { ...example.files, 'original.ll': programText(original) } };
}
