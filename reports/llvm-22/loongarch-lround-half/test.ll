; RUN: llc -mtriple=loongarch64-linux-gnu -mattr=+d -mattr=-lsx < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x3c00 (1)
; expected  0x00000001 (1)
; actual    0x00000000 (0)

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "loongarch64-linux-gnu"

define i32 @f(half %a) {
entry:
  %v1 = call i32 @llvm.lround.i32.f16(half %a)
  ret i32 %v1
}

declare i32 @llvm.lround.i32.f16(half)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; addi.d $sp, $sp, -16; st.d $ra, $sp, 8; movfr2gr.s $a0, $fa0; lu12i.w $a1, -16; or $a0, $a0, $a1; movgr2fr.w $fa0, $a0; pcaddu18i $ra, %call36(lroundf); jirl $ra, $ra, 0; ld.d $ra, $sp, 8; addi.d $sp, $sp, 16; ret;
