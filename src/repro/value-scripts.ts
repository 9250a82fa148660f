// The parts of a repro.sh that find the new program's result: by LLVM's constant folder, or by running the code.

import { basename } from 'node:path';
import { spellName } from '../../interp/ir/names.ts';
import type { Feature } from '../../interp/ir/needs.ts';
import { peek } from '../../interp/reference/lanes.ts';
import { asHex, showLane } from '../../interp/reference/shown-values.ts';
import { type Target, wrappingFlag } from '../subjects/llc/targets.ts';
import { clangFlagsFor } from '../subjects/llc/toolchain.ts';
import { enterSymbol } from '../subjects/native/dispatcher.ts';
import { shellQuote } from '../system/shell.ts';
import { oneLine } from '../system/words.ts';
import type { Expectation } from './allowed.ts';
import { llcVersion, newestOf, toolVariable } from './compiler.ts';
import { driverName, probeResults } from './driver.ts';
import { fileInWork, paragraphs, runtimeText } from './shell-text.ts';

function tableRow({ place: { type }, label, expected, allowed, onlyWrong }: Expectation): string {
  const ranges = allowed?.map((range) => [...new Set(range)].map((bits) => asHex(type, bits)).join('-'));
  const wrong = onlyWrong
    ? onlyWrong.value === undefined
      ? 'none'
      : showLane(type, peek(onlyWrong.value), asHex)
    : 'any';
  const digits = Math.ceil(type.widthBits / 4);
  return [
    oneLine(label).replaceAll(';', ','),
    digits,
    ranges ? ranges.join(' ') || 'none' : 'any',
    wrong,
    expected,
  ].join(' ; ');
}

const expectedValues = (expectations: readonly Expectation[]): string =>
  expectations.map(({ expected }) => expected).join(', ') || 'a return';

const judging = (expectations: readonly Expectation[]): string =>
  paragraphs(
    `# place ; hex digits ; the values that LLVM's rules allow ; which others are certainly wrong ; the usual value\n${
      expectations.length > 0 ? fileInWork('allowed', expectations.map(tableRow).join('\n')) : ': >"$work/allowed"'
    }`,
    runtimeText('repro/judge.sh'),
  );

const cleanUp = 'sroa,instsimplify,simplifycfg,gvn,instsimplify';
const unroll = 'loop-simplify,lcssa,loop(loop-rotate),loop-unroll';

/** `opt` with these flags inlines a function into the driver, and folds all of it. They run no peephole pass. */
export function foldingFlags(name: string, more: readonly string[] = []): string {
  const flags = [
    `-passes=forceattrs,cgscc(inline),function(${[cleanUp, unroll, cleanUp, unroll, cleanUp].join(',')})`,
    ...[`${name}:noinline`, `${name}:optnone`, ...more].map((attribute) => `-force-remove-attribute=${attribute}`),
    '-inline-threshold=1000000',
    '-unroll-threshold=1000000',
    '-S',
  ];
  return flags.map(shellQuote).join(' ');
}

export interface Folding {
  readonly name: string;
  readonly driver: string;
  readonly expectations: readonly Expectation[];
  /** Whether the fault is poison, which the folder must be shown. */
  readonly seeksPoison: boolean;
  readonly isOpt: boolean;
  /** If not, the old program is all constants, and the fault may be the folder's own. */
  readonly hasParameters: boolean;
}

export function foldingScript({ name, driver, expectations, seeksPoison, isOpt, hasParameters }: Folding): string {
  const header = `@${spellName(name)}(`;
  return paragraphs(
    `# It calls the function on the input, and shows each result.\n${fileInWork('driver.ll', driver)}`,
    judging(expectations),
    seeksPoison && fileInWork('poison.awk', runtimeText('repro/poison.awk')),
    isOpt ? '[ -n "$FOLD" ] || FOLD=$OPT' : toolVariable('FOLD', newestOf('opt')),
    `decide() (
${seeksPoison ? 'awk -f "$work/poison.awk"' : 'cat'} "$1" | cat - "$work/driver.ll" |
  "$FOLD" ${foldingFlags(name)} >"$work/folded.ll" ||
  cannot_tell "$FOLD cannot read the output"
sed -n '/^define void @${driverName}(/,/^}/p' "$work/folded.ll" >"$work/body"
grep -Eq '^  (br|switch) ' "$work/body" && cannot_tell "the output does not fold to constants"
grep -q '^  unreachable' "$work/body" && wrong ${shellQuote(`expected ${expectedValues(expectations)}, actual undefined behaviour`)}
sed -n -E 's/.*@repro_show[.]i[0-9]+[(]i[0-9]+ (-?[0-9]+|poison|undef)[)].*/\\1/p' "$work/body" >"$work/values"
${
  seeksPoison
    ? `grep -F ${shellQuote(header)} "$1" | grep -q '^define[^@]* noundef ' && grep -q poison "$work/values" &&
  wrong ${shellQuote(`expected ${expectedValues(expectations)}, actual undefined behaviour: the noundef result is poison`)}
`
    : ''
}judge
)`,
    `compile "$work/before.ll" >"$work/after.ll" || cannot_tell "the compiler failed"
decide "$work/after.ll" >"$work/said"
status=$?
[ $status -eq 0 ] && { cat "$work/said"; exit 0; }
${isOpt ? '(PASSES=verify; compile "$work/before.ll")' : 'cat "$work/before.ll"'} >"$work/same.ll"
grep -q '^define' "$work/after.ll" && cmp -s "$work/same.ll" "$work/after.ll" && right "the program is left as it is"
${
  hasParameters
    ? `[ $status -eq 1 ] && ! decide "$work/same.ll" >/dev/null &&
  cannot_tell "$FOLD does not fold the old program to an allowed result; name another opt with FOLD=..."
`
    : ''
}cat "$work/said"
exit $status`,
  );
}

const mainInC = `int printf(const char *, ...), fflush(void *);
void ${driverName}(void);
void repro_show(long long bits) { printf("%lld\\n", bits); fflush(0); }
int main(void) { ${driverName}(); return 0; }
`;

const freestandingMain = `#include "linux.h"
void ${driverName}(void);
void repro_show(long long bits) {
  char text[24], *end = text + sizeof text, *at = end;
  unsigned long long left = bits < 0 ? -(unsigned long long)bits : bits;
  *--at = '\\n';
  do *--at = '0' + left % 10; while (left /= 10);
  if (bits < 0) *--at = '-';
  write(1, at, end - at);
}
int main(int count, char **arguments) { ${driverName}(); return 0; }
`;

const mainInNode = `const code = new WebAssembly.Module(require('fs').readFileSync(process.argv[2]));
const repro_show = (bits) => require('fs').writeSync(1, \`\${bits}\\n\`);
new WebAssembly.Instance(code, { env: { repro_show } }).exports.${driverName}();
`;

/** Far fewer than even an emulator does, so code that takes longer has hung. */
const stepsInSecond = 500_000;

export interface Running {
  readonly target: Target;
  /** For qemu's `-cpu`. */
  readonly models?: readonly string[];
  /** The property that sets the length of its vector registers, if that matters. */
  readonly length?: string;
  readonly driver: string;
  readonly probes: readonly string[];
  readonly expectations: readonly Expectation[];
  /** Whether the fault is that the code traps or hangs. */
  readonly stops: boolean;
  /** How long the reference's run is. */
  readonly steps: number;
  readonly features: ReadonlySet<Feature>;
}

/** Defines `run PROCESSOR`, and sets `$processors` to those that are worth trying. */
function runnersOf(
  { emulator, name, compatibleHost }: Target,
  models = emulator?.processors ?? [],
  length?: string,
): string {
  if (!emulator)
    return `${toolVariable('NODE', 'node')}\nrun() { timeout 20 "$NODE" "$work/main.cjs" "$work/program"; }\nprocessors=any`;
  const emulating = `  [ -n "$QEMU" ] || QEMU=$(first ${emulator.command}-static ${emulator.command})
  need QEMU "$QEMU"
  run() { timeout 20 "$QEMU" -cpu "$1" "$work/program"; }
  processors=${shellQuote(models.map((model) => (length ? `${model},${length}` : model)).join(' '))}`;
  if (length) return emulating.replace(/^ {2}/gm, '');
  return `if [ -z "$QEMU" ] && [ "$(uname -sm)" = "Linux ${compatibleHost === 'x64' ? 'x86_64' : name}" ]; then
  run() { timeout 20 "$work/program"; }
  processors=own
else
${emulating}
fi`;
}

export function runningScript({
  target,
  models,
  length,
  driver,
  probes,
  expectations,
  stops,
  steps,
  features,
}: Running): string {
  const { emulator, isFreestanding, floatHelpersSince } = target;
  const linking = emulator
    ? '-fuse-ld=lld -static'
    : `-nostartfiles -Wl,--no-entry,--import-undefined,--export=${driverName}`;
  const ready = [...probes.flatMap((type) => probeResults[type]), 1];
  const orders = ['HALF,BFLOAT NONE,NONE HALF,NONE NONE,BFLOAT', 'NONE,NONE HALF,BFLOAT HALF,NONE NONE,BFLOAT'];
  const conventions =
    floatHelpersSince === undefined
      ? `conventions='${orders[1]}'`
      : `conventions='${orders[0]}'
[ $version -ge ${floatHelpersSince} ] || conventions='${orders[1]}'`;
  const library = [
    'conversions.c',
    'math.c',
    ...(features.has('fp128') || features.has('x86_fp80') ? ['wide.h'] : []),
    ...(features.has('atomics') ? ['atomics.c'] : []),
    ...(driver.includes(enterSymbol) ? ['environment.c'] : []),
    ...(target.name === 'riscv64' && length ? ['rvv.c'] : []),
    ...(isFreestanding ? ['freestanding/library.c', 'freestanding/linux.h'] : []),
  ].map((name) => fileInWork(basename(name), runtimeText(name)));
  return paragraphs(
    `# It tries some exact conversions and shows a 1. Then it calls the function on the input, and shows each result.\n${fileInWork('driver.ll', driver)}`,
    judging(expectations),
    `# What llc's code may call, since not every C library has these, or has them right.\n${library.join('\n')}`,
    emulator ? fileInWork('main.c', isFreestanding ? freestandingMain : mainInC) : fileInWork('main.cjs', mainInNode),
    toolVariable('CLANG', newestOf('clang')),
    runnersOf(target, models, length),
    `compile "$work/before.ll" -filetype=obj >"$work/before.o" || cannot_tell "the compiler failed"
${llcVersion}
typed=
[ $version -ge 15 ] || typed='s/load volatile \\(.*\\), ptr @/load volatile \\1, \\1* @/'
sed "$typed" "$work/driver.ll" >"$work/typed.ll"
llc_on "$work/typed.ll" -filetype=obj >"$work/driver.o" || cannot_tell "the compiler failed on the driver"`,
    `# Versions of llc pass half and bfloat to the library in different registers.\n${conventions}`,
    `for convention in $conventions; do
  "$CLANG" ${clangFlagsFor(target).join(' ')} -w -O0 -fno-builtin -ffp-contract=off \\
    "-D\${convention%,*}_IN_FLOAT_REGISTER" "-D\${convention#*,}_IN_FLOAT_REGISTER" \\
    "$work"/*.c "$work"/*.o ${linking} ${wrappingFlag}${isFreestanding ? '' : ' -lm'} -o "$work/program" ||
    cannot_tell "the code cannot be linked"
  for processor in $processors; do
    (${stops ? `ulimit -t ${Math.ceil(steps / stepsInSecond) || 1}; ` : ''}run "$processor") >"$work/shown" 2>"$work/log"
    status=$?
    [ "$(head -n ${ready.length} "$work/shown" | tr '\\n' ' ')" = '${ready.join(' ')} ' ] || continue
    [ $status -eq 132 ] && cannot_tell "this processor lacks an instruction"
    [ $status -eq 0 ] || ${stops ? 'wrong "expected a result, actual none:' : 'cannot_tell "there is no result:'} the code ends with status $status"
    tail -n +${ready.length + 1} "$work/shown" >"$work/values"
    judge
  done
done
cannot_tell "the driver does not run as it should. $(head -n 1 "$work/log")"`,
  );
}
