; RUN: llc -mtriple=riscv64-linux-gnu -mattr=+m,+a,+f,+d,+c -target-abi=lp64d < %s | tr -s '\t ' '  ' | sed -E 's, ?#.*,,; s/ $//; /^ ?([.](file|text|section|globl|p2align|align|type|size|ident|cfi_|addrsig|attribute|eabi_attribute|syntax|code|fnstart|fnend|cantunwind|save|vsave|pad|setfp|fpu|cpu|arch|abiversion|localentry|machine|option|variant_|functype|globaltype|hidden|version|target|address_size|reg |Lfunc_end)|$)/d' | tr '\n' ';' | FileCheck %s

; input     %a = [0x7c00 (inf), 0x0000 (0), 0x0000 (0)]
; where     lane 1
; expected  [poison, 0x00000000 (0), 0x00000000 (0)]
; actual    [0xffffffff (-1), 0xffffffff (-1), 0x00000000 (0)]

target datalayout = "e-m:e-p:64:64-i64:64-i128:128-n32:64-S128"
target triple = "riscv64-linux-gnu"

define <3 x i32> @f(<3 x half> %a) {
entry:
  %v1 = fptoui <3 x half> %a to <3 x i32>
  ret <3 x i32> %v1
}

; The wrong output, on one line. Once it is fixed, check for the right one.
; CHECK-NOT{LITERAL}: f:; addi sp, sp, -32; sd ra, 24(sp); sd s0, 16(sp); sd s1, 8(sp); sd s2, 0(sp); lhu a2, 0(a1); lhu s1, 8(a1); lhu s2, 16(a1); mv s0, a0; fmv.w.x fa0, a2; call __extendhfsf2; fmv.w.x fa5, s1; fcvt.lu.s s1, fa0, rtz; fmv.s fa0, fa5; call __extendhfsf2; fcvt.lu.s a0, fa0, rtz; slli a0, a0, 32; or s1, s1, a0; fmv.w.x fa0, s2; call __extendhfsf2; fcvt.lu.s a0, fa0, rtz; sd s1, 0(s0); sw a0, 8(s0); ld ra, 24(sp); ld s0, 16(sp); ld s1, 8(sp); ld s2, 0(sp); addi sp, sp, 32; ret;
