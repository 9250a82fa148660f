; RUN: llc -mtriple=aarch64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0x0000 (0), 0x6c01 (6.238057e+26), 0x0000 (0), 0x0000 (0), 0x8480 (-3.009266e-36), 0x0000 (0), 0x0000 (0), 0x0000 (0)]
; where     lane 4
; expected  [0x8080 (-1.175494e-38), 0x6c01 (6.238057e+26), 0x8080 (-1.175494e-38), 0x8080 (-1.175494e-38), 0x8480 (-3.009266e-36), 0x8080 (-1.175494e-38), 0x8080 (-1.175494e-38), 0x8080 (-1.175494e-38)]
; actual    [0x8080 (-1.175494e-38), 0x6c01 (6.238057e+26), 0x8080 (-1.175494e-38), 0x8080 (-1.175494e-38), 0x8481 (-3.032775e-36), 0x8080 (-1.175494e-38), 0x8080 (-1.175494e-38), 0x8080 (-1.175494e-38)]

target triple = "aarch64-linux-gnu"

define <8 x bfloat> @f(<8 x bfloat> %a) {
entry:
  %v1 = fadd <8 x bfloat> %a, <bfloat 0xR8080, bfloat 0xR8080, bfloat 0xR8080, bfloat 0xR8080, bfloat 0xR8080, bfloat 0xR8080, bfloat 0xR8080, bfloat 0xR8080>
  ret <8 x bfloat> %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; movi v1.16b, #128; movi v2.4s, #1; ushr v3.4s, v0.4s, #16; shll2 v4.4s, v0.8h, #16; shll v0.4s, v0.4h, #16; movi v6.4s, #127, msl #8; shll2 v5.4s, v1.8h, #16; shll v1.4s, v1.4h, #16; and v2.16b, v3.16b, v2.16b; fadd v3.4s, v4.4s, v5.4s; fadd v0.4s, v0.4s, v1.4s; add v1.4s, v2.4s, v6.4s; fcmeq v4.4s, v3.4s, v3.4s; fcmeq v5.4s, v0.4s, v0.4s; add v2.4s, v3.4s, v1.4s; orr v3.4s, #64, lsl #16; add v1.4s, v0.4s, v1.4s; orr v0.4s, #64, lsl #16; bif v2.16b, v3.16b, v4.16b; bit v0.16b, v1.16b, v5.16b; uzp2 v0.8h, v0.8h, v2.8h; ret;
