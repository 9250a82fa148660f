; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7400 (16384), %b = 0x1200 (0.0007324219)
; expected  0x0c00 (0.0002441406)
; actual    0x9000 (-0.0004882813)

target triple = "nvptx64-nvidia-cuda"

define half @f(half %a, half %b) {
entry:
  %v1 = frem half %a, %b
  ret half %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: .visible .func (.param .align 2 .b8 func_retval0[2]) f(; .param .align 2 .b8 f_param_0[2],; .param .align 2 .b8 f_param_1[2];);{; ld.param.b16 %rs1, [f_param_0];; ld.param.b16 %rs2, [f_param_1];; cvt.f32.f16 %r1, %rs2;; cvt.f32.f16 %r2, %rs1;; div.rn.f32 %r3, %r2, %r1;; cvt.rzi.f32.f32 %r4, %r3;; neg.f32 %r5, %r4;; fma.rn.f32 %r6, %r5, %r1, %r2;; testp.infinite.f32 %p1, %r1;; selp.f32 %r7, %r2, %r6, %p1;; cvt.rn.f16.f32 %rs3, %r7;; st.param.b16 [func_retval0], %rs3;; ret;;};
