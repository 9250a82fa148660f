; RUN: llc -mtriple=amdgcn-amd-amdhsa -global-isel -mcpu=gfx900 < %s | tr -s '\t ' '  ' | sed -E 's, ?;.*,,; s/ $//; /^ ?[.]amdgpu_(pal_)?metadata/,$d; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end|set |protected|fill [0-9]+. 4. 32|amdhsa_(code|exception|next|reserve|accum|tg_|uses|workgroup_pro|memory|forward|shared|inst))|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x1 (1)
; expected  0x4900 (10)
; actual    0x0000 (0)

target triple = "amdgcn-amd-amdhsa"

define half @f(i1 %a) {
entry:
  br i1 %a, label %bb1, label %bb2

bb1:
  br label %bb3

bb2:
  br label %bb3

bb3:
  %v1 = phi half [ 0xH4900, %bb1 ], [ 0xH0000, %bb2 ]
  ret half %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}:  .amdgcn_target "amdgcn-amd-amdhsa--gfx900";f:; s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0); v_and_b32_e32 v0, 1, v0; v_cmp_ne_u32_e32 vcc, 0, v0; s_movk_i32 s6, 0x4900; s_xor_b64 s[8:9], vcc, -1; s_and_saveexec_b64 s[4:5], s[8:9]; s_mov_b32 s6, 0; s_or_b64 exec, exec, s[4:5]; v_mov_b32_e32 v0, s6; s_setpc_b64 s[30:31];
