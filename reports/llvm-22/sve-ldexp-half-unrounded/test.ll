; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve2 < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x0001 (5.960464e-8), %b = 0xffffffff (-1)
; vscale    1
; expected  0x00000000 (0)
; actual    0x33000000 (2.9802322e-8)

target triple = "aarch64-linux-gnu"

define float @f(half %a, i32 %b) {
entry:
  %v1 = call half @llvm.ldexp.f16.i32(half %a, i32 %b)
  %v2 = fpext half %v1 to float
  ret float %v2
}

declare half @llvm.ldexp.f16.i32(half, i32)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; fcvt s0, h0; fmov s1, w0; ptrue p0.s; fscale z0.s, p0/m, z0.s, z1.s; ret;
