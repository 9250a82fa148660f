; RUN: llc -mtriple=x86_64-linux-gnu < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0x0000 (0), 0x0000 (0), 0x0000 (0), 0x7f800001 (nan)]
; where     lane 3
; expected  [0x0000 (0), 0x0000 (0), 0x0000 (0), 0x7f800001 (nan)]
; actual    [0x0000 (0), 0x0000 (0), 0x0000 (0), 0x7fc00001 (nan)]

target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-linux-gnu"

define { half, half, half, float } @f({ half, half, half, float } %a) {
entry:
  ret { half, half, half, float } %a
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; movss %xmm3, -4(%rsp); flds -4(%rsp); retq;
