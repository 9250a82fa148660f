; RUN: llc -mtriple=x86_64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x02020001 (33685505)
; expected  0x4c01 (33816580)
; actual    0x4c00 (33554430)

target triple = "x86_64-linux-gnu"

define bfloat @f(i32 %a) {
entry:
  %v1 = sitofp i32 %a to bfloat
  ret bfloat %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; pushq %rax; cvtsi2ss %edi, %xmm0; callq __truncsfbf2@PLT; popq %rax; retq;
