; RUN: llc -mtriple=aarch64-linux-gnu -mattr=+sve2 < %s | tr -s '\t ' '  ' | sed -E 's, ?//.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0x0000 (0), 0x0000 (0), 0x0000 (0), 0x0000 (0), 0x0000 (0), 0x0000 (0), 0x0000 (0), 0x0000 (0)]
;           %b = [0x3368 (0.2314453), 0x3f68 (1.851563), 0x44f3 (4.949219), 0x44dd (4.863281), 0x40db (2.427734), 0x34eb (0.307373), 0xb1d3 (-0.1820068), 0xbd5c (-1.339844), and 88 more]
;           %c = [0x0 (0), 0x0 (0), 0x1 (1), 0x1 (1), 0x1 (1), 0x1 (1), 0x1 (1), 0x1 (1)]
; vscale    1
; where     lanes 2, 3, 4, 5, 6, 7
; expected  [0x0000 (0), 0x0000 (0), 0x3368 (0.2314453), 0x3f68 (1.851563), 0x44f3 (4.949219), 0x44dd (4.863281), 0x40db (2.427734), 0x34eb (0.307373)]
; actual    [0x0000 (0), 0x0000 (0), 0x44f3 (4.949219), 0x44dd (4.863281), 0x40db (2.427734), 0x34eb (0.307373), 0xb1d3 (-0.1820068), 0xbd5c (-1.339844)]

target triple = "aarch64-linux-gnu"

define <vscale x 8 x half> @f(<vscale x 8 x half> %a, ptr %b, <vscale x 8 x i1> %c) {
entry:
  %v1 = call <vscale x 8 x half> @llvm.masked.expandload.nxv8f16(ptr %b, <vscale x 8 x i1> %c, <vscale x 8 x half> %a)
  ret <vscale x 8 x half> %v1
}

declare <vscale x 8 x half> @llvm.masked.expandload.nxv8f16(ptr, <vscale x 8 x i1>, <vscale x 8 x half>)

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; ld1h { z1.h }, p0/z, [x0]; mov z0.h, p0/m, z1.h; ret;
