; RUN: llc -mtriple=x86_64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0xbfe0 (-1.75), %b = 0xc044 (-3.0625), %c = 0xa480 (-5.551115e-17)
; expected  0x40ab (5.34375)
; actual    0x40ac (5.375)

target triple = "x86_64-linux-gnu"

define bfloat @f(bfloat %a, bfloat %b, bfloat %c) {
entry:
  %v1 = call bfloat @llvm.fma.bf16(bfloat %b, bfloat %a, bfloat %c)
  ret bfloat %v1
}

declare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; pushq %rax; pextrw $0, %xmm2, %eax; pextrw $0, %xmm0, %ecx; pextrw $0, %xmm1, %edx; shll $16, %edx; movd %edx, %xmm0; shll $16, %ecx; movd %ecx, %xmm1; shll $16, %eax; movd %eax, %xmm2; callq fmaf@PLT; callq __truncsfbf2@PLT; popq %rax; retq;
