; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^ ?[.]amdgpu_(pal_)?metadata/,$d; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end|set |protected|fill [0-9]+. 4. 32|amdhsa_(code|exception|next|reserve|accum|tg_|uses|workgroup_pro|memory|forward|shared|inst))|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7f800000 (inf)
; expected  0x3f7fffff (0.99999994)
; actual    0x7fc00000 (nan)

target triple = "amdgcn-amd-amdhsa"

define float @f(float %a) {
entry:
  %v1 = call float @llvm.floor.f32(float %a)
  %v2 = fsub float %a, %v1
  %v3 = call float @llvm.minnum.f32(float %v2, float 0x3FEFFFFFE0000000)
  %v4 = fcmp uno float %a, 0.0
  %v5 = select i1 %v4, float %a, float %v3
  ret float %v5
}

declare float @llvm.floor.f32(float)

declare float @llvm.minnum.f32(float, float)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}:  .amdgcn_target "amdgcn-amd-amdhsa--gfx1100";f:; s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); v_fract_f32_e32 v0, v0; s_setpc_b64 s[30:31];
