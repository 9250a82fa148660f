; RUN: llc -mtriple=aarch64-linux-gnu -O0 < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x4837 (8.429688), %b = 0xc9b4 (-11.40625), %c = 0x9d41 (-0.005130768)
; expected  0xd603 (-96.1875)
; actual    0xd602 (-96.125)

target triple = "aarch64-linux-gnu"

define half @f(half %a, half %b, half %c) {
entry:
  %v1 = call half @llvm.fma.f16(half %a, half %b, half %c)
  ret half %v1
}

declare half @llvm.fma.f16(half, half, half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; fcvt s0, h0; fcvt s1, h1; fcvt s2, h2; fmadd s0, s0, s1, s2; fcvt h0, s0; ret;
