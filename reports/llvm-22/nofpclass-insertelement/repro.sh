#!/bin/sh
# Exits 1 while the bug is there, 0 once it is fixed, and 2 if it cannot tell.
# It compiles the program, and looks for the same crash.
# Tools are taken from the PATH. To try another: OPT=build/bin/opt sh repro.sh

cannot_tell() { echo "cannot tell: $*"; exit 2; }
wrong() { echo "the bug is there: $*"; exit 1; }
right() { echo "the bug is not there: $*"; exit 0; }
# Prints the first of these programs that is on the PATH, or else the last.
first() { for name; do command -v "$name" >/dev/null && break; done; echo "$name"; }
need() { command -v "$2" >/dev/null || cannot_tell "$2 is not on the PATH; name it with $1=..."; }
exec </dev/null
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
trap 'exit 2' HUP INT TERM
export LC_ALL=C LLVM_DISABLE_SYMBOLIZATION=1
limit=

cat >"$work/before.ll" <<'END'
define nofpclass(nan) <1 x half> @f(half %a, <1 x half> %b, i32 %c) {
entry:
  %v1 = fmul half %a, 0xH0000
  %v2 = insertelement <1 x half> %b, half %v1, i32 %c
  ret <1 x half> %v2
}
END

[ -n "$OPT" ] || OPT=$(first opt-22 opt)
need OPT "$OPT"
echo "$OPT: $("$OPT" --version 2>&1 | grep -m 1 'LLVM version')"
passes='instcombine<no-verify-fixpoint>'
# Before LLVM 18, instcombine has no such option.
"$OPT" -disable-output -passes="$passes" >/dev/null 2>&1 || passes=instcombine
compile() { $limit "$OPT" -S -passes="${PASSES:-$passes}" <"$1"; }

compile "$work/before.ll" >"$work/after" 2>"$work/log"
status=$?
echo "expected status 0, actual status $status"
[ $status -eq 0 ] && { [ -s "$work/after" ] || cannot_tell "the compiler prints nothing"; right "it compiles"; }
head -n 20 "$work/log"
grep -Eq -e 'LLVM ERROR:.*Broken module found' "$work/log" && grep -Eq -e 'Instruction does not dominate all uses!' "$work/log" && wrong 'LLVM ERROR: Broken module found: Instruction does not dominate all uses!'
cannot_tell "the compiler fails in another way"
