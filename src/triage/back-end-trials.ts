import { withoutLoaderMetadata } from '../../interp/amdgcn/parser.ts';
import { judgedFunctions, type Module, programOf } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { thorough } from '../../interp/refinement/effort.ts';
import { comparePrograms } from '../check/compare.ts';
import { givenInputs } from '../check/given-inputs.ts';
import { rowOfArgs } from '../check/input-rows.ts';
import { judgeOptionsOf } from '../check/options.ts';
import { type Standing, standingBy } from '../repro/run-script.ts';
import { readPrinted } from '../subjects/common/ir-tool.ts';
import type { LlcSettings } from '../subjects/common/subject.ts';
import { isModelled } from '../subjects/common/triples.ts';
import { SetupError, unlessRefused } from '../system/errors.ts';
import { shellQuote } from '../system/shell.ts';
import { runTool, type ToolResult } from '../system/tool.ts';
import { succeeded } from '../system/tool-failure.ts';
import { type Example, typedInput } from './group.ts';
import { resultWithTool } from './versions.ts';

/** Runs the finding's own command on its program. `prefix` is for the shell. */
export function runOwnCommand(
  { command, files, subject }: Example,
  flags: readonly string[],
  prefix = '',
): Promise<ToolResult> {
  const line = `${prefix}exec ${command?.replace(/ before\.ll(?=(?: -o -)?$)/, '')}`;
  return runTool(line, flags, { shell: true, input: files['before.ll'], timeoutMs: subject.timeoutMs, logsMuch: true });
}

/** Tries a finding of `llc` with more flags. */
export class BackEndTrials {
  private readonly example: Example;
  private readonly spec: Example['subject'] & LlcSettings;
  /** Most flags change nothing, and the same code needs no second run. */
  private readonly byOutput = new Map<string, Standing>();

  constructor(example: Example, spec: Example['subject'] & LlcSettings) {
    this.example = example;
    this.spec = spec;
    const known = example.files['after.s'] ?? example.files['after.ptx'];
    if (known !== undefined) this.byOutput.set(known, 'wrong');
  }

  /** Whether the flags of a trial reach the function alone, so that its passes can be counted. */
  get isAlone(): boolean {
    return this.example.repro === 'run' || this.example.repro === 'crash' || isModelled(this.spec.triple);
  }

  async standingWith(flags: readonly string[]): Promise<Standing> {
    if (this.example.verdict === 'crash') return this.judge(flags);
    const result = await runOwnCommand(this.example, flags);
    if (!succeeded(result)) return 'unknown';
    const output = withoutLoaderMetadata(result.stdout.toString());
    const standing = this.byOutput.get(output) ?? (await this.judge(flags));
    this.byOutput.set(output, standing);
    return standing;
  }

  private async judge(flags: readonly string[]): Promise<Standing> {
    const { example, spec } = this;
    if (example.repro === 'run' || example.repro === 'crash')
      return standingBy(
        example.files['repro.sh'],
        { LLC: spec.tool, LLC_FLAGS: flags.map(shellQuote).join(' ') },
        spec.timeoutMs,
      );
    const subject = { ...spec, flags: [...spec.flags, ...flags], onlyUserModules: true };
    return resultWithTool({ ...example, subject }, spec.tool).catch((error) => {
      if (error instanceof SetupError) return 'unknown';
      throw error;
    });
  }

  /** The passes that `-opt-bisect-limit` can leave out, in order. */
  async optionalPasses(): Promise<string[]> {
    const { stderr } = await runOwnCommand(this.example, ['-opt-bisect-limit=1000000']);
    return [...stderr.toString().matchAll(/^BISECT: running pass \(\d+\) (.*?) on /gm)].map(([, name]) => name);
  }

  /** The first of llc's passes on IR after which the IR is wrong. `right` if the IR before selection is. */
  async wrongIrPass(): Promise<{ readonly pass: string } | 'right' | 'unknown'> {
    const { example } = this;
    const { stderr } = await runOwnCommand(example, ['-print-after-all', '-print-module-scope']);
    const [beforeSelection] = stderr.toString().split(/^# \*\*\* IR Dump /m);
    const parts = beforeSelection.split(/^(?:; )?\*\*\* IR Dump After (.*?)(?: \([-\w]+\))? \*\*\*.*$/m);
    const dumps = parts.flatMap((pass, at) => (at % 2 === 1 ? { pass, text: parts[at + 1] } : []));
    const standings = new Map<string, Standing>();
    const standingOf = (text: string): Standing => {
      const module = standings.has(text) ? undefined : readPrinted(text);
      if (module !== undefined) standings.set(text, typeof module === 'object' ? this.compare(module) : 'unknown');
      return standings.get(text) ?? 'unknown';
    };
    const last = dumps.length > 0 ? standingOf(dumps[dumps.length - 1].text) : 'unknown';
    return last === 'wrong' ? (dumps.find(({ text }) => standingOf(text) === 'wrong') ?? 'unknown') : last;
  }

  private compare(made: Module): Standing {
    const { example } = this;
    const { dataLayout, triple } = made;
    const module = { ...readModule(example.files['before.ll'], 'before.ll'), dataLayout, triple };
    const name = example.function ?? judgedFunctions(module)[0].name;
    const [before, after] = [programOf(module, name), programOf(made, name)];
    if (!before || !after) return 'unknown';
    const input = typedInput(example);
    const options = {
      effort: thorough,
      link: judgeOptionsOf({ maxUlp: example.maxUlp, launch: example.launch }).link,
      givenInputs: input === undefined ? undefined : givenInputs.bind(undefined, [rowOfArgs(input)]),
    };
    try {
      const { verdict } = comparePrograms({ before, after, wanted: name }, options);
      return verdict === 'mismatch'
        ? 'wrong'
        : ['proved', 'passed', 'unchanged'].includes(verdict)
          ? 'right'
          : 'unknown';
    } catch (error) {
      return unlessRefused(error) ?? 'unknown';
    }
  }
}
