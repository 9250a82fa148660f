#!/bin/sh
# Exits 1 while the bug is there, 0 once it is fixed, and 2 if it cannot tell.
# It compiles the program, and looks for the same crash.
# Tools are taken from the PATH. To try another: LLC=build/bin/llc LLC_FLAGS=-O1 sh repro.sh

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

define i64 @f(bfloat %a) {
entry:
  %v1 = call i64 @llvm.lround.i64.bf16(bfloat %a)
  ret i64 %v1
}

declare i64 @llvm.lround.i64.bf16(bfloat)
END

[ -n "$LLC" ] || LLC=$(first llc-22 llc)
need LLC "$LLC"
echo "$LLC: $("$LLC" --version 2>&1 | grep -m 1 'LLVM version')"
llc_on() { file=$1; shift; $limit "$LLC" -mtriple=amdgcn-amd-amdhsa -mcpu=gfx900 "$@" -o - <"$file"; }
compile() { llc_on "$@" $LLC_FLAGS; }

compile "$work/before.ll" >"$work/after" 2>"$work/log"
status=$?
echo "expected status 0, actual status $status"
[ $status -eq 0 ] && { [ -s "$work/after" ] || cannot_tell "the compiler prints nothing"; right "it compiles"; }
head -n 20 "$work/log"
grep -Eq -e 'LLVM ERROR:.*Cannot select:.*i.*= lround' "$work/log" && wrong 'LLVM ERROR: Cannot select: i64 = lround'
cannot_tell "the compiler fails in another way"
