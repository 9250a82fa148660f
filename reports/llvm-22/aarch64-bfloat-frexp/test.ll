; RUN: llc -mtriple=aarch64-linux-gnu < %s | FileCheck %s

; LLVM ERROR : Cannot select: i32 = any_extend

target triple = "aarch64-linux-gnu"

define { bfloat, i32 } @f(bfloat %a) {
entry:
  %v1 = call { bfloat, i32 } @llvm.frexp.bf16.i32(bfloat %a)
  ret { bfloat, i32 } %v1
}

declare { bfloat, i32 } @llvm.frexp.bf16.i32(bfloat)

; CHECK{LITERAL}: f
