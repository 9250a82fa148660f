; RUN: llc -mtriple=x86_64-linux-gnu < %s | FileCheck %s

; LLVM ERROR : Cannot select: v8f16 = fcanonicalize

target triple = "x86_64-linux-gnu"

define <8 x half> @f(<8 x half> %a) {
entry:
  %v1 = call <8 x half> @llvm.canonicalize.v8f16(<8 x half> %a)
  ret <8 x half> %v1
}

declare <8 x half> @llvm.canonicalize.v8f16(<8 x half>)

; CHECK{LITERAL}: f
