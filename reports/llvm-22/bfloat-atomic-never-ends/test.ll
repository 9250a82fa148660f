; RUN: llc -mtriple=x86_64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0x7fa0 (nan)], %b = 0x0000 (0)
; expected  0x7fa0 (nan)
; actual    ub: the compiled code does not end

target triple = "x86_64-linux-gnu"

define bfloat @f(ptr %a, bfloat %b) {
entry:
  %v1 = atomicrmw fsub ptr %a, bfloat %b monotonic, align 2
  ret bfloat %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; pushq %rbp; pushq %rbx; subq $24, %rsp; movq %rdi, %rbx; pextrw $0, %xmm0, %eax; shll $16, %eax; movl %eax, 12(%rsp); movzwl (%rdi), %eax; shll $16, %eax; movd %eax, %xmm0;.LBB0_1:; movd %xmm0, 16(%rsp); movd 12(%rsp), %xmm0; callq __truncsfbf2@PLT; pextrw $0, %xmm0, %eax; shll $16, %eax; movl %eax, 20(%rsp); movd 16(%rsp), %xmm0; callq __truncsfbf2@PLT; pextrw $0, %xmm0, %ebp; movl %ebp, %eax; shll $16, %eax; movd %eax, %xmm0; subss 20(%rsp), %xmm0; callq __truncsfbf2@PLT; pextrw $0, %xmm0, %ecx; movl %ebp, %eax; lock cmpxchgw %cx, (%rbx); setne %cl; shll $16, %eax; movd %eax, %xmm0; testb %cl, %cl; jne .LBB0_1; callq __truncsfbf2@PLT; addq $24, %rsp; popq %rbx; popq %rbp; retq;
