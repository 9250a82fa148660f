// Runs every benchmark in this folder, or those named as arguments. Each module exports `async function run()`.
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';

const available = readdirSync(new URL('.', import.meta.url))
  .filter((file) => file.endsWith('.js') && file !== 'main.js')
  .map((file) => file.slice(0, -'.js'.length))
  .sort();
const named = process.argv.slice(2).map((name) => name.replace(/^bench\/|\.js$/g, ''));
const unknown = named.find((name) => !available.includes(name));
if (unknown !== undefined) {
  console.error(`there is no benchmark '${unknown}'; there are: ${available.join(', ')}`);
  process.exit(2);
}

console.log(`${cpus()[0]?.model.trim() ?? 'unknown CPU'}, ${availableParallelism()} cores, Node ${process.version}`);
for (const name of named.length > 0 ? named : available) {
  const { run } = await import(`./${name}.js`);
  console.log();
  await run();
}
