; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+fullfp16 < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0xbc00 (-1), %b = 0x3c00 (1), %c = 0x3c00 (1)
; expected  0x8000 (-0)
; actual    0x0000 (0)

target triple = "aarch64-linux-gnu"

define half @f(half %a, half %b, half %c) {
entry:
  %v1 = call half @llvm.fma.f16(half %b, half %c, half %a)
  %v2 = fneg half %v1
  ret half %v2
}

declare half @llvm.fma.f16(half, half, half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; fnmadd h0, h1, h2, h0; ret;
