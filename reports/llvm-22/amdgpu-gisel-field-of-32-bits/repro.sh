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
target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %a) {
entry:
  %v1 = sdiv i32 -2147483648, %a
  ret i32 %v1
}
END

[ -n "$LLC" ] || LLC=$(first llc-22 llc)
need LLC "$LLC"
echo "$LLC: $("$LLC" --version 2>&1 | grep -m 1 'LLVM version')"
llc_on() { file=$1; shift; $limit "$LLC" -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel "$@" -o - <"$file"; }
compile() { llc_on "$@" $LLC_FLAGS; }

cat <<'END'
input     %a = 0x00000001 (1)
END

cat >"$work/wrong" <<'END'
 .amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
f:
 s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
 v_ashrrev_i32_e32 v3, 31, v0
 s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
 v_add_nc_u32_e32 v0, v0, v3
 v_xor_b32_e32 v4, v0, v3
 s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2)
 v_cvt_f32_u32_e32 v0, v4
 v_sub_nc_u32_e32 v1, 0, v4
 v_rcp_f32_e32 v0, v0
 s_waitcnt_depctr depctr_va_vdst(0)
 v_mul_f32_e32 v0, 0x4f7ffffe, v0
 s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
 v_cvt_u32_f32_e32 v5, v0
 v_mul_lo_u32 v2, v1, v5
 s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
 v_mad_u64_u32 v[0:1], null, v5, v2, 0
 v_dual_mov_b32 v2, 0 :: v_dual_add_nc_u32 v1, v5, v1
 s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
 v_lshrrev_b64 v[0:1], 1, v[1:2]
 v_bfe_u32 v0, v0, 0, 32
 s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2)
 v_mul_lo_u32 v1, v0, v4
 v_add_nc_u32_e32 v2, 1, v0
 v_sub_nc_u32_e32 v1, 0x80000000, v1
 s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2)
 v_sub_nc_u32_e32 v5, v1, v4
 v_cmp_ge_u32_e32 vcc_lo, v1, v4
 v_dual_cndmask_b32 v0, v0, v2 :: v_dual_cndmask_b32 v1, v1, v5
 s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_2)
 v_add_nc_u32_e32 v2, 1, v0
 v_cmp_ge_u32_e32 vcc_lo, v1, v4
 v_not_b32_e32 v1, v3
 s_delay_alu instid0(VALU_DEP_3) | instskip(NEXT) | instid1(VALU_DEP_1)
 v_cndmask_b32_e32 v0, v0, v2, vcc_lo
 v_xnor_b32_e32 v0, v3, v0
 s_delay_alu instid0(VALU_DEP_1)
 v_sub_nc_u32_e32 v0, v0, v1
 s_setpc_b64 s[30:31]
END

listing() { tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^ ?[.]amdgpu_(pal_)?metadata/,$d; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end|set |protected|fill [0-9]+. 4. 32|amdhsa_(code|exception|next|reserve|accum|tg_|uses|workgroup_pro|memory|forward|shared|inst))|$)/d'; }
compile "$work/before.ll" >"$work/output" || cannot_tell "the compiler failed"
listing <"$work/output" >"$work/after"
if cmp -s "$work/wrong" "$work/after"; then
cat <<'END'
expected  0x80000000 (-2147483648)
actual    0xfffffffe (-2)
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
