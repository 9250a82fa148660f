; RUN: llc -mtriple=x86_64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7fa0 (nan), %b = 0x0000 (0), %c = 0xffffffff (-1), %d = 0x0000 (0)
; expected  0x7fa0 (nan)
; actual    0x7fe0 (nan)

target triple = "x86_64-linux-gnu"

define bfloat @f(bfloat %a, bfloat %b, i32 %c, bfloat %d) {
entry:
  switch i32 %c, label %bb1 [
    i32 0, label %bb2
    i32 1, label %bb3
  ]

bb1:
  br label %bb4

bb2:
  br label %bb4

bb3:
  br label %bb4

bb4:
  %v1 = phi bfloat [ %a, %bb1 ], [ %d, %bb2 ], [ %b, %bb3 ]
  ret bfloat %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; testl %edi, %edi; je .LBB0_1; cmpl $1, %edi; jne .LBB0_3; pextrw $0, %xmm1, %eax; jmp .LBB0_5;.LBB0_1:; pextrw $0, %xmm2, %eax; jmp .LBB0_5;.LBB0_3:; pextrw $0, %xmm0, %eax;.LBB0_5:; shll $16, %eax; movd %eax, %xmm0; pushq %rax; callq __truncsfbf2@PLT; popq %rax; retq;
