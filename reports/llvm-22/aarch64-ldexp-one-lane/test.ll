; RUN: llc -mtriple=aarch64-linux-gnu < %s | FileCheck %s

; killed by SIGSEGV in AArch64 Instruction Selection

target triple = "aarch64-linux-gnu"

define <1 x half> @f(<1 x half> %a, <1 x i32> %b) {
entry:
  %v1 = call <1 x half> @llvm.ldexp.v1f16.v1i32(<1 x half> %a, <1 x i32> %b)
  ret <1 x half> %v1
}

declare <1 x half> @llvm.ldexp.v1f16.v1i32(<1 x half>, <1 x i32>)

; CHECK{LITERAL}: f
