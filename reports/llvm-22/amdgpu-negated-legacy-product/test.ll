; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^ ?[.]amdgpu_(pal_)?metadata/,$d; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end|set |protected|fill [0-9]+. 4. 32|amdhsa_(code|exception|next|reserve|accum|tg_|uses|workgroup_pro|memory|forward|shared|inst))|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x00000000 (0), %b = 0x00000000 (0)
; expected  0x80000000 (-0)
; actual    0x00000000 (0)

target triple = "amdgcn-amd-amdhsa"

define float @f(float %a, float %b) {
entry:
  %v1 = call float @llvm.amdgcn.fmul.legacy(float %b, float %a)
  %v2 = fneg float %v1
  ret float %v2
}

declare float @llvm.amdgcn.fmul.legacy(float, float)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}:  .amdgcn_target "amdgcn-amd-amdhsa--gfx942";f:; s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); v_mul_legacy_f32 v0, v1, -v0; s_setpc_b64 s[30:31];
