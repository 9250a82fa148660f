; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x0000 (0)
; expected  0x0 (0)
; actual    0x1 (1)

target datalayout = "e-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define i1 @f(half %a) {
entry:
  %v1 = fptosi half %a to i1
  ret i1 %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: .visible .func (.param .b32 func_retval0) f(; .param .align 2 .b8 f_param_0[2];);{; ld.param.b16 %rs1, [f_param_0];; setp.eq.b16 %p1, %rs1, 0;; selp.b32 %r1, -1, 0, %p1;; st.param.b32 [func_retval0], %r1;; ret;;};
