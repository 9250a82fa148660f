; RUN: llc -mtriple=riscv64-linux-gnu -mattr=+m,+a,+f,+d,+c -target-abi=lp64d < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [[0x0000 (0), 0x0000 (0), 0x0000 (0), 0x0000 (0)], 0x3c00 (1)]
; expected  0x3c00 (1)
; actual    0x0000 (0)

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-linux-gnu"

define half @f({ <4 x half>, half } %a) {
entry:
  %v1 = extractvalue { <4 x half>, half } %a, 1
  ret half %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; lw a0, 0(a0); lui a1, 1048560; or a0, a0, a1; fmv.w.x fa0, a0; ret;
