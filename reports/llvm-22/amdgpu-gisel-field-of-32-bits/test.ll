; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^ ?[.]amdgpu_(pal_)?metadata/,$d; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end|set |protected|fill [0-9]+. 4. 32|amdhsa_(code|exception|next|reserve|accum|tg_|uses|workgroup_pro|memory|forward|shared|inst))|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x00000001 (1)
; expected  0x80000000 (-2147483648)
; actual    0xfffffffe (-2)

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define i32 @f(i32 %a) {
entry:
  %v1 = sdiv i32 -2147483648, %a
  ret i32 %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}:  .amdgcn_target "amdgcn-amd-amdhsa--gfx1100";f:; s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); v_ashrrev_i32_e32 v3, 31, v0; s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1); v_add_nc_u32_e32 v0, v0, v3; v_xor_b32_e32 v4, v0, v3; s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2); v_cvt_f32_u32_e32 v0, v4; v_sub_nc_u32_e32 v1, 0, v4; v_rcp_f32_e32 v0, v0; s_waitcnt_depctr depctr_va_vdst(0); v_mul_f32_e32 v0, 0x4f7ffffe, v0; s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1); v_cvt_u32_f32_e32 v5, v0; v_mul_lo_u32 v2, v1, v5; s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1); v_mad_u64_u32 v[0:1], null, v5, v2, 0; v_dual_mov_b32 v2, 0 :: v_dual_add_nc_u32 v1, v5, v1; s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1); v_lshrrev_b64 v[0:1], 1, v[1:2]; v_bfe_u32 v0, v0, 0, 32; s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2); v_mul_lo_u32 v1, v0, v4; v_add_nc_u32_e32 v2, 1, v0; v_sub_nc_u32_e32 v1, 0x80000000, v1; s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2); v_sub_nc_u32_e32 v5, v1, v4; v_cmp_ge_u32_e32 vcc_lo, v1, v4; v_dual_cndmask_b32 v0, v0, v2 :: v_dual_cndmask_b32 v1, v1, v5; s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_2); v_add_nc_u32_e32 v2, 1, v0; v_cmp_ge_u32_e32 vcc_lo, v1, v4; v_not_b32_e32 v1, v3; s_delay_alu instid0(VALU_DEP_3) | instskip(NEXT) | instid1(VALU_DEP_1); v_cndmask_b32_e32 v0, v0, v2, vcc_lo; v_xnor_b32_e32 v0, v3, v0; s_delay_alu instid0(VALU_DEP_1); v_sub_nc_u32_e32 v0, v0, v1; s_setpc_b64 s[30:31];
