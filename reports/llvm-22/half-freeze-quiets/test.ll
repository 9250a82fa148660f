; RUN: llc -mtriple=wasm32-unknown-unknown < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|[.]int8 [0-9]+$|[.]ascii "[a-z0-9-]+"$|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x1 (1), %b = 0x7d00 (nan), %c = 0x0000 (0)
; expected  0x7d00 (nan)
; actual    0x7f00 (nan)

target datalayout = "e-m:e-p:32:32-p10:8:8-p20:8:8-i64:64-i128:128-n32:64-S128-ni:1:10:20"
target triple = "wasm32-unknown-unknown"

define half @f(i1 %a, half %b, half %c) {
entry:
  %v1 = select i1 %a, half %b, half %c
  %v2 = freeze half %v1
  ret half %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; local.get 1; local.get 2; local.get 0; i32.const 1; i32.and; i32.select; call __extendhfsf2; call __truncsfhf2; end_function;
