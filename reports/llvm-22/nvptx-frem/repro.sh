#!/bin/sh
# Exits 1 while the bug is there, 0 once it is fixed, and 2 if it cannot tell.
# It compiles the program, and looks for the wrong output, which it does not run.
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
target triple = "nvptx64-nvidia-cuda"

define half @f(half %a, half %b) {
entry:
  %v1 = frem half %a, %b
  ret half %v1
}
END

[ -n "$LLC" ] || LLC=$(first llc-22 llc)
need LLC "$LLC"
echo "$LLC: $("$LLC" --version 2>&1 | grep -m 1 'LLVM version')"
llc_on() { file=$1; shift; $limit "$LLC" -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 "$@" -o - <"$file"; }
compile() { llc_on "$@" $LLC_FLAGS; }

cat <<'END'
input     %a = 0x7400 (16384), %b = 0x1200 (0.0007324219)
END

cat >"$work/wrong" <<'END'
.visible .func (.param .align 2 .b8 func_retval0[2]) f(
 .param .align 2 .b8 f_param_0[2],
 .param .align 2 .b8 f_param_1[2]
)
{
 ld.param.b16 %rs1, [f_param_0];
 ld.param.b16 %rs2, [f_param_1];
 cvt.f32.f16 %r1, %rs2;
 cvt.f32.f16 %r2, %rs1;
 div.rn.f32 %r3, %r2, %r1;
 cvt.rzi.f32.f32 %r4, %r3;
 neg.f32 %r5, %r4;
 fma.rn.f32 %r6, %r5, %r1, %r2;
 testp.infinite.f32 %p1, %r1;
 selp.f32 %r7, %r2, %r6, %p1;
 cvt.rn.f16.f32 %rs3, %r7;
 st.param.b16 [func_retval0], %rs3;
 ret;
}
END

listing() { tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d'; }
compile "$work/before.ll" >"$work/output" || cannot_tell "the compiler failed"
listing <"$work/output" >"$work/after"
if cmp -s "$work/wrong" "$work/after"; then
cat <<'END'
expected  0x0c00 (0.0002441406)
actual    0x9000 (-0.0004882813)
END
wrong "the output is the one in which halfcheck found this result"
fi
diff "$work/wrong" "$work/after"
opcodes() { awk '/^ / && $1 !~ /^(ld|st|mov|[.])/ { print $1 }' "$1" | sort; }
[ -n "$(opcodes "$work/after")" ] || cannot_tell "the compiler prints no instructions"
[ "$(opcodes "$work/after")" = "$(opcodes "$work/wrong")" ] && cannot_tell "the same operations have other operands"
version=$("$LLC" --version | sed -n 's/.*LLVM version \([0-9]*\).*/\1/p' | grep . || echo 999)
[ $version -lt 22 ] && cannot_tell "an older llc may have the same fault in other instructions"
right "the wrong instructions are gone; those in their place were not run"
