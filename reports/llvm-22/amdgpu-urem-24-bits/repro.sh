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

define i64 @f(i64 %a, i64 %b) {
entry:
  %v1 = lshr i64 %a, 40
  %v2 = urem i64 %v1, 16777213
  %v3 = add i64 %v2, %b
  ret i64 %v3
}
END

[ -n "$OPT" ] || OPT=$(first opt-22 opt)
need OPT "$OPT"
echo "$OPT: $("$OPT" --version 2>&1 | grep -m 1 'LLVM version')"
passes=amdgpu-codegenprepare
compile() { $limit "$OPT" -mcpu=gfx1100 -S -passes="${PASSES:-$passes}" <"$1"; }

cat <<'END'
input     %a = 0xfffffc0000000000 (-4398046511104), %b = 0x0000000000000000 (0)
END

cat >"$work/wrong" <<'END'
define i64 @f(i64 %a, i64 %b) #0 {
entry:
 %v1 = lshr i64 %a, 40
 %0 = trunc i64 %v1 to i32
 %1 = uitofp i32 %0 to float
 %2 = call float @llvm.amdgcn.rcp.f32(float 0x416FFFFFA0000000)
 %3 = fmul float %1, %2
 %4 = call float @llvm.trunc.f32(float %3)
 %5 = fneg float %4
 %6 = call float @llvm.fma.f32(float %5, float 0x416FFFFFA0000000, float %1)
 %7 = fptoui float %4 to i32
 %8 = call float @llvm.fabs.f32(float %6)
 %9 = call float @llvm.fabs.f32(float 0x416FFFFFA0000000)
 %10 = fcmp oge float %8, %9
 %11 = select i1 %10, i32 1, i32 0
 %12 = add i32 %7, %11
 %13 = mul i32 %12, 16777213
 %14 = sub i32 %0, %13
 %15 = and i32 %14, 16777215
 %16 = zext i32 %15 to i64
 %v3 = add i64 %16, %b
 ret i64 %v3
}
attributes #0 = { "target-cpu"="gfx1100" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
END

listing() { tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^(source_filename|target |declare |!|$)/d'; }
compile "$work/before.ll" >"$work/output" || cannot_tell "the compiler failed"
listing <"$work/output" >"$work/after"
if cmp -s "$work/wrong" "$work/after"; then
cat <<'END'
expected  0x0000000000fffffc (16777212)
actual    0x0000000000ffffff (16777215)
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
