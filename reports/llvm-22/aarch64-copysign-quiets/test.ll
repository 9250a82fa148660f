; RUN: llc -mtriple=aarch64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7c01 (nan), %b = 0x0000 (0)
; expected  0x7c01 (nan)
; actual    0x7e01 (nan)

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define half @f(half %a, half %b) {
entry:
  %v1 = call half @llvm.copysign.f16(half %a, half %b)
  ret half %v1
}

declare half @llvm.copysign.f16(half, half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; fcvt s1, h1; fcvt s0, h0; mvni v2.4s, #128, lsl #24; bif v0.16b, v1.16b, v2.16b; fcvt h0, s0; ret;
