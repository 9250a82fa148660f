; RUN: llc -mtriple=riscv64-linux-gnu -mattr=+m,+a,+f,+d,+c -target-abi=lp64d -mattr=+v < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = 0x3f800000 (1), %b = [0x3f800000 (1), 0x00000000 (0)]
; vscale    2
; expected  0x00000000 (0)
; actual    0x3f800000 (1)

target triple = "riscv64-linux-gnu"

define float @f(float %a, <vscale x 1 x float> %b) {
entry:
  %v1 = call float @llvm.vector.reduce.fmul.nxv1f32(float %a, <vscale x 1 x float> %b)
  ret float %v1
}

declare float @llvm.vector.reduce.fmul.nxv1f32(float, <vscale x 1 x float>)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; vsetivli zero, 1, e32, m1, ta, ma; vfmv.f.s fa5, v8; fmul.s fa0, fa0, fa5; ret;
