// The parts of a repro.sh that look only at how the compiler ends and at what it prints.

import { constants } from 'node:os';
import { inlineSuffix, rejectionPrefix } from '../subjects/common/ptxas.ts';
import { shellQuote } from '../system/shell.ts';
import { llcVersion, toolVariable } from './compiler.ts';
import { listingFilter, listingOf, type Noise } from './listing.ts';
import { fileInWork, hereDocument, paragraphs } from './shell-text.ts';

/** The message as a pattern, with a gap for each part that halfcheck made general. */
function patternOf(message: string): string {
  const pieces = message.split(/0x\.\.\.|[%@]_|(?<=:) |\bat |\d+(?![a-z])| did not reach/).map((piece) => piece.trim());
  return pieces.flatMap((piece) => (piece ? piece.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&') : [])).join('.*');
}

/** A test for the shell, of `$status` and `$work/log`. */
function sameCrash(reason: string): string {
  const logHas = (text: string): string => `grep -Eq -e ${shellQuote(patternOf(text))} "$work/log"`;
  if (reason.startsWith('timed out')) return '[ $status -eq 124 ]';
  const [, signal] = /^killed by (SIG\w+)/.exec(reason) ?? [];
  if (signal) return `[ $status -eq ${128 + constants.signals[signal as NodeJS.Signals]} ]`;
  const [, status, complaint] = /^exited with status (\d+)(?:: (.*))?/.exec(reason) ?? [];
  if (status) return [`[ $status -eq ${status} ]`, ...(complaint ? [logHas(complaint)] : [])].join(' && ');
  const broken = /^(LLVM ERROR: Broken \w+ found): (.*)/.exec(reason);
  return (broken ? broken.slice(1) : [reason]).map(logHas).join(' && ');
}

export function crashScript(reason: string, flags: string): string {
  return `compile "$work/before.ll"${flags} >"$work/after" 2>"$work/log"
status=$?
echo "expected status 0, actual status $status"
[ $status -eq 0 ] && { [ -s "$work/after" ] || cannot_tell "the compiler prints nothing"; right "it compiles"; }
head -n 20 "$work/log"
${sameCrash(reason)} && wrong ${shellQuote(reason)}
cannot_tell "the compiler fails in another way"`;
}

/** For PTX that ptxas rejects. */
export function rejectionScript(reason: string): string {
  const message = reason.replace(rejectionPrefix, '').replace(inlineSuffix, '');
  return `${toolVariable('PTXAS', 'ptxas')}
compile "$work/before.ll" >"$work/after.ptx" || cannot_tell "the compiler failed"
sm=$(awk '$1 == ".target" { sub(/^sm_/, "", $2); sub(/,.*/, "", $2); print $2 }' "$work/after.ptx")
"$PTXAS" -arch="compute_$sm" -c "$work/after.ptx" >"$work/log" 2>&1
status=$?
echo "expected status 0 from ptxas, actual status $status"
[ $status -eq 0 ] && right "ptxas accepts the PTX"
head -n 20 "$work/log"
grep -Eq -e ${shellQuote(patternOf(message))} "$work/log" && wrong ${shellQuote(reason)}
cannot_tell "ptxas fails in another way"`;
}

export interface Matching {
  readonly output: string;
  readonly noise: Noise;
  /** What halfcheck found the output to give. */
  readonly results: readonly string[];
  readonly kind: 'opt' | 'llc' | 'command';
  readonly llvmVersion: number | undefined;
}

function otherAssembly(llvmVersion: number | undefined): string {
  const older = `${llcVersion}
[ $version -lt ${llvmVersion} ] && cannot_tell "an older llc may have the same fault in other instructions"\n`;
  return `opcodes() { awk '/^ / && $1 !~ /^(ld|st|([sv]_)?mov|s_(wait|nop|delay|clause)|[.])/ { print $1 }' "$1" | sort; }
[ -n "$(opcodes "$work/after")" ] || cannot_tell "the compiler prints no instructions"
[ "$(opcodes "$work/after")" = "$(opcodes "$work/wrong")" ] && cannot_tell "the same operations have other operands"
${llvmVersion === undefined ? '' : older}right "the wrong instructions are gone; those in their place were not run"`;
}

const otherIr = (kind: Matching['kind']): string =>
  `${kind === 'opt' ? '(PASSES=verify; compile "$work/before.ll")' : 'cat "$work/before.ll"'} | listing >"$work/same"
cmp -s "$work/same" "$work/after" && right "the program is left as it is"
for name in same wrong after; do sed 's/%[-a-zA-Z0-9_.]*/%/g' "$work/$name" | sort >"$work/$name.shapes"; done
comm -23 "$work/same.shapes" "$work/wrong.shapes" >"$work/replaced"
[ -s "$work/replaced" ] && [ -z "$(comm -23 "$work/replaced" "$work/after.shapes")" ] &&
  right "all the instructions that were wrongly replaced are kept"
cannot_tell "the output is another, and no run here can show this fault"`;

export function matchingScript({ output, noise, results, kind, llvmVersion }: Matching): string {
  return paragraphs(
    fileInWork('wrong', listingOf(output, noise).join('\n')),
    `listing() { ${listingFilter(noise)}; }
compile "$work/before.ll" >"$work/output" || cannot_tell "the compiler failed"
listing <"$work/output" >"$work/after"
if cmp -s "$work/wrong" "$work/after"; then
${hereDocument('cat', results.join('\n'))}
wrong "the output is the one in which halfcheck found this result"
fi
diff "$work/wrong" "$work/after"
${kind === 'llc' ? otherAssembly(llvmVersion) : otherIr(kind)}`,
  );
}
