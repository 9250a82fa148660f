// Compiles the sources for one run of the tests, which takes about a second and saves minutes: Node runs plain modules
// faster than those that vitest has transformed, and starts a bundle in a third of the time that hundreds of files take.
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { build } from 'rolldown';
import { engineFlags } from '../../src/system/engine-flags.ts';
import { makeScript, prepareBytecode } from './bytecode.js';

const root = fileURLToPath(new URL('../..', import.meta.url));
const sources = ['interp', 'fuzz', 'src'].flatMap((folder) =>
  readdirSync(join(root, folder), { recursive: true }).flatMap((name) =>
    name.endsWith('.ts') ? join(folder, name) : [],
  ),
);
const isProgram = (source) => /\/(?:cli\/main|worker|starter)\.ts$/.test(source);
const builtAs = (folder, kind, path) => join(folder, kind, path.replace(/\.ts$/, '.js'));
const urlOf = (path) => JSON.stringify(pathToFileURL(path).href);

/** Code finds its files from where its source lies, and its workers among the bundles. */
const inPlace = (folder) => ({
  name: 'in-place',
  transform: {
    filter: { code: 'import.meta.url' },
    handler: (code, id) =>
      code
        .replace(/new URL\('(\.[^']*\.js)', import\.meta\.url\)/g, (_, script) => {
          return `new URL(${urlOf(builtAs(folder, 'programs', relative(root, resolve(dirname(id), script))))})`;
        })
        .replaceAll('import.meta.url', urlOf(id)),
  },
});

/** The tests import some of the same packages, and must get the same instances. */
const sharedPackages = {
  name: 'shared-packages',
  async resolveId(id, importer) {
    if (!importer || /^(?:\.|node:)/.test(id)) return undefined;
    return { id: pathToFileURL((await this.resolve(id, importer)).id).href, external: true };
  },
};

export const mainIn = (folder) => builtAs(folder, 'programs', 'src/cli/main.ts');

/** The first spies on exports, the second adds a format before the other modules are loaded, and the third is this file. */
const needsOwnModules = /(?:system\/outputs\.test\.ts|batch\/formats\.test\.ts|support\/build\.js)$/;

/** A plugin that leads the tests' imports of sources to the compiled modules. */
export const compiledSources = (folder) => ({
  name: 'compiled-sources',
  enforce: 'pre',
  resolveId(id, importer) {
    if (!importer || needsOwnModules.test(importer) || !relative(root, importer).startsWith('test')) return undefined;
    const source = relative(root, resolve(dirname(importer), id));
    return sources.includes(source) ? builtAs(folder, 'modules', source) : undefined;
  },
});

export default async function setup({ config }) {
  const folder = config.env.HALFCHECK_TEST_BUILD;
  const common = { cwd: root, platform: 'node', logLevel: 'silent' };
  await Promise.all([
    build({
      ...common,
      input: Object.fromEntries(
        sources.flatMap((source) => (isProgram(source) ? [] : [[source.replace(/\.ts$/, ''), source]])),
      ),
      preserveEntrySignatures: 'strict',
      treeshake: false,
      plugins: [inPlace(folder), sharedPackages],
      // Each module only passes on its exports from one chunk.
      output: { dir: join(folder, 'modules'), codeSplitting: { groups: [{ name: 'all' }] } },
    }),
    ...sources.filter(isProgram).map((input) =>
      build({
        ...common,
        input,
        plugins: [inPlace(folder)],
        output: { file: builtAs(folder, 'programs', input), codeSplitting: false },
      }),
    ),
  ]);
  writeFileSync(join(folder, 'modules/package.json'), '{ "type": "module" }');
  writeFileSync(join(folder, 'programs/package.json'), '{ "type": "commonjs" }');
  const programs = sources.filter(isProgram).map((source) => builtAs(folder, 'programs', source));
  for (const path of programs) makeScript(path);
  const workers = programs.filter((path) => path.endsWith('worker.js'));
  await Promise.all([
    prepareBytecode([mainIn(folder)], {}),
    // The workers of the command line, and those that a test starts itself.
    prepareBytecode(workers, { set: engineFlags }),
    prepareBytecode(workers, { given: engineFlags }),
  ]);
  return () => rmSync(folder, { recursive: true, force: true });
}
