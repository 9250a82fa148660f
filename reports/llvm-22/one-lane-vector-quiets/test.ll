; RUN: llc -mtriple=armv7-linux-gnueabihf < %s | tr -s '\t ' '  ' | sed -E 's, ?@.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0x7c01 (nan)]
; expected  [0x7c01 (nan)]
; actual    [0x7e01 (nan)]

target datalayout = "e-m:e-p:32:32-Fi8-i64:64-v128:64:128-a:0:32-n32-S64"
target triple = "armv7-linux-gnueabihf"

define <1 x half> @f(<1 x half> %a) {
entry:
  ret <1 x half> %a
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; push {r11, lr}; vmov r0, s0; bl __gnu_f2h_ieee; bl __gnu_h2f_ieee; vmov s0, r0; pop {r11, pc};
