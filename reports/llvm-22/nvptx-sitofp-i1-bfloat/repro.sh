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

define bfloat @f(i1 %a) {
entry:
  %v1 = sitofp i1 %a to bfloat
  ret bfloat %v1
}
END

[ -n "$LLC" ] || LLC=$(first llc-22 llc)
need LLC "$LLC"
echo "$LLC: $("$LLC" --version 2>&1 | grep -m 1 'LLVM version')"
llc_on() { file=$1; shift; $limit "$LLC" -mtriple=nvptx64-nvidia-cuda -mcpu=sm_90 "$@" -o - <"$file"; }
compile() { llc_on "$@" $LLC_FLAGS; }

cat <<'END'
input     %a = 0x1 (1)
END

cat >"$work/wrong" <<'END'
.visible .func (.param .align 2 .b8 func_retval0[2]) f(
 .param .b32 f_param_0
)
{
 ld.param.b8 %rs1, [f_param_0];
 and.b16 %rs2, %rs1, 1;
 setp.ne.b16 %p1, %rs2, 0;
 selp.b32 %r1, 1, 0, %p1;
 cvt.rn.bf16.s32 %rs3, %r1;
 st.param.b16 [func_retval0], %rs3;
 ret;
}
END

listing() { tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d'; }
compile "$work/before.ll" >"$work/output" || cannot_tell "the compiler failed"
listing <"$work/output" >"$work/after"
if cmp -s "$work/wrong" "$work/after"; then
cat <<'END'
expected  0xbf80 (-1)
actual    0x3f80 (1)
END
wrong "the output is the one in which halfcheck found this result"
fi
diff "$work/wrong" "$work/after"
opcodes() { awk '/^ / && $1 !~ /^(ld|st|([sv]_)?mov|s_(wait|nop|delay|clause)|[.])/ { print $1 }' "$1" | sort; }
[ -n "$(opcodes "$work/after")" ] || cannot_tell "the compiler prints no instructions"
[ "$(opcodes "$work/after")" = "$(opcodes "$work/wrong")" ] && cannot_tell "the same operations have other operands"
version=$("$LLC" --version | sed -n 's/.*LLVM version \([0-9]*\).*/\1/p' | grep . || echo 999)
[ $version -lt 22 ] && cannot_tell "an older llc may have the same fault in other instructions"
right "the wrong instructions are gone; those in their place were not run"
