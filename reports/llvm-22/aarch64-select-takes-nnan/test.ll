; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+fullfp16 < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7d00 (nan), %b = 0x0000 (0), %c = 0x0000 (0), %d = 0x3c00 (1), %e = 0x0000 (0)
; expected  0x0000 (0)
; actual    0x7f00 (nan)

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define half @f(half %a, half %b, half %c, half %d, half %e) {
entry:
  %v1 = fcmp nnan une half %b, %d
  %v2 = select i1 %v1, half %a, half %c
  %v3 = call half @llvm.minimumnum.f16(half %v2, half %e)
  ret half %v3
}

declare half @llvm.minimumnum.f16(half, half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; fcmp h1, h3; fminnm h1, h4, h4; fcsel h0, h0, h2, ne; fminnm h0, h0, h1; ret;
