import { devNull } from 'node:os';
import { cached } from '../../system/cache.ts';
import { SetupError, ToolFailure } from '../../system/errors.ts';
import { findExecutable } from '../../system/executables.ts';
import { stampOf } from '../../system/file-stamp.ts';
import { runTool, type ToolResult } from '../../system/tool.ts';
import { succeeded } from '../../system/tool-failure.ts';
import { type BlockPaths, throughFiles } from '../native/block-files.ts';
import { type Executable, expectsHang } from '../native/machine.ts';
import { type Demands, featuresIn, processorIn } from './extensions.ts';
import type { Llc } from './llc.ts';
import { type Emulation, isNative, type Target } from './targets.ts';

/** The program stops a hang by itself, so this is only for one that has lost control. */
const runTimeoutMs = 300_000;

/** The nearest that qemu comes to what the flags ask for. */
interface Processor {
  /** For `-cpu`. */
  readonly model: string;
  readonly lacks: readonly string[];
}

/** Runs the programs of one llc: natively if it can, and else under qemu with the extensions that the flags name. */
export class Emulator {
  private readonly target: Target;
  private readonly emulation: Emulation;
  private readonly flags: readonly string[];
  private readonly demands: Demands;
  private readonly qemu: string | undefined;
  private processor: Promise<Processor> | undefined;
  private usualModel: string | undefined;
  private isCompatible: Promise<boolean> | undefined;
  private readonly accepted = new Map<string, Promise<boolean>>();

  private constructor(target: Target, emulation: Emulation, flags: readonly string[], demands: Demands) {
    this.target = target;
    this.emulation = emulation;
    this.flags = flags;
    this.demands = demands;
    this.qemu = [emulation.command, `${emulation.command}-static`].find(findExecutable);
  }

  static async open(target: Target, emulation: Emulation, llc: Llc): Promise<Emulator> {
    const demands = (await emulation.demands?.(llc)) ?? { extensions: [] };
    const emulator = new Emulator(target, emulation, llc.options.flags, demands);
    if (!isNative(target) && target.compatibleHost !== process.arch && emulator.qemu === undefined)
      throw new SetupError(emulator.absence);
    return emulator;
  }

  executable(program: string, folder: string): Executable {
    return async (blocks, vectorBits) => {
      const runWith = (prefix: readonly string[], lack?: string): ReturnType<Executable> => {
        const [command, ...words] = [...prefix, program];
        const slice = expectsHang(blocks) ? ['brief'] : [];
        const start = ({ inputs, out }: BlockPaths): Promise<ToolResult> =>
          runTool(command, [...words, inputs, out, ...slice], { timeoutMs: runTimeoutMs, cwd: folder });
        return throughFiles(folder, runTimeoutMs, start, lack)(blocks);
      };
      const { qemu } = this;
      const needsLength = vectorBits !== undefined && this.demands.vectors;
      if (!needsLength && (await this.runsNatively(program))) return runWith([]);
      if (qemu === undefined && needsLength) return new ToolFailure('unsupported', this.absence);
      if (qemu === undefined) throw new SetupError(this.absence);
      this.processor ??= this.findProcessor(program);
      const processor = await this.processor;
      const model = await this.modelFor(processor, vectorBits, program);
      if (model instanceof ToolFailure) return model;
      if (vectorBits === undefined) this.usualModel = model;
      return runWith([qemu, '-cpu', model], this.lackOf(processor));
    };
  }

  private async runsNatively(program: string): Promise<boolean> {
    if (this.target.compatibleHost !== process.arch || process.platform !== 'linux') return isNative(this.target);
    this.isCompatible ??= runTool(program, [devNull, devNull], { timeoutMs: runTimeoutMs }).then(
      succeeded,
      () => false,
    );
    return this.isCompatible;
  }

  private get absence(): string {
    return `running ${this.target.name} code needs ${this.emulation.command}: install qemu-user`;
  }

  /** The values of `-cpu` that a script should try, once some code has run. */
  get models(): string[] {
    return [...new Set([...(this.usualModel ? [this.usualModel] : []), ...this.emulation.processors])];
  }

  /** What an illegal instruction is put down to. If the flags ask for nothing that qemu may lack, it stays in doubt. */
  private lackOf({ lacks }: Processor): string | undefined {
    const own = this.flags.filter((flag) => !this.target.llcFlags?.includes(flag));
    const named = this.demands.extensions.length > 0 ? lacks : [processorIn(own) ?? [], featuresIn(own)].flat();
    return named.length > 0
      ? `an instruction of ${named.join(' or ')} that ${this.emulation.command} lacks`
      : undefined;
  }

  private async modelFor(
    { model, lacks }: Processor,
    vectorBits: number | undefined,
    program: string,
  ): Promise<string | ToolFailure> {
    const { extensions, vectors } = this.demands;
    const lacking = (what: string): ToolFailure =>
      new ToolFailure('unsupported', `${what}, which ${this.emulation.command} lacks`);
    const misread = extensions.find(({ name, reusesEncodings }) => reusesEncodings && lacks.includes(name));
    if (misread) return lacking(misread.name);
    if (!vectors) return model;
    const bits = vectorBits ?? vectors.leastBits;
    if (bits < vectors.leastBits || bits > vectors.mostBits)
      return new ToolFailure('unsupported', `vector registers of ${bits} bits, which llc's flags rule out`);
    const sized = `${model},${vectors.property(bits)}`;
    return (await this.accepts(sized, program)) ? sized : lacking(`vector registers of ${bits} bits`);
  }

  /** Versions of qemu spell processors and extensions differently, so each is tried on a program without inputs. */
  private async findProcessor(program: string): Promise<Processor> {
    const { processors } = this.emulation;
    const { extensions } = this.demands;
    const firstOf = async (models: readonly string[]): Promise<string | undefined> => {
      for (const model of models) if (await this.accepts(model, program)) return model;
      return undefined;
    };
    const find = async (): Promise<Processor> => {
      let model = (await firstOf(processors.slice(0, -1))) ?? processors[processors.length - 1];
      const lacks: string[] = [];
      for (const { name, spellings } of extensions) {
        const extended = await firstOf(spellings.map((property) => `${model},${property}`));
        if (extended === undefined) lacks.push(name);
        model = extended ?? model;
      }
      return { model, lacks };
    };
    if (extensions.length < 4) return find();
    const key = [stampOf(findExecutable(this.qemu as string) as string), processors, extensions];
    return JSON.parse((await cached(key, async () => Buffer.from(JSON.stringify(await find())))).toString());
  }

  private accepts(model: string, program: string): Promise<boolean> {
    const words = ['-cpu', model, program, devNull, devNull];
    const answer =
      this.accepted.get(model) ?? runTool(this.qemu as string, words, { timeoutMs: runTimeoutMs }).then(succeeded);
    this.accepted.set(model, answer);
    return answer;
  }
}
