; RUN: llc -mtriple=riscv64-linux-gnu -mattr=+m,+a,+f,+d,+c -target-abi=lp64d -mattr=+v < %s | FileCheck %s

; LLVM ERROR : Do not know how to scalarize the result of this operator!

target triple = "riscv64-linux-gnu"

define <8 x half> @f(<8 x half> %a, <8 x i1> %b, i32 %c) {
entry:
  %v1 = call <8 x half> @llvm.vp.fneg.v8f16(<8 x half> %a, <8 x i1> %b, i32 %c)
  ret <8 x half> %v1
}

declare <8 x half> @llvm.vp.fneg.v8f16(<8 x half>, <8 x i1>, i32)

; CHECK{LITERAL}: f
