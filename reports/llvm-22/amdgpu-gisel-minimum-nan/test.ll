; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 -global-isel < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^ ?[.]amdgpu_(pal_)?metadata/,$d; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end|set |protected|fill [0-9]+. 4. 32|amdhsa_(code|exception|next|reserve|accum|tg_|uses|workgroup_pro|memory|forward|shared|inst))|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7e00 (nan), %b = 0x0000 (0)
; expected  0x7e00 (nan)
; actual    0x0000 (0)

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define half @f(half %a, half %b) {
entry:
  %v1 = call half @llvm.minnum.f16(half %b, half 0xH0000)
  %v2 = call half @llvm.minimum.f16(half %v1, half %a)
  ret half %v2
}

declare half @llvm.minnum.f16(half, half)

declare half @llvm.minimum.f16(half, half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}:  .amdgcn_target "amdgcn-amd-amdhsa--gfx1100";f:; s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); v_max_f16_e32 v0.h, v1.l, v1.l; s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1); v_min_f16_e32 v0.h, 0, v0.h; v_min_f16_e32 v0.l, v0.h, v0.l; s_setpc_b64 s[30:31];
