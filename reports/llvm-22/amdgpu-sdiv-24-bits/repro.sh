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
target triple = "amdgcn-amd-amdhsa"

define half @f(i16 %a) {
entry:
  %v1 = sext i16 %a to i32
  %v2 = sdiv i32 -8388608, %v1
  %v3 = sitofp i32 %v2 to half
  ret half %v3
}
END

[ -n "$OPT" ] || OPT=$(first opt-22 opt)
need OPT "$OPT"
echo "$OPT: $("$OPT" --version 2>&1 | grep -m 1 'LLVM version')"
passes=amdgpu-codegenprepare
compile() { $limit "$OPT" -S -passes="${PASSES:-$passes}" <"$1"; }

cat <<'END'
input     %a = 0xffff (-1)
END

cat >"$work/wrong" <<'END'
define half @f(i16 %a) {
entry:
 %v1 = sext i16 %a to i32
 %0 = xor i32 -8388608, %v1
 %1 = ashr i32 %0, 30
 %2 = or i32 %1, 1
 %3 = sitofp i32 %v1 to float
 %4 = call fast float @llvm.amdgcn.rcp.f32(float %3)
 %5 = fmul fast float 0xC160000000000000, %4
 %6 = call fast float @llvm.trunc.f32(float %5)
 %7 = fneg fast float %6
 %8 = call fast float @llvm.fma.f32(float %7, float %3, float 0xC160000000000000)
 %9 = fptosi float %6 to i32
 %10 = call fast float @llvm.fabs.f32(float %8)
 %11 = call fast float @llvm.fabs.f32(float %3)
 %12 = fcmp fast oge float %10, %11
 %13 = select i1 %12, i32 %2, i32 0
 %14 = add i32 %9, %13
 %15 = shl i32 %14, 8
 %16 = ashr i32 %15, 8
 %v3 = sitofp i32 %16 to half
 ret half %v3
}
END

listing() { tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|attributes |$)/d'; }
compile "$work/before.ll" >"$work/output" || cannot_tell "the compiler failed"
listing <"$work/output" >"$work/after"
if cmp -s "$work/wrong" "$work/after"; then
cat <<'END'
expected  0x7c00 (inf)
actual    0xfc00 (-inf)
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
