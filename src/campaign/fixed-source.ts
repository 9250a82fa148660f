import { basename } from 'node:path';
import type { GeneratorOptions } from '../../fuzz/generator/draft/features.ts';
import { judgedFunctions, type Module, type Program, programOf } from '../../interp/ir/module.ts';
import { mergeModules } from '../../interp/ir/reach.ts';
import { programAt } from '../campaign/programs.ts';
import { expandFolders, readIrFile } from '../system/ir-files.ts';
import { packagePath } from '../system/version.ts';
import { obstacleTo } from './obstacles.ts';

/** Functions that go to the subject together. */
export interface Source {
  readonly origin: 'corpus' | 'generated' | 'user';
  readonly file: string;
  readonly module: Module;
  readonly names: readonly string[];
  /** For each function that the subject is not given, what it cannot take. */
  readonly obstacles?: ReadonlyMap<string, string>;
}

export async function corpusSources(limits: GeneratorOptions): Promise<Source[]> {
  const sources: Source[] = [];
  for (const path of expandFolders([packagePath('corpus')])) {
    // Without its source, what a tool cannot read is a verdict on one function, and not the user's mistake.
    const module = { ...(await readIrFile(path)), source: undefined };
    const names = judgedFunctions(module).map(({ name }) => name);
    const obstacles = names.flatMap((name): [string, string][] => {
      const obstacle = obstacleTo(programOf(module, name) as Program, limits);
      return obstacle === undefined ? [] : [[name, obstacle]];
    });
    sources.push({
      origin: 'corpus',
      file: `(corpus)/${basename(path)}`,
      module,
      names,
      obstacles: new Map(obstacles),
    });
  }
  return sources;
}

const generatedAtOnce = 200;

/** The first programs of the campaign with this seed. They are made as they are needed. */
export function* generatedSources(seed: number, count: number, limits: GeneratorOptions): Generator<Source> {
  for (let first = 0; first < count; first += generatedAtOnce) {
    const length = Math.min(generatedAtOnce, count - first);
    const programs = Array.from({ length }, (_, offset) => programAt(seed, first + offset, limits));
    yield {
      origin: 'generated',
      file: '(generated)',
      module: mergeModules(programs.map(({ module }) => module)),
      names: programs.map(({ fn }) => fn.name),
    };
  }
}
