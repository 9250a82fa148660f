// Plants one fault at a time in the optimised GPU kernels of ../shared/gpu, and counts those that `compare` catches.
// No GPU says which faults matter, so every one that is not caught is printed. FILE, FUNCTION and KIND are patterns
// that narrow the choice.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { compare } from '../dist/src/index.js';
import { findExecutable } from '../dist/src/system/executables.js';
import { faultsIn } from './support/kernel-faults.js';
import { measure } from './support/measure.js';

const { FILE = '', FUNCTION = '', KIND = '' } = process.env;
const folder = fileURLToPath(new URL('../../shared/gpu/', import.meta.url));
const files = [
  'cuda_kernels.clang.ll',
  'opencl_kernels.spir64.ll',
  'triton/add_h.sm90.ll',
  'triton/softmax_h.sm90.ll',
  'triton/to_e5m2.sm90.ll',
];

/** With `__nvvm_reflect` answered, since a fault in the branch that it rules out could not matter. */
function optimised(file) {
  const words = file.startsWith('cuda') ? ['-mcpu=sm_90', '-passes=nvvm-reflect,default<O3>'] : ['-passes=default<O3>'];
  return execFileSync('opt-22', ['-S', ...words, folder + file], { encoding: 'utf8', stdio: 'pipe' });
}

/** A fault may call a function that the module does not declare yet. */
function declaring(module) {
  const calls = [...module.matchAll(/call (?:spir_func )?(?:\w+ )*?(\w+|<[^>]*>) (@_Z\w+)\((.*)\)/g)];
  const missing = new Map(
    calls.filter(([, , name]) => !new RegExp(`^de.* ${name}\\(`, 'm').test(module)).map((call) => [call[2], call]),
  );
  const typesOf = (operands) => operands.replaceAll(/ (?:noundef )?(?:nonnull )?[%\w.]+(?=,|$)/g, '');
  return [
    module,
    ...[...missing.values()].map(
      ([, result, name, operands]) => `declare spir_func ${result} ${name}(${typesOf(operands)})`,
    ),
  ].join('\n');
}

function outcomesIn(file) {
  const module = optimised(file);
  return [...module.matchAll(/^define .*_kernel .*@(\w+)\(.*\n(?:.*\n)*?}$/gm)]
    .filter(([, name]) => new RegExp(FUNCTION).test(name))
    .flatMap(([text, name]) =>
      faultsIn(text)
        .filter(({ kind }) => new RegExp(KIND).test(kind))
        .map(({ kind, site, planted }) => {
          const wrong = declaring(module.replace(text, () => planted));
          const [{ verdict, reason }] = compare(module, wrong, { function: name }).results;
          if (verdict !== 'mismatch')
            console.log(`  ${verdict}: ${kind} in ${name}: ${site.slice(0, 110)}${reason ? `\n    ${reason}` : ''}`);
          return { kind, isCaught: verdict === 'mismatch' };
        }),
    );
}

export async function run() {
  if (!findExecutable('opt-22') || !existsSync(folder))
    return console.log('gpu-faults: skipped, as it needs opt-22 and ../shared/gpu');
  const { value: outcomes, cpu } = await measure(() =>
    files.filter((file) => new RegExp(FILE).test(file)).flatMap(outcomesIn),
  );
  for (const kind of [...new Set(outcomes.map((each) => each.kind)), 'all']) {
    const own = outcomes.filter((each) => kind === 'all' || each.kind === kind);
    console.log(`${kind.padEnd(18)} ${own.filter(({ isCaught }) => isCaught).length} of ${own.length} caught`);
  }
  console.log(`${cpu.toFixed(0)} s of CPU`);
}
