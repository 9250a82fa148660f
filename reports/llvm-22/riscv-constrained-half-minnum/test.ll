; RUN: llc -mtriple=riscv64-linux-gnu -mattr=+m,+a,+f,+d,+c -target-abi=lp64d -mattr=+zfh < %s | FileCheck %s

; LLVM ERROR : unsupported library call operation

target triple = "riscv64-linux-gnu"

define half @f(half %a, half %b) #0 {
entry:
  %v1 = call half @llvm.experimental.constrained.minnum.f16(half %a, half %b, metadata !"fpexcept.ignore") #0
  ret half %v1
}

declare half @llvm.experimental.constrained.minnum.f16(half, half, metadata)

attributes #0 = { strictfp }

; CHECK{LITERAL}: f
