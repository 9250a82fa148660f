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
target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define half @f(half %a, i32 %b) {
entry:
  %v1 = call half @llvm.ldexp.f16.i32(half %a, i32 %b)
  ret half %v1
}

declare half @llvm.ldexp.f16.i32(half, i32)
END

[ -n "$LLC" ] || LLC=$(first llc-22 llc)
need LLC "$LLC"
echo "$LLC: $("$LLC" --version 2>&1 | grep -m 1 'LLVM version')"
llc_on() { file=$1; shift; $limit "$LLC" -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 "$@" -o - <"$file"; }
compile() { llc_on "$@" $LLC_FLAGS; }

cat <<'END'
input     %a = 0x3c00 (1), %b = 0x80000000 (-2147483648)
END

cat >"$work/wrong" <<'END'
.visible .func (.param .align 2 .b8 func_retval0[2]) f(
 .param .align 2 .b8 f_param_0[2],
 .param .b32 f_param_1
)
{
 ld.param.b16 %rs1, [f_param_0];
 mov.b16 %rs2, 0x7800;
 mul.rn.f16 %rs3, %rs1, %rs2;
 mul.rn.f16 %rs4, %rs3, %rs2;
 ld.param.b32 %r1, [f_param_1];
 setp.gt.u32 %p1, %r1, 30;
 selp.b16 %rs5, %rs4, %rs3, %p1;
 mov.b16 %rs6, 0x3000;
 mul.rn.f16 %rs7, %rs1, %rs6;
 mul.rn.f16 %rs8, %rs7, %rs6;
 setp.lt.u32 %p2, %r1, -17;
 selp.b16 %rs9, %rs8, %rs7, %p2;
 setp.lt.s32 %p3, %r1, -14;
 selp.b16 %rs10, %rs9, %rs1, %p3;
 setp.gt.s32 %p4, %r1, 15;
 selp.b16 %rs11, %rs5, %rs10, %p4;
 add.s32 %r2, %r1, -15;
 min.s32 %r3, %r1, 45;
 add.s32 %r4, %r3, -30;
 selp.b32 %r5, %r4, %r2, %p1;
 add.s32 %r6, %r1, 3;
 max.s32 %r7, %r1, -20;
 add.s32 %r8, %r7, 6;
 selp.b32 %r9, %r8, %r6, %p2;
 selp.b32 %r10, %r9, %r1, %p3;
 selp.b32 %r11, %r5, %r10, %p4;
 add.s32 %r12, %r11, 15;
 cvt.u16.u32 %rs12, %r12;
 shl.b16 %rs13, %rs12, 10;
 mul.rn.f16 %rs14, %rs11, %rs13;
 st.param.b16 [func_retval0], %rs14;
 ret;
}
END

listing() { tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d'; }
compile "$work/before.ll" >"$work/output" || cannot_tell "the compiler failed"
listing <"$work/output" >"$work/after"
if cmp -s "$work/wrong" "$work/after"; then
cat <<'END'
expected  0x0000 (0)
actual    0x0010 (9.536743e-7)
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
