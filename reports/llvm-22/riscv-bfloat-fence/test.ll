; RUN: llc -mtriple=riscv64-linux-gnu -mattr=+m,+a,+f,+d,+c -target-abi=lp64d < %s | FileCheck %s

; LLVM ERROR : Do not know how to promote this operator!

target triple = "riscv64-linux-gnu"

define bfloat @f(bfloat %a) {
entry:
  %v1 = call bfloat @llvm.arithmetic.fence.bf16(bfloat %a)
  ret bfloat %v1
}

declare bfloat @llvm.arithmetic.fence.bf16(bfloat)

; CHECK{LITERAL}: f
