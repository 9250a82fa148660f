; RUN: llc -mtriple=x86_64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x3c00 (1)
; expected  0xbc00 (-1)
; actual    0x3c00 (1)

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define half @f(half %a) {
entry:
  %v1 = bitcast bfloat 0xRBF80 to half
  %v2 = call half @llvm.copysign.f16(half %a, half %v1)
  ret half %v2
}

declare half @llvm.copysign.f16(half, half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: .LCPI0_0:; .short 0x7fff; .short 0x7fff; .short 0x7fff; .short 0x7fff; .short 0x7fff; .short 0x7fff; .short 0x7fff; .short 0x7fff;f:; andps .LCPI0_0(%rip), %xmm0; retq;
