; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+fullfp16 < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x0000fff0 (65520)
; expected  0x7c00 (inf)
; actual    0x6800 (2048)

target triple = "aarch64-linux-gnu"

define half @f(i32 %a) {
entry:
  %v1 = sitofp i32 %a to half
  %v2 = fmul half 0xH2800, %v1
  ret half %v2
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; scvtf h0, w0, #5; ret;
