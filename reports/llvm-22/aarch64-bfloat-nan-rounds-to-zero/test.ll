; RUN: llc -mtriple=aarch64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7dfc (nan)
; expected  0x7fc0 (nan)
; actual    0x8000 (-0)

target triple = "aarch64-linux-gnu"

define bfloat @f(half %a) {
entry:
  %v1 = fpext half %a to float
  %v2 = fptrunc float %v1 to bfloat
  ret bfloat %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; fcvt s0, h0; mov w8, #32767; fmov w9, s0; ubfx w10, w9, #16, #1; add w8, w9, w8; add w8, w10, w8; lsr w8, w8, #16; fmov s0, w8; ret;
