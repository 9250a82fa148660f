; RUN: llc -mtriple=s390x-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x0 (0), %b = 0x0000 (0), %c = 0x7c01 (nan)
; expected  0x7c01 (nan)
; actual    0x7e01 (nan)

target datalayout = "E-m:e-i1:8:16-i8:8:16-i64:64-f128:64-v128:64-a:8:16-n32:64"
target triple = "s390x-linux-gnu"

define half @f(i1 %a, half %b, half %c) {
entry:
  %v1 = select i1 %a, half %b, half %c
  ret half %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; stmg %r13, %r15, 104(%r15); aghi %r15, -176; std %f8, 168(%r15); std %f9, 160(%r15); ler %f9, %f0; lr %r13, %r2; ler %f0, %f2; brasl %r14, __extendhfsf2@PLT; ler %f8, %f0; ler %f0, %f9; brasl %r14, __extendhfsf2@PLT; tmll %r13, 1; jne .LBB0_2; ler %f0, %f8;.LBB0_2:; brasl %r14, __truncsfhf2@PLT; ld %f8, 168(%r15); ld %f9, 160(%r15); lmg %r13, %r15, 280(%r15); br %r14;
