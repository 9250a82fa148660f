; RUN: llc -mtriple=riscv64-linux-gnu -mattr=+m,+a,+f,+d,+c -target-abi=lp64d < %s | FileCheck %s

; LLVM ERROR : Do not know how to promote this operator!

target triple = "riscv64-linux-gnu"

define i32 @f(bfloat %a) {
entry:
  %v1 = call i32 @llvm.lround.i32.bf16(bfloat %a)
  ret i32 %v1
}

declare i32 @llvm.lround.i32.bf16(bfloat)

; CHECK{LITERAL}: f
