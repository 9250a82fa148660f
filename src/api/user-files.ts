import { InputError } from '../../interp/base/errors.ts';
import { definitionLocation } from '../../interp/ir/debug-locations.ts';
import { type IrFunction, isDefined, judgedFunctions, type Module, programOf } from '../../interp/ir/module.ts';
import type { UserFile } from '../campaign/sharing/shared-check.ts';
import { functionFilter, noFunctionIn } from '../check/chosen-functions.ts';
import { type CompilerOptions, compileSource, type Reader } from '../sources/compile.ts';
import { readableNames, symbolsFor } from '../sources/readable-names.ts';
import { type SubjectOptions, subjectSpec, tripleOf } from '../subjects/choice.ts';
import { optionValues } from '../subjects/common/llvm-options.ts';
import { openSubject } from '../subjects/open.ts';
import { expandFolders, expandWithSources, readIrFile } from '../system/ir-files.ts';
import { languageOf } from '../system/languages.ts';
import type { FunctionResult } from '../triage/evidence.ts';
import { isOwnFile, placeOfFunction } from '../triage/source-place.ts';
import type { Listener } from './options.ts';

export const fileOf = ({ source }: Module): string => source?.file ?? '<input>';

/** Reads all files before any is checked, so that a bad one is refused at once. */
export async function readModules(paths: readonly string[]): Promise<Module[]> {
  const modules: Module[] = [];
  for (const path of new Set(expandFolders(paths))) modules.push(await readIrFile(path));
  return modules;
}

async function readerOf(choice: SubjectOptions): Promise<Reader> {
  const spec = subjectSpec(choice);
  const triple = 'triple' in spec ? spec.triple : tripleOf(choice);
  const llvmVersion = spec.kind === 'passes' ? undefined : (await openSubject(spec)).llvmVersion;
  const processor = 'flags' in spec ? optionValues(spec.flags, 'mcpu').at(-1) : undefined;
  return { triple, llvmVersion, processor, isBackEnd: spec.kind === 'llc' };
}

export interface Programs {
  readonly modules: Module[];
  /** For `llc`, it has the processor that the source files were compiled for, unless its own flags name one. */
  readonly subject: SubjectOptions;
}

/** The same, with source files compiled to IR for this subject. */
export async function readPrograms(
  paths: readonly string[],
  given: SubjectOptions,
  options: CompilerOptions,
  { onWarning }: Listener,
): Promise<Programs> {
  const files = [...new Set(expandWithSources(paths, onWarning))];
  const isForGpu = given.llc !== undefined && files.length > 0 && files.every((file) => languageOf(file) === 'cuda');
  const choice = isForGpu ? { ...given, target: given.target ?? 'nvptx64' } : given;
  const usesRustc = new Set(files.filter(languageOf).map((file) => languageOf(file) === 'rust'));
  if (options.cflags && usesRustc.size > 1)
    throw new InputError('--cflags would go to both clang and rustc; check the Rust files apart from the others');
  let reader: Reader | undefined;
  const modules: Module[] = [];
  let processor: readonly string[] = [];
  let ptxVersion: string | undefined;
  for (const file of files) {
    const language = languageOf(file);
    if (!language) {
      modules.push(await readIrFile(file));
      continue;
    }
    reader ??= await readerOf(choice);
    const compiled = await compileSource(file, language, options, reader);
    modules.push(compiled.module);
    if (compiled.llcFlags.length > 0) processor = compiled.llcFlags;
    if (reader.triple?.startsWith('nvptx')) ptxVersion ??= compiled.ptxVersion;
  }
  const own = choice.llcFlags ?? [];
  const keepsOwn = processor.length === 0 || own.some((flag) => /^--?m(?:cpu|attr)\b/.test(flag));
  const flags = keepsOwn ? own : [...processor, ...own];
  const llcFlags = ptxVersion && !/\+ptx\d/.test(flags.join()) ? [...flags, ptxVersion] : flags;
  return { modules, subject: llcFlags === own ? choice : { ...choice, llcFlags } };
}

/** Gives what adds a function's readable name to its result, and its place in the source if the result has none. */
export function sourceNamer(modules: readonly Module[]): <Result extends FunctionResult>(result: Result) => Result {
  const byFile = new Map(modules.map((module) => [fileOf(module), module]));
  return (result) => {
    const module = byFile.get(result.file);
    const program = module && programOf(module, result.function);
    if (!program) return result;
    const demangled = readableNames(module).get(result.function);
    const source = result.source ?? placeOfFunction(program, result.file);
    return { ...result, ...(demangled && { demangled }), ...(source && { source }) };
  };
}

export function insistOnFunction(module: Module): Module {
  if ([...module.functions.values()].some(isDefined)) return module;
  throw new InputError(noFunctionIn(fileOf(module), module));
}

/** An inline function or template from a library's header. Like an internal one, it is checked through its callers. */
function isFromLibrary(module: Module, fn: IrFunction): boolean {
  if (!languageOf(fileOf(module)) || !fn.linkage.includes('linkonce_odr')) return false;
  const location = definitionLocation(module, fn);
  return !location || !isOwnFile(location.file, fileOf(module));
}

export function functionsToCheck(
  modules: readonly Module[],
  wanted: readonly string[] | undefined,
  { onWarning }: Listener,
): UserFile[] {
  const files = modules.map((module) => ({
    file: fileOf(module),
    module,
    names: judgedFunctions(module)
      .filter((fn) => !isFromLibrary(module, fn))
      .map(({ name }) => name),
  }));
  const empty = files.filter(({ names }) => names.length === 0).map(({ file, module }) => noFunctionIn(file, module));
  if (empty.length > 0 && empty.length === files.length) throw new InputError(empty[0]);
  for (const message of empty) onWarning(message);
  const isWanted = functionFilter(
    symbolsFor(modules, wanted),
    files.flatMap(({ names }) => names),
  );
  return files.map((file) => ({ ...file, names: file.names.filter(isWanted) })).filter(({ names }) => names.length > 0);
}
