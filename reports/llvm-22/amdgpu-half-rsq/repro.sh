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
target triple = "amdgcn-amd-amdhsa"

define half @f(half %a, half %b) {
entry:
  %v1 = call half @llvm.sqrt.f16(half %b), !fpmath !{float 2.5}
  %v2 = fdiv half %a, %v1
  ret half %v2
}

declare half @llvm.sqrt.f16(half)
END

[ -n "$OPT" ] || OPT=$(first opt-22 opt)
need OPT "$OPT"
echo "$OPT: $("$OPT" --version 2>&1 | grep -m 1 'LLVM version')"
passes=amdgpu-codegenprepare
compile() { $limit "$OPT" -S -passes="${PASSES:-$passes}" <"$1"; }

compile "$work/before.ll" >"$work/after" 2>"$work/log"
status=$?
echo "expected status 0, actual status $status"
[ $status -eq 0 ] && { [ -s "$work/after" ] || cannot_tell "the compiler prints nothing"; right "it compiles"; }
head -n 20 "$work/log"
grep -Eq -e 'LLVM ERROR:.*Broken module found' "$work/log" && grep -Eq -e 'Call parameter type does not match function signature!' "$work/log" && wrong 'LLVM ERROR: Broken module found: Call parameter type does not match function signature!'
cannot_tell "the compiler fails in another way"
