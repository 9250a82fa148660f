; RUN: llc -mtriple=x86_64-linux-gnu < %s | FileCheck %s

; LLVM ERROR : Do not know how to soft promote this operator's operand!

target triple = "x86_64-linux-gnu"

define i16 @f(bfloat %a) {
entry:
  %v1 = call bfloat @llvm.floor.bf16(bfloat %a)
  %v2 = bitcast bfloat %v1 to i16
  %v3 = ashr i16 %v2, 15
  ret i16 %v3
}

declare bfloat @llvm.floor.bf16(bfloat)

; CHECK{LITERAL}: f
