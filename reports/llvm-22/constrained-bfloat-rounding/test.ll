; RUN: llc -mtriple=aarch64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x8c80 (-1.972152e-31), %b = 0x0c00 (9.860761e-32), rounding mode = round.downward
; expected  0x8001 (-9.18355e-41)
; actual    0x8000 (-0)

define bfloat @f(bfloat %a, bfloat %b) #0 {
entry:
  %v1 = call bfloat @llvm.experimental.constrained.fmul.bf16(bfloat %a, bfloat %b, metadata !"round.dynamic", metadata !"fpexcept.ignore") #0
  ret bfloat %v1
}

declare bfloat @llvm.experimental.constrained.fmul.bf16(bfloat, bfloat, metadata, metadata)

attributes #0 = { strictfp }

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; mov w8, #32767; shll v1.4s, v1.4h, #16; shll v0.4s, v0.4h, #16; fmul s0, s0, s1; fmov w9, s0; fcmp s0, s0; ubfx w10, w9, #16, #1; add w8, w9, w8; orr w9, w9, #0x400000; add w8, w10, w8; csel w8, w9, w8, vs; lsr w8, w8, #16; fmov s0, w8; ret;
