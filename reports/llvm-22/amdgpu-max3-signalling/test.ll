; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^ ?[.]amdgpu_(pal_)?metadata/,$d; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end|set |protected|fill [0-9]+. 4. 32|amdhsa_(code|exception|next|reserve|accum|tg_|uses|workgroup_pro|memory|forward|shared|inst))|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x0000 (0), %b = 0x7c01 (nan), %c = 0x3c00 (1)
; expected  0x3c00 (1)
; actual    0x0000 (0)

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define half @f(half %a, half %b, half %c) {
entry:
  %v1 = call half @llvm.maximumnum.f16(half %c, half %b)
  %v2 = call half @llvm.maximumnum.f16(half %v1, half %a)
  ret half %v2
}

declare half @llvm.maximumnum.f16(half, half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}:  .amdgcn_target "amdgcn-amd-amdhsa--gfx942";f:; s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); v_max3_f16 v0, v2, v1, v0; s_setpc_b64 s[30:31];
