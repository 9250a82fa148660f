; RUN: llc -mtriple=s390x-linux-gnu -mcpu=z15 < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x00000000 (0)
; expected  0x00000000 (0)
; actual    0x80000000 (-0)

target datalayout = "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
target triple = "s390x-linux-gnu"

define float @f(float %a) {
entry:
  %v1 = fcmp ugt float %a, 0x8000000000000000
  %v2 = select i1 %v1, float 0x8000000000000000, float %a
  ret float %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; lzer %f1; lcdfr %f1, %f1; wfminsb %f0, %f0, %f1, 4; br %r14;
