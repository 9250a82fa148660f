; RUN: llc -mtriple=x86_64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0x00 (0), 0x00 (0), 0x00 (0)], %b = 0xffffffff (-1)
; where     lanes 1, 2
; expected  [poison, 0x00 (0), 0x00 (0)]
; actual    [0x00 (0), 0x0b (11), 0x0a (10)]

target triple = "x86_64-linux-gnu"

define <3 x i8> @f(<3 x i8> %a, i32 %b) {
entry:
  %v1 = trunc nuw i32 %b to i8
  %v2 = insertelement <3 x i8> %a, i8 %v1, i32 0
  %v3 = and <3 x i8> %v2, <i8 0, i8 11, i8 10>
  ret <3 x i8> %v3
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: .LCPI0_0:; .byte 0; .byte 11; .byte 10; .zero 1; .zero 1; .zero 1; .zero 1; .zero 1; .zero 1; .zero 1; .zero 1; .zero 1; .zero 1; .zero 1; .zero 1; .zero 1;f:; movzbl %sil, %eax; shll $8, %eax; orl %ecx, %eax; movzbl %dl, %ecx; shll $16, %ecx; orl %eax, %ecx; movd %ecx, %xmm0; pand .LCPI0_0(%rip), %xmm0; movd %xmm0, %ecx; movl %ecx, %edx; shrl $8, %edx; shrl $16, %ecx; xorl %eax, %eax; retq;
