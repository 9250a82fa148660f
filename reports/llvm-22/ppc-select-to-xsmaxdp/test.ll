; RUN: llc -mtriple=powerpc64le-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7f800001 (nan)
; expected  0x00000000 (0)
; actual    0x7fc00001 (nan)

target datalayout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-linux-gnu"

define float @f(float %a) {
entry:
  %v1 = fcmp ogt float %a, 0.0
  %v2 = select i1 %v1, float %a, float 0.0
  ret float %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:;.Lfunc_begin0:; xxlxor 0, 0, 0; xsmaxdp 1, 1, 0; blr; .long 0; .quad 0;
