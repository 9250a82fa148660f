; RUN: llc -mtriple=i686-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x3f80 (1)
; expected  0x3f80 (1)
; actual    0x0000 (0)

target triple = "i686-linux-gnu"

define bfloat @f(bfloat %a) {
entry:
  %v1 = alloca bfloat, align 2
  store bfloat %a, ptr %v1, align 2
  %v2 = load bfloat, ptr %v1, align 2
  ret bfloat %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; pushl %eax; movl 8(%esp), %eax; shll $16, %eax; movl %eax, (%esp); flds (%esp); popl %eax; retl;
