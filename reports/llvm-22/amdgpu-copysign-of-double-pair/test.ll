; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx942 < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^ ?[.]amdgpu_(pal_)?metadata/,$d; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end|set |protected|fill [0-9]+. 4. 32|amdhsa_(code|exception|next|reserve|accum|tg_|uses|workgroup_pro|memory|forward|shared|inst))|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0xbff0000000000000 (-1), 0x0000000000000000 (0)]
; where     lane 0
; expected  [0xb555 (-0.333252), 0x3555 (0.333252)]
; actual    [0x3555 (0.333252), 0x3555 (0.333252)]

target datalayout = "e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1"
target triple = "amdgcn-amd-amdhsa"

define <2 x half> @f(<2 x double> %a) {
entry:
  %v1 = fptrunc <2 x double> %a to <2 x half>
  %v2 = call <2 x half> @llvm.copysign.v2f16(<2 x half> <half 0xH3555, half 0xH3555>, <2 x half> %v1)
  ret <2 x half> %v2
}

declare <2 x half> @llvm.copysign.v2f16(<2 x half>, <2 x half>)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}:  .amdgcn_target "amdgcn-amd-amdhsa--gfx942";f:; s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); s_mov_b32 s0, 0x5040100; v_perm_b32 v0, v3, v1, s0; s_mov_b32 s0, 0x7fff7fff; v_mov_b32_e32 v1, 0x35553555; v_bfi_b32 v0, s0, v1, v0; s_setpc_b64 s[30:31];
