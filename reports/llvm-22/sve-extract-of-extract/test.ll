; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve2 < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0x00000000 (0), 0x00000000 (0), 0x00000000 (0), 0x00000000 (0), 0x00000000 (0), 0x3f800000 (1), 0x00000000 (0), 0x00000000 (0)]
; vscale    2
; where     lane 1
; expected  [0x00000000 (0), 0x3f800000 (1)]
; actual    [0x00000000 (0), 0x00000000 (0)]

target triple = "aarch64-linux-gnu"

define <2 x float> @f(<vscale x 4 x float> %a) {
entry:
  %v1 = call <vscale x 2 x float> @llvm.vector.extract.nxv2f32.nxv4f32(<vscale x 4 x float> %a, i64 2)
  %v2 = call <2 x float> @llvm.vector.extract.v2f32.nxv2f32(<vscale x 2 x float> %v1, i64 0)
  ret <2 x float> %v2
}

declare <vscale x 2 x float> @llvm.vector.extract.nxv2f32.nxv4f32(<vscale x 4 x float>, i64)

declare <2 x float> @llvm.vector.extract.v2f32.nxv2f32(<vscale x 2 x float>, i64)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; ext z0.b, z0.b, z0.b, #8; ret;
