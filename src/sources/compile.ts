import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { SourceError } from '../../interp/base/errors.ts';
import type { Module } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { printModule } from '../../interp/ir/printer.ts';
import { SetupError } from '../system/errors.ts';
import { findExecutable, installedVersions } from '../system/executables.ts';
import type { Language } from '../system/languages.ts';
import { withTemporaryFolder } from '../system/temporary-folder.ts';
import { decodeText, readBytes } from '../system/text.ts';
import { compileWithClang } from './clang.ts';
import { withConstructorsCalled } from './constructors.ts';
import { compileCuda } from './cuda.ts';
import { inSyntaxOf } from './older-syntax.ts';
import { choosesProcessor, ptxVersionIn, takeProcessor } from './processor.ts';
import { compileWithRustc, withLibraryInternal } from './rustc.ts';

export interface CompilerOptions {
  /** A clang, or for Rust a rustc. */
  readonly cc?: string;
  readonly cflags?: readonly string[];
}

/** Who is to read the IR. */
export interface Reader {
  readonly triple: string | undefined;
  readonly llvmVersion: number | undefined;
  readonly isBackEnd: boolean;
  /** Its `-mcpu`. */
  readonly processor?: string;
}

export interface CompiledSource {
  readonly module: Module;
  /** For a back end: the processor that `cflags` chose. */
  readonly llcFlags: readonly string[];
  /** For a back end: the flag that names the version of PTX which NVIDIA's headers wrote for. */
  readonly ptxVersion?: string;
}

const opaquePointersSince = 15;

function compilerFor(path: string, language: Language, { cc }: CompilerOptions, { llvmVersion }: Reader): string {
  const isRust = language === 'rust';
  // With files of both kinds, `--cc` names the compiler of one.
  if (cc !== undefined && !basename(cc).includes(isRust ? 'clang' : 'rustc')) return cc;
  const found = (isRust ? ['rustc'] : [`clang-${llvmVersion}`, ...installedVersions('clang')]).find(findExecutable);
  if (found !== undefined) return found;
  throw new SetupError(
    `cannot find ${isRust ? 'rustc' : 'clang'} to compile ${path}: install it, or name one with --cc`,
  );
}

function read(ir: string, path: string, compiler: string): Module {
  try {
    return readModule(ir, path);
  } catch (error) {
    if (!(error instanceof SourceError)) throw error;
    // Its position is in the IR, and would be taken for one in the source.
    throw new SetupError(`cannot read the IR that ${compiler} makes of ${path}: ${error.problem}`);
  }
}

/** The IR of a source file before any pass has run, with debug locations, in syntax that the subject reads. */
export async function compileSource(
  path: string,
  language: Language,
  options: CompilerOptions,
  reader: Reader,
): Promise<CompiledSource> {
  const bytes = await readBytes(path);
  const compiler = compilerFor(path, language, options, reader);
  const { triple, processor, llvmVersion = Number.POSITIVE_INFINITY } = reader;
  const compile = (readFrom: string): Promise<string> => {
    const unit = { path, readFrom, text: decodeText(bytes), compiler, flags: options.cflags ?? [], triple, processor };
    if (language === 'cuda') return compileCuda(unit);
    return language === 'rust' ? compileWithRustc(unit) : compileWithClang(unit, language);
  };
  // Neither compiler reads UTF-16.
  const ir = await (getBOMEncoding(bytes)?.startsWith('utf-16')
    ? withTemporaryFolder((folder) => {
        const copy = join(folder, basename(path));
        writeFileSync(copy, decodeText(bytes));
        return compile(copy);
      })
    : compile(path));
  const whole = read(ir, path, compiler);
  const { module, llcFlags } = reader.isBackEnd ? takeProcessor(whole) : { module: whole, llcFlags: [] };
  const text = printModule(language === 'rust' ? withLibraryInternal(module) : withConstructorsCalled(module));
  if (llvmVersion < opaquePointersSince && /[ (]ptr [%@]/.test(text))
    throw new SetupError(
      `LLVM ${llvmVersion} cannot read the opaque pointers that ${compiler} makes of ${path}; name an older compiler with --cc`,
    );
  return {
    module: read(inSyntaxOf(llvmVersion, text), path, compiler),
    llcFlags: choosesProcessor(options.cflags ?? []) ? llcFlags : [],
    ptxVersion: ptxVersionIn(llcFlags),
  };
}
