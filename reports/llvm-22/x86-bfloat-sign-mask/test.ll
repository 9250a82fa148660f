; RUN: llc -mtriple=x86_64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0xbf80 (-1)
; expected  0x8000 (-32768)
; actual    0x0000 (0)

target triple = "x86_64-linux-gnu"

define i16 @f(bfloat nofpclass(inf) %a) {
entry:
  %v1 = bitcast bfloat %a to i16
  %v2 = and i16 %v1, -32768
  ret i16 %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; xorl %eax, %eax; retq;
