; RUN: llc -mtriple=loongarch64-linux-gnu -mattr=+d -mattr=-lsx < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x7f81 (nan)
; expected  0x0 (0)
; actual    0x1 (1)

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "loongarch64-linux-gnu"

define i1 @f(bfloat %a) {
entry:
  %v1 = call i1 @llvm.fptoui.sat.i1.bf16(bfloat %a)
  ret i1 %v1
}

declare i1 @llvm.fptoui.sat.i1.bf16(bfloat)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; movfr2gr.s $a0, $fa0; slli.d $a0, $a0, 16; movgr2fr.w $fa0, $a0; movgr2fr.w $fa1, $zero; fmax.s $fa0, $fa0, $fa1; lu12i.w $a0, 260096; movgr2fr.w $fa1, $a0; fmin.s $fa0, $fa0, $fa1; lu12i.w $a0, 389120; movgr2fr.w $fa1, $a0; fcmp.clt.s $fcc0, $fa0, $fa1; ftintrz.l.s $fa2, $fa0; movfr2gr.d $a0, $fa2; movcf2gr $a1, $fcc0; maskeqz $a0, $a0, $a1; fsub.s $fa0, $fa0, $fa1; ftintrz.l.s $fa0, $fa0; movfr2gr.d $a2, $fa0; lu52i.d $a3, $zero, -2048; xor $a2, $a2, $a3; masknez $a1, $a2, $a1; or $a0, $a0, $a1; ret;
