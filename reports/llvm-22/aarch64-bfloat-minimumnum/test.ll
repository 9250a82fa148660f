; RUN: llc -mtriple=aarch64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7f81 (nan), %b = 0x0000 (0)
; expected  0x0000 (0)
; actual    0x7fc1 (nan)

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define bfloat @f(bfloat %a, bfloat %b) {
entry:
  %v1 = call bfloat @llvm.minimumnum.bf16(bfloat %b, bfloat %a)
  ret bfloat %v1
}

declare bfloat @llvm.minimumnum.bf16(bfloat, bfloat)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; mov w8, #32767; shll v0.4s, v0.4h, #16; shll v1.4s, v1.4h, #16; fminnm s0, s1, s0; fmov w9, s0; ubfx w10, w9, #16, #1; add w8, w9, w8; add w8, w10, w8; lsr w8, w8, #16; fmov s0, w8; ret;
