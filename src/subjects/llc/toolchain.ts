import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cached } from '../../system/cache.ts';
import { SetupError, ToolFailure } from '../../system/errors.ts';
import { findExecutable, installedVersions } from '../../system/executables.ts';
import { withTemporaryFolder } from '../../system/temporary-folder.ts';
import { runTool, type ToolResult } from '../../system/tool.ts';
import { describeFailure, firstLine, logTail, succeeded } from '../../system/tool-failure.ts';
import { packagePath } from '../../system/version.ts';
import { enterSymbol, entrySymbol } from '../native/dispatcher.ts';
import { librariesOf, type Target, wrappingFlag } from './targets.ts';

/** Whether llc passes each type to the conversion helpers in a float register, and not as an integer. */
export interface HelperAbi {
  readonly half: boolean;
  readonly bfloat: boolean;
}

const timeoutMs = 120_000;
const wasmStackBytes = 96 * 2 ** 20;
/** libgcc and glibc have those for 128-bit numbers only on some targets. */
const wideHelper = /^__\w+t[fi](?:[hbsdtx][fi])?\d?$|f128$|^f(?:min|max)imum(?:_num)?l$/;
/** In the attributes of an object for any kind of RVV with floats. */
const hasVectors = '_zve32f';
const placeholders = { objects: '/dev/null', output: 'halfcheck-program' } as const;

function missing(target: Target, complaint: string): SetupError {
  const remedy = target.isFreestanding ? 'clang-22 lld-22' : librariesOf(target).join(' ');
  return new SetupError(`cannot build programs for ${target.name} (${complaint}): install ${remedy}`);
}

export const clangFlagsFor = ({ clangTriple, clangFlags = [] }: Target): string[] => [
  `--target=${clangTriple}`,
  ...clangFlags,
];

const complaintOf = (result: ToolResult): string =>
  firstLine(logTail(result).match(/error: (.*)/)?.[1] ?? describeFailure(result, timeoutMs));

/** Builds programs for one target: our run-time library with clang, and the whole with lld. */
export class Toolchain {
  private readonly target: Target;
  private readonly clang: string;
  /** What clang says it would run to link, after its version. */
  private readonly plan: string;
  private readonly objects = new Map<string, Buffer>();
  /** A finding's program is run several times in a row, on other inputs. */
  private lastLinked: { readonly objects: readonly Buffer[]; readonly program: Buffer } | undefined;

  private constructor(target: Target, clang: string, plan: string) {
    this.target = target;
    this.clang = clang;
    this.plan = plan;
  }

  static async open(target: Target): Promise<Toolchain> {
    const kind = target.emulator
      ? ['-fuse-ld=lld', '-static']
      : ['-nostartfiles', `-Wl,--no-entry,--export=${entrySymbol},--stack-first,-z,stack-size=${wasmStackBytes}`];
    // WebAssembly's linker only warns of a helper with another signature, and lets the call trap.
    const flags = [...kind, `${wrappingFlag},--threads=1,--strip-all${target.emulator ? '' : ',--fatal-warnings'}`];
    const libraries = target.isFreestanding ? [] : ['-lm'];
    const words = [...clangFlagsFor(target), ...flags, placeholders.objects, ...libraries, '-o', placeholders.output];
    const clangs = installedVersions('clang');
    for (const clang of clangs) {
      const result = await runTool(clang, ['-###', ...words], { timeoutMs });
      const toolchain = new Toolchain(target, clang, logTail(result));
      const [linker = ''] = toolchain.linkCommand;
      if (/lld|wasm-ld/.test(linker) && findExecutable(linker)) return toolchain;
    }
    const packages = clangs.length > 0 ? clangs[0].replace('clang', 'lld') : 'clang-22 lld-22';
    throw new SetupError(`running llc's code needs clang and lld of one version: install ${packages}`);
  }

  private get linkCommand(): string[] {
    const line = this.plan.match(/^ ".*/m)?.[0] ?? '';
    return [...line.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, word]) => word.replace(/\\(.)/g, '$1'));
  }

  /** Links the object and the run-time library into a program in the folder, and gives its path. */
  async link(object: Buffer, abi: HelperAbi, folder: string): Promise<string | ToolFailure> {
    const defines = Object.entries(abi).flatMap(([type, on]) =>
      on ? `-D${type.toUpperCase()}_IN_FLOAT_REGISTER` : [],
    );
    const objects = [
      object,
      await this.compile('conversions.c', defines),
      await this.compile('math.c'),
      await this.compile('atomics.c'),
      ...(object.includes(enterSymbol) ? [await this.compile('environment.c')] : []),
      ...(this.target.name === 'riscv64' && object.includes(hasVectors) ? [await this.compile('rvv.c')] : []),
      ...(this.target.emulator ? [await this.compile('main.c')] : []),
      ...(this.target.isFreestanding ? [await this.compile('freestanding/library.c')] : []),
    ];
    const output = join(folder, placeholders.output);
    if (this.lastLinked?.objects.every((last, index) => last.equals(objects[index]))) {
      writeFileSync(output, this.lastLinked.program, { mode: 0o755 });
      return output;
    }
    const paths = objects.map((contents, index) => {
      writeFileSync(join(folder, `${index}.o`), contents);
      return `${index}.o`;
    });
    const [linker, ...words] = this.linkCommand.flatMap((word) => (word === placeholders.objects ? paths : word));
    const result = await runTool(linker, words, { cwd: folder, timeoutMs });
    if (succeeded(result)) {
      this.lastLinked = { objects, program: readFileSync(output) };
      return output;
    }
    const complaint = complaintOf(result);
    if (/^(?:cannot open|unable to find library)/.test(complaint)) throw missing(this.target, complaint);
    const user = logTail(result).match(/^>>> +0\.o:\((.*)\)/m)?.[1];
    const absent = complaint.match(/^undefined symbol: (.*)/)?.[1];
    if (absent && (this.target.isFreestanding || wideHelper.test(absent)))
      return new ToolFailure('unsupported', `a call of ${absent}, which no library for ${this.target.name} has here`, {
        symbol: user,
      });
    return new ToolFailure('unusable', `its code cannot be linked: ${complaint.replace(/^0\.o: /, '')}`, {
      symbol: user,
    });
  }

  private async compile(file: string, defines: readonly string[] = []): Promise<Buffer> {
    const path = packagePath(`runtime/${file}`);
    const flags = [...clangFlagsFor(this.target), '-w', '-O2', '-fno-builtin', '-ffp-contract=off', ...defines];
    const make = (): Promise<Buffer> =>
      withTemporaryFolder(async (folder) => {
        const output = join(folder, 'runtime.o');
        const result = await runTool(this.clang, [...flags, '-c', path, '-o', output], { timeoutMs });
        if (!succeeded(result)) throw missing(this.target, complaintOf(result));
        return readFileSync(output);
      });
    const name = [file, ...defines].join();
    const sources = (): string[] =>
      [file, 'wide.h', 'freestanding/linux.h'].map((each) => readFileSync(packagePath(`runtime/${each}`), 'utf8'));
    const object = this.objects.get(name) ?? (await cached([this.plan, flags, sources()], make));
    this.objects.set(name, object);
    return object;
  }
}
