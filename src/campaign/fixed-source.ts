import { basename } from 'node:path';
import { type PoolEntry, programIn } from '../../fuzz/feedback/pool.ts';
import { named } from '../../fuzz/mutate/seeds.ts';
import type { SourceText } from '../../interp/base/errors.ts';
import { judgedFunctions, type Module, type Program } from '../../interp/ir/module.ts';
import { readModule } from '../../interp/ir/parse/parser.ts';
import { functionsAtOnce } from '../check/check.ts';
import type { JudgeSettings } from '../check/options.ts';
import type { Subject } from '../subjects/common/subject.ts';
import type { SubjectSpec } from '../subjects/open.ts';
import { expandFolders, readIrText } from '../system/ir-files.ts';
import { packagePath } from '../system/version.ts';
import { distilledName, distilledPrograms } from './distilled-set.ts';

/** Some of the gate's programs. Generated and distilled ones have no text, and `f7` is program 7 of the seed. */
export interface FixedFile extends SourceText {
  readonly origin: 'corpus' | 'distilled' | 'generated' | 'user';
  readonly names: readonly string[];
}

/** The programs of a gate, in order, as plain data. */
export interface FixedSet {
  readonly files: readonly FixedFile[];
  /** For the corpus and the user's files. Generated and distilled programs get a campaign's effort. */
  readonly judging: JudgeSettings;
}

export async function corpusFiles(): Promise<FixedFile[]> {
  const files: FixedFile[] = [];
  for (const path of expandFolders([packagePath('corpus')])) {
    const text = await readIrText(path);
    const names = judgedFunctions(readModule(text, path)).map(({ name }) => name);
    files.push({ origin: 'corpus', file: `(corpus)/${basename(path)}`, text, names });
  }
  return files;
}

export function generatedFile(length: number): FixedFile {
  return {
    origin: 'generated',
    file: '(generated)',
    text: '',
    names: Array.from({ length }, (_, index) => `f${index}`),
  };
}

/** How many distilled programs a gate checks by default. A lowering changes nearly all, and machine code costs most. */
export const usualDistilled: Readonly<Record<SubjectSpec['kind'], number>> = {
  opt: 7000,
  command: 7000,
  passes: 2500,
  llc: 600,
  'run-command': 600,
};

export function distilledFile({ kind }: Subject, most: number): FixedFile {
  const names = most > 0 ? distilledPrograms(kind).slice(0, most).map(distilledName) : [];
  return { origin: 'distilled', file: '(distilled)', text: '', names };
}

/** Gives the distilled program of a name. The set is read when the first is asked for. */
export function distilledSource({ kind }: Subject, triple: string | undefined): (name: string) => Program {
  let entries: ReadonlyMap<string, PoolEntry> | undefined;
  return (name) => {
    entries ??= new Map(distilledPrograms(kind).map((entry) => [distilledName(entry), entry]));
    const { module, fn } = named(programIn(entries.get(name) as PoolEntry) as Program, name);
    return { module: { ...module, triple, source: undefined }, fn };
  };
}

export function moduleOf({ origin, file, text }: FixedFile): Module {
  const module = readModule(text, file);
  // Without its source, what a tool cannot read is a verdict on one function, and not the user's mistake.
  return origin === 'user' ? module : { ...module, source: undefined };
}

export function locate({ files }: FixedSet, index: number): { readonly file: FixedFile; readonly offset: number } {
  let [at, offset] = [0, index];
  while (offset >= files[at].names.length) offset -= files[at++].names.length;
  return { file: files[at], offset };
}

/** The size of the chunk that starts at this index. It does not depend on the workers, so neither does any result. */
export function fixedChunkSize(fixed: FixedSet, first: number): number {
  const { file, offset } = locate(fixed, first);
  return Math.min(file.names.length - offset, file.origin === 'generated' ? 100 : functionsAtOnce);
}
