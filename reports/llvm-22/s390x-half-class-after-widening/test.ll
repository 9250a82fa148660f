; RUN: llc -mtriple=s390x-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x0001 (5.960464e-8)
; expected  0x1 (1)
; actual    0x0 (0)

target datalayout = "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
target triple = "s390x-linux-gnu"

define i1 @f(half %a) {
entry:
  %v1 = call half @llvm.fabs.f16(half %a)
  %v2 = fcmp olt half %v1, 0xH0400
  ret i1 %v2
}

declare half @llvm.fabs.f16(half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; stmg %r14, %r15, 112(%r15); aghi %r15, -160; brasl %r14, __extendhfsf2@PLT; tceb %f0, 3264; ipm %r0; risbg %r2, %r0, 63, 191, 36; lmg %r14, %r15, 272(%r15); br %r14;
