#!/bin/sh
# Exits 1 while the bug is there, 0 once it is fixed, and 2 if it cannot tell.
# It compiles the program, and looks for the wrong output, which it does not run.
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
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define <4 x half> @f(half %a, half %b) {
entry:
  %v1 = fadd half %b, 0xH0000
  %v2 = insertelement <4 x half> zeroinitializer, half %a, i32 0
  %v3 = insertelement <4 x half> %v2, half %v1, i32 1
  ret <4 x half> %v3
}
END

[ -n "$OPT" ] || OPT=$(first opt-22 opt)
need OPT "$OPT"
echo "$OPT: $("$OPT" --version 2>&1 | grep -m 1 'LLVM version')"
passes=slp-vectorizer
compile() { $limit "$OPT" -mattr=+avx2,+f16c -S -passes="${PASSES:-$passes}" <"$1"; }

cat <<'END'
input     %a = 0x7c01 (nan), %b = 0x0000 (0)
where     lane 0
END

cat >"$work/wrong" <<'END'
define <4 x half> @f(half %a, half %b) #0 {
entry:
 %0 = insertelement <2 x half> poison, half %a, i32 0
 %1 = insertelement <2 x half> %0, half %b, i32 1
 %2 = fadd <2 x half> %1, <half 0xH8000, half 0xH0000>
 %3 = shufflevector <2 x half> %2, <2 x half> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison>
 %v31 = shufflevector <4 x half> zeroinitializer, <4 x half> %3, <4 x i32> <i32 4, i32 5, i32 2, i32 3>
 ret <4 x half> %v31
}
attributes #0 = { "target-features"="+avx2,+f16c" }
END

listing() { tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|$)/d'; }
compile "$work/before.ll" >"$work/output" || cannot_tell "the compiler failed"
listing <"$work/output" >"$work/after"
if cmp -s "$work/wrong" "$work/after"; then
cat <<'END'
expected  [0x7c01 (nan), 0x0000 (0), 0x0000 (0), 0x0000 (0)]
actual    [0x7e00 (nan), 0x0000 (0), 0x0000 (0), 0x0000 (0)]
END
wrong "the output is the one in which halfcheck found this result"
fi
diff "$work/wrong" "$work/after"
(PASSES=verify; compile "$work/before.ll") | listing >"$work/same"
cmp -s "$work/same" "$work/after" && right "the program is left as it is"
for name in same wrong after; do sed 's/%[-a-zA-Z0-9_.]*/%/g' "$work/$name" | sort >"$work/$name.shapes"; done
comm -23 "$work/same.shapes" "$work/wrong.shapes" >"$work/replaced"
[ -s "$work/replaced" ] && [ -z "$(comm -23 "$work/replaced" "$work/after.shapes")" ] &&
  right "all the instructions that were wrongly replaced are kept"
cannot_tell "the output is another, and no run here can show this fault"
