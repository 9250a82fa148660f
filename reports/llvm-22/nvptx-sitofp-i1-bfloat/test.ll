; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_90 < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x1 (1)
; expected  0xbf80 (-1)
; actual    0x3f80 (1)

target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define bfloat @f(i1 %a) {
entry:
  %v1 = sitofp i1 %a to bfloat
  ret bfloat %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: .visible .func (.param .align 2 .b8 func_retval0[2]) f(; .param .b32 f_param_0;);{; ld.param.b8 %rs1, [f_param_0];; and.b16 %rs2, %rs1, 1;; setp.ne.b16 %p1, %rs2, 0;; selp.b32 %r1, 1, 0, %p1;; cvt.rn.bf16.s32 %rs3, %r1;; st.param.b16 [func_retval0], %rs3;; ret;;};
