; RUN: llc -mtriple=powerpc64le-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0xbf800000 (-1)
; expected  0x477fff00 (65535)
; actual    0x5f800000 (18446744000000000000)

target datalayout = "e-m:e-Fn32-i64:64-i128:128-n32:64-S128-v256:256:256-v512:512:512"
target triple = "powerpc64le-linux-gnu"

define float @f(float %a) {
entry:
  %v1 = fptosi float %a to i16
  %v2 = uitofp i16 %v1 to float
  ret float %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:;.Lfunc_begin0:; xscvdpsxds 0, 1; xscvuxdsp 1, 0; blr; .long 0; .quad 0;
