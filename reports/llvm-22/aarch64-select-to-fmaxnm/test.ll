; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+fullfp16 < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7c01 (nan)
; expected  0x4900 (10)
; actual    0x7e01 (nan)

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i8:8:32-i16:16:32-i64:64-i128:128-n32:64-S128-Fn32"
target triple = "aarch64-linux-gnu"

define half @f(half %a) {
entry:
  %v1 = fcmp oge half %a, 0xH4900
  %v2 = select i1 %v1, half %a, half 0xH4900
  ret half %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; fmov h1, #10.00000000; fmaxnm h0, h0, h1; ret;
