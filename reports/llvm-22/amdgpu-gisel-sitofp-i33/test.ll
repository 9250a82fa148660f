; RUN: llc -mtriple=amdgcn-amd-amdhsa -global-isel -mcpu=gfx900 < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^ ?[.]amdgpu_(pal_)?metadata/,$d; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end|set |protected|fill [0-9]+. 4. 32|amdhsa_(code|exception|next|reserve|accum|tg_|uses|workgroup_pro|memory|forward|shared|inst))|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x000000001 (1)
; expected  0x3c00 (1)
; actual    0xfc00 (-inf)

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define half @f(i33 %a) {
entry:
  %v1 = sitofp i33 %a to half
  ret half %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}:  .amdgcn_target "amdgcn-amd-amdhsa--gfx900";f:; s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); v_bfe_i32 v1, v0, 0, 1; v_xor_b32_e32 v2, v0, v1; v_ashrrev_i32_e32 v2, 31, v2; v_ffbh_i32_e32 v3, v1; v_add_u32_e32 v2, 32, v2; v_add_u32_e32 v3, -1, v3; v_min_u32_e32 v2, v3, v2; v_lshlrev_b64 v[0:1], v2, v[0:1]; v_min_u32_e32 v0, 1, v0; v_or_b32_e32 v0, v1, v0; v_cvt_f32_i32_e32 v0, v0; v_sub_u32_e32 v1, 32, v2; v_ldexp_f32 v0, v0, v1; v_cvt_f16_f32_e32 v0, v0; s_setpc_b64 s[30:31];
